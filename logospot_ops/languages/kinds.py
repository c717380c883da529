"""The kinds of mail, by the names that they have in rules, exports and the language files."""

from enum import StrEnum


class Kind(StrEnum):
    """In the order of the language files, where the earlier wins a word that two of them have."""

    LETTER = "letter"
    """All else, and whatever is unsure."""
    LEGAL = "legal"
    """From a court, a bailiff or a lawyer."""
    OFFICIAL = "official"
    """From any other authority."""
    TERMINATION = "termination"
    COMPLAINT = "complaint"
    APPLICATION = "application"
    ADVERTISING = "advertising"
    REMINDER = "reminder"
    CREDIT_NOTE = "credit_note"
    ORDER_CONFIRMATION = "order_confirmation"
    DELIVERY_NOTE = "delivery_note"
    REMITTANCE = "remittance"
    STATEMENT = "statement"
    INVOICE = "invoice"
    """Till receipts too."""
    QUOTE = "quote"
    ORDER = "order"
    CONTRACT = "contract"

    @property
    def phrase(self) -> str:
        """As a sentence names one: "an order confirmation"."""
        words = self.replace("_", " ") + " letter" * (self in (Kind.LEGAL, Kind.OFFICIAL))
        return words if self is Kind.ADVERTISING else f"{'an' if words[0] in 'aio' else 'a'} {words}"


TOPICS = tuple(Kind)[1:8]
"""What a letter is about. A subject that names one often cites a form too: "Complaint about invoice 12"."""
FORMS = tuple(Kind)[8:]
"""Documents that bear their kind as a title."""
BILLS = Kind.INVOICE, Kind.CREDIT_NOTE
"""They have a number, a date and a total."""

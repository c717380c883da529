"""What a payment QR code says: the EPC's (EPC069-12, or GiroCode) or a Swiss QR-bill's."""

import re
from decimal import Decimal
from typing import NamedTuple

from logospot_ops.documents.page import Box

EPC_CHARACTER_SETS = {str(key): f"iso8859-{part}" for key, part in enumerate((1, 2, 4, 5, 7, 10, 15), 2)}
"""By the code's third line. For 1 it is UTF-8, as in every Swiss code."""
EPC_LINES = {"creditor": 5, "iban": 6, "amount": 7, "reference": 9, "text": 10}
SWISS_LINES = {"iban": 3, "creditor": 5, "amount": 18, "currency": 19, "reference": 28, "text": 29}
"""Both from 0."""
AMOUNT = re.compile(r"(?P<currency>[A-Z]{3})?(?P<value>[0-9]{1,9}(?:\.[0-9]{1,2})?)")


class PaymentCode(NamedTuple):
    iban: str
    """In capitals, without spaces. Its check digits have not been tested."""
    amount: Decimal | None
    """What is to be paid, which may be less than the total. None if the payer is to fill it in."""
    currency: str | None
    creditor: str
    reference: str | None
    """The structured reference, or else the message to the creditor."""
    page: int
    box: Box
    """In the pixels of the page's picture."""


def payment_code(content: bytes, page: int, box: Box) -> PaymentCode | None:
    """Parse a QR code's content. None if it is no payment code, or names no account.

    A code that strays from its standard still gives its account, since a banking app may pay it.
    """
    raw = [line.strip() for line in content.removeprefix(b"\xef\xbb\xbf").strip().splitlines()]
    tag, _, third = (line.decode("latin-1").upper() for line in [*raw, b"", b"", b""][:3])
    if tag not in ("BCD", "SPC"):
        return None
    coding = EPC_CHARACTER_SETS.get(third, "utf-8") if tag == "BCD" else "utf-8"
    fields = {
        name: b"".join(raw[line : line + 1]).decode(coding, "replace").replace("\0", "")
        for name, line in (EPC_LINES if tag == "BCD" else SWISS_LINES).items()
    }
    if not (iban := re.sub(r"[\W_]", "", fields["iban"]).upper()):
        return None
    stated = AMOUNT.fullmatch(fields["amount"])
    currency = fields.get("currency", (stated and stated["currency"]) or "EUR")
    return PaymentCode(
        iban,
        (Decimal(stated["value"]) or None) if stated else None,  # A Swiss notice not to pay states 0.00.
        currency if re.fullmatch("[A-Z]{3}", currency) else None,
        fields["creditor"],
        fields["reference"] or fields["text"] or None,
        page,
        box,
    )

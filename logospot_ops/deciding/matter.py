"""What a document is, whom it is for and what it says, whether it has pages, is XML or is a message."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import partial

from logospot_ops.analysis.kinds import Finding, kind_of_page
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.personal import personal_mark
from logospot_ops.analysis.titles import titles_of
from logospot_ops.analysis.values.labels import Found
from logospot_ops.analysis.values.totals import Sums
from logospot_ops.deciding.clues import Clue
from logospot_ops.deciding.decision import Evidence, KindEvidence
from logospot_ops.deciding.inquiry import Inquiry
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.printed_invoices import printed_invoice
from logospot_ops.deciding.recognisers.changed_iban import IbanCheck
from logospot_ops.deciding.recognisers.messages import as_a_page
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.deciding.rules import Words
from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.invoices.invoice import Invoice, Spot
from logospot_ops.documents.text.page_text import PageText
from logospot_ops.languages.kinds import BILLS, Kind

MOST_PAGES = 8
"""An invoice's values are looked for on so many: the first ones and the last."""


class Matter:
    """A file that cannot be read. The subclasses are the others."""

    def kind(self, is_needed: bool = False) -> Finding:
        """`is_needed` says that the route hangs on it, so that it is worth reading more."""
        return Finding()

    def kind_evidence(self, finding: Finding) -> KindEvidence:
        return KindEvidence(by=finding.by)

    def personal_mark(self) -> Evidence | None:
        return None

    def words(self) -> Words:
        return Words(is_whole=False)

    def text(self) -> str:
        """As much of its beginning as has been read."""
        return ""

    def changed_ibans(self, check: IbanCheck) -> Iterable[Clue]:
        return check.in_text(None, "the file")

    def invoice(self, kind: Finding, sender: str | None, knowledge: Knowledge) -> Invoice | None:
        return None


class MessageMatter(Matter):
    """A message without documents. Its kind, mark and IBANs are looked for as in any message."""

    def __init__(self, message: Message, finding: Finding) -> None:
        self._subject, self._body, self._finding = message.envelope.subject or "", message.own_words, finding

    def kind(self, is_needed: bool = False) -> Finding:
        return self._finding

    def words(self) -> Words:
        return Words.of_texts([self._subject], [self._body], "the message")

    def text(self) -> str:
        return f"{self._subject}\n{self._body}"

    def changed_ibans(self, check: IbanCheck) -> Iterable[Clue]:
        return ()

    def invoice(self, kind: Finding, sender: str | None, knowledge: Knowledge) -> Invoice | None:
        if kind.kind not in BILLS:
            return None
        return printed_invoice([analyse(as_a_page(self.text().splitlines()))], kind, sender, knowledge)


class InvoiceMatter(Matter):
    """An e-invoice without pages."""

    def __init__(self, invoice: Invoice) -> None:
        self._invoice = invoice

    def kind(self, is_needed: bool = False) -> Finding:
        return Finding(Kind.CREDIT_NOTE if self._invoice.is_credit_note else Kind.INVOICE, "xml")

    def words(self) -> Words:
        return Words.of_invoice(self._invoice)

    def changed_ibans(self, check: IbanCheck) -> Iterator[Clue]:
        accounts = " ".join(f"IBAN {iban}" for iban in self._invoice.ibans)
        for stated in accounts, *self._invoice.notes:
            yield from check.in_text(stated, "the e-invoice", is_imprint=True)

    def invoice(self, kind: Finding, sender: str | None, knowledge: Knowledge) -> Invoice | None:
        return self._invoice


class PagesMatter(Matter):
    """A letter's kind is on its first page, behind a cover sheet if it has one. A mark may be on either."""

    def __init__(self, inquiry: Inquiry, invoice: Invoice | None = None) -> None:
        self._inquiry, self._text = inquiry, inquiry.text
        self._xml = InvoiceMatter(invoice) if invoice else None
        self._front = [page for page in inquiry.front if inquiry.may_read(page)]

    def kind(self, is_needed: bool = False) -> Finding:
        if self._xml or not self._front:
            return (self._xml or Matter()).kind()
        number = self._front[-1].number
        found = kind_of_page(head := analyse(self._text.head(number)))
        if found.is_settled:
            return found
        top = head if is_needed else analyse(self._top(number))
        # An invoice's values are wanted wherever it goes.
        may_be_a_bill = (top.is_narrow and not top.greets) or any(
            each.kind in BILLS for each in titles_of(top)
        )
        return kind_of_page(analyse(self._text.whole(number)) if is_needed or may_be_a_bill else top)

    def kind_evidence(self, finding: Finding) -> KindEvidence:
        if not finding.line:
            return super().kind_evidence(finding)
        page = self._front[-1]
        found = self._inquiry.sheet(page, self._text.head(page.number)).evidence(finding.line)
        return KindEvidence(by=finding.by, page=found["page"], box=found["box"])

    def personal_mark(self) -> Evidence | None:
        for page in self._front:
            text = self._top(page.number)
            if line := personal_mark(analyse(text)):
                return self._inquiry.sheet(page, text).evidence(line)
        return None

    def words(self) -> Words:
        numbers, front = (
            [page.number for page in some] for some in (self._inquiry.pages, self._inquiry.front)
        )
        return Words.on_pages(numbers, front, self._text.whole)

    def text(self) -> str:
        texts = (self._text.read_so_far(page.number) for page in self._front[-1:])
        return "\n".join(line.text for text in texts if text for line in text.lines)

    def changed_ibans(self, check: IbanCheck) -> Iterator[Clue]:
        yield from check.on_pages(self._inquiry.sheets())
        yield from check.in_codes(self._inquiry.qr_codes())
        yield from self._xml.changed_ibans(check) if self._xml else ()

    def invoice(self, kind: Finding, sender: str | None, knowledge: Knowledge) -> Invoice | None:
        """A scan's pages are read only until one has the total."""
        if self._xml or kind.kind not in BILLS or not self._front:
            return (self._xml or Matter()).invoice(kind, sender, knowledge)
        ends = min(self._inquiry.other_letters, default=math.inf)
        pages = [page for page in self._inquiry.pages if self._front[-1].number <= page.number < ends]
        sheets: list[Sheet] = []
        for page in pages[: MOST_PAGES - 1] + pages[MOST_PAGES - 1 :][-1:]:
            if (
                sheets
                and not self._text.own(page.number)
                and Sums([each.analysis for each in sheets]).total()
            ):
                break
            sheets.append(self._inquiry.sheet(page, self._text.whole(page.number)))

        def spot_of(found: Found[str]) -> Spot:
            where = next(sheet for sheet in sheets if sheet.text == found.page.text).evidence(found.line)
            return Spot(page=where["page"], box=where["box"])

        read = partial(
            printed_invoice, [sheet.analysis for sheet in sheets], kind, sender, knowledge, spot_of
        )
        invoice = read()
        if invoice.total and invoice.source == "text":
            return invoice  # Looking for a code would cost more than all the rest.
        asked = {Decimal(code.amount) for code in self._inquiry.payment_codes() if code.amount}
        return read(asked.pop()) if len(asked) == 1 else invoice

    def _top(self, number: int) -> PageText:
        """The page down to its title or salutation, over which any mark stands."""
        head = analyse(self._text.head(number))
        return head.text if head.greets or kind_of_page(head).is_settled else self._text.opening(number)

"""Make an Invoice of what a document's pages or a message's body print."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from stdnum import vatin

from logospot_ops.analysis.kinds import Finding
from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.values.labels import Found
from logospot_ops.analysis.values.reading import read_values
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.changed_iban import ibans_in
from logospot_ops.documents.invoices.invoice import Invoice, Party, Spot
from logospot_ops.languages.kinds import Kind

_VAT_ID = re.compile(r"\b[A-Z]{2} ?[A-Z\d]{0,2}\d[\d .]{5,13}[A-Z\d]{0,3}\b")


def printed_invoice(
    pages: Sequence[PageAnalysis],
    kind: Finding,
    sender: str | None,
    knowledge: Knowledge,
    spot_of: Callable[[Found[str]], Spot] | None = None,
    asked: Decimal | None = None,
) -> Invoice:
    """`spot_of` says where a value stands, and `asked` is the amount of a payment code."""
    found = read_values(pages, kind, knowledge.registry.learned.anchors.get(sender or "", {}), asked)
    text = "\n".join(line.text for page in pages for line in page.lines)
    writers = [writer.name for writer in pages[0].writers if writer.is_backed]
    return Invoice(
        syntax=None,
        source="scan" if any(page.text.ocr for page in pages) else "text",
        is_whole_file=False,
        is_credit_note=kind.kind is Kind.CREDIT_NOTE,
        seller=Party(next(iter(writers), None), vat_id=_sellers_vat_id(pages[0], knowledge)),
        ibans=tuple(iban for iban in ibans_in(text) if not knowledge.is_own_iban(iban)),
        boxes={name: spot_of(each) for name, each in found.items()} if spot_of else {},
        **{name: each.value for name, each in found.items()},  # type: ignore[arg-type]
    )


def _sellers_vat_id(page: PageAnalysis, knowledge: Knowledge) -> str | None:
    """The only valid one in the letterhead and the footer that is not ours."""
    lines = page.lines_in(Role.LETTERHEAD, Role.RETURN_ADDRESS, Role.FOOTER)
    written = (each for line in lines if not page.has(line, "theirs") for each in _VAT_ID.findall(line.text))
    valid = {
        vatin.compact(each) for each in written if vatin.is_valid(each) and not knowledge.is_own_vat_id(each)
    }
    return valid.pop() if len(valid) == 1 else None

"""Read all the values of a printed invoice, credit note or till receipt."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from logospot_ops.analysis.kinds import Finding
from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.values.anchors import Anchor
from logospot_ops.analysis.values.currencies import currency_of
from logospot_ops.analysis.values.dates import Dates
from logospot_ops.analysis.values.labels import Found
from logospot_ops.analysis.values.numbers import order_number, own_number
from logospot_ops.analysis.values.totals import Sums, is_negative
from logospot_ops.languages.kinds import Kind

NAMES = "number", "date", "total", "currency", "amount_due", "due_date", "order_number"
"""As in Invoice."""
DAY_FIRST = {"USD": False, "CAD": None, "JPY": None, "CNY": None, None: None}
"""How an English page with this currency writes its dates. With any other, the day comes first."""


def read_values(
    pages: Sequence[PageAnalysis], kind: Finding, anchors: Mapping[str, Anchor], asked: Decimal | None = None
) -> dict[str, Found[str]]:
    """The values that have support, by name. `anchors` are its sender's, and `asked` a payment code's."""
    first, sums = pages[0], Sums(pages, asked)
    total, number = sums.total(), own_number(first, kind.kind, kind.line)
    due = sums.due()
    if asked and total and asked not in (total.value, due and due.value):
        total = None
    currency = currency_of(pages, total)
    taught = anchors["date"].day_first if "date" in anchors else None
    dates = Dates(first, DAY_FIRST.get(currency and currency.value, True) if taught is None else taught)
    found = [
        number,
        dates.own(number and number.line, kind.kind),
        total,
        currency,
        due,
        dates.due(),
        order_number(first),
    ]
    values = {
        name: Found(str(each.value), each.page, each.line)
        for name, each in zip(NAMES, found, strict=True)
        if each
    }
    values |= {name: each for name, anchor in anchors.items() if (each := anchor.find(name, pages))}
    for name in values.keys() & {"total", "amount_due"} if kind.kind is Kind.INVOICE else ():
        amount, page, line = values[name]
        values[name] = Found("-" * is_negative(Found(Decimal(amount), page, line)) + amount, page, line)
    return values

"""Read an invoice's currency."""

import re
from collections.abc import Sequence
from decimal import Decimal

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.values.labels import Found, agreed

CODES = (
    *("EUR", "GBP", "USD", "CHF", "PLN", "SEK", "NOK", "DKK", "CZK", "HUF", "RON", "CAD", "AUD", "NZD"),
    *("JPY", "CNY", "HKD", "SGD", "MYR", "INR", "ZAR", "MXN", "BRL", "AED"),
)
SIGNS = {"€": "EUR", "EURO": "EUR", "Euro": "EUR", "£": "GBP", "zł": "PLN", "Kč": "CZK", "RM": "MYR"}
SIGNS |= {"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD"}
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, [*CODES, *SIGNS]))})(?![A-Za-z])")
_DOLLAR = re.compile(r"(?<![A-Za-z])\$")
_IN_THE_US = re.compile(r"[a-z], ?[A-Z]{2},? \d{5}\b")


def currency_in(text: str) -> str | None:
    found = _CURRENCY.search(text)
    return found and SIGNS.get(found[0], found[0])


def currency_of(pages: Sequence[PageAnalysis], total: Found[Decimal] | None) -> Found[str] | None:
    """The one beside the total, or else the only one. A bare dollar is USD only from an American writer."""
    lines = [(page, line) for page in pages for line in page.lines if not page.has(line, "register")]
    beside = [(total.page, line) for line in (total.line, *total.page.row(total.line))] if total else []
    writers = pages[0].lines_in(Role.LETTERHEAD, Role.RETURN_ADDRESS, Role.FOOTER)
    is_american = any(_IN_THE_US.search(line.text) for line in writers)
    for some in beside, lines:
        named = [
            Found(SIGNS.get(c, c), page, line) for page, line in some for c in _CURRENCY.findall(line.text)
        ]
        if named:
            return agreed(named)
    dollars = (Found("USD", page, line) for page, line in beside + lines if _DOLLAR.search(line.text))
    return next(dollars, None) if is_american else None

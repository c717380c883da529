"""Read an invoice's total, what is left to pay, and the currency."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import combinations, takewhile
from operator import itemgetter

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.values.labels import Found, Label, agreed, labels_on

_AMOUNT = re.compile(r"(?<![\d.,/])(\d{1,3}(?:[ .,'\u2019]\d{3})+|\d+) ?[.,] ?(\d\d|-{1,2})(?![.,/]?\d| ?%)")
CODES = (
    *("EUR", "GBP", "USD", "CHF", "PLN", "SEK", "NOK", "DKK", "CZK", "HUF", "RON", "CAD", "AUD", "NZD"),
    *("JPY", "CNY", "HKD", "SGD", "MYR", "INR", "ZAR", "MXN", "BRL", "AED"),
)
SIGNS = {
    "€": "EUR",
    "EURO": "EUR",
    "Euro": "EUR",
    "£": "GBP",
    "zł": "PLN",
    "Kč": "CZK",
    "US$": "USD",
    "RM": "MYR",
}
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, [*CODES, *SIGNS]))})(?![A-Za-z])")
_IN_THE_US = re.compile(r"[a-z], ?[A-Z]{2},? \d{5}\b")
HIGHEST_TAX, ROUNDING = Decimal("0.28"), Decimal("0.05")
NEAR = 12
"""So many of the amounts on either side of a total are tried as its parts."""
_WORD = re.compile(r"[^\W\d]{4}")


def amount_in(text: str) -> Decimal | None:
    """The first amount in a text, without its sign."""
    return next(_amounts(text), None)


def currency_in(text: str) -> str | None:
    found = _CURRENCY.search(text)
    return found and SIGNS.get(found[0], found[0])


class Sums:
    """The amounts on an invoice's pages. `confirmed` is that of a payment code."""

    def __init__(self, pages: Sequence[PageAnalysis], confirmed: Decimal | None = None) -> None:
        self._pages, self._confirmed = pages, confirmed
        lines = ((page, line) for page in pages for line in page.lines)
        self._printed = [Found(amount, page, line) for page, line in lines for amount in _amounts(line.text)]
        self._counts = Counter(found.value for found in self._printed)

    def total(self) -> Found[Decimal] | None:
        """The labelled amount with the most support. Where two have as much, there is none."""
        is_reduced = any(
            page.words.has("values.prepaid", line.folded) for page in self._pages for line in page.lines
        )
        weights = {"gross": 2, "total": 0} | ({} if is_reduced else {"due": 1})
        labelled = [
            (found, weight - (not (weight or label.is_alone)))
            for name, weight in weights.items()
            for label, found in self._labelled(name)
        ]
        values = {found.value for found, _ in labelled}
        if self._paid and not any(map(self._is_paid, values)):
            labelled += [(found, 0) for found in self._printed if found.value == self._paid]
        scored = [
            (support + weight + 3 * self._is_paid(found.value), found)
            for found, weight in labelled
            if (support := self._support(found))
            and not self._is_a_step(found, set() if weight > 0 else values)
        ]
        score, best = max(scored, key=itemgetter(0), default=(0, None))
        if not best or not score or best.value < HIGHEST_TAX * max(values, default=0):
            return None
        if any(other == score and abs(found.value - best.value) >= ROUNDING for other, found in scored):
            return None
        # Where cash is rounded, the total is the one that was paid, or else the later.
        alike = [found for found, _ in labelled if abs(found.value - best.value) < ROUNDING]
        return max(alike, key=lambda found: (found.value == self._paid, self._printed.index(found)))

    def due(self) -> Found[Decimal] | None:
        return agreed([found for _, found in self._labelled("due")])

    def currency(self, total: Found[Decimal] | None) -> Found[str] | None:
        """The one beside the total, or else the only one. A dollar needs an American address to be USD."""
        lines = [(page, line) for page in self._pages for line in page.lines]
        beside = [(total.page, line) for line in (total.line, *total.page.row(total.line))] if total else []
        is_american = any(_IN_THE_US.search(line.text) for _, line in lines)
        for some in beside, [(page, line) for page, line in lines if not page.has(line, "register")]:
            named = [
                Found(SIGNS.get(c, c), page, line)
                for page, line in some
                for c in _CURRENCY.findall(line.text)
            ]
            named += [Found("USD", page, line) for page, line in some if is_american and "$" in line.text]
            if named:
                return agreed(named)
        return None

    def _labelled(self, name: str) -> list[tuple[Label, Found[Decimal]]]:
        labels = (
            label for page in self._pages for label in labels_on(page, name) if _is_of_the_whole(label, name)
        )
        return [
            (label, found)
            for label in labels
            if (found := _in_row(label) or _in_column(label)) and found in self._printed and found.value
        ]

    def _support(self, found: Found[Decimal]) -> int:
        """It counts the sums that add up to it, its second printing, and what was paid or a code asks."""
        place = self._printed.index(found)
        near = self._printed[max(place - NEAR, 0) : place + NEAR]
        parts = [each.value for each in near if 0 < each.value < found.value][:NEAR]
        adds_up = any(sum(some) == found.value for count in (2, 3, 4) for some in combinations(parts, count))
        return (
            2 * adds_up
            + (self._counts[found.value] > 1)
            + (found.value == self._confirmed or self._is_paid(found.value))
        )

    def _is_a_step(self, found: Found[Decimal], totals: set[Decimal]) -> bool:
        """Whether a printed tax makes it up to a printed amount, or a discount brings it down to a total."""
        place = self._printed.index(found)
        near = {each.value for each in self._printed[max(place - NEAR, 0) : place + NEAR]} - {self._tendered}
        parts = [part for part in near if ROUNDING < part <= HIGHEST_TAX * found.value]
        is_taxed = any(abs(found.value + part - other) < ROUNDING for part in parts for other in near)
        later = totals & {each.value for each in self._printed[place:]}
        is_discounted = any(
            found.value - part in later and self._printed[place + 1].value == part for part in parts
        )
        return not self._is_paid(found.value) and (is_taxed or is_discounted)

    def _is_paid(self, amount: Decimal) -> bool:
        return self._paid is not None and abs(amount - self._paid) < ROUNDING

    @cached_property
    def _tendered(self) -> Decimal | None:
        return max(self._on_the_till("tendered"), default=None)

    @cached_property
    def _paid(self) -> Decimal | None:
        """On a till receipt: what was handed over, less the change."""
        change = self._on_the_till("change")
        return self._tendered - change[0] if self._tendered and change else None

    def _on_the_till(self, name: str) -> list[Decimal]:
        return [found.value for label in labels_on(self._pages[-1], name) if (found := _in_row(label))]


def _amounts(text: str) -> Iterator[Decimal]:
    for whole, cents in _AMOUNT.findall(text):
        yield Decimal(f"{re.sub(r'[^0-9]', '', whole)}.{cents if cents.isdigit() else '00'}")


def _is_of_the_whole(label: Label, name: str) -> bool:
    """Whether no other word makes it a part's, as in "Total VAT" but not in "Total incl. VAT"."""
    words, line = label.page.words, label.line
    after = line.folded[label.end :]
    rest = (
        label.before
        if words.has("values.including", line.folded[label.start :])
        else f"{label.before} {after}"
    )
    is_longer = name == "total" and any(
        words.has(f"values.{other}", line.folded) for other in ("gross", "due")
    )
    return not (is_longer or words.has("values.partial", rest) or label.page.is_prose(line))


def _in_row(label: Label) -> Found[Decimal] | None:
    """The amount behind a label. Where net, tax and total stand in one row, it is the last and largest."""
    cells = takewhile(lambda cell: not _WORD.search(cell.text), label.page.right_of(label.line))
    texts = [(label.line, label.after), *((cell, cell.text) for cell in cells)]
    found = [Found(amount, label.page, cell) for cell, text in texts for amount in _amounts(text)]
    is_the_largest = found and all(each.value <= found[-1].value for each in found)
    return found[-1] if is_the_largest else None


def _in_column(label: Label) -> Found[Decimal] | None:
    """The amount under a heading. Where several stand under it, the last is their sum."""
    found, cell = None, label.under()
    while cell and not _WORD.search(cell.text) and (amount := amount_in(cell.text)) is not None:
        found, cell = Found(amount, label.page, cell), label.under(cell)
    is_anothers = found and any(_WORD.search(cell.text) for cell in label.page.row(found.line))
    return None if is_anothers else found

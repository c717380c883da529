"""Read an invoice's total, and what is left to pay."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, combinations, takewhile
from operator import itemgetter

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.values.labels import Found, Label, agreed, labels_on

_AMOUNT = re.compile(r"(?<![\d.,/])(\d{1,3}(?:[ .,'\u2019]\d{3})+|\d+) ?[.,] ?(\d\d|-{1,2})(?![.,/]?\d| ?%)")
HIGHEST_TAX, ROUNDING = Decimal("0.28"), Decimal("0.05")
NEAR = 12
"""So many of the amounts on either side of a total are tried as its parts."""
_WORD = re.compile(r"[^\W\d]{4}")


def amount_in(text: str) -> Decimal | None:
    """The first amount in a text, without its sign."""
    return next(_amounts(text), None)


def is_negative(found: Found[Decimal]) -> bool:
    """Whether a minus stands close before or behind the amount."""
    text = found.line.text
    printed = (each for each in _AMOUNT.finditer(text) if amount_in(each[0]) == found.value)
    minus = r"[-\u2212\u2013]"
    return any(
        re.search(
            rf"(?:{minus}[^\w\s]?|(?:^|[:$£€]) ?{minus} ?[^\w\s]? ?|{minus}[A-Z]{{3}} )$",
            text[: each.start()],
        )
        or re.match(rf"{minus}(?!\w)", text[each.end() :])
        for each in printed
    )


class Sums:
    """The amounts on an invoice's pages. `confirmed` is that of a payment code."""

    def __init__(self, pages: Sequence[PageAnalysis], confirmed: Decimal | None = None) -> None:
        self._pages, self._confirmed = pages, confirmed
        lines = ((page, line) for page in pages for line in page.in_reading_order)
        self._printed = [Found(amount, page, line) for page, line in lines for amount in _amounts(line.text)]
        self._counts = Counter(found.value for found in self._printed)

    def total(self) -> Found[Decimal] | None:
        """The labelled amount with the most support. Where two have as much, there is none."""
        weights = {"gross": 2, "total": 0} | ({} if self._settlements else {"due": 1})
        # A plain total with further words, as "Total points", must at least be the largest amount.
        largest = max(self._counts.keys() - {self._tendered}, default=None)
        labelled = [
            (found, weight)
            for name, weight in weights.items()
            for label, found in self._labelled(name)
            if weight
            or ((label.is_alone or found.value == largest) and not self._follows_a_settlement(found))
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
        if not best or best.value < HIGHEST_TAX * max(values, default=0):
            return None
        if any(other == score and abs(found.value - best.value) >= ROUNDING for other, found in scored):
            return None
        # Where cash is rounded, the total is the one that was paid, or else the later.
        alike = [found for found, _ in labelled if abs(found.value - best.value) < ROUNDING]
        return max(alike, key=lambda found: (found.value == self._paid, self._printed.index(found)))

    def due(self) -> Found[Decimal] | None:
        return agreed([found for _, found in self._labelled("due")])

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
        """Whether taxes or charges make it up to a printed amount, or a discount down to a total."""
        place = self._printed.index(found)
        near = [
            each
            for each in self._printed[max(place - NEAR, 0) : place + NEAR]
            if each not in self._settlements
        ]
        amounts = {each.value for each in near} - {self._tendered}
        following = [each.value for each in self._printed[place + 1 : place + 4] if each in near]
        parts = [part for part in amounts if ROUNDING < part <= HIGHEST_TAX * found.value]
        parts += [part for part in accumulate(following) if ROUNDING < part < found.value]
        is_taxed = any(abs(found.value + part - other) < ROUNDING for part in parts for other in amounts)
        later = totals & {each.value for each in self._printed[place:]}
        is_discounted = any(found.value - part in later for part in following[:1] if part)
        return not self._is_paid(found.value) and (is_taxed or is_discounted)

    def _follows_a_settlement(self, found: Found[Decimal]) -> bool:
        return any(each in self._settlements for each in self._printed[: self._printed.index(found)])

    def _is_paid(self, amount: Decimal) -> bool:
        return self._paid is not None and abs(amount - self._paid) < ROUNDING

    @cached_property
    def _settlements(self) -> list[Found[Decimal]]:
        """Deposits, payments and earlier balances. They change what is due, and not the total."""
        labels = (label for page in self._pages for label in labels_on(page, "prepaid") if not page.is_a_slip)
        return [found for label in labels if (found := _in_row(label) or _in_column(label)) and found.value]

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
    return not (
        is_longer
        or words.has("values.partial", rest)
        or words.has("months", rest)
        or label.page.is_prose(line)
    )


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

"""Where one sender prints a value, as a clerk's correction showed it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.values.currencies import currency_in
from logospot_ops.analysis.values.dates import Dates
from logospot_ops.analysis.values.labels import Found, Parse, labels_on
from logospot_ops.analysis.values.numbers import number_in
from logospot_ops.analysis.values.totals import amount_in
from logospot_ops.documents.text.page_text import Line

NEAR = 0.02
"""Of the page's width and height: how far a value without a label may have moved."""


class Anchor(NamedTuple):
    label: str
    """The folded words before, beside or over the value. It may be empty."""
    x: float
    y: float
    """Of the middle of the value's line, as shares of the page."""
    day_first: bool | None = None

    def find(self, name: str, pages: Sequence[PageAnalysis]) -> Found[str] | None:
        """The value behind the same label or, without a label, in the same place."""
        found = []
        for page in pages:
            parse = parser(name, page, self.day_first)
            if self.label:
                labels = labels_on(page, re.compile(rf"(?<!\w){re.escape(self.label)}(?![^\W\d])"))
                found += [each for label in labels if label.is_alone and (each := label.value(parse))]
            else:
                near = (line for line in page.lines if self._distance(page, line) < NEAR)
                found += [Found(value, page, line) for line in near if (value := parse(line.text))]
        return min(found, key=lambda each: self._distance(each.page, each.line), default=None)

    def _distance(self, page: PageAnalysis, line: Line) -> float:
        x, y = _middle(page, line)
        return max(abs(x - self.x), abs(y - self.y))


def parser(name: str, page: PageAnalysis, day_first: bool | None) -> Parse[str]:
    """What reads the value of this name from the start of a text."""
    if name.endswith("date"):
        return Dates(page, day_first).opening
    if name in ("total", "amount_due"):
        return lambda text: None if (amount := amount_in(text)) is None else str(amount)
    return currency_in if name == "currency" else number_in


def readings(name: str, page: PageAnalysis, line: Line) -> Iterator[tuple[str, Anchor]]:
    """Each value of this name that a line may hold, with how to find its like again."""
    starts = [found.start() for found in re.finditer(r"(?<![^\s:#])\S", line.text)]
    for day_first in (True, False) if name.endswith("date") else (None,):
        parse, seen = parser(name, page, day_first), set()
        for start in reversed(starts):
            if (value := parse(line.text[start:])) and value not in seen:
                seen.add(value)
                yield value, Anchor(_label(page, line, start), *_middle(page, line), day_first)


def _label(page: PageAnalysis, line: Line, start: int) -> str:
    cells = filter(None, (page.left_of(line), page.over(line)))
    texts = [line.folded[:start], *(cell.folded for cell in cells if not re.search(r"\d", cell.text))]
    words = (re.split(r"\S*\d\S*|[|\u00b7]", text)[-1].strip(" .:#") for text in texts)
    return next((each for each in words if re.search(r"[^\W\d]{3}", each)), "")


def _middle(page: PageAnalysis, line: Line) -> tuple[float, float]:
    x, y, width, height = line.box
    return (x + width / 2) / page.text.width, (y + height / 2) / page.text.height

"""Find the value that belongs to a label: behind it on its line, to its right, or under it."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.documents.text.page_text import Line

T = TypeVar("T")

Parse = Callable[[str], T | None]
"""Reads the value with which a text begins."""
SURE = 60
"""The confidence from which a scanned value is believed without a second printing."""
_FILLER = re.compile(r"\W*(?:[A-Z]{2,3}|z[lł])?\W*")
"""A colon, dots or a currency may stand in a cell of its own."""


class Found(NamedTuple, Generic[T]):
    value: T
    page: PageAnalysis
    line: Line


class Label(NamedTuple):
    page: PageAnalysis
    line: Line
    start: int
    end: int
    """In the line's folded text."""

    @property
    def before(self) -> str:
        return self.line.folded[: self.start]

    @property
    def after(self) -> str:
        """As it is printed. Folding may change a text's length, so it is counted from the end."""
        return self.line.text[len(self.line.text) - (len(self.line.folded) - self.end) :]

    @property
    def opens_a_field(self) -> bool:
        """Whether no word qualifies it, as "Delivery" does "date"."""
        return not re.search(
            r"[^\W\d]{2}\W{0,2}$", re.split(r"[|\u00b7\u2022,;]| [-\u2013] ", self.before)[-1]
        )

    @property
    def is_alone(self) -> bool:
        """Whether its line has no other word, apart from a currency or the letters of a number."""
        return not re.search(
            r"(?<![\w/-])(?![A-Z]{1,4}\b)[^\W\d]{2,}(?![\w/-])", f"{self.before} {self.after}"
        )

    def value(self, parse: Parse[T]) -> Found[T] | None:
        page, line = self.page, self.line
        if (own := parse(self.after)) is not None:
            return Found(own, page, line)
        if re.search(r"\d", self.after):
            return None
        right = next((cell for cell in page.right_of(line) if not _FILLER.fullmatch(cell.text)), None)
        for cell in filter(None, (right, self.under())):
            if (value := parse(cell.text)) is not None:
                return Found(value, page, cell)
        return None

    def under(self, above: Line | None = None) -> Line | None:
        """The cell under it as a column's heading, or under `above` in that column.

        A heading may be flush left and its value flush right, so rows of one length are paired in order.
        """
        page, line = self.page, above or self.line
        middle, lines = line.box.y + line.box.height / 2, page.lines
        below = [
            each
            for each in lines[lines.index(line) :]
            if 0 < each.box.y - middle < 4 * max(each.size, line.size)
        ]
        headings = sorted([line, *page.row(line)], key=_left)
        for cell in below:
            cells = sorted([cell, *page.row(cell)], key=_left)
            is_paired = len(cells) == len(headings) > 1 and all(
                map(_is_between, cells, headings, [*headings[1:], None])
            )
            if is_paired and cells[headings.index(line)] in below:
                return cells[headings.index(line)]
        return next(
            (cell for cell in below if _left(cell) < _right(line) and _left(line) < _right(cell)), None
        )


def labels_on(page: PageAnalysis, pattern: re.Pattern[str] | str) -> Iterator[Label]:
    """`pattern` may be the name of a list in the language files' table `values`."""
    for line in page.lines:
        text, fitting = line.folded, pattern
        if isinstance(fitting, str):
            text = text if line.is_exact else page.words.respelled(text, f"values.{fitting}")
            fitting = page.words.pattern(f"values.{fitting}", text)
        yield from (Label(page, line, *found.span()) for found in fitting.finditer(text))


def is_legible(found: Found[T], printed: str) -> bool:
    """Whether OCR was sure of every character of a value as it is `printed`, or read it twice."""
    words = zip(found.line.text.split(), found.line.confidences, strict=True)
    is_sure = all(
        sure >= SURE for word, sure in words if any(part in word.lower() for part in printed.lower().split())
    )
    return is_sure or sum(printed.lower() in line.folded for line in found.page.lines) > 1


def agreed(candidates: list[Found[T]]) -> Found[T] | None:
    """The first, if all say the same."""
    return candidates[0] if len({each.value for each in candidates}) == 1 else None


def _is_between(cell: Line, heading: Line, following: Line | None) -> bool:
    return _left(heading) < _right(cell) and (not following or _left(cell) < _left(following))


def _left(line: Line) -> int:
    return line.box.x


def _right(line: Line) -> int:
    return line.box.x + line.box.width

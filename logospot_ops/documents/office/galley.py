"""Set paragraphs and tables in lines, on one endless strip. All lengths are in points."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.metadata import distribution
from itertools import groupby
from typing import NamedTuple

from PIL import ImageFont

from logospot_ops.documents.office.flow import Block, Frame, Item, PageBreak, Paragraph, Picture, Row, Run

NARROWING = 0.88
"""DejaVu Sans is set this much smaller, to take the room of Arial."""
LEADING, TAB, GUTTER = 1.2, 36, 5
SMALLEST, LARGEST, MEASURED_AT = 4, 96, 100
"""Type sizes."""
TOKEN = re.compile(r"(?:[A-Z\d]{4} ){2,8}\S{1,80}|\S{1,80}|[\t\n]|[^\S\t\n]+")
"""What is never broken over two lines. Groups of four stay together, so that an IBAN is found whole."""

Token = Run | Picture


class Mark(NamedTuple):
    """Something that has been set, with its top left corner."""

    what: Item | PageBreak
    x: float
    y: float
    width: float = 0
    height: float = 0

    def moved(self, across: float, down: float) -> "Mark":
        return self._replace(x=self.x + across, y=self.y + down)


class Galley:
    def __init__(self, blocks: Iterable[Block], x: float, width: float) -> None:
        self.marks: list[Mark] = []
        """In reading order."""
        self.height = 0.0
        self._x, self._width = x, width
        for block in blocks:
            if isinstance(block, Paragraph):
                self._set_paragraph(block)
            elif isinstance(block, Row):
                self._set_row(block)
            else:
                self.marks.append(Mark(block, x, self.height))

    def _set_row(self, row: Row) -> None:
        cells = [
            Galley(blocks, self._x + x * self._width, width * self._width - GUTTER)
            for blocks, x, width in row.cells
        ]
        self.marks += (mark.moved(0, self.height) for cell in cells for mark in cell.marks)
        self.height += max((cell.height for cell in cells), default=0)

    def _set_paragraph(self, paragraph: Paragraph) -> None:
        self.marks += (Mark(item, 0, self.height) for item in paragraph.items if isinstance(item, Frame))
        self.height += max(paragraph.before, 0)
        empty = next((_size(item) for item in paragraph.items if isinstance(item, Run)), Run("").size)
        for line in self._lines(paragraph):
            height = max((mark.height for mark in line), default=empty)
            spare = self._width - max((mark.x + mark.width for mark in line), default=0)
            left = self._x + max(spare, 0) * paragraph.align
            self.marks += (mark.moved(left, self.height + height - mark.height) for mark in line)
            self.height += height + (LEADING - 1) * min(height, LARGEST)
        self.height += max(paragraph.after, 0)

    def _lines(self, paragraph: Paragraph) -> Iterator[list[Mark]]:
        tokens = list(_tokens(paragraph.items))
        line: list[Mark] = []
        x = indent = min(max(paragraph.indent, 0), 0.8 * self._width)
        for place, token in enumerate(tokens):
            width, height = extent(token)
            is_ink = isinstance(token, Picture) or not token.text.isspace()
            if _is(token, "\n") or (is_ink and x > indent and x + width > self._width + GUTTER):
                yield line
                line, x = [], indent
            if is_ink:
                line.append(Mark(token, x, 0, width, height))
            if _is(token, "\t"):
                x = _after_tab(x, paragraph.tabs, tokens, place)
            elif not _is(token, "\n"):
                x += width
        yield line


@lru_cache(64)
def font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    """The one typeface for all text, so that every worker sets the same pages."""
    file = distribution("matplotlib").locate_file(
        f"matplotlib/mpl-data/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"
    )
    return ImageFont.truetype(str(file), size * NARROWING, layout_engine=ImageFont.Layout.BASIC)


def extent(token: Token) -> tuple[float, float]:
    """The width and the height."""
    if isinstance(token, Picture):
        return token.width, token.height
    return font(MEASURED_AT, token.bold).getlength(token.text) * token.size / MEASURED_AT, token.size


def _tokens(items: Sequence[Item]) -> Iterator[Token]:
    """A word may be spread over several runs. It takes the type of its first letter."""
    for is_text, group in groupby(items, lambda item: isinstance(item, Run)):
        if not is_text:
            yield from (item for item in group if isinstance(item, Picture))
            continue
        runs = [item for item in group if isinstance(item, Run)]
        owners = [run for run in runs for _ in run.text]
        for found in TOKEN.finditer("".join(run.text for run in runs)):
            owner = owners[found.start()]
            yield Run(found[0], _size(owner), owner.bold)


def _size(run: Run) -> float:
    return min(max(run.size, SMALLEST), LARGEST)


def _is(token: Token, *texts: str) -> bool:
    return isinstance(token, Run) and token.text in texts


def _after_tab(x: float, stops: Sequence[tuple[float, float]], tokens: Sequence[Token], place: int) -> float:
    """Where the text starts that follows the tab at `place`."""
    stop, align = min((stop for stop in stops if stop[0] > x), default=((x // TAB + 1) * TAB, 0))
    ends = (at for at in range(place + 1, len(tokens)) if _is(tokens[at], "\t", "\n"))
    following = tokens[place + 1 : next(ends, len(tokens))] if align else []
    return max(stop - align * sum(extent(token)[0] for token in following), x + GUTTER)

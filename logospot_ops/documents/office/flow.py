"""What an Office file shows, whatever its format, before it is set on pages. All lengths are in points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logospot_ops.errors import UnsupportedDocument

PAGE_NUMBER, PAGE_COUNT = "\ufdd0", "\ufdd1"
"""They stand for a field's value in a run's text. Unicode keeps these two for a program's own use."""
UNITS = {"pt": 1, "pc": 12, "pi": 12, "px": 0.75, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
ALIGNMENTS = {"center": 0.5, "right": 1.0, "end": 1.0}
"""The share of the spare room that goes to the left. It is 0 for any other name."""


class Run(NamedTuple):
    text: str
    size: float = 11
    bold: bool = False


class Picture(NamedTuple):
    data: bytes
    width: float
    height: float


class Frame(NamedTuple):
    """A text box or a picture that has a place of its own."""

    blocks: Sequence["Block"]
    x: float
    """From the paper's left edge."""
    y: float
    """From the paper's top or, if it `moves`, from its paragraph."""
    width: float
    moves: bool = False


Item = Run | Picture | Frame


class Paragraph(NamedTuple):
    items: Sequence[Item]
    align: float = 0
    indent: float = 0
    before: float = 0
    after: float = 0
    tabs: Sequence[tuple[float, float]] = ()
    """Each stop's place and alignment."""


class Cell(NamedTuple):
    blocks: Sequence["Block"]
    x: float
    width: float
    """Both as shares of the row's width."""


class Row(NamedTuple):
    cells: Sequence[Cell]


class PageBreak:
    """What follows starts on a new page."""


Block = Paragraph | Row | PageBreak


class Paper(NamedTuple):
    """A4 with margins of an inch, unless the file says otherwise."""

    width: float = 595
    height: float = 842
    left: float = 72
    right: float = 72
    top: float = 72
    bottom: float = 72
    header: float = 36
    footer: float = 36
    """How far the header and the footer stand from the edge."""

    @property
    def measure(self) -> float:
        return self.width - self.left - self.right


@dataclass
class Section:
    """Pages that share their paper, header and footer."""

    paper: Paper
    body: list[Block]
    headers: dict[str, list[Block]] = field(default_factory=dict)
    footers: dict[str, list[Block]] = field(default_factory=dict)
    """Both by the pages that bear them: "first", "even" or "default"."""


def not_read(why: str) -> UnsupportedDocument:
    """The error for a file that cannot be shown whole. A part of it must not pass for all of it."""
    return UnsupportedDocument(f"The Office document is not read: {why}.")


def too_long() -> UnsupportedDocument:
    return not_read("it is too large to be a letter")


def points(length: str | None) -> float:
    """Convert a length with its unit, such as "2.5cm". Anything else, such as a percentage, gives 0."""
    found = re.fullmatch(r"(-?[\d.]+)([a-z]{2})", length or "")
    return float(found[1]) * UNITS.get(found[2], 0) if found else 0

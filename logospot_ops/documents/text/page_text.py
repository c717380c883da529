"""A page's text, with where each line stands once the page is upright."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple, Protocol

from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.qr_codes import QrCode
from logospot_ops.languages.folding import fold

TOP, HEAD, FOOT = 0.12, 0.33, 0.84
"""As shares of the page's height. Above TOP an addressee would miss every envelope's window."""
SURE = 80
"""The confidence, out of 100, from which a word is seldom misread."""
COLUMN_GAP = 3.5
"""A gap of this many type sizes parts two columns."""
WIDE_SPACE = 2.2
MENDED_WITHIN = 4


class Word(NamedTuple):
    text: str
    box: Box
    confidence: int = 100

    @property
    def size(self) -> float:
        """The root of a letter's area, which unlike its height hardly depends on which letters they are."""
        return math.sqrt(self.box.width * self.box.height / len(self.text))


@dataclass(frozen=True)
class Line:
    """Words that follow one another, within one column."""

    text: str
    box: Box
    size: float
    confidences: tuple[int, ...]
    """One for each word of `text`, out of 100. Only a file's own text has 100."""

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @property
    def is_exact(self) -> bool:
        return min(self.confidences) == 100


@dataclass(frozen=True)
class PageText:
    lines: tuple[Line, ...]
    """In reading order."""
    width: int
    height: int
    """Of the upright page, in the units of the lines' boxes."""
    turn: int = 0
    """How far the page lies turned clockwise: 0, 90, 180 or 270 degrees."""
    ocr: bool = False
    tilt: float = 0.0
    """How far it lies turned beyond that, in degrees clockwise."""
    middle: tuple[int, int] | None = None
    """The rows from and to which a scan has not been read yet."""
    has_foot: bool = True
    """False if the rows below those have not been read either."""
    body: int = 0
    """Of a scan: the row under which no title or subject is looked for without reading it all."""

    @property
    def is_whole(self) -> bool:
        return self.middle is None

    def on_page(self, box: Box, width: int, height: int) -> Box:
        """Where a box of this text lies in a picture of the page, `width` by `height` pixels."""
        across, down = (self.height, self.width) if self.turn % 180 else (self.width, self.height)
        box = _tilted(box, self.tilt, self.width, self.height)
        return turned(box, self.turn, self.width, self.height).scaled(width / across, height / down)

    def from_page(self, box: Box, width: int, height: int) -> Box:
        """The inverse of `on_page`."""
        across, down = (height, width) if self.turn % 180 else (width, height)
        box = turned(box, -self.turn, width, height).scaled(self.width / across, self.height / down)
        return _tilted(box, -self.tilt, self.width, self.height)

    def levelled(self, box: Box) -> Box:
        """Where a line's box goes, at its own size, when the tilt is taken out of the page."""
        x, y, width, height = _tilted(box, -self.tilt, self.width, self.height)
        return box._replace(x=x + (width - box.width) // 2, y=y + (height - box.height) // 2)


class DocumentText(Protocol):
    """A document's text by page number, the cheapest first. Asking twice costs nothing."""

    def own(self, number: int) -> PageText | None:
        """A PDF's or Office file's own text. None for a scan, or if the text is not what the page shows."""

    def head(self, number: int) -> PageText:
        """At least the letterhead and the address."""

    def opening(self, number: int) -> PageText:
        """As `head`, and on down to the lowest place for a title."""

    def ends(self, number: int) -> PageText:
        """At least the letterhead and the footer."""

    def whole(self, number: int) -> PageText: ...

    def lettered(self, number: int) -> PageText:
        """As `ends`, and in a PDF with text also what is written in the pictures of its head."""

    def read_so_far(self, number: int) -> PageText | None:
        """The fullest reading that has been asked for."""

    def qr_codes(self, number: int) -> Sequence[QrCode]:
        """With their boxes in the pixels of `picture`. They take no OCR."""

    def picture(self, number: int) -> Grey:
        """The page as it was searched for logos."""


def turned(box: Box, degrees: int, width: int, height: int) -> Box:
    """Where `box` goes when its page, `width` by `height`, is turned clockwise by quarter turns."""
    for _ in range(degrees // 90 % 4):
        box = Box(height - box.y - box.height, box.x, box.height, box.width)
        width, height = height, width
    return box


def _tilted(box: Box, degrees: float, width: int, height: int) -> Box:
    """What holds `box` when its page is turned clockwise about its centre."""
    centre, turn = complex(width, height) / 2, cmath.rect(1, math.radians(degrees))
    corners = (complex(x, y) for x in (box.x, box.x + box.width) for y in (box.y, box.y + box.height))
    moved = (centre + (corner - centre) * turn for corner in corners)
    return around([Box(round(corner.real), round(corner.imag), 0, 0) for corner in moved])


def around(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def lines_of(rows: Iterable[Sequence[Word]]) -> tuple[Line, ...]:
    """Make lines of the rows that a program read, which may span columns or break at a wide space."""
    return tuple(
        Line(
            " ".join(word.text for word in words),
            around([word.box for word in words]),
            round(median(word.size for word in words for _ in word.text), 1),
            tuple(word.confidence for word in words),
        )
        for words in _mended([list(part) for row in rows for part in _columns(row)])
    )


def _mended(parts: list[list[Word]]) -> list[list[Word]]:
    """The halves of a broken row come close together, in either order."""
    mended: list[list[Word]] = []
    for part in parts:
        for earlier in mended[-MENDED_WITHIN:]:
            if _continues(earlier[-1], part[0]):
                earlier += part
                break
            if _continues(part[-1], earlier[0]):
                earlier[:0] = part
                break
        else:
            mended.append(part)
    return mended


def _continues(left: Word, right: Word) -> bool:
    small, large = sorted((left.size, right.size))
    gap = right.box.x - left.box.x - left.box.width
    drop = abs(right.box.y + right.box.height / 2 - left.box.y - left.box.height / 2)
    return -small / 2 < gap < WIDE_SPACE * small and drop < small / 2 and large < 1.5 * small


def _columns(row: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for index, word in enumerate(row[1:], 1):
        before = row[index - 1]
        if word.box.x - before.box.x - before.box.width > COLUMN_GAP * max(word.size, before.size):
            yield row[start:index]
            start = index
    if row:
        yield row[start:]

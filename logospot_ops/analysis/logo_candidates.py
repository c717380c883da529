"""Cut the marks that may be a logo out of a letter's head: what is left when its text and rules are gone.

A cut that takes in too much only misses letters, but one that holds only a part, such as a network's emblem
without the station's name, may match a stranger's. So a mark takes in all the large ink near it.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.analysis.ink import ink_of, marks_on_bands, rules_in
from logospot_ops.analysis.layout import is_legible
from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.documents.page import CELL, Box, Grey
from logospot_ops.documents.text.glyphs import Boxes
from logospot_ops.documents.text.page_text import HEAD, Line, around
from logospot_ops.languages.names import has_legal_form
from logospot_ops.spotting.default.layout import part_boxes
from logospot_ops.spotting.verdict import same_place

TALL = 4 * CELL
"""More than a letter of ordinary type."""
REACH = 2.5 * CELL
"""How far apart the pieces of one mark may stand."""
SIDES = 5 * CELL, 55 * CELL
"""Of a mark's shorter side."""
LEAST_INK, DENSE = 0.1, 0.27
"""Shares of its box. Handwriting is never dense."""
MOST_TYPE = 0.3
"""The share of its box that lines of ordinary type may cover."""
ASPECTS = 1 / 3, 9
LARGE = 1.8
"""Times the size of the page's ordinary type. Larger lettering may be part of a logo."""
RANDOM = 0.31
"""How much neighbouring cells of a code differ at least. In a clean print it is 0.5."""
FEW_ROWS = 4
MOST_CORES, MOST_MARKS = 30, 2
LOWEST = 0.24
"""Of the page's height. Lower down stand the addressee's barcode and the post room's stamps."""


class Candidates(NamedTuple):
    upright: Grey
    """The page, turned as its text runs."""
    boxes: list[Box]
    """In `upright`, from the top."""


class _Type(NamedTuple):
    """What is known of a page's type. Boxes are in its pixels."""

    ordinary: list[Box]
    plain: list[Box]
    """Lines that no mark begins with, however large."""
    least_side: float = 0
    """Below this, a mark may be type that was not read."""
    may_be_penned: bool = False


def logo_candidates(picture: Grey, analysis: PageAnalysis) -> Candidates:
    """Find the marks in the page's head that may be a logo."""
    upright = np.ascontiguousarray(np.rot90(picture, analysis.text.turn // 90))
    ink = _head_ink(upright)
    return Candidates(upright, _find_marks(upright, ink, _pieces(ink), _read_type(upright, analysis)))


def unread_logo_candidates(page: Grey) -> list[Box]:
    """Find the same marks on a page whose text has not been read. Type is then told by its size alone."""
    pieces = _pieces(ink := _head_ink(page))
    return _find_marks(page, ink, pieces, _unread_type(ink, pieces))


def _read_type(page: Grey, analysis: PageAnalysis) -> _Type:
    def on_page(lines: Iterable[Line]) -> list[Box]:
        text = analysis.text
        return [line.box.scaled(page.shape[1] / text.width, page.shape[0] / text.height) for line in lines]

    read = [
        line for line in analysis.lines if analysis.depth(line) < 0.5 and (line.is_exact or is_legible(line))
    ]
    ordinary = on_page(line for line in read if line.size <= LARGE * analysis.type_size)
    # A PDF's own text is type, however large. OCR also reads the lettering of logos.
    is_plain = (line.is_exact or analysis.is_stock(line) or has_legal_form(line.folded) for line in read)
    plain = on_page(compress(read, is_plain))
    if not analysis.text.ocr:
        return _Type(ordinary, plain)
    return _Type(ordinary, plain, 2 * analysis.type_size * page.shape[0] / analysis.text.height, True)


def _unread_type(ink: Grey, pieces: Boxes) -> _Type:
    """Take rows of small pieces for ordinary type, unless they stand out from the rest and are no block."""
    drawn = np.zeros_like(ink)
    widths, heights = pieces[:, 2:4].T
    letters = pieces[(heights >= CELL) & (heights < TALL) & (widths < 4 * heights), :4]
    for x, y, width, height in letters.tolist():
        drawn[y : y + height, x : x + width + height // 2] = 1
    rows = part_boxes(drawn)
    rows = rows[rows[:, 2] > 1.5 * rows[:, 3]]
    if len(rows) < FEW_ROWS:
        return _Type([], [])
    (left, top), (right, bottom) = rows[:, :2].T, (rows[:, :2] + rows[:, 2:]).T
    above = (left[:, None] < right) & (right[:, None] > left) & (top[:, None] > top)
    above &= top[:, None] - bottom < 0.8 * rows[:, 3]
    is_between = above.any(axis=0) & above.any(axis=1)
    is_in_a_block = is_between | (above | above.T)[:, is_between].any(axis=1)
    is_ordinary = is_in_a_block | (rows[:, 3] <= np.median(rows[:, 3]))
    return _Type([Box(*row) for row in rows[is_ordinary].tolist()], [])


def _pieces(ink: Grey) -> NDArray[np.int32]:
    """Shape (n, 5): each connected piece's box and area."""
    stats = cv2.connectedComponentsWithStatsWithAlgorithm(ink, 8, cv2.CV_32S, cv2.CCL_GRANA)[2][1:]
    return np.asarray(stats[stats[:, 4] >= CELL**2 / 3], np.int32)


def _find_marks(page: Grey, ink: Grey, stats: NDArray[np.int32], type_: _Type) -> list[Box]:
    pieces, (width, height, area) = stats[:, :4], stats[:, 2:].T
    frame = (width > ink.shape[1] / 2) | ((area < 0.08 * width * height) & (width * height > 100 * CELL**2))
    thin = np.maximum(width, height) > 12 * np.minimum(width, height) + 7 * CELL
    free = ~_lie_in(pieces, type_.ordinary) & ~frame & ~thin
    cores = np.flatnonzero(free & (height >= TALL) & (width >= TALL / 2) & ~_lie_in(pieces, type_.plain))

    marks: list[Box] = []
    for core in pieces[cores[np.argsort(-area[cores], kind="stable")[:MOST_CORES]]]:
        if all(_gaps(core[None], mark)[0] >= 0 for mark in marks):
            box = _grown(Box(*core.tolist()), pieces[free])
            marks = [mark for mark in marks if _gaps(np.array([mark]), box)[0] >= 0] + [box]
    kept = [
        mark
        for mark in marks
        if mark.y < LOWEST * max(page.shape)
        and _has_a_logo_s_shape(mark, ink)
        and not (_holds_text(mark, type_.ordinary) or _is_a_barcode(mark.crop(page)))
        and min(mark[2:]) >= type_.least_side
        and not (type_.may_be_penned and _is_handwriting_or_dirt(mark, ink))
    ]
    boldest = sorted(kept, key=lambda mark: -np.count_nonzero(mark.crop(ink)))[:MOST_MARKS]
    return sorted(boldest, key=lambda mark: mark.y)


def _head_ink(page: Grey) -> Grey:
    ink = ink_of(head := page[: math.ceil(1.1 * HEAD * max(page.shape))])
    for band, marks in marks_on_bands(head, ink):
        ink[band] = marks[band]
    return ink & ~rules_in(ink, length=175, width=7)


def _lie_in(pieces: Boxes, lines: Sequence[Box]) -> NDArray[np.bool_]:
    x, y, width, height = pieces.T[:, :, None]
    left, top, across, down = np.array(lines, np.int32).reshape(-1, 4).T
    within = (x + 3 >= left) & (x + width - 3 <= left + across)
    within &= (y + 3 >= top) & (y + height - 3 <= top + down)
    return np.asarray(within.any(axis=1))


def _grown(box: Box, pieces: Boxes) -> Box:
    """Small pieces must stand closer than large ones, or a mark would creep along unread print."""
    reach = np.minimum(0.8 * pieces[:, 2:].max(axis=1), REACH)
    while True:
        # A name in large letters may stand well apart from its emblem.
        beside = (
            (pieces[:, 3] >= TALL)
            & (pieces[:, 1] < box.y + box.height)
            & (pieces[:, 1] + pieces[:, 3] > box.y)
        )
        near = pieces[_gaps(pieces, box) <= np.where(beside, np.minimum(pieces[:, 3], 3 * REACH), reach)]
        box, before = around([box, *(Box(*piece) for piece in near.tolist())]), box
        if box == before:
            return box


def _gaps(pieces: Boxes, box: Box) -> NDArray[np.int32]:
    """Negative where they overlap."""
    near, far = np.array(box[:2]), np.add(box[:2], box[2:])
    return np.maximum(pieces[:, :2] - far, near - pieces[:, :2] - pieces[:, 2:]).max(axis=1)


def _has_a_logo_s_shape(box: Box, ink: Grey) -> bool:
    return bool(
        SIDES[0] <= min(box.width, box.height) <= SIDES[1]
        and ASPECTS[0] <= box.width / box.height <= ASPECTS[1]
        and box.y + box.height < len(ink)
        and box.crop(ink).mean() > LEAST_INK
    )


def _holds_text(box: Box, lines: Sequence[Box]) -> bool:
    """As a form's shaded field does."""
    inside = (line for line in lines if line.width < 1.5 * box.width and same_place(line, box))
    return sum(line.width * line.height for line in inside) > MOST_TYPE * box.width * box.height


def _is_a_barcode(crop: Grey) -> bool:
    """Bars, or a square grid of cells that are black or white at random. To a spotter, any two look alike."""
    ink = (crop < (int(crop.min()) + int(crop.max())) / 2).astype(np.float32)
    height, width = ink.shape
    if (
        np.count_nonzero(np.diff(ink, axis=1)) > 30 * height
        and np.count_nonzero(np.diff(ink, axis=0)) < 3 * width
    ):
        return True
    for cells in range(10, min(width // 2, 70)) if abs(width - height) < 0.1 * width else ():
        grid = cv2.resize(ink, (cells, cells), interpolation=cv2.INTER_AREA)
        changes = min(np.abs(np.diff(grid, axis=axis)).mean() for axis in (0, 1))
        if changes > RANDOM:
            return True
    return False


def _is_handwriting_or_dirt(box: Box, ink: Grey) -> bool:
    """A pen's strokes are thin, a punched hole is a plain blot, and a shadow comes from the paper's edge."""
    inside = box.crop(ink)
    stroke = np.ones((min(round(0.16 * min(box[2:])), 2 * CELL),) * 2, np.uint8)
    bold = cv2.morphologyEx(np.pad(inside, 1), cv2.MORPH_OPEN, stroke)
    is_penned = inside.mean() < DENSE and np.count_nonzero(bold) < 0.1 * np.count_nonzero(inside)
    is_a_blot = (
        np.count_nonzero(inside[:, 1:] > inside[:, :-1]) < 1.5 * box.height and box.width < 1.3 * box.height
    )
    return bool(is_penned or is_a_blot or min(box.x, box.y, ink.shape[1] - box.x - box.width) <= 2)

"""What a box around a logo catches besides the logo: cut text, small print, rules and specks."""

import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box
from logospot_ops.spotting.default.pieces import (
    Mask,
    Pieces,
    around,
    gap_between,
    groups_of,
    pieces_of,
    sizes_of,
)

BIG = 0.4
"""Pieces with this share of the largest one's size make up the logo's body."""
SMALL_PRINT, CUT_PRINT, STRAY_PRINT = 0.09, 0.13, 0.3
"""A text outside the body is a scrap if its letters are below this share of the body's side. The limit is
higher if the crop's edge cuts it, and higher still if it stands far off or only reaches into the crop."""
FAR = 0.6
"""Ink that stands this share of the body's side away is a scrap whatever its size."""


def find_scraps(ink: Mask) -> Mask:
    """The ink that belongs to the logo's neighbours."""
    outside = _outside_the_body(ink)
    return outside | _lines_in_corners(ink & ~outside)


def _lines_in_corners(ink: Mask) -> Mask:
    """Small print that starts in an empty corner of the logo's box, which no crop can leave out."""
    labels, stats = pieces_of(ink)
    boxes, scraps = stats[:, :4], np.zeros(len(stats), bool)
    crop = box_without_specks(ink)
    limit = SMALL_PRINT * np.sqrt(crop.width * crop.height)
    is_small = boxes[1:, 3] < min(1.3 * limit, 0.25 * crop.height)
    logo = crop if is_small.all() else around(boxes[1:][~is_small])
    for line in groups_of(np.flatnonzero(is_small) + 1, boxes, boxes[:, 3], 1, down=0):
        box, letters = around(boxes[line]), np.quantile(boxes[line, 3], 0.8)
        is_a_line = len(line) > 5 and box.width > 8 * letters and box.height < 2 * letters
        across = min(box.x - logo.x, logo.x + logo.width - box.x - box.width)
        down = min(box.y - logo.y, logo.y + logo.height - box.y - box.height)
        scraps[line] = is_a_line and letters < limit and across < 2 * letters and abs(down) < letters
    return scraps[labels]


def _outside_the_body(ink: Mask) -> Mask:
    """A tight crop has none."""
    labels, stats = pieces_of(ink)
    boxes = stats[:, :4]
    sizes = sizes_of(boxes)
    scraps = np.zeros(len(boxes), bool)
    for piece in np.flatnonzero(boxes[1:, 3] > 0.5 * len(ink)) + 1:
        box = Box(*boxes[piece])
        scraps[piece] = _edges(box, ink) and _is_rule(box.crop(labels) == piece)
    sizes[0] = sizes[scraps] = 0
    body = _body(np.flatnonzero(sizes >= BIG * sizes.max()), stats, sizes, ink.shape[1] // 2)
    if _edges(body, ink) > 1:
        return np.zeros_like(ink)

    logo, side = body, min(np.sqrt(body.width * body.height), 1.5 * body.height)
    # Large letters reach no farther than small ones, or a name would join the address beside it.
    for text in _texts_around(body, boxes, np.minimum(sizes, CUT_PRINT * side)):
        box, letters = around(boxes[text]), np.quantile(sizes[text], 0.8)
        cuts = _edges(box, ink)
        reaches_in = cuts and box.width < 4 * letters and not _edges(body, ink, within=0.03 * side)
        stray = reaches_in or gap_between(box, logo) > 2.5 * letters
        limit = STRAY_PRINT if stray else CUT_PRINT if cuts else SMALL_PRINT
        if letters < limit * side or gap_between(box, logo) > FAR * max(side, sizes.max()):
            scraps[text] = True
        else:
            logo = around(np.array([logo, box]))
    return scraps[labels]


def box_without_specks(ink: Mask) -> Box:
    """Specks inside it stay, since a faint logo consists of them."""
    pieces = pieces_of(ink)[1][1:]
    pieces = pieces[np.argsort(pieces[:, 4])]
    areas = pieces[:, 4] / pieces[:, 4].sum()
    return around(pieces[(np.cumsum(areas) > 0.02) | (areas >= 0.003), :4])


def _body(big: Pieces, stats: NDArray, sizes: NDArray, middle: int) -> Box:
    """Around the big pieces. If most stand in the middle, those far to the side are notes or holes."""
    for group in groups_of(big, stats[:, :4], sizes, 0.3, down=99):
        box = around(stats[group, :4])
        if box.x < middle < box.x + box.width and stats[group, 4].sum() > 0.4 * stats[big, 4].sum():
            return box
    return around(stats[big, :4])


def _texts_around(body: Box, boxes: NDArray, sizes: NDArray) -> list[Pieces]:
    """Each block beside the body, and each line above or below it, the nearest first."""
    x, y = (boxes[:, :2] + boxes[:, 2:] // 2).T
    beside = (x < body.x) | (x >= body.x + body.width)
    above_or_below = ~beside & ((y < body.y) | (y >= body.y + body.height))
    blocks = groups_of(np.flatnonzero(beside & (sizes > 0)), boxes, sizes, 0.35, down=0.55)
    lines = groups_of(np.flatnonzero(above_or_below & (sizes > 0)), boxes, sizes, 0.35, down=0)
    return sorted(blocks + lines, key=lambda text: gap_between(around(boxes[text]), body))


def _is_rule(piece: Mask) -> bool:
    """A thin line down the crop, or a corner or three sides of a form's field."""
    height, width = piece.shape
    rim = max(round(0.08 * min(height, width)), 1)
    sides = piece[:rim].any(0), piece[-rim:].any(0), piece[:, :rim].any(1), piece[:, -rim:].any(1)
    return width < 0.06 * height or (piece.mean() < 0.08 and 1 < sum(side.mean() > 0.8 for side in sides) < 4)


def _edges(box: Box, crop: Mask, within: float = 0) -> int:
    """How many of the crop's edges the box touches."""
    margins = box.x, box.y, crop.shape[1] - box.x - box.width, len(crop) - box.y - box.height
    return sum(bool(margin <= within) for margin in margins)

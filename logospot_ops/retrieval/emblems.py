"""Which marks of a page look like its letterhead's logo. Sizes are in pixels of the half-size page.

Search needs only some box near a logo. A suggestion needs the whole logo and nothing else, but from
just one of the pages that carry it, so this is strict where segmentation is generous.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval.bands import marks_on_bands
from logospot_ops.retrieval.regions import ink_of, rules_in

HEAD = 0.3
"""The share of the page in which a letterhead lies. Signatures stand lower."""
TALL = 13
"""About 4.5 mm: more than a line of text."""
LEAST_SIDE, MOST_SIDE = 15, 150
HOLE = 35
ASPECTS = (1 / 3, 8)
"""Of width to height. Beyond them are lines of text, sideways or upright."""
MOST_CORES = 12
MOST_EMBLEMS = 2

Corners = NDArray[np.int32]
"""Left, top, right and bottom, along the last axis."""


def find_emblems(page: Grey, wiped: Grey) -> list[Box]:
    """The most prominent first. `wiped` is the page without its rules."""
    ruled, ink = (ink_of(image)[: round(HEAD * max(page.shape))] for image in (page, wiped))
    for band, marks in marks_on_bands(page[: len(ink)], ruled):
        ruled[band] = ink[band] = marks[band]
    pieces, areas = _pieces(ink)
    width, height = (pieces[:, 2:] - pieces[:, :2]).T
    cores = np.flatnonzero((height >= TALL) & (width >= TALL / 2))
    found: list[Corners] = []
    for core in cores[np.argsort(-height[cores], kind="stable")[:MOST_CORES]]:
        if not any(_overlap(pieces[core], other) for other in found):
            alike = (height >= max(0.4 * height[core], 0.75 * TALL)) | (areas >= max(0.3 * areas[core], 100))
            grown = _grown(pieces[core], pieces[alike])
            parts = [other for other in found if _overlap(grown, other)]
            found = [other for other in found if not _overlap(grown, other)] + [_around([grown, *parts])]
    boxes = [Box(*corners[:2].tolist(), *(corners[2:] - corners[:2]).tolist()) for corners in found]
    emblems = [box for box in boxes if _could_be_a_logo(box, ink, ruled)]
    return sorted(emblems, key=prominence, reverse=True)[:MOST_EMBLEMS]


def prominence(box: Box) -> int:
    return min(box.width, box.height)


def _pieces(ink: Grey) -> tuple[Corners, NDArray[np.int32]]:
    """The connected pieces of ink and their areas, without specks, rules and frames."""
    stats = cv2.connectedComponentsWithStatsWithAlgorithm(ink, 8, cv2.CV_32S, cv2.CCL_GRANA)[2]
    x, y, width, height, area = np.asarray(stats[1:], np.int32).T
    rule = np.maximum(width, height) > 12 * np.minimum(width, height) + 20
    frame = (width > ink.shape[1] / 2) | ((area < 0.08 * width * height) & (width * height > 4000))
    kept = (area >= 12) & ~rule & ~frame
    return np.column_stack([x, y, x + width, y + height])[kept], area[kept]


def _grown(core: Corners, pieces: Corners) -> Corners:
    """The core with the pieces that follow on from it, as the letters of a word do."""
    width, height = np.minimum(pieces[:, 2:] - pieces[:, :2], core[3] - core[1]).T
    reach = 0.55 * np.where(width == core[3] - core[1], width, height)  # The bars of an E are low, but wide.
    box = core
    while True:
        across, down = _gaps(pieces, box).T
        beside = (across <= reach) & (down < -0.5 * height)
        stacked = (down <= 0.2 * height) & (across < 0)
        box, before = _around(np.vstack([box, pieces[beside | stacked]])), box
        if (box == before).all():
            return box


def _could_be_a_logo(box: Box, ink: Grey, ruled: Grey) -> bool:
    """Not a long heading, a punched hole, a form's field, a framed stamp, or a piece out of text or dirt."""
    in_proportion = ASPECTS[0] <= box.width / box.height <= ASPECTS[1]
    if not (in_proportion and LEAST_SIDE <= prominence(box) <= MOST_SIDE and box.y + box.height < len(ink)):
        return False
    inside = box.crop(ink)
    inked = np.count_nonzero(inside)
    surroundings = Box(box.x - 3, box.y - 3, box.width + 6, box.height + 6).crop(ink)
    clutter = (np.count_nonzero(surroundings) - inked) / max(surroundings.size - inside.size, 1)
    crossings = np.count_nonzero(inside[:, 1:] > inside[:, :-1]) / box.height
    blot = crossings < 1.7 and max(box.width, box.height) < HOLE
    return bool(inked > 0.12 * inside.size and clutter < 0.15 and not blot) and not _is_ruled(box.crop(ruled))


def _is_ruled(ink: Grey) -> bool:
    """Whether thin, straight lines make up much of the ink."""
    return cv2.countNonZero(rules_in(np.pad(ink, 2), length=21, width=3)) > 0.25 * cv2.countNonZero(ink)


def _gaps(pieces: Corners, box: Corners) -> NDArray[np.int32]:
    """Across and down; negative where they overlap."""
    return np.maximum(pieces[..., :2] - box[2:], box[:2] - pieces[..., 2:])


def _overlap(one: Corners, other: Corners) -> bool:
    return bool((_gaps(one, other) < 0).all())


def _around(parts: Corners | list[Corners]) -> Corners:
    return np.append(np.min(parts, axis=0)[:2], np.max(parts, axis=0)[2:])

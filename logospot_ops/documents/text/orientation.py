"""How the type lies on a page, judged from the boxes of its letters without reading them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.text.glyphs import Boxes

FEWEST_LETTERS = 20
MOST_TILT, LEAST_TILT = 15, 0.5
"""In degrees. A smaller tilt keeps a label and its value in one row, across the whole page."""


def sidewaysness(boxes: Boxes) -> float:
    """Above 1 if the text runs up or down the picture. Letters have their nearest neighbours along a line."""
    if not len(boxes):
        return 0.0
    return len(set(runs_of(boxes, 0.5))) / len(set(runs_of(boxes[:, [1, 0, 3, 2]], 0.5)))


def tilt_of(boxes: Boxes) -> float:
    """How far the lines are turned clockwise, in degrees: the angle along which the letters' feet pile up."""
    if len(boxes) < FEWEST_LETTERS:
        return 0.0
    x, y = (boxes[:, :2] + boxes[:, 2:] * (0.5, 1)).T
    letter = float(np.median(boxes[:, 3]))

    def piling(degrees: float, step: float = max(letter / 8, 1)) -> int:
        rows = y - x * np.tan(np.radians(degrees))
        counts = np.bincount(((rows - rows.min()) / step).astype(int))
        return int(np.sum(np.convolve(counts, [1, 1]) ** 2))

    rough = max(np.arange(-MOST_TILT, MOST_TILT + 0.1, 0.5), key=lambda degrees: piling(degrees, letter / 2))
    best = round(float(max(rough + np.arange(-7, 8) / 10, key=piling)), 1)
    return best if abs(best) >= LEAST_TILT and piling(best) > 1.1 * piling(0) else 0.0


def uprightness(boxes: Boxes) -> float:
    """Far above 0 for upright small letters, whose feet are level more often than their heads are.

    It counts in standard deviations, is far below 0 upside down, and near 0 for capitals and digits.
    """
    if len(boxes) < FEWEST_LETTERS:
        return 0.0
    runs = runs_of(boxes, 0.5)
    order = np.lexsort((boxes[:, 0], runs))
    _, top, _, height = boxes[order].T
    neighbours, level = np.diff(runs[order]) == 0, np.median(height) / 8
    heads, feet = (abs(np.diff(edge))[neighbours] <= level for edge in (top, top + height))
    return float((feet.sum() - heads.sum()) / np.sqrt(max((feet != heads).sum(), 1)))


def runs_of(boxes: Boxes, reach: float) -> NDArray[np.int32]:
    """A number for each box, shared by those that follow one another within `reach` letter sizes."""
    size = float(np.median(boxes[:, 2:]))
    x, y, width, height = (boxes * (6 / size)).T
    # Only the middle third of each, so that close lines do not touch.
    left, right = x.astype(int), (x + width + 6 * reach).astype(int) + 1
    top, bottom = (y + height / 3).astype(int), (y + 2 * height / 3).astype(int) + 1
    ink = np.zeros((bottom.max(), right.max()), np.uint8)
    for edges in zip(top.tolist(), bottom.tolist(), left.tolist(), right.tolist(), strict=True):
        ink[edges[0] : edges[1], edges[2] : edges[3]] = 1
    return np.asarray(cv2.connectedComponents(ink)[1], np.int32)[top, left]

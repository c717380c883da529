"""A page's ink: its rules, and the marks that stand on a coloured band across it."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Grey

DOTS = 7
LEAST_HEIGHT = 15
LEAST_INK = 0.7
"""Of a band's hull. A frame, or a scanner's black corner, has less."""


def ink_of(page: Grey) -> Grey:
    """1 where the page is clearly darker than its paper, else 0."""
    return (page < paper_of(page) - 40).view(np.uint8)


def rules_in(ink: Grey, length: int, width: int) -> Grey:
    """The lines of at least `length` and less than `width`, but for where other ink crosses them.

    `length` is an odd multiple of DOTS.
    """
    rules = np.zeros_like(ink)
    for along, across in ((1, -1), (width, 1)), ((-1, 1), (1, width)):
        if cv2.hasNonZero(middles := _by_line(cv2.erode, ink, length, along)):
            crossings = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(across, np.uint8))
            rules |= _by_line(cv2.dilate, middles, length, along) > crossings
    return rules


def marks_on_bands(page: Grey, ink: Grey) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
    """Masks of each band that is wider than half the page, and of what stands out on it."""
    half = ink.shape[1] / 2
    if np.count_nonzero(cv2.reduce(ink, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) > half) < LEAST_HEIGHT:
        return
    for outline in cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.boundingRect(outline)[2] > half:
            hull = cv2.fillPoly(np.zeros_like(ink), [cv2.convexHull(outline)], 1)
            band, inside = hull > 0, cv2.erode(hull, np.ones((5, 5), np.uint8)) > 0
            if ink[band].mean() > LEAST_INK:
                yield band, inside & (np.abs(page - np.median(page[band])) > 40)


def dark_on_light(crop: Grey) -> Grey:
    """A crop with a margin, reversed if that margin is dark."""
    rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
    if np.median(rim) >= (int(crop.min()) + int(crop.max())) / 2:
        return crop
    return np.asarray(cv2.normalize(255 - crop, np.empty_like(crop), 0, 255, cv2.NORM_MINMAX), np.uint8)


def paper_of(page: Grey) -> int:
    """The grey of the page's paper."""
    return int(np.median(page[::16, ::16]))


def _by_line(operation: Callable[..., NDArray], ink: Grey, length: int, shape: tuple[int, int]) -> Grey:
    """Erode or dilate by a few dots of a line and then by the dash between two: the same, in fewer passes."""
    gap = length // DOTS
    for line in np.arange(length - gap + 1) % gap == 0, np.ones(gap):
        ink = operation(ink, line.astype(np.uint8).reshape(shape))
    return ink

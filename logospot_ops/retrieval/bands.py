"""Letterheads that are printed on a coloured band across the page."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Grey

LEAST_HEIGHT = 15
LEAST_INK = 0.7
"""Of a band's hull. A frame, or a scanner's black corner, has less."""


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

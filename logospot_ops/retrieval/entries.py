"""What the library keeps of one page."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval import descriptors, miniature
from logospot_ops.retrieval.segmentation import segment
from logospot_ops.spotting.layout import dark_shapes, light_shapes
from logospot_ops.spotting.shapes import describe_shapes

CANDIDATE = np.dtype([("box", "<i2", 4), ("features", "<f2", descriptors.LENGTH)])
"""One of the paper's candidates. Boxes are in pixels of the miniature."""
SHAPE = np.dtype([("box", "<i2", 4), ("light", "?"), ("features", "i1", 64)])
"""One of the spotter's groups of ink."""
UNIT = 64
"""What 1 is among a shape's features."""
MOST_SHAPES = 100


class Entry(NamedTuple):
    candidates: np.ndarray
    shapes: np.ndarray


class Library(NamedTuple):
    """Pages, known by their places in these lists."""

    entries: Sequence[Entry]
    documents: Sequence[str]
    miniatures: Callable[[Sequence[int]], dict[int, bytes]]
    """Fetches those of some pages. One that was purged meanwhile is left out."""


def describe_page(page: Grey) -> tuple[Entry, bytes]:
    """The page's entry and its packed miniature."""
    half = miniature.halved(page)
    return Entry(_candidates(page), _shapes(half)), miniature.pack(half)


def _candidates(page: Grey) -> np.ndarray:
    crops = (
        (box, Box(*box).scaled(miniature.ZOOM, miniature.ZOOM).crop(page)) for box in segment(page).tolist()
    )
    return np.array([(box, descriptors.describe(crop)) for box, crop in crops], CANDIDATE)


def _shapes(half: Grey) -> np.ndarray:
    dark, light = dark_shapes(half)[:MOST_SHAPES], light_shapes(half)[: MOST_SHAPES // 4]
    shapes = np.zeros(len(dark) + len(light), SHAPE)
    shapes["box"] = boxes = np.concatenate([dark, light])
    shapes["light"][len(dark) :] = True
    features = describe_shapes(half, boxes)
    features[len(dark) :, 1:] *= -1
    shapes["features"] = np.clip(np.round(features * UNIT), -127, 127)
    return shapes

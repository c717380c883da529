"""What the library keeps of each page."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from logospot_ops.analysis.logo_candidates import unread_logo_candidates
from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval import descriptors
from logospot_ops.retrieval.miniature import ZOOM, halved, pack
from logospot_ops.retrieval.regions import bold_shapes, without_rules
from logospot_ops.retrieval.segmentation import segment
from logospot_ops.spotting.default.layout import dark_shapes, light_shapes
from logospot_ops.spotting.default.pose import Floats
from logospot_ops.spotting.default.shapes import describe_shapes

CANDIDATE = np.dtype([("box", "<i2", 4), ("features", "<f2", descriptors.LENGTH)])
"""One of the paper's candidates. Boxes are in pixels of the miniature."""
SHAPE = np.dtype([("box", "<i2", 4), ("kind", "u1"), ("features", "i1", 64)])
"""A group of ink as the spotter finds and describes it, or an emblem: a mark that may be the head's logo."""
EMBLEM, DARK, LIGHT = range(3)
MOST_DARK, MOST_BOLD, MOST_LIGHT = 150, 20, 20
UNIT = 64
"""What 1 is among a shape's stored features."""


class Entry(NamedTuple):
    """Arrays of CANDIDATE and SHAPE, as bytes."""

    candidates: bytes
    shapes: bytes


class Library(NamedTuple):
    """Pages, known by their places in these lists."""

    entries: Sequence[Entry]
    documents: Sequence[str]
    miniatures: Callable[[Sequence[int]], dict[int, bytes]]
    """Fetches those of some pages. One that was purged meanwhile is left out."""
    image: Callable[[int], Grey | None]
    """Fetches a page at full resolution, unless it is gone."""


class Find(NamedTuple):
    page: int
    box: Box
    """In pixels of the page image."""
    score: float
    sure: bool
    depth: float = 0
    """How far down the page a verified logo begins, from 0 to 1, once the page is turned to suit it."""


def describe_page(page: Grey) -> tuple[Entry, bytes]:
    """The page's entry and its packed miniature."""
    half = halved(page)
    return Entry(_candidates(page).tobytes(), _shapes(page, half).tobytes()), pack(half)


def stacked(arrays: Iterable[bytes], dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """The pages' candidates or shapes as one array, and for each the place of its page."""
    arrays = list(arrays)
    counts = [len(array) // dtype.itemsize for array in arrays]
    return np.frombuffer(b"".join(arrays), dtype), np.repeat(np.arange(len(counts)), counts)


def features_of(shapes: np.ndarray) -> Floats:
    return np.multiply(shapes["features"], 1 / UNIT, dtype=np.float32)


def on_page(box: np.ndarray) -> Box:
    """A stored box in pixels of the page image."""
    return Box(*(ZOOM * box).tolist())


def _candidates(page: Grey) -> np.ndarray:
    return np.array(
        [(box, descriptors.describe(on_page(box).crop(page))) for box in segment(page)], CANDIDATE
    )


def _shapes(page: Grey, half: Grey) -> np.ndarray:
    wiped = without_rules(half)
    marks = [box.scaled(1 / ZOOM, 1 / ZOOM) for box in unread_logo_candidates(page)]
    emblems = np.array(marks, np.int32).reshape(-1, 4)
    kinds = {
        EMBLEM: emblems,
        DARK: np.vstack([dark_shapes(wiped)[:MOST_DARK], bold_shapes(wiped)[:MOST_BOLD]]),
        LIGHT: light_shapes(half)[:MOST_LIGHT],
    }
    boxes = np.concatenate(list(kinds.values()))
    shapes = np.zeros(len(boxes), SHAPE)
    shapes["box"], shapes["kind"] = boxes, np.repeat(list(kinds), [len(found) for found in kinds.values()])
    features = describe_shapes(wiped, boxes)
    features[shapes["kind"] == LIGHT, 1:] *= -1
    shapes["features"] = np.clip(np.round(features * UNIT), -127, 127)
    return shapes

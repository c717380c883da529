"""The learned comparison: the same logo, a variant of it, or another? `make train` makes its weights."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from logospot_ops.spotting.default.forms import intricacy_of
from logospot_ops.spotting.default.pairs import MARGIN, Pair
from logospot_ops.spotting.default.pose import Floats
from logospot_ops.spotting.match import THRESHOLD, VARIANT

WEIGHTS = Path(__file__).with_name("weights.npz")
"""Its limits lie beside it, as JSON."""
PLANES = 7
STRIDES = (3, 2, 1, 2, 1, 2)
RELATED_FROM = 1.0
"""The log odds of being related that score VARIANT."""
CLOSE_UP = 0.65
"""As a share of the pair's sides."""


class Limits(NamedTuple):
    """What the network's log odds must reach for T. The training fits them on logos that it left out."""

    same: float
    """Of being the same logo."""
    sure: float
    """From these on, no closer look is taken."""
    related: float
    """Of being related, for the simplest logo. Digits and lines of text resemble one by chance."""
    related_by_detail: float
    """How that changes with `detail_of` a logo."""
    outline_from: float
    """The intricacy above which a logo is looked for by its outline. A simpler one's is any line drawing."""


def score_of(pair: Pair, model: tuple[Sequence[Floats], Limits] | None = None) -> float:
    """From 0 to 1: the same logo from THRESHOLD on, a variant from VARIANT on."""
    weights, limits = model or shipped()
    same, related = log_odds(pair, weights)
    if related < RELATED_FROM:
        return 2 * VARIANT * _sigmoid(related - RELATED_FROM)
    clearly = related - limits.related - limits.related_by_detail * detail_of(pair)
    if clearly > 0 and limits.same < same < limits.sure:
        same = looked_at_closely(pair, same, weights)
    return float(np.interp(_sigmoid(min(same - limits.same, clearly)), (0, 0.5, 1), (VARIANT, THRESHOLD, 1)))


def detail_of(pair: Pair) -> float:
    """Of its logo, from 0 for a blot to about 3 for an engraving."""
    return math.log(max(intricacy_of(pair[0]), 1))


def looked_at_closely(pair: Pair, same: float, weights: Sequence[Floats]) -> float:
    """Lower the log odds `same` to their mean with the pair turned and two close-ups of its worst fit.

    In the whole, a short name counts for too little beside a large frame, above all on a worn print.
    """
    *_, unknown, misfit = cv2.split(planes_of(pair))
    shape = np.array(misfit.shape)
    worst = np.unravel_index(cv2.GaussianBlur(misfit * (unknown == 0), (0, 0), 5).argmax(), misfit.shape)
    size = (CLOSE_UP * shape).astype(int)
    top, left = np.clip(worst - size // 2, MARGIN, shape - MARGIN - size)
    logo, page = (
        cv2.resize(one[top : top + size[0], left : left + size[1]], one.shape[::-1]) for one in pair
    )
    close_up = np.array([np.pad(logo[MARGIN:-MARGIN, MARGIN:-MARGIN], MARGIN), page])
    views = pair[:, ::-1, ::-1], close_up[:, ::-1], close_up[:, :, ::-1]
    others = [log_odds(np.ascontiguousarray(view), weights)[0] for view in views]
    return float(min(same, np.mean([same, *others])))


def log_odds(pair: Pair, weights: Sequence[Floats]) -> Floats:
    """That the pair is the same logo, and that it is that or a variant."""
    *layers, hidden, answers = weights
    values = planes_of(pair)
    for layer, stride in zip(layers, STRIDES, strict=True):
        values = _convolved(values, layer, stride)
    pooled = np.append(values.max(axis=(0, 1)), values.mean(axis=(0, 1)))
    return _dense(_dense(pooled, hidden).clip(0), answers)


def planes_of(pair: Pair) -> Floats:
    """Shape (height, width, PLANES): both images, their edges, how those agree, and what is unknown."""
    logo, page = pair.astype(np.float32) * np.float32(1 / 128)
    edges = _edges(logo), _edges(page)
    unknown = np.subtract(pair[0] == 0, 2 * (pair[1] == 0).view(np.uint8), dtype=np.float32)
    planes = [logo, page, *edges, edges[0] * edges[1], unknown, _misfit(*edges)]
    return np.asarray(cv2.merge(planes), np.float32)


def _misfit(logo: Floats, page: Floats) -> Floats:
    """How much the two differ around each pixel, at the best of nine shifts. It tells small names apart."""
    shifted = sliding_window_view(cv2.copyMakeBorder(page, 1, 1, 1, 1, cv2.BORDER_REPLICATE), logo.shape)
    return 2 * np.min([cv2.blur(cv2.absdiff(logo, one), (7, 7)) for row in shifted for one in row], axis=0)


def _edges(image: Floats) -> Floats:
    """With even contrast, so that thin or pale lettering counts beside a bold emblem."""
    band = cv2.GaussianBlur(image, (3, 3), 0) - cv2.blur(image, (7, 7))
    return np.asarray(band / cv2.sqrt(cv2.blur(band * band, (11, 11)) + np.float32(0.004)))


def _convolved(image: Floats, layer: Floats, stride: int) -> Floats:
    """`image` has its channels last. Negative results become 0."""
    size = math.isqrt(len(layer) // image.shape[2])
    padded = np.pad(image, [(size // 2,) * 2] * 2 + [(0, 0)])
    windows = sliding_window_view(padded, (size, size, image.shape[2]))[::stride, ::stride, 0]
    values = _dense(windows.reshape(-1, len(layer) - 1), layer)
    return np.maximum(values, 0, out=values).reshape(*windows.shape[:2], -1)


def _dense(values: Floats, layer: Floats) -> Floats:
    return values @ layer[:-1] + layer[-1]


def _sigmoid(odds: float) -> float:
    """Flatter than a probability, so that sure matches still differ in their scores."""
    return 0.5 + 0.5 * math.tanh(odds / 4)


def load_weights(path: Path) -> list[Floats]:
    with np.load(path) as layers:
        return [layer.astype(np.float32) for layer in layers.values()]


@cache
def shipped() -> tuple[list[Floats], Limits]:
    """Load the weights and limits that come with the package."""
    return load_weights(WEIGHTS), Limits(**json.loads(WEIGHTS.with_suffix(".json").read_text()))

"""The learned comparison: the same logo, a variant of it, or another? `make train` makes its weights."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from logospot_ops.spotting.default.pairs import MARGIN, Pair
from logospot_ops.spotting.default.pose import Floats
from logospot_ops.spotting.match import THRESHOLD, VARIANT

WEIGHTS = Path(__file__).with_name("weights.npz")
PLANES = 7
STRIDES = (3, 2, 1, 2, 1, 2)
RELATED_FROM = 1.0
"""The log odds of being related that score VARIANT. T takes even odds of being the same."""
EDGES_ON_A_LINE, CLEARLY_RELATED = (4, 8.5), (7.3, 2.5)
"""T also takes these log odds of being related, for a simple and for an intricate logo. Digits and lines of
text resemble a simple one by chance."""
IN_DOUBT = (-4.0, 4.5)
"""Between these log odds of being the same, a pair is worth closer looks."""
CLOSE_UP = 0.65
RIM = ((0, 0.19, 0.34, 0.81), (0.66, 0.19, 1, 0.81), (0.19, 0, 0.81, 0.34), (0.19, 0.66, 0.81, 1))
"""Where a seal has its legend: top, left, bottom and right. Like CLOSE_UP, in shares of the pair's sides."""


def score_of(pair: Pair) -> float:
    """From 0 to 1: the same logo from THRESHOLD on, a variant from VARIANT on."""
    same, related = log_odds(pair, _weights())
    if related < RELATED_FROM:
        return 2 * VARIANT * _sigmoid(related - RELATED_FROM)
    edges = np.mean([np.diff(pair[0] > 128, axis=axis).sum(axis).mean() for axis in (0, 1)])
    clearly = related - np.interp(edges, EDGES_ON_A_LINE, CLEARLY_RELATED)
    if clearly > 0 and IN_DOUBT[0] < same < IN_DOUBT[1]:
        same = _looked_at_closely(pair, (same + _mean_odds(pair[:, ::-1, ::-1])) / 2)
    return float(np.interp(_sigmoid(min(same, clearly)), (0, 0.5, 1), (VARIANT, THRESHOLD, 1)))


def _looked_at_closely(pair: Pair, whole: float) -> float:
    """In the whole, a short name counts for too little beside a large frame, above all on a worn print."""
    *_, unknown, misfit = cv2.split(planes_of(pair))
    shape = np.array(misfit.shape)
    worst = np.unravel_index(cv2.GaussianBlur(misfit * (unknown == 0), (0, 0), 5).argmax(), misfit.shape)
    size = (CLOSE_UP * shape).astype(int)
    corner = np.clip(worst - size // 2, MARGIN, shape - MARGIN - size)
    close_up = _enlarged(pair, corner, corner + size, misfit.shape)
    if (odds := (whole + _mean_odds(close_up[:, ::-1], close_up[:, :, ::-1])) / 2) < 0:
        return odds
    strips = (np.reshape(RIM, (4, 2, 2)) * shape).astype(int)
    grids = (66, 156), (66, 156), (156, 66), (156, 66)
    rim = _mean_odds(*(_enlarged(pair, a, b, grid) for (a, b), grid in zip(strips, grids, strict=True)))
    return min(odds, (whole + 3 * rim) / 4)


def _enlarged(pair: Pair, start: np.ndarray, end: np.ndarray, grid: Sequence[int]) -> Pair:
    logo, page = (cv2.resize(image[start[0] : end[0], start[1] : end[1]], grid[::-1]) for image in pair)
    return np.array([np.pad(logo[MARGIN:-MARGIN, MARGIN:-MARGIN], MARGIN), page])


def _mean_odds(*views: Pair) -> float:
    """Of being the same. The network errs differently on each view, so the mean is surer than any."""
    return float(np.mean([log_odds(np.ascontiguousarray(view), _weights())[0] for view in views]))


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


@cache
def _weights() -> list[Floats]:
    with np.load(WEIGHTS) as layers:
        return [layer.astype(np.float32) for layer in layers.values()]

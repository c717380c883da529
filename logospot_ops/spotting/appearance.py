"""How alike a logo and an aligned piece of a page look. This is the score.

One correlation over the whole forgives a part that differs, and looks far better for a simple shape than
for an intricate one. So a print must pass two tests, and scores by the worse:

- as a whole, it resembles the logo in more than its outline;
- its worst part is no worse than wear explains.
"""

import math
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.alignment import Frame, Pyramid, band_pass
from logospot_ops.spotting.forms import prints_of, worn_prints_of
from logospot_ops.spotting.plainness import LETTER_LIKE, is_plain, likeness_to_a_character
from logospot_ops.spotting.pose import Floats, Pose

SIDE = 96
THRESHOLD = 0.7
"""The score of a misfit of 1."""
LEAST_WHOLE = 0.42
"""The correlation over the whole at which the misfit is 1."""
LEAST_VISIBLE = 0.45


class Template:
    """A form, prepared for comparison with pages."""

    def __init__(self, form: Grey) -> None:
        self._form = form
        self._frame = frame = Frame(form, SIDE, margin=10)
        self._body, self._mask = frame.footprint(3) > 0, frame.footprint(5)
        self._ring = (frame.footprint(10) > 0) & ~self._body
        depth = frame.depth()
        rims = [depth > inset for inset in (0, 3.5, 9)]
        self._fine_outline = _basis([_fine(rim) * self._mask for rim in rims])
        self._outline = _basis([_coarse(rim) * self._mask[::2, ::2] for rim in rims])
        self._prints, self._signatures = self._faithful_prints()
        self._intricacy = _intricacy(form)
        self._likeness = likeness_to_a_character(form)

    @cached_property
    def plain(self) -> bool:
        return is_plain(self._form)

    def score(self, page: Pyramid, pose: Pose, doubt: float) -> float:
        """From 0 to 1. `doubt` makes the test of parts stricter, on a log scale."""
        frame, level = self._frame, page.level_for(pose.side / SIDE)
        on_black, on_white = (
            frame.sample(page, level, pose.matrix, np.full_like(frame.image, ground)) for ground in (0, 255)
        )
        visible = on_black == on_white
        shown = np.count_nonzero(visible & self._body) / np.count_nonzero(self._body)
        if shown < LEAST_VISIBLE:
            return 0.0
        seen, crowding = self._isolated(255 - on_black if pose.light else on_white, visible)
        mask = self._mask * cv2.erode(visible.view(np.uint8), np.ones((7, 7), np.uint8))
        half = mask[::2, ::2]

        coarse = _coarse(seen) * half
        known = self._prints[(self._signatures @ _without(self._outline, coarse)).argmax()]
        known = np.where(visible, known, 255).astype(np.float32)
        coarse_pair = _evened(coarse, half, 7), _evened(_coarse(known) * half, half, 7)
        whole = _correlation(*(_without(self._outline, image) for image in coarse_pair))
        if whole < 0.7 * LEAST_WHOLE:
            return _score((1 - whole) / (1 - LEAST_WHOLE) * 1.1)

        # A small print holds less detail than the logo, which is blurred to match.
        blur = math.sqrt(max((0.7 * SIDE / pose.side) ** 2 - 0.5, 0))
        fine_pair = _evened(_fine(seen) * mask, mask, 15), _evened(_fine(known, blur) * mask, mask, 15)
        detail = _correlation(*(_without(self._fine_outline, image) for image in fine_pair))
        wear = float(np.percentile(_differences(*fine_pair, 25, busy_only=True)[::3], 25))
        parts = (
            _differences(*fine_pair, 41).max(),
            _differences(*coarse_pair, 13).max(),
            _exchanged_ink(seen, known, mask),
            1 - detail,
        )
        tolerance = 1 + 3.85 * self._intricacy + 3.1 * min(wear / 0.15, 1)
        doubt += 1.9 * (1 - shown) + 0.75 * crowding + 10 * max(self._likeness - LETTER_LIKE, 0)
        worst_part = np.dot((3.8, 2.6, 30, 2.4), parts) / tolerance * math.exp(doubt)
        return _score(max(worst_part, (1 - (whole + detail) / 2) / (1 - LEAST_WHOLE)))

    def _isolated(self, patch: Grey, visible: NDArray[np.bool_]) -> tuple[Floats, float]:
        """The patch with its neighbours wiped off, and the share of its surroundings that they covered."""
        around = patch[self._ring & visible]
        paper = _quantile(around, 0.75) if around.size else 255.0
        contrast = max(paper - _quantile(patch[self._body], 0.05), 0) + 1
        crowding = np.maximum(paper - around, 0).sum() / (around.size + 1) / contrast
        return np.where(self._body & visible, patch, np.float32(paper)), min(float(crowding), 0.5)

    def _faithful_prints(self) -> tuple[list[Grey], Floats]:
        """Without those that have lost a part: they would match any logo that shares the rest."""
        half = self._mask[::2, ::2]
        images = [self._frame.place(image) for image in (*prints_of(self._form), *worn_prints_of(self._form))]
        bands = [_coarse(image) * half for image in images]
        evened = [_evened(band, half, 7) for band in bands]
        kept = [n for n, other in enumerate(evened) if _differences(evened[0], other, 21).max() < 0.5]
        signatures = np.array([_without(self._outline, bands[n]) for n in kept])
        return [images[n] for n in kept], signatures / (np.linalg.norm(signatures, axis=1, keepdims=True) + 1)


def _score(misfit: float) -> float:
    return float(THRESHOLD ** (misfit**2))


def _coarse(image: NDArray) -> Floats:
    return band_pass(image, 1.6, 7)[::2, ::2]


def _fine(image: NDArray, blur: float = 0) -> Floats:
    return band_pass(image, math.hypot(1, blur), 3)


def _mean_around(image: Floats, window: int) -> Floats:
    return cv2.blur(image, (window, window), borderType=cv2.BORDER_CONSTANT)


def _evened(band: Floats, mask: Floats, window: int) -> Floats:
    """With the same contrast everywhere, so that thin or pale lettering counts beside a bold emblem."""
    energy = _mean_around(band * band, window)
    return band / np.sqrt(energy + (0.08 * float(np.vdot(energy, mask)) / (float(mask.sum()) + 1) + 1))


def _differences(one: Floats, other: Floats, window: int, busy_only: bool = False) -> Floats:
    """For each window: 0 where the two agree, about 1 where they have nothing in common."""
    energy = _mean_around(one * one + other * other, window)
    floor = 0.5 * float(energy.max()) + 1e-9
    differences = _mean_around((one - other) ** 2, window) / np.maximum(energy, floor)
    return differences[energy >= min(floor, energy.max())] if busy_only else differences


def _exchanged_ink(seen: Floats, known: Floats, mask: Floats) -> float:
    """How much solid ink is both added and missing in one place. Wear does one or the other."""
    tones = []
    for image in seen, known:
        soft = cv2.GaussianBlur(image, (0, 0), 1.2)
        values = soft[mask > 0]
        ink, paper = _quantile(values, 0.03), _quantile(values, 0.97)
        tones.append(np.clip((soft - ink) / (paper - ink + 1), 0, 1))
    change, solid = (tones[0] - tones[1]) * mask, np.ones((3, 3), np.uint8)
    added, missing = (
        _mean_around(cv2.erode(np.maximum(way - 0.25, 0), solid), 31) for way in (change, -change)
    )
    return math.sqrt(max(float((added * missing).max()), 0))


def _intricacy(form: Grey) -> float:
    """How much of its contour a blur takes away: 0 for a bold shape, 1 for an engraving."""
    padded = np.pad(form, 8, constant_values=255).astype(np.float32)
    sharp, soft = (np.hypot(*np.gradient(cv2.GaussianBlur(padded, (0, 0), s))).sum() for s in (0.7, 2.5))
    return min(math.log((sharp + 1) / (soft + 1)), 1)


def _quantile(values: NDArray, share: float) -> float:
    sample = np.sort(values[:: len(values) // 500 + 1])
    return float(sample[int(share * len(sample))])


def _basis(images: list[Floats]) -> Floats:
    return np.ascontiguousarray(np.linalg.qr(np.array([image.ravel() for image in images]).T)[0].T)


def _without(basis: Floats, image: Floats) -> Floats:
    values = image.ravel()
    return values - basis @ values @ basis


def _correlation(one: Floats, other: Floats) -> float:
    return float(one @ other) / (math.sqrt(float(one @ one) * float(other @ other)) + 1e-6)

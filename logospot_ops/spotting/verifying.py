"""From rough poses to scored ones. Each stage costs more than the last, and passes fewer on."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.alignment import Aligner, Pyramid
from logospot_ops.spotting.appearance import THRESHOLD, Template
from logospot_ops.spotting.pose import Pose
from logospot_ops.spotting.verdict import same_place

SIDES = (22, 800)
"""Of a printed logo, in pixels at PAGE_DPI: from about 4 mm to 13 cm."""
MOST_DISTORTION = 1.4
TEXT_HEIGHT = 30
MOST_ALIGNED = 14
MOST_SCORED = 10


class Fit(NamedTuple):
    score: float
    pose: Pose
    box: Box
    plain: bool


class Verifier:
    """Prepares each form when a page first calls for it. Threads may share a verifier."""

    def __init__(self, forms: Sequence[Grey], pixel: float = 1) -> None:
        """`pixel` is the size of the pages' pixels, in those of PAGE_DPI."""
        self._forms, self._pixel = forms, pixel
        self._rough = lru_cache(2048)(lambda form: Aligner(forms[form], 24))
        self._close = lru_cache(512)(lambda form: Aligner(forms[form], 48))
        self._template = lru_cache(256)(lambda form: Template(forms[form]))

    def verify(self, page: Pyramid, poses: Iterable[Pose]) -> list[Fit]:
        """Best first."""
        possible = (pose for pose in poses if self._is_possible(page, pose, slack=1.3))
        rough = self._best(page, (self._rough(p.form).align(page, p, 6) for p in possible), 0.45, slack=1.15)
        close = self._best(
            page, (self._close(p.form).align(page, p, 8) for _, p in rough[:MOST_ALIGNED]), 0.4
        )
        fits: list[Fit] = []
        taken: list[tuple[float, Box]] = []
        for correlation, pose in close:
            box = self._box(page, pose)
            if any(correlation < best - 0.15 and _same_extent(box, other) for best, other in taken):
                continue
            if len(fits) == MOST_SCORED or (correlation < 0.55 and len(fits) >= 2):
                break
            template = self._template(pose.form)
            score = template.score(page, pose, self._doubt(page, pose, box))
            fits.append(Fit(score, pose, box, template.plain))
            if score >= THRESHOLD:
                taken.append((correlation, box))
        return sorted(fits, key=lambda fit: -fit.score)

    def _best(
        self, page: Pyramid, aligned: Iterable[tuple[float, Pose]], least: float, slack: float = 1
    ) -> list[tuple[float, Pose]]:
        kept: list[tuple[float, Pose]] = []
        for correlation, pose in sorted(aligned, key=lambda pair: -pair[0]):
            if correlation < least:
                break
            if self._is_possible(page, pose, slack) and not any(pose.repeats(p, 0.08) for _, p in kept):
                kept.append((correlation, pose))
        return kept

    def _is_possible(self, page: Pyramid, pose: Pose, slack: float) -> bool:
        height, width = page.levels[0].shape
        x, y = pose.matrix[:, 2]
        reach = 0.1 * pose.side
        return bool(
            SIDES[0] / slack < pose.side * self._pixel < SIDES[1] * slack
            and pose.distortion < MOST_DISTORTION * slack
            and -reach < x < width + reach
            and -reach < y < height + reach
        )

    def _box(self, page: Pyramid, pose: Pose) -> Box:
        height, width = self._forms[pose.form].shape
        half = np.abs(pose.matrix[:, :2]) @ (width, height) / (2 * math.sqrt(width * height))
        corners = np.clip(pose.matrix[:, 2] + [-half, half], 0, page.levels[0].shape[::-1])
        left, top, right, bottom = corners.round().astype(int).ravel().tolist()
        return Box(left, top, right - left, bottom - top)

    def _doubt(self, page: Pyramid, pose: Pose, box: Box) -> float:
        """What is small or stretched fits by chance more easily, and a word among words is no logo."""
        doubt = 0.27 * max(math.log(70 / (pose.side * self._pixel)), 0) + 0.4 * math.log(pose.distortion)
        if 0 < min(box.width, box.height) * self._pixel < TEXT_HEIGHT:
            doubt += 3 * min(_ink_around(page.levels[0], box, round(16 / self._pixel), pose.light), 1)
        return doubt


def _ink_around(page: Grey, box: Box, reach: int, light: bool) -> float:
    """The ink within `reach` of the box, as a share of that inside it."""

    def grown(by: int) -> Grey:
        part = Box(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by).crop(page)
        return 255 - part if light else part

    inside, around = grown(2), grown(reach)
    middle = (int(inside.min()) + int(inside.max())) / 2
    own = np.count_nonzero(inside <= middle)
    return (np.count_nonzero(around <= middle) - own) / own


def _same_extent(one: Box, other: Box) -> bool:
    return same_place(one, other) and one.width * one.height < 1.5 * other.width * other.height

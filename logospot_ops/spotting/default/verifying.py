"""From rough poses to scored ones. Each stage costs more than the last, and passes fewer on."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.default.alignment import Aligner, Pyramid
from logospot_ops.spotting.default.forms import forms_of
from logospot_ops.spotting.default.network import score_of
from logospot_ops.spotting.default.pairs import Pair, pair_of
from logospot_ops.spotting.default.plainness import is_plain
from logospot_ops.spotting.default.pose import Novelty, Pose
from logospot_ops.spotting.default.surroundings import is_part_of_more
from logospot_ops.spotting.match import THRESHOLD, VARIANT
from logospot_ops.spotting.verdict import same_place

SIDES = (22, 800)
"""Of a printed logo, in pixels at PAGE_DPI: from about 4 mm to 13 cm."""
MOST_DISTORTION = 1.5
ROUGH_SIDE, CLOSE_SIDE = 24, 48
HEAD_START = 0.25
WORTH_ALIGNING, MOST_ALIGNED = 0.3, 16
WORTH_SCORING, MOST_SCORED = 0.42, 10
WORTH_A_GUESS = 0.25
PART_OF_MORE = 0.65
"""The score of a logo that a larger one holds: a variant."""


class Candidate(NamedTuple):
    pose: Pose
    head_start: float = 0
    correlation: float = 0

    @property
    def rank(self) -> float:
        return self.correlation + self.head_start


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
        self._rough = lru_cache(2048)(lambda form: Aligner(forms[form], ROUGH_SIDE))
        self._close = lru_cache(512)(lambda form: Aligner(forms[form], CLOSE_SIDE))
        self._is_plain = lru_cache(None)(lambda form: is_plain(forms[form]))

    def verify(self, page: Pyramid, proposals: Sequence[Candidate]) -> list[Fit]:
        """Those that are worth a guess, best first."""
        return self.score(page, self.align(page, proposals))

    def align(self, page: Pyramid, proposals: Sequence[Candidate]) -> list[Candidate]:
        possible = [proposal for proposal in proposals if self._is_possible(page, proposal.pose, slack=1.3)]
        rough = self._aligned(page, possible, self._rough, slack=1.15)
        close = self._aligned(page, rough[:MOST_ALIGNED], self._close, slack=1)
        return close[:1] + [
            candidate for candidate in close[1:MOST_SCORED] if candidate.rank >= WORTH_SCORING
        ]

    def score(self, page: Pyramid, candidates: Sequence[Candidate]) -> list[Fit]:
        fits: list[Fit] = []
        taken: list[tuple[float, Box]] = []
        for pose, _, correlation in candidates:
            box = self.box(page, pose)
            if any(correlation < best - 0.15 and _is_covered(box, other) for best, other in taken):
                continue
            score = score_of(pair := pair_of(self._forms[pose.form], page, pose))
            if score > PART_OF_MORE and is_part_of_more(self._forms[pose.form], page, pose, self._pixel):
                score = PART_OF_MORE
            if score >= WORTH_A_GUESS:
                plain = self._is_plain(pose.form) or (score >= VARIANT and _shows_too_little(pair))
                fits.append(Fit(score, pose, box, plain))
                if score >= THRESHOLD and not plain:
                    taken.append((correlation, box))
        return sorted(fits, key=lambda fit: -fit.score)

    def box(self, page: Pyramid, pose: Pose) -> Box:
        height, width = self._forms[pose.form].shape
        half = np.abs(pose.matrix[:, :2]) @ (width, height) / (2 * math.sqrt(width * height))
        corners = np.clip(pose.matrix[:, 2] + [-half, half], 0, page.levels[0].shape[::-1])
        left, top, right, bottom = corners.round().astype(int).ravel().tolist()
        return Box(left, top, right - left, bottom - top)

    def _aligned(
        self, page: Pyramid, candidates: list[Candidate], aligner: Callable[[int], Aligner], slack: float
    ) -> list[Candidate]:
        """Those that still look possible once aligned, best first."""
        kept = []
        for start, head_start, _ in candidates:
            correlation, pose = aligner(start.form).align(page, start)
            if correlation + head_start >= WORTH_ALIGNING and self._is_possible(page, pose, slack):
                kept.append(Candidate(pose, head_start, correlation))
        kept.sort(key=lambda candidate: -candidate.rank)
        is_new = Novelty()
        return [candidate for candidate in kept if is_new(candidate.pose)]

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


def _shows_too_little(pair: Pair) -> bool:
    """A punched hole at the page's edge must not match a logo of which only a round dot is on the page."""
    logo, on_page = pair[0], pair[1] > 0
    return bool(on_page[logo > 0].mean() < 0.95) and all(map(is_plain, forms_of(255 - logo * on_page)))


def _is_covered(one: Box, other: Box) -> bool:
    return same_place(one, other) and one.width * one.height < 1.5 * other.width * other.height

"""Cut-outs of marks, and which of them are the same logo. Each is compared with only a few earlier ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.text.page_text import around
from logospot_ops.spotting.match import Match
from logospot_ops.spotting.query import LogoQuery
from logospot_ops.spotting.verdict import same_place

GRID = 12
MARGIN = 3
SURROUNDINGS = 0.4
"""As a share of the mark's shorter side: room for a logo of which the cut missed a piece."""
ALIKE, MOST_COMPARED = 0.6, 3
WHOLE = 0.65
"""A logo that covers less of a mark is only a part of it."""
LOST_PART = 0.15
"""A variant that lacks this share of its logo on one side has lost a part. The rest may be a group's."""


@dataclass(frozen=True)
class CutOut:
    image: Grey
    """The mark with its surroundings."""
    box: Box
    """Of the mark in `image`."""

    @classmethod
    def of(cls, page: Grey, box: Box) -> "CutOut":
        reach = round(SURROUNDINGS * min(box.width, box.height))
        left, top = min(reach, box.x), min(reach, box.y)
        image = Box(box.x - left, box.y - top, left + box.width + reach, top + box.height + reach).crop(page)
        return cls(image.copy(), box._replace(x=left, y=top))

    @property
    def logo(self) -> Grey:
        x, y, width, height = self.box
        return Box(x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN).crop(self.image)

    @property
    def thumbnail(self) -> bytes:
        """Its tones at unit length, and last its aspect."""
        tones = cv2.resize(self.box.crop(self.image), (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()
        centred = tones - np.mean(tones)
        aspect = np.log(self.box.width / self.box.height)
        return np.append(centred / (np.linalg.norm(centred) + 1), aspect).astype("<f2").tobytes()

    def find_in(self, other: "CutOut") -> Match | None:
        match = LogoQuery(self.logo).verify(other.image)
        return match if match and match.score >= LogoQuery.threshold and other.is_mostly(match.box) else None

    def is_mostly(self, found: Box) -> bool:
        return found.width * found.height >= WHOLE * self.box.width * self.box.height


def cut_variant(page: Grey, found: Box, candidates: Iterable[Box]) -> CutOut | None:
    """Cut out the print in which an enrolled logo was `found` as a variant. None if it would not serve."""
    for box in dict.fromkeys([around([found, *(c for c in candidates if same_place(c, found))]), found]):
        cut_out = CutOut.of(page, box)
        if match := cut_out.find_in(cut_out):
            corner = np.add(match.box[:2], box[:2]) - cut_out.box[:2]
            before, after = corner - found[:2], np.add(found[:2], found[2:]) - corner - match.box[2:]
            is_lopsided = np.abs(before.clip(0) - after.clip(0)) > np.multiply(LOST_PART, found[2:])
            return None if match.plain or is_lopsided.any() else cut_out
    return None


@dataclass(frozen=True)
class Likeness:
    """Of a new mark to an earlier one."""

    name: str
    label: str
    new_is_found: bool
    earlier_is_found: bool
    plain: bool


class MarkIndex:
    """The thumbnails of the marks so far. `fetch` gives a mark's cut-out, or None if it was forgotten."""

    def __init__(self, fetch: Callable[[str], CutOut | None]) -> None:
        self._fetch = fetch
        self._names: list[tuple[str, str]] = []
        self._thumbnails = np.empty((64, GRID**2 + 1), np.float32)

    def add(self, name: str, label: str, thumbnail: bytes) -> None:
        if len(self._names) == len(self._thumbnails):
            self._thumbnails = np.vstack([self._thumbnails, np.empty_like(self._thumbnails)])
        self._thumbnails[len(self._names)] = _decoded(thumbnail)
        self._names.append((name, label))

    def like(self, new: CutOut) -> Iterator[Likeness]:
        """At most one for each label."""
        for name, label in self._nearest(new):
            if earlier := self._fetch(name):
                there = new.find_in(earlier)
                back = there if np.array_equal(new.logo, earlier.logo) else earlier.find_in(new)
                if match := there or back:
                    yield Likeness(name, label, bool(there), bool(back), match.plain)

    def _nearest(self, new: CutOut) -> list[tuple[str, str]]:
        known, wanted = self._thumbnails[: len(self._names)], _decoded(new.thumbnail)
        likeness = known[:, :-1] @ wanted[:-1] - (known[:, -1] - wanted[-1]) ** 2
        near = np.flatnonzero(likeness > ALIKE)
        by_label: dict[str, str] = {}
        for row in near[np.argsort(-likeness[near], kind="stable")]:
            name, label = self._names[row]
            by_label.setdefault(label, name)
            if len(by_label) == MOST_COMPARED:
                break
        return [(name, label) for label, name in by_label.items()]


def _decoded(thumbnail: bytes) -> NDArray[np.float32]:
    return np.frombuffer(thumbnail, "<f2").astype(np.float32)

"""The default search: descriptors shortlist pages, and the spotter verifies them on their miniatures."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.page_size import PAGE_DPI
from logospot_ops.documents.text.page_text import turned
from logospot_ops.retrieval.entries import Find, Library
from logospot_ops.retrieval.miniature import ZOOM, Miniature
from logospot_ops.retrieval.regions import without_rules
from logospot_ops.retrieval.shortlist import page_costs, poses_on, probes_of
from logospot_ops.spotting.default.pose import Pose
from logospot_ops.spotting.match import Match
from logospot_ops.spotting.query import LogoQuery

SURE = 0.63
"""The cut-off. A miniature shows too little for every true print to reach the spotter's T."""
PATIENCE = 100
"""After this many pages in a row without the logo, the rest of the shortlist stays unverified."""
MOST_POSES = 3
SECOND_LOOKS = 12
CLOSE, WIDE = 0.3, 0.8
"""The margins of a cut-out at the first and the second look, as shares of the logo's side."""
LARGEST_SECOND_LOOK = 120_000
UNVERIFIED = 0.4
"""The most that a page scores on its descriptors alone."""


class Search:
    """One logo in one library. Each step improves `finds`, which has at most one for a document."""

    def __init__(self, library: Library, logo: Grey, among: Sequence[int] | None = None) -> None:
        """`among` confines the search to some pages."""
        self._library, self._query = library, LogoQuery(logo, PAGE_DPI / ZOOM)
        self._probes = probes_of(self._query.forms)
        pages = range(len(library.entries)) if among is None else among
        costs = page_costs([library.entries[page] for page in pages], self._probes).tolist()
        self._costs = {page: cost for page, cost in zip(pages, costs, strict=True) if cost < math.inf}
        self._shortlist = sorted(self._costs, key=self._costs.__getitem__)
        self._finds: dict[str, Find] = {}

    @property
    def finds(self) -> list[Find]:
        """Best first."""
        return sorted(self._finds.values(), key=lambda find: -find.score)

    def verify_shortlist(self, patience: int = PATIENCE) -> None:
        misses, step = 0, patience // 2
        for start in range(0, len(self._shortlist), step):
            pages = [page for page in self._shortlist[start : start + step] if self._is_open(page)]
            miniatures = self._library.miniatures(pages)
            for page in pages:
                if page in miniatures and self._is_open(page):
                    self._check_poses(page, Miniature(miniatures[page]))
                    misses = misses + 1 if self._is_open(page) else 0
            if misses >= patience:
                return

    def look_again(self) -> None:
        """Let the spotter propose poses of its own around the likeliest misses, with rules wiped off."""
        pages = list(islice(filter(self._is_open, self._shortlist), SECOND_LOOKS))
        for page, packed in self._library.miniatures(pages).items():
            miniature = Miniature(packed)
            cutout, place = miniature.cut(self._around(next(self._poses(page)), WIDE))
            if cutout.size <= LARGEST_SECOND_LOOK and (match := self._query.verify(without_rules(cutout))):
                self._keep(_find(page, match, place, miniature))

    def rank_the_rest(self) -> None:
        """Give every other document a place by its descriptors."""
        for page in self._shortlist:
            score = UNVERIFIED * math.exp(-self._costs[page])
            if score > self._score(page):
                self._keep(
                    Find(page, self._around(next(self._poses(page)), 0).scaled(ZOOM, ZOOM), score, False)
                )

    def _score(self, page: int) -> float:
        """The best so far of the page's document."""
        find = self._finds.get(self._library.documents[page])
        return find.score if find else -1

    def _is_open(self, page: int) -> bool:
        return self._score(page) < SURE

    def _poses(self, page: int) -> Iterator[Pose]:
        return poses_on(self._library.entries[page], self._probes)

    def _check_poses(self, page: int, miniature: Miniature) -> None:
        for pose in islice(self._poses(page), MOST_POSES):
            cutout, place = miniature.cut(self._around(pose, CLOSE))
            within = pose._replace(matrix=pose.matrix - [[0, 0, place.x], [0, 0, place.y]])
            if checked := self._query.check(cutout, within):
                self._keep(_find(page, checked[0], place, miniature))
                if not self._is_open(page):
                    return

    def _keep(self, find: Find) -> None:
        if find.score > self._score(find.page):
            self._finds[self._library.documents[find.page]] = find

    def _around(self, pose: Pose, margin: float) -> Box:
        """The logo's box, with a margin that is a share of its side."""
        height, width = self._query.forms[pose.form].shape
        size = np.abs(pose.matrix[:, :2]) @ [width, height] / np.sqrt(width * height) + 2 * margin * pose.side
        corner, centre = np.maximum(pose.matrix[:, 2] - size / 2, 0), pose.matrix[:, 2]
        return Box(*np.round(np.append(corner, centre + size / 2 - corner)).astype(int).tolist())


def _find(page: int, match: Match, place: Box, miniature: Miniature) -> Find:
    """From a match in the cut-out that lies at `place`."""
    box = match.box._replace(x=match.box.x + place.x, y=match.box.y + place.y)
    turn, width, height = round(match.angle / 90) % 4 * 90, miniature.width, miniature.height
    depth = turned(box, -turn, width, height).y / (width if turn % 180 else height)
    return Find(page, box.scaled(ZOOM, ZOOM), match.score, match.score >= SURE, depth)

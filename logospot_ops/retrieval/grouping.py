"""Group pages by the logos that recur in their letterheads. The library has one page a document here.

An emblem that resembles those of other pages becomes a query, and its verified hits are its group. So each
member matches the very crop that would be enrolled, and no chain of likenesses joins two senders.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logospot_ops.analysis.ink import dark_on_light
from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval.entries import EMBLEM, SHAPE, Find, Library, features_of, on_page, stacked
from logospot_ops.retrieval.segmentation import binarize
from logospot_ops.retrieval.verified import Search
from logospot_ops.spotting.default.forms import forms_of
from logospot_ops.spotting.default.neighbours import build_search, nearest
from logospot_ops.spotting.default.plainness import is_plain
from logospot_ops.spotting.enrolling import finder_of
from logospot_ops.spotting.gallery import Logo
from logospot_ops.spotting.match import THRESHOLD
from logospot_ops.spotting.verdict import same_place

HEAD = 0.3
"""The share of the page in which a letterhead lies."""
NEIGHBOURS = 24
ALIKE = 0.45
"""The squared distance up to which two emblems may be prints of one logo."""
MOST_QUERIES = 150
"""Each takes time in step with the queue, so their number must not grow with it too."""
PATIENCE = 10
MARGIN = 4
MOST_TRIED = 4
"""Of a group's other members, when its crop is tried at full resolution."""
SPARSE = 0.2
"""The density below which a mark may be handwriting."""
WHOLE = 1.4
"""A mark with this many times the weight of another in its place holds it as a part."""


class Group(NamedTuple):
    page: int
    box: Box
    """Of the crop that found the members."""
    density: float
    """The share of ink in it."""
    finds: list[Find]


class _Claim(NamedTuple):
    find: Find
    density: float

    def beats(self, other: "_Claim") -> bool:
        if same_place(self.find.box, other.find.box):
            return self.weight > WHOLE * other.weight
        return min(self.find.box[2:]) > min(other.find.box[2:])

    @property
    def weight(self) -> float:
        """Rises when a mark takes in a second emblem, but not when it takes in a line of lettering."""
        return self.find.box.width * self.find.box.height * self.density**2


def extended(group: Group, library: Library, pages: Sequence[int]) -> Group:
    """With its members among some pages that it has not met."""
    image = library.image(group.page) if pages else None
    if image is None:
        return group
    return group._replace(finds=group.finds + _members(library, group.box.crop(image), pages))


def new_groups(library: Library, pages: Collection[int], known: Sequence[Group] = ()) -> list[Group]:
    """Those of the emblems on `pages` that no known group explains. A page may be in several groups."""
    explained: defaultdict[int, list[Box]] = defaultdict(list)

    def note(group: Group) -> None:
        for find in group.finds:
            explained[find.page].append(find.box)

    for group in known:
        note(group)
    groups, queries = [], 0
    for page, box in _emblems_to_try(library):
        if queries == MOST_QUERIES:
            break
        if page in pages and not any(_lies_within(box, other) for other in explained[page]):
            queries += 1
            if found := _group_of(library, page, box):
                groups.append(found)
                note(found)
    return groups


def share_out(groups: Sequence[Group]) -> list[Group]:
    """Leave each page in the group of its chief mark. The groups come back in their order, some emptied."""
    chief: dict[int, _Claim] = {}
    for group in sorted(groups, key=lambda group: -len(group.finds)):
        for claim in (_Claim(find, group.density) for find in group.finds):
            if claim.find.page not in chief or claim.beats(chief[claim.find.page]):
                chief[claim.find.page] = claim

    def own(finds: list[Find]) -> list[Find]:
        won = [find for find in finds if chief[find.page].find is find]
        # A name or heading that mostly stands beside someone's logo is no logo itself.
        beside = sum(not same_place(find.box, chief[find.page].find.box) for find in finds)
        return won if len(won) > max(1, beside) else []

    return [group._replace(finds=own(group.finds)) for group in groups]


def _emblems_to_try(library: Library) -> list[tuple[int, Box]]:
    """The most typical first, and so the cleanest: a worn or soiled print is far from the rest.

    Those that resemble no other come last. Two or three scans of one logo may well differ that much.
    """
    shapes, pages = stacked((entry.shapes for entry in library.entries), SHAPE)
    pages, emblems = pages[shapes["kind"] == EMBLEM], shapes[shapes["kind"] == EMBLEM]
    if not len(emblems):
        return []
    features = features_of(emblems)
    one, other, distance = nearest(build_search(features, probes=8), features, NEIGHBOURS)
    likeness = np.maximum(ALIKE - distance, 0) * (pages[one] != pages[other])
    support = np.bincount(one, likeness, len(emblems))
    order = np.argsort(-support, kind="stable")
    return [(int(pages[row]), on_page(emblems["box"][row])) for row in order]


def _group_of(library: Library, page: int, box: Box) -> Group | None:
    if (image := library.image(page)) is None:
        return None
    left, top = max(box.x - MARGIN, 0), max(box.y - MARGIN, 0)
    loose = Box(left, top, box.x + box.width + MARGIN - left, box.y + box.height + MARGIN - top)
    crop = loose.crop(image)
    mark = dark_on_light(crop)
    ink = binarize(box._replace(x=box.x - left, y=box.y - top).crop(mark))
    if all(map(is_plain, forms_of(mark))):
        return None
    group = Group(page, loose, float(ink.mean()), _members(library, crop))
    # Two scans of one page share their handwriting too.
    recurs = len(group.finds) >= (3 if group.density < SPARSE else 2)
    return group if recurs and _would_route(library, group, crop) else None


def _would_route(library: Library, group: Group, crop: Grey) -> bool:
    """Whether the spotter finds the enrolled crop on its own page and on another member's.

    A search sees too little around a hit to tell that the crop lacks a name beside its emblem.
    """
    is_found = finder_of(Logo("", "", cv2.imencode(".png", crop)[1].tobytes()))

    def is_found_at(page: int, box: Box) -> bool:
        image, by = library.image(page), max(box.width, box.height)
        around = Box(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)
        return image is not None and is_found(around.crop(image))

    others = [find for find in group.finds if find.page != group.page][:MOST_TRIED]
    return is_found_at(group.page, group.box) and any(is_found_at(find.page, find.box) for find in others)


def _members(library: Library, crop: Grey, among: Sequence[int] | None = None) -> list[Find]:
    """Stricter than a search, since a group is enrolled. A logo lower on the page may be a partner's."""
    search = Search(library, crop, among)
    search.verify_shortlist(PATIENCE)
    return [find for find in search.finds if find.score >= THRESHOLD and find.depth < HEAD]


def _lies_within(box: Box, other: Box) -> bool:
    across = min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
    down = min(box.y + box.height, other.y + other.height) - max(box.y, other.y)
    return max(across, 0) * max(down, 0) > 0.75 * box.width * box.height

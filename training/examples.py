"""Labelled pairs. They pass through the spotter's own trimming and alignment, and so share its faults."""

import math
from collections.abc import Iterator
from enum import IntEnum
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.default.alignment import Aligner, Pyramid
from logospot_ops.spotting.default.forms import outline_of, readings_of, trimmed
from logospot_ops.spotting.default.pairs import Pair, pair_of
from logospot_ops.spotting.default.pose import Pose
from logospot_ops.spotting.default.verifying import CLOSE_SIDE
from training import designs, marks, wear
from training.designs import Design
from training.legibility import LEAST_CONTRAST, Left, parts_left

LEAST_CHANGE = 0.006
"""The share of a logo's box in which a variant must differ."""
HIDDEN_CHANGE = 0.16
"""The share that the harshest wear can hide."""
MOST_CHANGE = 0.55
"""The share of the ink from which a relative is another logo."""
AS_OUTLINE = 0.15
"""The share of the solid logos that are looked for by their outline."""
CELL = 6
"""The side of a cell of `Example.changes`, in the pair's pixels."""


class Answer(IntEnum):
    OTHER, VARIANT, SAME = range(3)


class Example(NamedTuple):
    pair: Pair
    answer: Answer
    changes: Grey | None = None
    """Where the page differs from the logo by more than wear, on a coarse grid. None if that is unknown."""


class Enrolled(NamedTuple):
    form: Grey
    to_artwork: NDArray
    """Shape (3, 3): from the form's frame to the artwork's pixels."""
    aligner: Aligner
    harshness: float
    washed_out: float
    """The share of its prints that a copier washes out."""

    def crop(self, artwork: NDArray) -> NDArray:
        """The part of it that the form shows."""
        (side, _, x), (_, _, y), _ = self.to_artwork
        width, height = side * np.array(self.form.shape[::-1]) / math.sqrt(self.form.size)
        return Box(round(x - width / 2), round(y - height / 2), round(width), round(height)).crop(artwork)


def examples(seed: str) -> list[Example]:
    """Of one made-up logo: its own prints, its relatives', and a stranger's."""
    return list(filter(None, _attempts(Random(seed))))


def _attempts(random: Random) -> Iterator[Example | None]:
    logo = designs.design(random)
    relatives = [designs.relative(random, logo) for _ in range(4)]
    if len(logo.parts) > 1 and random.random() < 0.12:  # A relative has one part more.
        logo, whole = logo.without(random.choice([logo.parts[0], *logo.parts[-2:]])), logo
        relatives = [whole, *(designs.relative(random, logo) for _ in range(2))]
    artwork = logo.artwork
    box = _ink_box(artwork)
    if min(box[2:]) < 24 or min(parts_left(logo, artwork, np.eye(3), 2 * LEAST_CONTRAST)) < Left.ENOUGH:
        return
    if not (enrolled := _enrolled(random, logo, box) or _enrolled(random, logo, box)):
        return
    for _ in range(4):
        drawn = designs.redrawn(random, logo) if random.random() < 0.35 else logo
        yield _example(random, enrolled, drawn.artwork, box, Answer.SAME, np.zeros_like(artwork), drawn)
    for other in relatives:
        image = other.artwork
        changes = np.uint8(255) * (cv2.absdiff(artwork, image) > 40)
        changed = np.count_nonzero(enrolled.crop(changes))
        ink = np.count_nonzero(enrolled.crop(np.minimum(artwork, image)) < 215)
        answer = Answer.OTHER if changed > MOST_CHANGE * ink else Answer.VARIANT
        change = changed / enrolled.crop(artwork).size
        # Heavy wear hides a small change. Such a pair would only teach doubt of every worn print.
        harshest = min(0.45 + change / HIDDEN_CHANGE - 0.6 * enrolled.harshness, 1)
        if change >= LEAST_CHANGE and harshest > 0.2:
            both = _ink_box(np.minimum(artwork, image))
            yield _example(random, enrolled, image, both, answer, changes, other, harshest)
    if random.random() < 0.6:
        stranger = wear.clutter(random, artwork.shape)
        if random.random() < 0.4:
            stranger, theirs = np.full_like(artwork, 255), designs.design(random).artwork
            box.crop(stranger)[:] = marks.fitted(_ink_box(theirs).crop(theirs), box.height, box.width)
        changes = np.asarray(cv2.absdiff(artwork, stranger), np.uint8)
        yield _example(random, enrolled, stranger, box, Answer.OTHER, changes)


def grid_of(pair: Pair) -> tuple[int, int]:
    """The shape of its `changes`."""
    return math.ceil(pair.shape[1] / CELL), math.ceil(pair.shape[2] / CELL)


def _enrolled(random: Random, logo: Design, box: Box) -> Enrolled | None:
    """From artwork or a page, in a box that is tight, loose, or clips an edge. None if a part is lost."""
    device = wear.Scanner("none") if random.random() < 0.4 else wear.scanner(random, 0.8 * random.random())
    loose = random.random() < 0.4
    image = wear.with_neighbours(random, logo.artwork, box) if loose else logo.artwork
    page, to_page = wear.printed(random, image, random.uniform(0.5, 1.1), device)
    margins = [random.randint(0, 26 if loose else 4) for _ in range(4)]
    if random.random() < 0.15:
        edge = random.randrange(4)
        margins[edge] = -round(random.uniform(0.02, 0.12) * min(box[2 + edge % 2], designs.SIDE))
    left, top, right, bottom = margins
    corners = np.array(
        [[box.x - left, box.y - top], [box.x + box.width + right, box.y + box.height + bottom]]
    )
    corner, far = np.rint(corners @ to_page[:2, :2].T + to_page[:2, 2]).astype(int).clip(0).tolist()
    crop = page[corner[1] : far[1], corner[0] : far[0]]
    if min(crop.shape) < 12 or not (readings := readings_of(crop)):
        return None
    form, place = trimmed(readings[0])
    if min(form.shape) < 30:
        return None
    zoom = crop.shape[1] / readings[0].shape[1]
    side = zoom * math.sqrt(place.width * place.height)
    x, y = corner + zoom * (np.array(place[:2]) + np.array(place[2:]) / 2)
    to_artwork = np.linalg.inv(to_page) @ [[side, 0, x], [0, side, y], [0, 0, 1]]
    scale = math.sqrt(form.size)
    to_form = [[scale, 0, form.shape[1] / 2], [0, scale, len(form) / 2], [0, 0, 1]] @ np.linalg.inv(
        to_artwork
    )
    if min(parts_left(logo, form, to_form, 2 * LEAST_CONTRAST)) < Left.ENOUGH:
        return None
    if random.random() < AS_OUTLINE and (outline := outline_of(form)) is not None:
        return Enrolled(outline, to_artwork, Aligner(outline, CLOSE_SIDE), device.harshness, 0.75)
    return Enrolled(form, to_artwork, Aligner(form, CLOSE_SIDE), device.harshness, 0.04)


def _example(
    random: Random,
    enrolled: Enrolled,
    image: Grey,
    box: Box,
    answer: Answer,
    changes: Grey,
    logo: Design | None = None,
    harshest: float = 1,
) -> Example | None:
    """A true print that lacks a whole part cannot be told from a relative's, so it is a variant.

    None if it only nearly lacks one, since either answer would teach the network to guess.
    """
    device = wear.scanner(random, harshest * random.random() ** 0.7)
    is_bold = logo and all(part.box.height > 45 for part in logo.parts)
    if is_bold and random.random() < 0.4:  # As another hand would draw it.
        image = wear.bent(random, image, np.eye(3), random.uniform(0.8, 2.4))
    copier = wear.copier(random) if random.random() < enrolled.washed_out else wear.Copier()
    image = copier.copy(wear.defaced(random, wear.with_neighbours(random, image, box), box))
    image = wear.inked(random, image, harshest * random.random() ** 0.5)
    side = math.exp(random.uniform(math.log(44 / harshest**0.4), math.log(140)))
    page, to_page = wear.printed(random, image, side / designs.SIDE, device)
    left = parts_left(logo, page, to_page, copy=copier.copy(logo.artwork)) if logo else []
    if Left.NOTHING in left:
        answer = min(answer, Answer.VARIANT if Left.ENOUGH in left else Answer.OTHER)
    is_mapped = all(part == Left.ENOUGH for part in left)
    if side < 60 and random.random() < 0.3:  # Search works on pages of half the resolution.
        page = marks.fitted(
            marks.fitted(page, round(0.7 * len(page)), round(0.7 * page.shape[1])), *page.shape
        )
    if random.random() < (0.14 if logo else 0.3):
        kept, is_mapped = _cut_off(random, box, image.shape), False
        share = min((_share_in(part.box, kept) for part in logo.parts), default=1) if logo else 1
        if share < 0.15:
            answer = min(answer, Answer.VARIANT)
        elif share < 0.45:
            left.append(Left.TRACES)
        kept = kept.scaled(page.shape[1] / image.shape[1], len(page) / len(image))
        page, to_page = kept.crop(page), np.array([[1, 0, -kept.x], [0, 1, -kept.y], [0, 0, 1]]) @ to_page
    if answer == Answer.SAME and Left.TRACES in left:
        return None
    pyramid, true = Pyramid(np.ascontiguousarray(page)), Pose(0, False, (to_page @ enrolled.to_artwork)[:2])
    pose = enrolled.aligner.align(pyramid, true)[1]
    if np.abs(pose.matrix - true.matrix).max() > 0.15 * true.side:
        pose = true
    pair = pair_of(enrolled.form, pyramid, pose)
    cells = marks.fitted(np.pad(enrolled.crop(changes), 4), *grid_of(pair))
    return Example(pair, answer, cells if is_mapped else None)


def _cut_off(random: Random, logo: Box, shape: tuple[int, ...]) -> Box:
    """The page, with an edge near the logo or through it."""
    lost, height, width = random.uniform(-0.2, 0.5), *shape
    x, y = round(lost * logo.width), round(lost * logo.height)
    page = Box(0, 0, width, height)
    return random.choice(
        [
            page._replace(x=max(logo.x + x, 0)),
            page._replace(y=max(logo.y + y, 0)),
            page._replace(y=max(logo.y + y, 0)),
            page._replace(width=logo.x + logo.width - x),
            page._replace(height=logo.y + logo.height - y),
        ]
    )


def _share_in(box: Box, other: Box) -> float:
    width = min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
    height = min(box.y + box.height, other.y + other.height) - max(box.y, other.y)
    return max(width, 0) * max(height, 0) / (box.width * box.height)


def _ink_box(artwork: Grey) -> Box:
    return Box(*cv2.boundingRect((artwork < 235).view(np.uint8)))

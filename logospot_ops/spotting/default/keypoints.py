"""Poses from keypoints: each RootSIFT match votes for a pose, and dense clusters of votes propose one.

Points are complex numbers here, so that a turn with a change of scale is one product.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.default.forms import Prints, resized
from logospot_ops.spotting.default.neighbours import Lookup, nearest
from logospot_ops.spotting.default.pose import Floats, Pose

LOGO_SIDE = 64
MARGIN = 12
REGION_PIXELS = 40_000
NEIGHBOURS = 4
MOST_VOTES = 100
MOST_SKEW = np.radians(28)
SIDES = (18, 1200)
ALWAYS_PROPOSED, LEAST_DENSITY = 4, 1.8

Points = NDArray[np.inexact]
KEYPOINT = np.dtype([("form", np.int32), ("place", np.complex64), ("arrow", np.complex64)])


class Keypoints(NamedTuple):
    places: Points
    arrows: Points
    """Each keypoint's size and direction."""
    descriptors: Floats


def keypoint_rows(forms: Sequence[Prints], first: int = 0) -> tuple[Floats, np.ndarray]:
    """Descriptors and KEYPOINT rows of the forms, which are numbered from `first`."""
    each = [_of_form(prints) for prints in forms]
    places, arrows, descriptors = _joined(each)
    owners = np.repeat(first + np.arange(len(forms)), [len(found.places) for found in each])
    return descriptors, np.rec.fromarrays([owners, places, arrows], dtype=KEYPOINT)


def find_keypoints(image: Grey, regions: Iterable[Box], zoom: float) -> Keypoints:
    """Those inside `regions`, with places and sizes multiplied by `zoom`."""
    found = []
    for region in regions:
        part = region.crop(image)
        side = np.sqrt(part.size)
        shrink = min(1.0, np.sqrt(REGION_PIXELS) / side)
        places, arrows, descriptors = _root_sift(resized(part, side * shrink) if shrink < 1 else part)
        corner = complex(region.x, region.y)
        found.append(Keypoints((places / shrink + corner) * zoom, arrows * zoom / shrink, descriptors))
    return _joined(found)


def propose_by_keypoints(index: Lookup, page: Keypoints, most: int) -> list[Pose]:
    """The poses of the densest clusters of votes, densest first."""
    # In a negative every gradient turns round: so does the keypoint, and with it the order of its cells.
    negatives = page.descriptors.reshape(-1, 16, 8)[:, ::-1].reshape(-1, 128)
    query, row, distance = nearest(index.search, np.concatenate([page.descriptors, negatives]), NEIGHBOURS)
    (light, seen), known = np.divmod(query, max(len(negatives), 1)), index.rows[row]
    turn = page.arrows[seen] * (1 - 2 * light) / known["arrow"]
    quarter = np.round(np.angle(turn) / (np.pi / 2)).astype(int) % 4
    skew = np.angle(turn / 1j**quarter)
    likely = (np.abs(skew) < MOST_SKEW) & (np.abs(turn) > SIDES[0]) & (np.abs(turn) < SIDES[1])
    group = (known["form"] * 2 + light) * 4 + quarter
    # A keypoint votes once in a group, though each print of the logo may offer it a match.
    _, first = np.unique((group.astype(np.int64) * len(page.places) + seen)[likely], return_index=True)
    votes = np.flatnonzero(likely)[first]
    # A halftone gives thousands of votes, and pairing them all would take longer than the rest of the page.
    votes = votes[np.lexsort((distance[votes], group[votes]))]
    votes = votes[np.arange(len(votes)) - np.searchsorted(group[votes], group[votes]) < MOST_VOTES]
    seen, known, light, group = seen[votes], known[votes], light[votes], group[votes]
    turn = np.abs(turn[votes]) * 1j ** quarter[votes] * np.exp(0.5j * skew[votes])
    weight = np.exp(-distance[votes] / 0.25)
    on_page, in_logo = page.places[seen], known["place"]

    one, other = _pairs_within(group)
    strays = np.abs(on_page[one] + turn[one] * (in_logo[other] - in_logo[one]) - on_page[other])
    reach = np.abs(turn[one]) * (0.06 + 0.25 * np.abs(in_logo[other] - in_logo[one]))
    agree = (strays < reach) & (np.abs(np.log(np.abs(turn[one] / turn[other]))) < 0.35)
    one, other = one[agree], other[agree]
    density = np.bincount(one, weight[other], len(group))

    poses: list[Pose] = []
    for _ in range(most):
        if density.max(initial=0) <= (LEAST_DENSITY if len(poses) >= ALWAYS_PROPOSED else 0):
            break
        seed = density.argmax()
        cluster = other[one == seed]
        density[cluster] = 0
        matrix = _similarity(in_logo[cluster], on_page[cluster], known["arrow"][cluster], turn[cluster])
        poses.append(Pose(int(known["form"][seed]), bool(light[seed]), matrix))
    return poses


def _pairs_within(group: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """All pairs of rows with the same value in the sorted `group`, each row with itself included."""
    start = np.searchsorted(group, group)
    size = np.searchsorted(group, group, side="right") - start
    one = np.repeat(np.arange(len(group)), size)
    return one, np.arange(len(one)) - np.repeat(np.cumsum(size) - size - start, size)


def _similarity(source: Points, target: Points, arrows: Points, turns: Points) -> NDArray[np.float64]:
    """Least squares, in which the keypoints' own sizes and directions settle what their places leave open."""
    spread, trust = source - source.mean(), np.abs(arrows) ** 2
    turn = (np.vdot(spread, target) + trust @ turns) / (np.vdot(spread, spread).real + trust.sum())
    centre = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, centre.real], [turn.imag, turn.real, centre.imag]], np.float64)


def _of_form(prints: Prints) -> Keypoints:
    found = []
    for image in prints:
        padded = np.pad(resized(image, LOGO_SIDE), MARGIN, constant_values=255)
        places, arrows, descriptors = _root_sift(padded)
        centre = complex(*padded.shape[::-1]) / 2
        found.append(Keypoints((places - centre) / LOGO_SIDE, arrows / LOGO_SIDE, descriptors))
    return _joined(found)


def _root_sift(image: Grey) -> Keypoints:
    keypoints, descriptors = cv2.SIFT.create(400, contrastThreshold=0.03).detectAndCompute(image, None)
    if not keypoints:
        return _joined([])
    x, y, size, angle = np.array([(*point.pt, point.size, point.angle) for point in keypoints], np.float32).T
    descriptors = np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1))
    return Keypoints(x + 1j * y + (0.25 + 0.25j), size * np.exp(1j * np.radians(angle)), descriptors)


def _joined(parts: list[Keypoints]) -> Keypoints:
    none = Keypoints(np.empty(0, np.complex64), np.empty(0, np.complex64), np.empty((0, 128), np.float32))
    columns = zip(none, *parts, strict=True)
    return Keypoints(*(np.concatenate(column, dtype=column[0].dtype) for column in columns))

"""Poses from shapes: a box of ink whose thumbnail resembles a logo's, or that of a large part of one.

This finds what has few keypoints or unsteady ones: simple icons, and small, dotted or stretched prints.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import faiss
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.forms import prints_of, resized
from logospot_ops.spotting.layout import Boxes, dark_shapes
from logospot_ops.spotting.neighbours import build_search, nearest
from logospot_ops.spotting.pose import Floats, Pose

GRID = 16
FREQUENCIES = 8
LOGO_SIDE = 64
MOST_PARTS = 5
NEIGHBOURS = 6

_COSINES = np.cos(np.pi / GRID * np.outer(np.arange(FREQUENCIES), np.arange(GRID) + 0.5))
_COSINES /= np.linalg.norm(_COSINES, axis=1, keepdims=True)
_RADII = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES)))
_EMPHASIS = np.minimum(_RADII, 3) * np.exp(-((_RADII / 9) ** 2))


class ShapeIndex(NamedTuple):
    search: faiss.Index
    form: NDArray[np.int32]
    to_box: Floats
    """Shape (n, 2, 3): from the form's frame to the box's, which runs from 0 to 1 both ways."""


def index_shapes(forms: Sequence[Grey]) -> ShapeIndex:
    owners, matrices, descriptors = [], [], []
    for number, form in enumerate(forms):
        for image in prints_of(form):
            small = resized(image, LOGO_SIDE)
            parts = _parts(small) if image is form else np.array([[0, 0, *small.shape[::-1]]])
            for quarter in range(4):
                turn = np.linalg.matrix_power([[0, -1], [1, 0]], quarter)
                turned = np.ascontiguousarray(np.rot90(small, -quarter))
                size = np.abs(parts[:, 2:] @ turn.T)
                middle = np.array(turned.shape[::-1]) / 2
                corner = (parts[:, :2] + (parts[:, 2:] - small.shape[::-1]) / 2) @ turn.T + middle - size / 2
                descriptors.append(
                    describe_shapes(turned, np.hstack([corner, size]).round().astype(np.int32))
                )
                for offset, extent in zip(middle - corner, size, strict=True):
                    matrices.append(np.column_stack([turn * LOGO_SIDE, offset]) / extent[:, None])
                    owners.append(number)
    search = build_search(np.concatenate(descriptors))
    return ShapeIndex(search, np.array(owners, np.int32), np.array(matrices, np.float32))


def describe_shapes(image: Grey, boxes: Boxes) -> Floats:
    """The low frequencies of each box's thumbnail, at unit length; the first holds its aspect instead."""
    if not len(boxes):
        return np.empty((0, FREQUENCIES**2), np.float32)
    thumbnails = np.array(
        [
            cv2.resize(image[y : y + height, x : x + width], (GRID, GRID), interpolation=cv2.INTER_AREA)
            for x, y, width, height in boxes.tolist()
        ]
    )
    spectra = (_COSINES @ thumbnails @ _COSINES.T * _EMPHASIS).reshape(len(boxes), -1)
    spectra /= np.linalg.norm(spectra, axis=1, keepdims=True) + 1
    spectra[:, 0] = 0.7 * np.log(boxes[:, 2] / boxes[:, 3])
    return spectra.astype(np.float32)


def propose_by_shapes(
    index: ShapeIndex, image: Grey, dark: Boxes, light: Boxes, zoom: float, most: int
) -> list[Pose]:
    """The poses of the best likenesses, best first."""
    boxes = np.concatenate([dark, light])
    descriptors = describe_shapes(image, boxes)
    descriptors[len(dark) :, 1:] *= -1
    seen, known, distance = nearest(index.search, descriptors, NEIGHBOURS)
    # Small boxes are many and say little, and one box's runners-up must not crowd out other boxes.
    rank = np.arange(len(seen)) - np.searchsorted(seen, seen)
    cost = distance + 0.04 * rank + 6 / np.sqrt(boxes[seen, 2] * boxes[seen, 3])
    poses: list[Pose] = []
    for pair in np.argsort(cost)[: 3 * most]:
        box = boxes[seen[pair]] * float(zoom)
        matrix = index.to_box[known[pair]] * box[2:, None]
        matrix[:, 2] += box[:2]
        pose = Pose(int(index.form[known[pair]]), bool(seen[pair] >= len(dark)), matrix)
        if not any(pose.repeats(other, 0.08) for other in poses):
            poses.append(pose)
    return poses[:most]


def _parts(logo: Grey) -> Boxes:
    """The whole logo, then its largest groups of ink."""
    whole = np.array([0, 0, *logo.shape[::-1]])
    groups = dark_shapes(np.pad(logo, 48, constant_values=255)) - [48, 48, 0, 0]
    areas = groups[:, 2] * groups[:, 3]
    parts = [whole]
    for group in groups[np.argsort(-areas)][: np.count_nonzero(areas > 0.15 * logo.size)]:
        if all(np.abs(group - part).max() > 3 for part in parts):
            parts.append(group)
    return np.array(parts[:MOST_PARTS])

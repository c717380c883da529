"""Poses from shapes: a box of ink whose thumbnail resembles a logo's, or that of a large part of one.

This finds what has few keypoints or unsteady ones: simple icons, and small, dotted or stretched prints.
"""

from collections.abc import Sequence
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default.forms import Prints, resized
from logospot_ops.spotting.default.layout import Boxes, dark_shapes
from logospot_ops.spotting.default.neighbours import Lookup, nearest
from logospot_ops.spotting.default.pose import Floats, Novelty, Pose

GRID = 16
FREQUENCIES = 8
LOGO_SIDE = 64
MOST_PARTS = 5
NEIGHBOURS = 6
FARTHEST = 1.02
SKEW = 3.5

_COSINES = np.cos(np.pi / GRID * np.outer(np.arange(FREQUENCIES), np.arange(GRID) + 0.5))
_COSINES /= np.linalg.norm(_COSINES, axis=1, keepdims=True)
_RADII = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES)))
_EMPHASIS = np.minimum(_RADII, 3) * np.exp(-((_RADII / 9) ** 2))

VIEW = np.dtype([("form", np.int32), ("to_box", np.float32, (2, 3))])
"""`to_box` leads from the form's frame to that of a box of ink, which runs from 0 to 1 both ways."""


def shape_rows(forms: Sequence[Prints], first: int = 0) -> tuple[Floats, np.ndarray]:
    """Descriptors and VIEW rows of the forms, which are numbered from `first`."""
    rows, descriptors = [], []
    for number, prints in enumerate(forms, first):
        small, *others = (resized(image, LOGO_SIDE) for image in prints)
        views = [(small, _parts(small), 0.0), *((image, _whole(image), 0.0) for image in others)]
        if max(prints[0].shape) > 1.5 * min(prints[0].shape):  # Skew changes the box of a long logo too much.
            for skew in -SKEW, SKEW:
                skewed = _skewed(small, skew)
                views.append((skewed, _whole(skewed), skew))
        for image, boxes, skew in views:
            for quarter in range(4):
                turned = np.ascontiguousarray(np.rot90(image, -quarter))
                offsets = (boxes[:, :2] + (boxes[:, 2:] - image.shape[::-1]) / 2) @ _turn(90 * quarter).T
                sizes = np.roll(boxes[:, 2:], quarter, axis=1)
                corners = offsets + (turned.shape[::-1] - sizes) / 2
                descriptors.append(describe_shapes(turned, np.hstack([corners.round().astype(int), sizes])))
                for offset, size in zip(offsets, sizes, strict=True):
                    matrix = np.column_stack([_turn(90 * quarter + skew) * LOGO_SIDE, size / 2 - offset])
                    rows.append((number, matrix / size[:, None]))
    return np.concatenate(descriptors), np.array(rows, VIEW)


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


def describe_whole(image: Grey) -> Floats:
    return describe_shapes(np.ascontiguousarray(image), _whole(image))[0]


def propose_by_shapes(
    index: Lookup, image: Grey, dark: Boxes, light: Boxes, zoom: float, most: int
) -> list[Pose]:
    """The poses of the best likenesses, best first."""
    boxes = np.concatenate([dark, light])
    descriptors = describe_shapes(image, boxes)
    descriptors[len(dark) :, 1:] *= -1
    seen, known, distance = nearest(index.search, descriptors, NEIGHBOURS)
    # Small boxes are many and say little, and one box's runners-up must not crowd out other boxes.
    rank = np.arange(len(seen)) - np.searchsorted(seen, seen)
    cost = distance + 0.08 * rank + 3 / np.sqrt(boxes[seen, 2] * boxes[seen, 3])

    def pose_of(pair: int) -> Pose:
        box = boxes[seen[pair]] * float(zoom)
        matrix = index.rows["to_box"][known[pair]] * box[2:, None]
        matrix[:, 2] += box[:2]
        return Pose(int(index.rows["form"][known[pair]]), bool(seen[pair] >= len(dark)), matrix)

    poses = (pose_of(pair) for pair in np.argsort(cost) if distance[pair] < FARTHEST)
    return list(islice(filter(Novelty(), poses), most))


def _whole(image: Grey) -> Boxes:
    return np.array([[0, 0, *image.shape[::-1]]])


def _turn(degrees: float) -> NDArray[np.float64]:
    return cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2].astype(np.float64)


def _skewed(image: Grey, degrees: float) -> Grey:
    turned = Image.fromarray(image).rotate(-degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
    return np.asarray(turned)[1:-1, 1:-1]


def _parts(logo: Grey) -> Boxes:
    """The whole logo, then its largest groups of ink."""
    groups = dark_shapes(np.pad(logo, 48, constant_values=255)) - [48, 48, 0, 0]
    corners = np.clip([groups[:, :2], groups[:, :2] + groups[:, 2:]], 0, logo.shape[::-1])
    groups = np.hstack([corners[0], corners[1] - corners[0]])
    areas = groups[:, 2] * groups[:, 3]
    parts = list(_whole(logo))
    for group in groups[np.argsort(-areas)][: np.count_nonzero(areas > 0.1 * logo.size)]:
        if all(np.abs(group - part).max() > 3 for part in parts):
            parts.append(group)
    return np.array(parts[:MOST_PARTS])

"""Which pages may carry a logo, and where, by the stored descriptors alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Grey
from logospot_ops.retrieval.entries import LIGHT, SHAPE, Entry, features_of, stacked
from logospot_ops.spotting.default.forms import prints_of
from logospot_ops.spotting.default.pose import Floats, Novelty, Pose
from logospot_ops.spotting.default.shapes import describe_shapes, shape_rows

PAGES_AT_ONCE = 100
"""Their features then fit the processor's cache."""
LOST_SHARES = (0.15, 0.3, 0.42)
RUNNER_UP = 0.15
"""How much more than a page's best pose another may cost and still be tried."""
TURNED = 0.1
"""A handicap among a page's poses: a symmetrical logo fits at several turns, and most pages are upright."""


class Probes(NamedTuple):
    """Ways that a logo, or a part of it, may look as a shape."""

    features: Floats
    form: np.ndarray
    to_box: Floats
    """Shape (n, 2, 3): from the form's frame to the shape's box, which runs from 0 to 1 both ways."""


def probes_of(forms: Sequence[Grey]) -> Probes:
    features, views = shape_rows([*map(prints_of, forms)])
    whole = Probes(features, views["form"], views["to_box"])
    cut = [_cut_off(form, number) for number, form in enumerate(forms)]
    return Probes(*map(np.concatenate, zip(whole, *cut, strict=True)))


def _cut_off(form: Grey, number: int) -> Probes:
    """What is left of a logo whose top the scanner or copier has missed."""
    (height, width), side = form.shape, np.sqrt(form.size)
    boxes = np.array([[0, int(lost * height), width, height - int(lost * height)] for lost in LOST_SHARES])
    to_box = [
        [[side / width, 0, 0.5], [0, side / left, (height / 2 - top) / left]] for _, top, _, left in boxes
    ]
    return Probes(describe_shapes(form, boxes), np.full(len(boxes), number), np.array(to_box, np.float32))


def page_costs(entries: Sequence[Entry], probes: Probes) -> Floats:
    """For each page, how unlike the probes its likeliest shape is. Infinite for a page without shapes."""
    costs = np.full(len(entries), np.inf, np.float32)
    for start in range(0, len(entries), PAGES_AT_ONCE):
        shapes, pages = stacked((entry.shapes for entry in entries[start : start + PAGES_AT_ONCE]), SHAPE)
        np.minimum.at(costs, start + pages, _costs(shapes, probes).min(axis=0))
    return costs


def poses_on(entry: Entry, probes: Probes) -> Iterator[Pose]:
    """The likeliest first, in pixels of the miniature."""
    shapes = np.frombuffer(entry.shapes, SHAPE)
    costs = _costs(shapes, probes)
    near = np.argwhere(costs <= costs.min() + RUNNER_UP)
    along, across = probes.to_box[near[:, 0], 0, :2].T
    order = np.argsort(costs[tuple(near.T)] + TURNED * (along < np.abs(across)))

    def pose_of(probe: int, shape: int) -> Pose:
        box = shapes["box"][shape].astype(float)
        matrix = probes.to_box[probe] * box[2:, None]
        matrix[:, 2] += box[:2]
        return Pose(int(probes.form[probe]), bool(shapes["kind"][shape] == LIGHT), matrix)

    return filter(Novelty(), (pose_of(*pair) for pair in near[order]))


def _costs(shapes: np.ndarray, probes: Probes) -> Floats:
    """Shape (probes, shapes): squared distances, plus a handicap for the sizes of words and of paragraphs."""
    features = features_of(shapes)
    side = np.sqrt(np.multiply(shapes["box"][:, 2], shapes["box"][:, 3], dtype=np.float32))
    costs = -2 * probes.features @ features.T
    costs += np.einsum("ij,ij->i", features, features) + 5 / side + side / 1000
    costs += np.einsum("ij,ij->i", probes.features, probes.features)[:, None]
    return costs

"""What a logo holds within an oval, ring, box or tile. Many senders share a frame, so this must match too."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.forms import INK, SIDE, resized
from logospot_ops.spotting.plainness import has_own_detail
from logospot_ops.spotting.pose import Pose

LEAST_FRAME = 0.3
"""Of the logo's area. The letter O is no frame."""
LEAST_CONTENT, MOST_CONTENT = 0.1, 0.8
"""Of the logo's side. A larger content is tested well enough with the whole."""
EVEN = 0.85
"""A round, the pixels at one depth, may belong to a frame if this share of it is ink, or paper."""
CLEAR = 0.03
"""The most of a round that may be covered, if it is to part the content from the frame."""


class Content(NamedTuple):
    form: Grey
    light: bool
    """Cut out of a dark ground."""
    to_whole: NDArray[np.float64]
    """Shape (3, 3): from this form's coordinates to the whole logo's."""

    def pose_in(self, whole: Pose) -> Pose:
        return Pose(whole.form, whole.light != self.light, whole.matrix @ self.to_whole)


def content_of(form: Grey) -> Content | None:
    """What the innermost frame holds. None without a frame, or with only a disc or bars in it."""
    content = _innermost(form)
    if content and content.to_whole[0, 0] <= MOST_CONTENT and has_own_detail(content.form):
        return content
    return None


def _innermost(form: Grey) -> Content | None:
    ink = (form < INK).view(np.uint8)
    depth = _depth(ink)
    if np.count_nonzero(depth) < LEAST_FRAME * form.size or not (ground := _ground(ink, depth)):
        return None
    inset, light = ground
    inside = np.where(depth > inset, 255 - form if light else form, np.uint8(255))
    box = Box(*cv2.boundingRect((inside < 128).view(np.uint8)))
    scale = np.sqrt(box.width * box.height / form.size)
    if scale < LEAST_CONTENT:
        return None
    across, down = (box[:2] + np.subtract(box[2:], form.shape[::-1]) / 2) / np.sqrt(form.size)
    to_whole = np.array([[scale, 0, across], [0, scale, down], [0, 0, 1]])
    held = resized(box.crop(inside), SIDE)
    if (inner := _innermost(held)) and has_own_detail(inner.form):
        return Content(inner.form, inner.light != light, to_whole @ inner.to_whole)
    return Content(held, light, to_whole)


def _depth(ink: Grey) -> NDArray[np.intp]:
    """How far each pixel lies inside the hull of the widest piece. A scanned frame may have small gaps."""
    joined = cv2.morphologyEx(np.pad(ink, 3), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    hulls = map(cv2.convexHull, cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    filled = cv2.fillPoly(np.zeros_like(joined), sorted(hulls, key=cv2.contourArea)[-1:], 1)
    return cv2.distanceTransform(filled, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[3:-3, 3:-3].round().astype(int)


def _ground(ink: Grey, depth: NDArray[np.intp]) -> tuple[int, bool] | None:
    """The depth at which the frame ends, and whether it is dark there."""
    sizes = np.maximum(np.bincount(depth.ravel()), 1)
    # A hairline wavers between rounds, and fills one only when thickened.
    inked, thickened = (
        (np.bincount(depth.ravel(), image.ravel()) / sizes)[1 : len(sizes) // 2]
        for image in (ink, cv2.dilate(ink, np.ones((2, 2), np.uint8)))
    )
    even = np.flatnonzero((thickened >= EVEN) | (inked <= 1 - EVEN))
    dark = thickened[even] >= EVEN
    if not dark.any():
        return None
    innermost = even[np.flatnonzero(dark != dark[-1]).max(initial=-1) + 1 :]
    covered = np.abs(inked[innermost] - dark[-1])
    if covered.min() > CLEAR:
        return None
    return int(innermost[np.argmax(covered <= covered.min() + 0.01)]) + 2, bool(dark[-1])

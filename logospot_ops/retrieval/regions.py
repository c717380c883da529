"""Where a logo may be that touches a rule or text, and so is no group of ink by itself.

This adds to the spotter's layout, which leaves such logos to keypoints. All works on the half-size page.
"""

import cv2
import numpy as np

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.layout import Boxes

RULE_LENGTH, RULE_WIDTH = 91, 5
GAPS = (3, 11)
LEAST_SIDE = 12


def ink_of(page: Grey) -> Grey:
    """1 where the page is clearly darker than its paper, else 0."""
    return (page < _paper(page) - 40).view(np.uint8)


def rules_in(ink: Grey, length: int = RULE_LENGTH, width: int = RULE_WIDTH) -> Grey:
    """The lines of at least `length` and less than `width`, but for where other ink crosses them."""
    rules = np.zeros_like(ink)
    for along, across in ((1, length), (width, 1)), ((length, 1), (1, width)):
        lines = _opened(ink, along)
        if cv2.hasNonZero(lines):
            rules |= lines > _opened(ink, across)
    return rules


def without_rules(page: Grey) -> Grey:
    return np.maximum(page, rules_in(ink_of(page)) * np.uint8(_paper(page)))


def bold_shapes(page: Grey) -> Boxes:
    """Boxes of the ink that is thicker than the strokes of text, the thickest box first."""
    bold = ink_of(np.asarray(cv2.morphologyEx(page, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)), np.uint8))
    boxes = []
    for gap in GAPS:
        joined = cv2.morphologyEx(bold, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
        boxes += [
            box
            for box in map(cv2.boundingRect, cv2.findContoursLinkRuns(joined)[0])
            if min(box[2:]) >= LEAST_SIDE
        ]
    return np.array(sorted(set(boxes), key=lambda box: -min(box[2:])), np.int32).reshape(-1, 4)


def _paper(page: Grey) -> int:
    return int(np.median(page[::16, ::16]))


def _opened(ink: Grey, shape: tuple[int, int]) -> Grey:
    return np.asarray(cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8)))

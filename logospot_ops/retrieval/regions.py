"""Where a logo may be that touches a rule or text, and so is no group of ink by itself.

This adds to the spotter's layout, which leaves such logos to keypoints. All works on the half-size page.
"""

import cv2
import numpy as np

from logospot_ops.analysis.ink import ink_of, paper_of, rules_in
from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default.layout import Boxes

RULE_LENGTH, RULE_WIDTH = 91, 5
GAPS = (3, 11)
LEAST_SIDE = 12


def without_rules(page: Grey) -> Grey:
    return np.maximum(page, rules_in(ink_of(page), RULE_LENGTH, RULE_WIDTH) * np.uint8(paper_of(page)))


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

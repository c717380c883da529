"""Is a logo on a page only a part of a larger one? A stranger may add its name to a group's emblem."""

from collections.abc import Iterator

import cv2
import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.default.alignment import Frame, Pyramid
from logospot_ops.spotting.default.pieces import Pieces, around, gap_between, groups_of, pieces_of, sizes_of
from logospot_ops.spotting.default.pose import Pose
from logospot_ops.spotting.default.scraps import CUT_PRINT

SIDE, MARGIN = 100, 55
NEAR = 12
"""In pixels of a view in which the logo has a side of SIDE."""
GRAIN = 300
"""More pieces of ink than text has. Specks run together like letters or a ring, so then only solid or
deep black ink counts."""
TEXT_HEIGHT = 30
"""In pixels at PAGE_DPI. A logo that is lower may be a word of an address or a sentence."""


def is_part_of_more(form: Grey, page: Pyramid, pose: Pose, pixel: float = 1) -> bool:
    """Whether a name stands close to it, a ring or shield holds it, or it is a word among words."""
    frame = Frame(form, SIDE, MARGIN)
    paper = np.full_like(frame.image, 0 if pose.light else 255)
    view = frame.sample(page, page.level_for(pose.side / SIDE), pose.matrix, paper)
    view = 255 - view if pose.light else view
    logo = Box(MARGIN, MARGIN, view.shape[1] - 2 * MARGIN, len(view) - 2 * MARGIN)
    outside = np.pad(np.zeros(np.add(logo[:1:-1], 4), bool), MARGIN - 2, constant_values=True)
    tones = np.quantile(logo.crop(view), [0.02, 0.98])
    ink = thin = view < np.dot(tones, [0.3, 0.7])
    if len(pieces_of(ink & outside)[1]) > GRAIN:
        ink, thin = cv2.blur(ink.astype(np.float32), (3, 3)) > 0.7, view < np.dot(tones, [0.6, 0.4])
    if _is_held(ink.view(np.uint8)) or _is_held(thin.view(np.uint8)):
        return True
    stats = pieces_of(ink & outside)[1][1:]
    boxes, sizes = stats[:, :4], sizes_of(stats)
    letters = np.flatnonzero((sizes > 3) & (stats[:, 4] > 0.15 * boxes[:, 2] * boxes[:, 3]))
    if logo.height * pose.side / SIDE * pixel < TEXT_HEIGHT:
        return bool(np.count_nonzero(sizes[letters] > 0.25 * logo.height) > 2)
    beside = letters[np.abs(2 * boxes[letters, 0] + boxes[letters, 2] - view.shape[1]) > logo.width]

    def near(pieces: Pieces, down: float) -> Iterator[tuple[Box, float]]:
        """Texts that are no small print, with their letters' size. A punched hole is too narrow."""
        for text in groups_of(pieces, boxes, sizes, 0.35, down):
            box, size = around(boxes[text]), float(np.quantile(sizes[text], 0.8))
            wide = boxes[text[sizes[text] > size / 2], 2].sum()
            is_large = size > CUT_PRINT * min(SIDE, 1.5 * logo.height) and wide > 0.27 * SIDE
            if is_large and gap_between(box, logo) <= NEAR:
                yield box, size

    # A block of several lines is not its name. Nor is a heading that runs on far past it, except on its tile.
    widest = np.inf if pose.light else logo.width + 1.4 * MARGIN
    return any(
        logo.x < line.x + line.width / 2 < logo.x + logo.width and line.width < widest
        for line, _ in near(letters, down=0)
    ) or any(
        block.height < 3 * size and logo.y < block.y + block.height / 2 < logo.y + logo.height
        for block, size in near(beside, down=0.55)
    )


def _is_held(ink: Grey) -> bool:
    """By a closed outline other than a rectangle, which would be a form's field."""
    for outline in cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        insets = x, y, ink.shape[1] - x - width, len(ink) - y - height
        if all(0 < inset < MARGIN - 4 for inset in insets):
            return 0.45 < cv2.contourArea(outline) / (width * height) < 0.9
    return False

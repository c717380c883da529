"""How much of a made-up logo is left in a worn print of it."""

from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from training import marks, wear
from training.designs import Design, Part

LEAST_CONTRAST = 14
LEAST_LIKENESS = 0.42
REACH = 4


class Left(IntEnum):
    NOTHING, TRACES, ENOUGH = range(3)


def parts_left(
    logo: Design, page: Grey, to_page: NDArray, contrast: int = LEAST_CONTRAST, copy: Grey | None = None
) -> list[Left]:
    """`to_page` leads from the artwork's pixels to the page's. `copy` was printed in the artwork's place."""
    image = wear.laid_back(page, to_page, logo.shape)
    original = logo.artwork if copy is None else copy
    worn, clean = (np.asarray(cv2.blur(one, (5, 5)), np.uint8) for one in (image, original))
    return [_left_of(part, image, worn, clean, contrast) for part in logo.parts]


def _left_of(part: Part, image: Grey, worn: Grey, clean: Grey, contrast: int) -> Left:
    """A word or emblem must stand out and look like itself. Of a ground or frame, an outline will do."""
    x, y, width, height = part.box
    box = Box(x - REACH, y - REACH, width + 2 * REACH, height + 2 * REACH)
    mask = np.pad(marks.fitted(part.mask, height, width) > 128, REACH).view(np.uint8)
    near = np.asarray(cv2.dilate(mask, np.ones((2 * REACH + 1,) * 2, np.uint8)))
    difference = abs(cv2.mean(box.crop(image), mask)[0] - cv2.mean(box.crop(image), near - mask)[0])
    if not part.another:
        return Left.ENOUGH if difference > contrast else Left.TRACES
    if difference <= contrast:
        return Left.TRACES if difference > contrast / 2 else Left.NOTHING
    one, other = (box.crop(each)[near > 0].astype(np.float32) for each in (worn, clean))
    one, other = one - one.mean(), other - other.mean()
    is_alike = one @ other > LEAST_LIKENESS * np.sqrt((one @ one) * (other @ other))
    return Left.ENOUGH if is_alike else Left.TRACES

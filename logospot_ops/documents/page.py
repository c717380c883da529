"""A page as every later step sees it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
"""An image of shape (height, width): 0 is black, 255 is paper."""

PAGE_DPI = 150


class Box(NamedTuple):
    """A rectangle, from the top left corner."""

    x: int
    y: int
    width: int
    height: int

    def scaled(self, across: float, down: float) -> "Box":
        return Box(
            round(self.x * across),
            round(self.y * down),
            round(self.width * across),
            round(self.height * down),
        )

    def crop(self, image: Grey) -> Grey:
        """The part of `image` inside the box; what lies past an edge is left out."""
        right, bottom = max(self.x + self.width, 0), max(self.y + self.height, 0)
        return image[max(self.y, 0) : bottom, max(self.x, 0) : right]


@dataclass(frozen=True)
class Page:
    """One page in square pixels, at about PAGE_DPI on paper of an ordinary size."""

    number: int
    """Counted from 1."""
    image: Grey
    unit: tuple[float, float] = (1.0, 1.0)
    """The width and height of one pixel in the file's own units: pixels of an image, points of a PDF."""

"""Where a logo lies on a page."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Pose(NamedTuple):
    form: int
    """Which form of the index."""
    light: bool
    """Printed light on dark."""
    matrix: NDArray[np.float64]
    """Shape (2, 3): from the form's frame, in which it is centred and has an area of 1, to page pixels."""

    @property
    def side(self) -> float:
        """Of a square with the logo's printed area."""
        (a, b, _), (c, d, _) = self.matrix.tolist()
        return float(abs(a * d - b * c) ** 0.5)

    @property
    def angle(self) -> float:
        (a, b, _), (c, d, _) = self.matrix
        return float(np.degrees(np.arctan2(c - b, a + d)) % 360)

    @property
    def distortion(self) -> float:
        """The greatest scale over the least, which stretch and shear raise above 1."""
        (a, b, _), (c, d, _) = self.matrix.tolist()
        even, uneven = abs(complex(a + d, c - b)), abs(complex(a - d, c + b))
        return (even + uneven) / (even - uneven) if even > uneven else np.inf

    def repeats(self, other: "Pose", tolerance: float) -> bool:
        same = self.form == other.form and self.light == other.light
        return same and np.abs(self.matrix - other.matrix).max() < tolerance * self.side

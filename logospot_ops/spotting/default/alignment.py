"""Bring a page into a logo's frame, and correct a rough pose until the two lie on each other."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default.forms import INK, resized
from logospot_ops.spotting.default.pose import Floats, Pose

MOST_STEPS = 7


class Pyramid:
    """An image at full, half, quarter... resolution, to sample from without aliasing."""

    def __init__(self, image: Grey) -> None:
        self.levels = [image]
        while min(self.levels[-1].shape) >= 16:
            height, width = self.levels[-1].shape
            even = self.levels[-1][: height // 2 * 2, : width // 2 * 2]
            half = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
            self.levels.append(np.asarray(half))

    def level_for(self, step: float) -> int:
        """The level to sample from at intervals of `step` pixels."""
        return min(max(round(np.log2(max(step, 1))), 0), len(self.levels) - 1)

    def sample(self, level: int, to_page: NDArray[np.float64], beyond: Grey) -> Grey:
        """Shaped like `beyond`, which shows past the page's edges. `to_page` leads from it to the page."""
        to_level = to_page / 2**level
        to_level[:, 2] -= 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = beyond.copy()
        cv2.warpAffine(self.levels[level], to_level, patch.shape[::-1], patch, flags, cv2.BORDER_TRANSPARENT)
        return patch


class Frame:
    """A grid of pixels over a form and a margin around it."""

    def __init__(self, form: Grey, side: int, margin: int) -> None:
        self.side = side
        self.image = np.pad(resized(form, side), margin, constant_values=255)
        ink = self.image < max(INK, int(self.image.min()) + 1)
        self._hull = [cv2.convexHull(cv2.findNonZero(ink.view(np.uint8)))]
        height, width = self.image.shape
        aspect = np.sqrt(form.shape[1] / form.shape[0])
        across, down = aspect / (width - 2 * margin), 1 / aspect / (height - 2 * margin)
        self.to_form = np.array(
            [[across, 0, -across * (width - 1) / 2], [0, down, -down * (height - 1) / 2], [0, 0, 1]]
        )

    def sample(self, page: Pyramid, level: int, matrix: NDArray[np.float64], beyond: Grey) -> Grey:
        return page.sample(level, matrix @ self.to_form, beyond)

    def footprint(self, reach: int) -> Floats:
        """1 on the ink's convex hull and `reach` pixels around it, else 0."""
        mask = cv2.fillPoly(np.zeros_like(self.image), self._hull, 1)
        if reach:
            cv2.polylines(mask, self._hull, True, 1, 2 * reach)
        return mask.astype(np.float32)

    def depth(self) -> Floats:
        """How far each pixel lies inside that hull."""
        hull = self.footprint(0).astype(np.uint8)
        return np.asarray(cv2.distanceTransform(hull, cv2.DIST_L2, cv2.DIST_MASK_PRECISE))

    def outline(self, filtered: Callable[[NDArray], Floats], mask: Floats) -> Floats:
        """Orthonormal rows that span what the hull looks like through a filter, solid or as a frame."""
        depth = self.depth() / self.side
        images = [(filtered(depth > inset) * mask).ravel() for inset in (0, 0.036, 0.094)]
        return np.ascontiguousarray(np.linalg.qr(np.transpose(images))[0].T)


def band_pass(image: NDArray, fine: float, coarse: float) -> Floats:
    values = image.astype(np.float32)
    blurred = cv2.GaussianBlur(values, (0, 0), fine, borderType=cv2.BORDER_REPLICATE)
    size = 2 * round(coarse) + 1
    return blurred - cv2.blur(blurred, (size, size), borderType=cv2.BORDER_REPLICATE)


class Aligner:
    """Maximises the correlation of band-passed images over affine poses, in inverse compositional steps.

    The filter is linear and so is folded into the logo's side: a step costs one warp and one product.
    """

    def __init__(self, form: Grey, side: int) -> None:
        self.frame = frame = Frame(form, side, margin=5)
        self._mask = frame.footprint(2)
        band = _band(frame.image)
        down, across = np.gradient(band)
        rows, columns = np.indices(band.shape, np.float32)
        x = columns * frame.to_form[0, 0] + frame.to_form[0, 2]
        y = rows * frame.to_form[1, 1] + frame.to_form[1, 2]
        changes = [slope * side * along for slope in (across, down) for along in (x, y, 1)]
        basis = (np.array([band, *changes]) * self._mask).reshape(7, -1)
        gram = basis @ basis.T
        solver = np.linalg.solve(gram + np.diag([1e-6] + [0.02 * gram[0, 0] + 1e-6] * 6), basis)
        self._solver = np.array([_band(row.reshape(band.shape)).ravel() for row in solver])
        self._outline = frame.outline(_band, self._mask)
        logo = self._beyond_outline(basis[0].astype(np.float32))
        self._logo = logo / (np.linalg.norm(logo) + 1e-6)

    def align(self, page: Pyramid, pose: Pose) -> tuple[float, Pose]:
        """The correlation reached, and its pose."""
        frame, matrix, sign = self.frame, pose.matrix, -1 if pose.light else 1
        level = page.level_for(pose.side / frame.side)
        beyond = 255 - frame.image if pose.light else frame.image
        patch = frame.sample(page, level, matrix, beyond)
        for _ in range(MOST_STEPS):
            gain, *change = (self._solver @ patch.ravel()).tolist()
            if gain * sign < 0.01:
                return 0.0, pose
            size = max(map(abs, change)) / abs(gain) * frame.side
            a, b, c, d, e, f = (-value / gain * min(1, 2.5 / (size + 1e-9)) for value in change)
            matrix = matrix @ np.array([[1 + a, b, c], [d, 1 + e, f], [0, 0, 1]])
            patch = frame.sample(page, level, matrix, beyond)
            if size < 0.15:
                break
        seen = self._beyond_outline((_band(patch) * self._mask).ravel())
        return sign * float(seen @ self._logo) / (float(seen @ seen) ** 0.5 + 1), pose._replace(matrix=matrix)

    def _beyond_outline(self, band: Floats) -> Floats:
        """Any blot shares a logo's outline. A little of it stays, for logos that have nothing else."""
        return band - 0.8 * (self._outline @ band) @ self._outline


def _band(image: NDArray) -> Floats:
    return band_pass(image, 1.0, 4)

"""From an enrolled crop to the logo itself, and to the ways it may come out in print."""

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.default.scraps import box_without_specks, find_scraps
from logospot_ops.spotting.logo_image import LEAST_CONTRAST

SIDE = 128
"""A form has the area of a square of this side, whatever its shape."""
INK = 215
LIGHTEST_GROUND = 170
LEAST_SOLID = 0.2
"""The share of a form's dark ink that must wash out for its outline to be another picture."""

Prints = list[Grey]
"""A form, and then other ways in which it may come out. All have its shape."""


def forms_of(crop: Grey) -> list[Grey]:
    """The logo, dark on white and cut to its ink. A blank crop has no form."""
    return [trimmed(reading)[0] for reading in readings_of(crop)]


def readings_of(crop: Grey) -> list[Grey]:
    """The crop in full contrast. One with an even, dark rim has two readings: as a dark tile, and as a light
    mark that happens to stand on a dark ground.
    """
    if np.ptp(crop) < LEAST_CONTRAST:
        return []
    if crop.size > (2 * SIDE) ** 2:
        crop = resized(crop, 2 * SIDE)
    rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
    low, ground, high = np.percentile(rim, [10, 50, 90])
    if high - low < 30 and ground < min(LIGHTEST_GROUND, crop.max() - 60):
        return [_levelled(crop, 255), _levelled(255 - crop, 255 - high)]
    return [_levelled(crop, max(high, np.percentile(crop, 90)))]


def trimmed(reading: Grey) -> tuple[Grey, Box]:
    """The form, and where in the crop it lies."""
    ink = reading < INK
    scraps = find_scraps(ink)
    box = box_without_specks(ink & ~scraps)
    return resized(box.crop(np.where(scraps, np.uint8(255), reading)), SIDE), box


def prints_of(form: Grey) -> Prints:
    """The form as it is, then as scanners and faxes render it: bitonal, with too much ink or too little."""
    soft = cv2.GaussianBlur(form, (0, 0), 1.5)
    prints = [form, _bitonal(soft, INK), _bitonal(soft, 60)]
    if _has_tones(form):
        prints += [_bitonal(form, 105), _bitonal(form, 160)]
    return [image for image in prints if 0.03 < np.mean(image < INK) < 0.97 or image is form]


def outline_of(form: Grey) -> Grey | None:
    """The form as from a copier that keeps only the edges of solid areas. None if it has few of those."""
    around = cv2.GaussianBlur(np.pad(form, 8, constant_values=255), (0, 0), 2.5)[8:-8, 8:-8]
    outline = np.interp(around - form.astype(np.float32), (6, 22), (255, 0)).astype(np.uint8)
    dark = form < LIGHTEST_GROUND
    is_solid = np.count_nonzero(outline[dark] > INK) > LEAST_SOLID * np.count_nonzero(dark)
    return outline if is_solid else None


def intricacy_of(image: NDArray) -> float:
    """How many edges between dark and light a line across it meets, on average."""
    return float(np.mean([np.diff(image > 128, axis=axis).sum(axis).mean() for axis in (0, 1)]))


def resized(image: Grey, side: float) -> Grey:
    """With the area of a square of `side`."""
    scale = side / np.sqrt(image.size)
    size = [max(round(length * scale), 2) for length in image.shape[::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))


def _bitonal(image: NDArray, level: int) -> Grey:
    return np.where(image < level, np.uint8(0), np.uint8(255))


def _has_tones(form: Grey) -> bool:
    """Whether it has grey areas, rather than only soft edges."""
    grey = cv2.erode(((form > 40) & (form < INK)).view(np.uint8), np.ones((3, 3), np.uint8))
    return bool(np.count_nonzero(grey) > 0.05 * np.count_nonzero(form < INK))


def _levelled(crop: Grey, paper: float) -> Grey:
    darkest = float(cv2.blur(crop, (2, 2)).min())
    return np.clip((crop - darkest) * (255 / max(paper - darkest, 1)), 0, 255).astype(np.uint8)

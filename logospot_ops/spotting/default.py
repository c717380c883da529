"""The default method: keypoint matches propose a pose, and appearance verifies it."""

from pathlib import Path

import cv2
import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.logo_image import decode_enrolled
from logospot_ops.spotting.match import Match
from logospot_ops.spotting.paper import _sift, ratio_test

THRESHOLD = 0.75


class DefaultSpotter:
    def __init__(self, gallery: Gallery, threshold: float | None = None, cache: Path | None = None) -> None:
        self.threshold = threshold or THRESHOLD
        self._logos = []
        for logo in gallery.logos:
            pixels = decode_enrolled(logo).pixels
            pixels = _resized(pixels, 90 / np.sqrt(pixels.size))
            self._logos.append((logo, pixels, _sift(np.pad(pixels, 16, constant_values=255))))

    def spot(self, page: Grey) -> list[Match]:
        small = _resized(page, 0.5)
        seen, matches = _sift(small), []
        for logo, pixels, sift in self._logos:
            on_page, in_logo = ratio_test(seen.descriptors, sift.descriptors, 0.7)
            if len(on_page) < 3:
                continue
            pose, _ = cv2.estimateAffinePartial2D(sift.points[in_logo] - 16, seen.points[on_page])
            if pose is None or np.linalg.det(pose[:, :2]) < 0.03:
                continue
            height, width = pixels.shape
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patch = cv2.warpAffine(small, pose, (width, height), flags=flags, borderValue=255)
            score = cv2.matchTemplate(_band(patch), _band(pixels), cv2.TM_CCOEFF_NORMED).item()
            corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ pose.T
            box = Box(*cv2.boundingRect(2 * corners.astype(np.float32)))
            angle = float(np.degrees(np.arctan2(pose[1, 0], pose[0, 0])) % 360)
            matches.append(Match(logo.sender, logo.name, score, box, angle))
        return sorted(matches, key=lambda match: -match.score)[:5]


def _resized(image: Grey, scale: float) -> Grey:
    return np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def _band(image: Grey) -> np.ndarray:
    values = image.astype(np.float32)
    return cv2.GaussianBlur(values, (0, 0), 1.5) - cv2.GaussianBlur(values, (0, 0), 6)

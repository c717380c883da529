"""A page at half its resolution in 16 greys, packed in strips so that a part of it is quick to unpack."""

import zlib

import cv2
import numpy as np

from logospot_ops.documents.page import Box, Grey

ZOOM = 2
"""Pixels of the page image to one of the miniature."""
STRIP = 32
_NEAREST_GREY = ((np.arange(256) + 8) // 17).astype(np.uint8)
_PAIRS = (17 * np.column_stack(np.divmod(np.arange(256), 16))).astype(np.uint8).view(np.uint16).ravel()
"""The two pixels of each byte."""


def halved(page: Grey) -> Grey:
    """Of an even width, since two pixels share a byte."""
    height, width = page.shape
    whole = cv2.copyMakeBorder(page, 0, -height % ZOOM, 0, -width % (2 * ZOOM), cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(whole, None, fx=1 / ZOOM, fy=1 / ZOOM, interpolation=cv2.INTER_AREA))


def pack(half: Grey) -> bytes:
    greys = cv2.LUT(half, _NEAREST_GREY).astype(np.uint8, copy=False)
    pairs = greys[:, ::2] * 16 + greys[:, 1::2]
    strips = [zlib.compress(pairs[top : top + STRIP].tobytes(), 1) for top in range(0, len(half), STRIP)]
    ends = np.cumsum([0, *map(len, strips)])
    return np.array([*half.shape, *ends], "<u4").tobytes() + b"".join(strips)


class Miniature:
    def __init__(self, packed: bytes) -> None:
        self.height, self.width = np.frombuffer(packed, "<u4", 2).tolist()
        self._ends = np.frombuffer(packed, "<u4", -(-self.height // STRIP) + 1, offset=8).tolist()
        self._strips = memoryview(packed)[8 + 4 * len(self._ends) :]

    def cut(self, box: Box) -> tuple[Grey, Box]:
        """What lies of the box on the page, and where that is."""
        left, top = max(box.x, 0), max(box.y, 0)
        right, bottom = min(box.x + box.width, self.width), min(box.y + box.height, self.height)
        strips = range(top // STRIP, (bottom - 1) // STRIP + 1)
        rows = b"".join(zlib.decompress(self._strips[self._ends[n] : self._ends[n + 1]]) for n in strips)
        pairs = np.frombuffer(rows, np.uint8).reshape(-1, self.width // 2)
        pairs = pairs[top % STRIP : top % STRIP + bottom - top, left // 2 : (right + 1) // 2]
        greys = _PAIRS.take(pairs).view(np.uint8)
        return greys[:, left % 2 : left % 2 + right - left], Box(left, top, right - left, bottom - top)

"""Read a page's QR codes with zxing-cpp, in the decoder."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import zxingcpp
from PIL import Image, ImageFilter

from logospot_ops.documents.limits import Limits
from logospot_ops.documents.page import CELL, Box, Grey
from logospot_ops.documents.page_size import PAGE_DPI
from logospot_ops.documents.sandbox.decoder import decode

FORMATS = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCodeModel2)
CLOSER = 3
"""How many times finer a page is drawn for a code that its picture does not resolve."""
SMALLEST, MOST_OBLONG = 9 * CELL, 1.3
"""What has a code's three corners but is smaller, or less square, is some letters that happen to look so."""


class QrCode(NamedTuple):
    content: bytes | None
    """None if it cannot be read."""
    box: Box


def read_qr_codes(image: Grey, redraw: Callable[[int], Grey], limits: Limits) -> list[QrCode]:
    """`redraw` gives the page at another dpi. It is called only for a code that was seen but not read."""
    closer = cache(lambda: redraw(CLOSER * PAGE_DPI))

    def read_closely(code: QrCode) -> QrCode:
        x, y, width, height = code.box
        area = Box(x - width // 4, y - height // 4, width * 3 // 2, height * 3 // 2)
        crops = lambda: area.crop(image), lambda: area.scaled(CLOSER, CLOSER).crop(closer())
        contents = (each for crop in crops for each in decode("qr_codes:retouched", crop(), limits=limits))
        return code._replace(content=next(contents, None))

    found = list(decode("qr_codes:seen", image, limits=limits))
    return [read_closely(code) if code.content is None else code for code in found]


def seen(image: Grey) -> Iterator[QrCode]:
    """The codes in a picture, read or not. A page takes about 3 ms."""
    found: list[QrCode] = []
    codes = zxingcpp.read_barcodes(image, FORMATS, return_errors=True)
    for code in sorted(codes, key=lambda code: not code.valid):
        at = code.position
        corners = np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_left, at.bottom_right)])
        box = Box(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
        is_a_code = min(box[2:]) >= max(SMALLEST, max(box[2:]) / MOST_OBLONG)
        if code.valid or (is_a_code and not any(_holds_centre(other.box, box) for other in found)):
            found.append(QrCode(code.bytes if code.valid else None, box))
    return iter(found)


def retouched(crop: Grey) -> Iterator[bytes]:
    """What the crop's code reads as once it is enlarged, which helps a fine one, or blurred, for grain."""
    picture = Image.fromarray(crop)
    for scale, blur in (1, 0), (2, 0), (1, 1), (3, 2):
        large = picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.BICUBIC)
        codes = seen(np.asarray(large.filter(ImageFilter.GaussianBlur(blur))))
        yield from (code.content for code in codes if code.content is not None)


def _holds_centre(one: Box, other: Box) -> bool:
    across, down = other.x + other.width / 2 - one.x, other.y + other.height / 2 - one.y
    return 0 <= across <= one.width and 0 <= down <= one.height

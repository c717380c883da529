"""Turn a file into pages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pdf2image import convert_from_path, pdfinfo_from_path
from PIL import Image, ImageSequence

from logospot_ops.documents.limits import DEFAULT_LIMITS, Limits
from logospot_ops.documents.page import PAGE_DPI, Page

LETTER_INCHES = 11


def read_pages(path: Path, limits: Limits = DEFAULT_LIMITS, *, dpi: int = PAGE_DPI) -> Iterator[Page]:
    """Yield one page at a time, so that memory does not grow with the page count."""
    with path.open("rb") as file:
        is_pdf = b"%PDF-" in file.read(1024)
    if is_pdf:
        for number in range(1, pdfinfo_from_path(str(path))["Pages"] + 1):
            (image,) = convert_from_path(path, dpi, first_page=number, last_page=number, grayscale=True)
            yield Page(number, np.asarray(image), (72 / dpi, 72 / dpi))
        return
    with Image.open(path) as picture:
        for number, frame in enumerate(ImageSequence.Iterator(picture), 1):
            unit = max(frame.size) / (LETTER_INCHES * dpi)
            size = (round(frame.width / unit), round(frame.height / unit))
            yield Page(
                number, np.asarray(frame.convert("L").resize(size, Image.Resampling.BOX)), (unit, unit)
            )

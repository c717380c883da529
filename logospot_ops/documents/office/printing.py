"""An Office file's pages as pictures, and as the text that stands on them."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageOps

from logospot_ops.documents.limits import Limits
from logospot_ops.documents.office.flow import PAGE_COUNT, PAGE_NUMBER, Picture, Run, not_read
from logospot_ops.documents.office.galley import Mark, extent, font
from logospot_ops.documents.office.package import set_pages
from logospot_ops.documents.office.pagination import Leaf
from logospot_ops.documents.page import Box
from logospot_ops.documents.page_size import PAGE_DPI, POINTS_PER_INCH, zoom
from logospot_ops.documents.pictures import Raster, as_grey
from logospot_ops.documents.refusals import check_pages, check_pixels
from logospot_ops.documents.text.page_text import PageText, Word, lines_of

UNITS = 4
"""To the point, as in a PDF's text."""
PICTURED = 0.1
"""Of a page's area. Pictures that cover more may be a scan, or the stationery with its small print."""
FORMATS = ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF"]


def pages(path: Path, dpi: int, only: Collection[int] | None, limits: Limits) -> Iterator[Raster]:
    found = set_pages(path)
    check_pages(len(found), limits.pages)
    for data in {mark.what.data for leaf in found for mark in leaf.marks if isinstance(mark.what, Picture)}:
        _opened(data, limits)  # A refusal comes before the first page.
    for number, leaf in enumerate(found, 1):
        if only is None or number in only:
            scale = zoom(leaf.paper.width, leaf.paper.height, POINTS_PER_INCH) * dpi / PAGE_DPI
            page = _drawn(_numbered(leaf, number, len(found)), scale, limits)
            yield Raster(number, page.size, page.tobytes(), (1 / scale, 1 / scale))


def texts(path: Path) -> Iterator[PageText | None]:
    """Each page's text. None for a page that must be read like a scan, for the sake of its pictures."""
    found = set_pages(path)
    for number, leaf in enumerate(found, 1):
        paper, marks = _numbered(leaf, number, len(found))
        pictured = sum(mark.width * mark.height for mark in marks if isinstance(mark.what, Picture))
        has_text = any(isinstance(mark.what, Run) for mark in marks)
        if pictured > PICTURED * paper.width * paper.height * has_text:
            yield None
        else:
            yield PageText(lines_of(_rows(marks)), round(paper.width * UNITS), round(paper.height * UNITS))


def _numbered(leaf: Leaf, number: int, count: int) -> Leaf:
    def filled(mark: Mark) -> Mark:
        if not isinstance(run := mark.what, Run):
            return mark
        text = run.text.replace(PAGE_NUMBER, str(number)).replace(PAGE_COUNT, str(count))
        return mark._replace(what=run._replace(text=text))

    return Leaf(leaf.paper, list(map(filled, leaf.marks)))


def _rows(marks: list[Mark]) -> list[list[Word]]:
    """The words, in rows of those that follow one another on a line."""
    rows: list[list[Word]] = []
    last = None
    for mark in marks:
        if isinstance(run := mark.what, Run):
            if not (last and mark.x > last.x and abs(mark.y + mark.height - last.y - last.height) < 1):
                rows.append([])
            x, last = mark.x, mark
            for text in run.text.split():
                width, _ = extent(run._replace(text=text))
                edges = x, mark.y, max(width, 1), 1.12 * mark.height  # Poppler's boxes are as high.
                rows[-1].append(Word(text, Box(*(round(edge * UNITS) for edge in edges))))
                x += width + extent(run._replace(text=" "))[0]
    return rows


def _drawn(leaf: Leaf, scale: float, limits: Limits) -> Image.Image:
    page = Image.new("L", (round(leaf.paper.width * scale), round(leaf.paper.height * scale)), 255)
    for mark in leaf.marks:
        if isinstance(mark.what, Picture):
            x, y, *size = (max(round(length * scale), 1) for length in mark[1:])
            picture = _opened(mark.what.data, limits)
            picture.draft("L", (size[0], size[1]))
            grey = ImageOps.contain(as_grey(picture), (size[0], size[1]), Image.Resampling.HAMMING)
            box = x, y, x + grey.width, y + grey.height
            page.paste(ImageChops.darker(page.crop(box), grey), box)  # No picture hides another.
    pen, is_plain = ImageDraw.Draw(page), page.getextrema() == (255, 255)
    for what, left, top, *_ in leaf.marks:
        if isinstance(what, Run):  # A white outline keeps it legible on a picture.
            type_ = font(what.size * scale, what.bold)
            pen.text(
                (left * scale, top * scale),
                what.text,
                0,
                type_,
                stroke_width=0 if is_plain else 2,
                stroke_fill=255,
            )
    return page


def _opened(data: bytes, limits: Limits) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
    except OSError:
        raise not_read("it holds a picture that cannot be drawn, such as a Windows metafile") from None
    check_pixels(*picture.size, limits.megapixels)
    return picture

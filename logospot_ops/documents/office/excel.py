"""What an Excel workbook shows, read with openpyxl. Hidden sheets count, since anyone can unhide them."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from lxml import etree
from openpyxl.utils import range_boundaries

from logospot_ops.documents.office.flow import (
    ALIGNMENTS,
    PAGE_COUNT,
    PAGE_NUMBER,
    Block,
    Cell,
    Paragraph,
    Picture,
    Row,
    Run,
    Section,
    not_read,
    too_long,
)
from logospot_ops.documents.office.grid import MOST_CELLS, as_section

KNOWN_PARTS = re.compile(
    r"xl/(?:(?:workbook|styles|sharedStrings|calcChain|metadata|comments)\d*\.xml|drawings/(?:vmlD|d)rawing.*"
    r"|(?:worksheets|theme|media|tables|comments|printerSettings|persons|featurePropertyBag)/.*)"
    r"|xl/drawings/commentsDrawing.*"
)
"""Those that are read, or show nothing. Charts, pivot tables and embedded files are not among them."""
CHARACTER, USUAL_COLUMN, WIDEST_COLUMN = 5.6, 8.9, 80
"""A digit's width in points, and two widths in digits."""
LOGO_BOX = 180, 60
"""In points. openpyxl does not tell how large a header's picture is."""
MOST_STYLED_CELLS = 10 * MOST_CELLS
PRECISE = Context(prec=400)
"""Enough digits for any number that a cell can hold."""
HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-F+-]{6}|\d+|.)', re.S)
HEADER_FIELDS = {"&P": PAGE_NUMBER, "&N": PAGE_COUNT, "&&": "&"}
CURRENCY = re.compile(r'\[\$([^\]-]+)|"([^"]+)"|\[[^\]]*\]|_.|([€£$¥])')
"""What a number's format prints besides it. Colours and spacing are matched only to be passed over."""


def sections(path: Path) -> Iterator[Section]:
    with ZipFile(path) as package:
        names = sorted(package.namelist())
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, names):
            _check_sheet(etree.fromstring(package.read(name)))
        loose = [package.read(n) for n in names if re.fullmatch(r"xl/media/.+(?<!\.svg)", n)]
        drawings = filter(re.compile(r"xl/drawings/[^/]+\.xml").fullmatch, names)
        boxes = [text for name in drawings for text in _text_boxes(etree.fromstring(package.read(name)))]
    with path.open("rb") as file:  # Given a path, openpyxl would judge the file by its name.
        book = openpyxl.load_workbook(file, data_only=True, keep_links=False)
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    anchored = {image.ref.getvalue() for sheet in sheets for image in sheet._images}
    pictures = [Picture(data, *LOGO_BOX) for data in loose if data not in anchored]
    found = list(map(_section, sheets))
    if pictures and re.search(r"&(?:G|\[Picture)", "".join(_margin_texts(sheets[0].oddHeader))):
        found[0].headers["default"].insert(0, Paragraph([pictures.pop(0)]))
    found[0].body += (*boxes, *(Paragraph([picture]) for picture in pictures))
    return iter(found)


def _check_sheet(sheet: Any) -> None:
    """openpyxl makes an object for each cell of a merged or linked range, and computes no formula."""
    cells = 0
    for element in sheet.iter("{*}c", "{*}mergeCell", "{*}hyperlink"):
        left, top, right, bottom = range_boundaries(element.get("ref")) if element.get("ref") else (1,) * 4
        cells += (right - left + 1) * (bottom - top + 1)
        if cells > MOST_STYLED_CELLS:
            raise too_long()
        is_saved = element.findtext("{*}v") or element.get("t") == "str"
        if '"' in element.findtext("{*}f", "") and not is_saved:
            raise not_read("it holds a formula for text, without its result")


def _text_boxes(drawing: Any) -> Iterator[Paragraph]:
    for paragraph in drawing.iter("{*}p"):
        yield Paragraph([Run(each.text or "\n") for each in paragraph.iter("{*}t", "{*}br")])


def _section(sheet: Any) -> Section:
    cells: dict[tuple[int, int], list[Block]] = {}
    for image in sheet._images:
        corner = getattr(image.anchor, "_from", None)
        size = getattr(image.anchor, "ext", None)
        scale = min(400 / image.width, 0.75)
        width, height = (
            (size.cx / 12_700, size.cy / 12_700) if size else (image.width * scale, image.height * scale)
        )
        place = (corner.row, corner.col) if corner else (0, 0)
        cells.setdefault(place, []).append(Paragraph([Picture(image.ref.getvalue(), width, height)]))
    notes = []
    for cell in sheet._cells.values():  # Its public iterators fill the gaps, however large.
        if cell.value is not None:
            align = ALIGNMENTS.get(cell.alignment.horizontal or "right" * (cell.data_type in "nd"), 0)
            run = Run(_shown(cell.value, cell.number_format), cell.font.sz or 11, bool(cell.font.b))
            cells.setdefault((cell.row - 1, cell.column - 1), []).append(Paragraph([run], align, after=2))
        if cell.comment:
            notes.append(Paragraph([Run(cell.comment.text)]))
    columns = [each for each in sheet.column_dimensions.values() if each.min and each.width]

    def width_of(column: int) -> float:
        stated = (each.width for each in columns if each.min <= column + 1 <= (each.max or each.min))
        return CHARACTER * min(next(stated, USUAL_COLUMN), WIDEST_COLUMN)

    spans = {(each.min_row - 1, each.min_col - 1): each.size["columns"] for each in sheet.merged_cells.ranges}
    section = as_section(cells, width_of, spans)
    section.body += notes
    for name, pages in ("default", "odd"), ("first", "first"), ("even", "even"):
        for margins, kind in (section.headers, "Header"), (section.footers, "Footer"):
            if any(texts := _margin_texts(getattr(sheet, pages + kind))):
                margins[name] = [_margin(texts)]
    return section


def _margin_texts(margin: Any) -> list[str]:
    return [part.text or "" for part in (margin.left, margin.center, margin.right)]


def _margin(texts: list[str]) -> Row:
    """A header or footer from its left, middle and right part. One that is alone has all the room."""
    is_alone, cells = sum(map(bool, texts)) == 1, []
    for place, text in enumerate(texts):
        shown = Run(HEADER_CODE.sub(lambda code: HEADER_FIELDS.get(code[0], ""), text), 10)
        cells.append(Cell([Paragraph([shown], place / 2)], *((0, 1) if is_alone else (place / 3, 1 / 3))))
    return Row(cells)


def _shown(value: object, number_format: str) -> str:
    """A cell's text. Excel takes the order of a date and the decimal sign from the reader's computer."""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if not isinstance(value, int | float) or isinstance(value, bool):
        return str(value)
    positive = number_format.partition(";")[0]
    unit = "".join(map("".join, CURRENCY.findall(positive))).strip()
    digits = CURRENCY.sub("", positive)
    if "%" in digits:
        value, unit = value * 100, "%"
    if places := re.search(r"0(?:\.(0+))?(?![#\d.,])", digits):
        rounded = Decimal(repr(value)).quantize(Decimal(10) ** -len(places[1] or ""), ROUND_HALF_UP, PRECISE)
        return f"{rounded} {unit}".strip()
    return f"{value:.15g} {unit}".strip()

"""Find the table of suppliers in a CSV file or workbook, as an ERP or Excel saves it."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

from bs4 import UnicodeDammit

from logospot_ops.documents.limits import DEFAULT_LIMITS, MEGABYTE
from logospot_ops.documents.sandbox.decoder import decode, stop_decoder
from logospot_ops.senders.editing import GalleryRefusal
from logospot_ops.senders.supplier_columns import (
    Chosen,
    Columns,
    check_choices,
    find_columns,
    places_by_heading,
)

MOST_BYTES = 20 * MEGABYTE
HEADER_WITHIN = 50
"""Rows from the top."""
DELIMITERS = ",;\t|"
WORKBOOK_STARTS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Row(NamedTuple):
    line: int
    cells: list[str]


class SupplierTable(NamedTuple):
    columns: Columns
    rows: list[Row]


def read_table(data: bytes, chosen: Chosen) -> SupplierTable:
    if len(data) > MOST_BYTES:
        raise GalleryRefusal(
            f"The list is over {MOST_BYTES // MEGABYTE} MB. Leave out the columns not needed."
        )
    rows = _sheet_rows(data, chosen) if data.startswith(WORKBOOK_STARTS) else _csv_rows(data, chosen)
    top = rows[:HEADER_WITHIN]
    if not _fields_in(top, chosen):
        check_choices([row.cells for row in top], {"name": chosen.get("name", ())})
        raise GalleryRefusal(
            "No row heads the columns. The list needs one headed name, and may have department, vat_id, "
            "iban, email and number."
        )
    header = max(top, key=lambda row: _fields_in([row], chosen))
    # A report repeats its header on every page.
    rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    return SupplierTable(find_columns(header.cells, [row.cells for row in rows], chosen), rows)


def _fields_in(rows: list[Row], chosen: Chosen) -> int:
    """How many fields the best header among the first rows has. Without a name it is no header."""
    found = (places_by_heading(row.cells, chosen) for row in rows[:HEADER_WITHIN])
    return max((len(places) for places in found if "name" in places), default=0)


def _sheet_rows(data: bytes, chosen: Chosen) -> list[Row]:
    try:
        sheets = {
            name: [Row(*row) for row in enumerate(cells, 1)]
            for name, cells in decode("workbooks:sheets", data, limits=DEFAULT_LIMITS)
        }
    finally:
        stop_decoder()  # A web server's thread would keep it for good.
    lists = [name for name, rows in sheets.items() if _fields_in(rows, chosen) > 1]
    if len(lists) > 1:
        raise GalleryRefusal(f"Several sheets hold a list: {', '.join(lists)}. Hide or delete all but one.")
    return max(sheets.values(), key=lambda rows: _fields_in(rows, chosen), default=[])


def _csv_rows(data: bytes, chosen: Chosen) -> list[Row]:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise GalleryRefusal("The file is neither a workbook nor text. Save it as XLSX or as CSV UTF-8.")
    lines = io.StringIO(text, newline=None).readlines()

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [row for line in lines[:HEADER_WITHIN] for row in _split([line], delimiter)]
        widths = (len(row.cells) for row in rows if _fields_in([row], chosen))
        return _fields_in(rows, chosen), max(widths, default=0)

    *rows, last = _split([*lines, "\n", "\n"], max(DELIMITERS, key=fit))
    if last.cells:  # The empty lines at the end were swallowed too.
        raise GalleryRefusal(f"Line {last.line}: a quotation mark is never closed.")
    return rows


def _split(lines: list[str], delimiter: str) -> Iterator[Row]:
    """A row has the number of its first line."""
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise GalleryRefusal(
            f"Line {line}: a cell is too long, or a quotation mark is never closed."
        ) from None

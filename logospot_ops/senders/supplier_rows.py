"""Read each row of a supplier list as a sender."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logospot_ops.senders.editing import GalleryRefusal, extended, folder_name, revised
from logospot_ops.senders.sender import Sender
from logospot_ops.senders.supplier_cells import emails_in, filled, numbers_in, plain, unrounded
from logospot_ops.senders.supplier_columns import FIELDS, Columns
from logospot_ops.senders.supplier_table import Row, SupplierTable
from logospot_ops.toml_files import tidy

SUMMARY = re.compile(
    r"#(?!\d)|\W*((grand )?total|sum(me)?|gesamt|count|anzahl|end of \w+)\b[^a-z]*(\d \w+\W*)?$", re.I
)


class Entry(NamedTuple):
    line: int
    name: str
    supplier: Sender


@dataclass
class Remarks:
    """What there is to say of the rows, each behind its line. One problem refuses the list."""

    problems: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)


def read_entries(
    table: SupplierTable, spelled_department: Callable[[str], str], remarks: Remarks
) -> list[Entry]:
    """The rows that state a supplier and are sound."""
    entries = []
    for row in _supplier_rows(table, remarks):
        try:
            entries.append(_entry(table.columns, row, spelled_department))
        except GalleryRefusal as refusal:
            remarks.problems.append((row.line, str(refusal)))
    return entries


def _supplier_rows(table: SupplierTable, remarks: Remarks) -> Iterator[Row]:
    """Without empty rows, comments, and the totals and notes below the table."""
    rows = [row for row in table.rows if filled(row.cells)]
    details = [name for name in FIELDS if name not in ("name", "number")]  # A total may stand under either.
    full = {row.line for row in rows if any(table.columns.values(row.cells, name) for name in details)}
    last = max(full, default=None)
    gaps = (row.line for row in table.rows if last and row.line > last and not "".join(row.cells).strip())
    end = next(gaps, None)
    for row in rows:
        text = next(filter(None, map(plain, row.cells)))
        if row.line not in full and (SUMMARY.match(text) or (end and row.line > end)):
            remarks.warnings.append(
                (row.line, f"{text[:40]!r} was taken for a note, and not for a supplier.")
            )
        else:
            yield row


def _entry(columns: Columns, row: Row, spelled_department: Callable[[str], str]) -> Entry:
    if any(map(str.strip, row.cells[len(columns.header) :])):
        raise GalleryRefusal("It has more cells than the header. Put a name with a comma in quotes.")
    cells = {name: columns.values(row.cells, name) for name in FIELDS}
    name, department = tidy("".join(cells["name"])), tidy("".join(cells["department"]))
    if not folder_name(name):
        raise GalleryRefusal("It has no name.")
    if re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise GalleryRefusal(f"The name {name!r} holds a control character.")
    supplier = extended(
        revised(
            Sender(),
            name=name,
            number=unrounded("".join(cells["number"])) or None,
            department=spelled_department(department) if department else None,
        ),
        vat_ids=numbers_in(cells["vat_id"]),
        ibans=numbers_in(cells["iban"]),
        emails=emails_in(cells["email"]),
    )
    return Entry(row.line, name, supplier)

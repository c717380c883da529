"""Documents as CSV, a row each."""

import csv
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from io import StringIO

from sqlalchemy import ColumnElement, select, tuple_

from logospot_ops.destinations import DISCARDED
from logospot_ops.mailroom.ledger.seals import IS_OPEN
from logospot_ops.mailroom.ledger.tables import Document, InvoiceRow, Outcome, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.registry import Registry

ROWS_AT_ONCE = 1000
_STORED = (
    *("id", "name", "source", "received_at", "finished_at", "sender", "decided_by", "corrected", "reason"),
    *("sha256", "size", "purged_at", "erased_at"),
)
_INVOICE = ("number", "date", "total", "currency", "type_code")
COLUMNS = (
    *_STORED[:5],
    "outcome",
    "department",
    *_STORED[5:],
    *(f"invoice_{key}" for key in _INVOICE),
    "kind",
    "sender_number",
)


def export_csv(mailroom: Mailroom, conditions: Sequence[ColumnElement[bool]]) -> Iterator[str]:
    """Oldest first, some rows at a time."""
    yield _lines([COLUMNS])
    query = select(Document, InvoiceRow.content, IS_OPEN).outerjoin(InvoiceRow).where(*conditions)
    rest = query = query.order_by(Document.received_at, Document.id).limit(ROWS_AT_ONCE)
    while True:
        with mailroom.ledger.session() as session:
            rows = session.execute(rest).all()
        if not rows:
            return
        yield _lines(
            [
                _cells(document, invoice or {}, is_open, mailroom.registry)
                for document, invoice, is_open in rows
            ]
        )
        last = rows[-1][0]
        rest = query.where(tuple_(Document.received_at, Document.id) > (last.received_at, last.id))


def _cells(document: Document, invoice: dict[str, object], is_open: bool, registry: Registry) -> list[str]:
    is_done = document.state == State.DONE
    values = {name: getattr(document, name) for name in _STORED}
    if is_open:
        values |= {"kind": document.kind} | {f"invoice_{key}": invoice.get(key) for key in _INVOICE}
    values["sender_number"] = registry.number_of(document.sender)
    is_discarded = (document.outcome, document.destination) == (Outcome.ROUTED, DISCARDED)
    values["outcome"] = "in_progress" if not is_done else DISCARDED if is_discarded else document.outcome
    values["department"] = document.destination if is_done else None
    return [_as_text(values.get(name)) for name in COLUMNS]


def _as_text(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a cell, also if it splits the line at semicolons."""
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = "" if value is None else str(value)
    if re.fullmatch(r"-[0-9.]+", text):
        return text
    return re.sub(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])", "'", text)


def _lines(rows: Sequence[Sequence[str]]) -> str:
    csv.writer(lines := StringIO()).writerows(rows)
    return lines.getvalue()

"""The library in memory. A process reads each page's descriptors once, and miniatures only as needed."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import InstrumentedAttribute

from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.library.keeping import Key
from logospot_ops.mailroom.library.tables import FORMAT, LibraryRow
from logospot_ops.retrieval.entries import CANDIDATE, SHAPE, Entry, Library

KEYS_AT_ONCE = 400

_entries: WeakKeyDictionary[Ledger, dict[Key, Entry]] = WeakKeyDictionary()
_loading = threading.Lock()


class Loaded(NamedTuple):
    library: Library
    numbers: list[int]
    """Each page's number in its document."""
    names: list[str]


def load(ledger: Ledger, *conditions: ColumnElement[bool]) -> Loaded:
    """The described pages that meet the conditions, oldest first."""
    query = (
        select(LibraryRow.document_id, LibraryRow.number, Document.name)
        .join(Document, Document.id == LibraryRow.document_id)
        .where(LibraryRow.format == FORMAT, *conditions)
        .order_by(Document.received_at, LibraryRow.document_id, LibraryRow.number)
    )
    with ledger.session() as session:
        names = {(document_id, number): name for document_id, number, name in session.execute(query)}
    with _loading:
        known = _entries.setdefault(ledger, {})
        missing = [key for key in names if key not in known]
        for key, (candidates, shapes) in _fetch(ledger, missing, LibraryRow.candidates, LibraryRow.shapes):
            known[key] = Entry(np.frombuffer(candidates, CANDIDATE), np.frombuffer(shapes, SHAPE))
        if not conditions:
            for purged in known.keys() - names.keys():
                del known[purged]
        keys = [key for key in names if key in known]
        entries = [known[key] for key in keys]

    def miniatures(pages: Sequence[int]) -> dict[int, bytes]:
        places = {keys[page]: page for page in pages}
        return {places[key]: data for key, (data,) in _fetch(ledger, list(places), LibraryRow.miniature)}

    library = Library(entries, [document_id for document_id, _ in keys], miniatures)
    return Loaded(library, [number for _, number in keys], [names[key] for key in keys])


def _fetch(
    ledger: Ledger, keys: list[Key], *columns: InstrumentedAttribute
) -> Iterator[tuple[Key, Sequence]]:
    for start in range(0, len(keys), KEYS_AT_ONCE):
        wanted = set(keys[start : start + KEYS_AT_ONCE])
        # SQLite would scan the table for a list of pairs.
        query = select(LibraryRow.document_id, LibraryRow.number, *columns).where(
            LibraryRow.document_id.in_({document_id for document_id, _ in wanted}),
            LibraryRow.number.in_({number for _, number in wanted}),
            LibraryRow.format == FORMAT,
        )
        with ledger.session() as session:
            rows: Sequence[Row] = session.execute(query).all()
        yield from (((row[0], row[1]), row[2:]) for row in rows if (row[0], row[1]) in wanted)

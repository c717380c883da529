"""The library in memory. A process reads each page's descriptors once, and miniatures only as needed."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import URL, ColumnElement, select
from sqlalchemy.orm import InstrumentedAttribute

from logospot_ops.documents.page import Grey
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.seals import IS_OPEN
from logospot_ops.mailroom.ledger.tables import LIBRARY_FORMAT, Document, LibraryRow
from logospot_ops.mailroom.library.hits import Hit
from logospot_ops.mailroom.library.keeping import Key
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval.entries import Entry, Find, Library

KEYS_AT_ONCE = 400

_loading = threading.Lock()


class Loaded(NamedTuple):
    library: Library
    keys: list[Key]
    names: dict[Key, str]

    def hit(self, find: Find) -> Hit:
        document_id, number = key = self.keys[find.page]
        return Hit(document_id, self.names[key], number, find.box, find.score, find.sure)


def load(mailroom: Mailroom, *conditions: ColumnElement[bool]) -> Loaded:
    """The described pages that meet the conditions, oldest first."""
    ledger = mailroom.ledger
    query = (
        select(LibraryRow.document_id, LibraryRow.number, Document.name)
        .join(Document, Document.id == LibraryRow.document_id)
        .where(LibraryRow.format == LIBRARY_FORMAT, IS_OPEN, *conditions)
        .order_by(Document.received_at, LibraryRow.document_id, LibraryRow.number)
    )
    with ledger.session() as session:
        names = {(document_id, number): name for document_id, number, name in session.execute(query)}
    with _loading:
        known = _entries_of(ledger.engine.url)
        missing = [key for key in names if key not in known]
        known |= {
            key: Entry(*row) for key, row in fetch(ledger, missing, LibraryRow.candidates, LibraryRow.shapes)
        }
        if ledger.is_whole and not conditions:
            for purged in known.keys() - names.keys():
                del known[purged]
        keys = [key for key in names if key in known]
        entries = [known[key] for key in keys]

    def miniatures(pages: Sequence[int]) -> dict[int, bytes]:
        places = {keys[page]: page for page in pages}
        return {
            places[key]: data for key, (data,) in fetch(ledger, list(places), LibraryRow.miniature) if data
        }

    def image(page: int) -> Grey | None:
        try:
            return mailroom.pages.image(*keys[page])
        except FileNotFoundError:
            return None

    return Loaded(Library(entries, [document_id for document_id, _ in keys], miniatures, image), keys, names)


def fetch(ledger: Ledger, keys: list[Key], *columns: InstrumentedAttribute) -> Iterator[tuple[Key, Sequence]]:
    """Columns of a table that has a row for each page."""
    table = columns[0].class_
    for start in range(0, len(keys), KEYS_AT_ONCE):
        wanted = set(keys[start : start + KEYS_AT_ONCE])
        # For a list of pairs, SQLite would scan the table.
        query = select(table.document_id, table.number, *columns).where(
            table.document_id.in_({document_id for document_id, _ in wanted}),
            table.number.in_({number for _, number in wanted}),
        )
        with ledger.session() as session:
            rows = session.execute(query).all()
        yield from (((row[0], row[1]), row[2:]) for row in rows if (row[0], row[1]) in wanted)


@cache
def _entries_of(ledger: URL) -> dict[Key, Entry]:
    return {}

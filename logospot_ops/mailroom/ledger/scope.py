"""A read-only ledger that holds only some departments' mail.

Each statement gets a WITH clause that hides every table behind a filtered one of the same name. So the
filter also holds for counts, subqueries and plain SQL, and for tables that are added later: one
shows the rows whose `document_id` is in scope, and without that column none.
"""

import sqlite3
from functools import lru_cache
from typing import Any

from sqlalchemy import Engine, String, event, inspect

from logospot_ops.destinations import DUPLICATES
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import State


class ScopedLedger(Ledger):
    """`places` are departments and trays. None stands for all mail, wherever it is."""

    def __init__(self, ledger: Ledger, places: frozenset[str] | None) -> None:
        self._file, self.is_whole = ledger._file, places is None
        self.engine = ledger.engine.execution_options()  # The same connections, with listeners of its own.
        self._tables = "" if places is None else _filtered_tables(ledger.engine, places)
        event.listen(self.engine, "before_cursor_execute", self._narrow, retval=True)

    def _narrow(self, _: Any, __: Any, statement: str, parameters: Any, *___: Any) -> tuple[str, Any]:
        verb, *rest = statement.split(maxsplit=1)
        if verb not in ("SELECT", "WITH"):
            raise TypeError("A scoped ledger is read-only. Check the grant, then change the unscoped one.")
        if self._tables:
            statement = f"WITH {self._tables}" + (f", {rest[0]}" if verb == "WITH" else f" {statement}")
        return statement, parameters


scoped_ledger = lru_cache(256)(ScopedLedger)


def _filtered_tables(engine: Engine, places: frozenset[str]) -> str:
    schema, quoted = inspect(engine), engine.dialect.identifier_preparer.quote
    home = quoted(str(schema.default_schema_name))
    listed = ", ".join(map(String().literal_processor(engine.dialect), sorted(places)))
    filters = {"documents": _in_scope(home, listed) if places else "1 = 0"}
    for table in sorted({*schema.get_table_names()} - filters.keys()):
        of_a_document = any(column["name"] == "document_id" for column in schema.get_columns(table))
        filters[table] = (
            "EXISTS (SELECT 1 FROM documents WHERE id = own.document_id)" if of_a_document else "1 = 0"
        )
    # Or a table that is named twice would be copied. An older SQLite neither copies nor knows the words.
    inline = "" if engine.name == "sqlite" and sqlite3.sqlite_version_info < (3, 35) else "NOT MATERIALIZED"
    return ", ".join(
        f"{quoted(table)} AS {inline} (SELECT * FROM {home}.{quoted(table)} own WHERE {condition})"
        for table, condition in filters.items()
    )


def _in_scope(home: str, places: str) -> str:
    """Mail belongs where it goes and, until it is delivered there, also where it lies.

    A container belongs only where all its parts do, and a duplicate where all its other copies do.
    Of `own` it reads only the id, state and destination, which the indexes hold.
    """
    all_here = f"""1 = (SELECT min(CASE WHEN other.destination IN ({places}) THEN 1 ELSE 0 END)
        FROM {home}.documents other WHERE"""
    return f"""CASE
        WHEN own.destination IN ({places}) THEN true
        WHEN own.state = '{State.UNPACKED}' THEN {all_here} other.parent_id = own.id)
        WHEN own.destination = '{DUPLICATES}' THEN {all_here}
            other.sha256 = (SELECT sha256 FROM {home}.documents WHERE id = own.id)
            AND coalesce(other.destination, '') <> '{DUPLICATES}')
        WHEN own.state = '{State.DECIDED}' THEN EXISTS (
            SELECT 1 FROM {home}.deliveries WHERE document_id = own.id AND destination IN ({places})
            AND delivered_at IS NOT NULL AND recalled_at IS NULL)
        ELSE false END"""

"""A record in the archive of what was received and delivered, by which a lost or restored ledger catches up.

The journal is a row of numbered files, and the ledger holds the last number. A file beyond that number shows
that the ledger is behind. The lack of the file with that number shows that the archive is.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from pydantic_core import to_json
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from logospot_ops.destinations import TRAYS
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.invoices import restore_invoice
from logospot_ops.mailroom.ledger.changes import Actor, note, set_journaled
from logospot_ops.mailroom.ledger.earlier_traces import earlier_traces
from logospot_ops.mailroom.ledger.seals import OPENED
from logospot_ops.mailroom.ledger.tables import (
    Acknowledgement,
    Base,
    DeliveryRow,
    Document,
    Event,
    Fate,
    JournalPosition,
    Made,
    Outcome,
    PageRow,
    State,
    Trace,
    UtcTime,
    now,
)
from logospot_ops.mailroom.ledger.traces import traces_of
from logospot_ops.mailroom.mailroom import Mailroom

Record = dict[str, Any]
"""One document's row, with its rows of `deliveries`, `acknowledgements` and `traces`, and its `opening`."""
Row = TypeVar("Row", bound=Base)

RECORDS_PER_FILE = 2000
_DOCUMENT_COLUMNS = (
    *("id", "name", "source", "sha256", "size", "parent_id", "received_at", "state", "revision", "outcome"),
    *("destination", "sender", "guess", "decided_by", "reason", "corrected", "finished_at", "purged_at"),
    *("erased_at", "folded_names"),
    *("message", "message_digest", "companion", "follows", "held"),
    *("stack_id", "piece", "cuts", "kind", "personal", "opened", "to_do"),
)


def sync_journal(mailroom: Mailroom, actor: Actor) -> None:
    """Take from the journal what the ledger has lost, then add to the journal what is new."""
    with mailroom.ledger.lock("journal"):
        regained: set[str] = set()
        for number, records in _unread_files(mailroom):
            with mailroom.ledger.session() as session:
                regained |= {record["id"] for record in records if _replay(session, record, actor)}
                _note_file(session, [record["id"] for record in records], number)
                session.execute(update(JournalPosition).values(last_file=number))
        if regained:
            mailroom.problems.append(
                f"The ledger was restored or replaced, and lacked the latest state of {len(regained)} of the "
                "documents. It has caught up from the archive's journal."
            )
        while _write_file(mailroom) == RECORDS_PER_FILE:
            pass


def ledger_is_behind(mailroom: Mailroom) -> bool:
    for _, records in _unread_files(mailroom):
        with mailroom.ledger.session() as session:
            if any(_is_newer(session, record) for record in records):
                return True
    return False


def check_archive(mailroom: Mailroom) -> int:
    """Raise unless the archive is the one that the ledger last wrote to. Returns that file's number."""
    with mailroom.ledger.session() as session:
        last = session.scalars(select(JournalPosition.last_file)).one()
    if last and not mailroom.archive.journal_path(last).exists():
        raise SetupError(
            f"The archive {mailroom.archive.folder} is missing, empty or older than the ledger. Mount it. "
            "If it is gone for good or comes from a backup, run `logospot repair`."
        )
    return last


def restart_journal(mailroom: Mailroom) -> None:
    """Accept the archive as it is: the next sync adds every document to what is left of its journal.

    A backup holds again what was erased or purged since, so that becomes due once more.
    """
    with mailroom.ledger.lock("journal"), mailroom.ledger.session() as session:
        last = 0
        while mailroom.archive.journal_path(last + 1).exists():
            last += 1
        session.execute(update(JournalPosition).values(last_file=last))
        session.execute(update(Document).values(journaled=False))
        removed = Trace.kind.in_([Made.ERASURE, Made.ARCHIVED]) & (Trace.fate == Fate.GONE)
        session.execute(update(Trace).where(removed).values(fate=Fate.DUE, changed_at=now()))


def rewrite_journal(mailroom: Mailroom, ids: Sequence[str], actor: Actor) -> None:
    """Put the documents' present records in place of all their earlier ones."""
    sync_journal(mailroom, actor)
    with mailroom.ledger.lock("journal"):
        with mailroom.ledger.session() as session:
            present = _records(session, ids)
            files = session.scalars(select(Document.journal_files).where(Document.id.in_(ids))).all()
        for number in {number for numbers in files for number in numbers or ()}:
            with suppress(FileNotFoundError):  # The archive may come from a backup.
                records = json.loads(mailroom.archive.journal_path(number).read_bytes())
                rewritten = [present.get(record["id"], record) for record in records]
                mailroom.archive.write_journal(number, to_json(rewritten))


def _unread_files(mailroom: Mailroom) -> Iterator[tuple[int, list[Record]]]:
    number = check_archive(mailroom) + 1
    while (path := mailroom.archive.journal_path(number)).exists():
        yield number, json.loads(path.read_bytes())
        number += 1


def _write_file(mailroom: Mailroom) -> int:
    """Returns how many records it wrote."""
    new = select(Document.id).filter_by(journaled=False).order_by(Document.received_at)
    with mailroom.ledger.session() as session:
        ids = session.scalars(new.limit(RECORDS_PER_FILE)).all()
        if not ids:
            return 0
        # Before the rows are read, so that a change from now on marks its document anew.
        set_journaled(session, ids, True)
        position = session.scalars(select(JournalPosition)).one()
        position.last_file += 1
        records = _records(session, ids)
        _note_file(session, ids, position.last_file)
        mailroom.archive.write_journal(position.last_file, to_json(list(records.values())))
    return len(ids)


def _records(session: Session, ids: Sequence[str]) -> dict[str, Record]:
    documents = select(Document).where(Document.id.in_(ids)).order_by(Document.received_at)
    records: dict[str, Record] = {
        document.id: {column: getattr(document, column) for column in _DOCUMENT_COLUMNS}
        | {"deliveries": [], "acknowledgements": [], "traces": []}
        for document in session.scalars(documents)
    }
    theirs = DeliveryRow.document_id.in_(ids)
    for delivery in session.scalars(select(DeliveryRow).where(theirs)):
        records[delivery.document_id]["deliveries"].append(_values(delivery))
    heard = select(DeliveryRow.document_id, Acknowledgement).join(Acknowledgement).where(theirs)
    for document_id, acknowledgement in session.execute(heard):
        records[document_id]["acknowledgements"].append(_values(acknowledgement))
    for trace in traces_of(session, ids):
        records[trace.document_id]["traces"].append(_values(trace))
    for event in session.scalars(select(Event).where(Event.document_id.in_(ids), Event.what == OPENED)):
        records[str(event.document_id)]["opening"] = {"at": event.at, "person": event.person}
    return records


def _note_file(session: Session, ids: Sequence[str], number: int) -> None:
    for document in session.scalars(select(Document).where(Document.id.in_(ids))):
        document.journal_files = [*(document.journal_files or ()), number]


def _is_newer(session: Session, record: Record) -> bool:
    """A record need not be: a task may have died between writing a file and noting its number."""
    document = session.get(Document, record["id"])
    return (
        not document
        or document.revision < record["revision"]
        or (bool(record["purged_at"]) and not document.purged_at)
        or any(
            _lacks(session.get(DeliveryRow, delivery["id"]), delivery) for delivery in record["deliveries"]
        )
    )


def _lacks(row: DeliveryRow | None, delivery: Record) -> bool:
    return not row or (bool(delivery["recalled_at"]) and not row.recalled_at)


def _replay(session: Session, record: Record, actor: Actor) -> bool:
    record = _in_todays_format(record)
    if newer := _is_newer(session, record):
        document = session.merge(_row(Document, record | {"journaled": True, "evidence": None}))
        session.flush()
        for delivery in record["deliveries"]:
            session.merge(_row(DeliveryRow, delivery))
        stated = [each["details"].get("invoice") for each in record["deliveries"] if not each["recalled_at"]]
        if any(stated) and not record["purged_at"] and not _needs_pages(record):
            restore_invoice(session, document.id, next(filter(None, reversed(stated))))
        if _needs_pages(record) and not session.get(PageRow, (document.id, 1)):
            document.state = State.RECEIVED
        note(session, document, actor, "Entered again from the archive's journal.")
        session.flush()
    if opening := record.get("opening"):  # It raises no revision.
        session.execute(update(Document).filter_by(id=record["id"]).values(opened=True))
        line = {"document_id": record["id"], "what": OPENED}
        if not session.scalar(select(Event.id).filter_by(**line)):
            session.add(_row(Event, opening | line))
    for acknowledgement in record["acknowledgements"]:
        session.merge(_row(Acknowledgement, acknowledgement))
    for trace in (_row(Trace, values) for values in record["traces"]):
        known = session.get(Trace, (trace.document_id, trace.key, trace.sha256, trace.kind))
        if not known or (known.changed_at < trace.changed_at and known.fate != Fate.DUE):
            known = session.merge(trace)
        # A restored ledger holds again what was erased or purged after its backup.
        if newer and (trace.kind == Made.ERASURE or (trace.kind == Made.ARCHIVED and record["purged_at"])):
            known.fate = Fate.DUE
    return newer


def _in_todays_format(record: Record) -> Record:
    """Complete a record from before ledger 0011. It has no traces, and does not tell a hold from a guess."""
    if "traces" in record:
        return record
    departments = {delivery["destination"] for delivery in record["deliveries"]} - set(TRAYS)
    traces = earlier_traces(record, record["deliveries"], () if record.get("erased_at") else departments)
    is_erased = record.get("erased_at") and record["state"] == State.DONE
    return record | {
        "traces": [{**trace, "changed_at": f"{trace['changed_at']}Z"} for trace in traces],
        "held": record["outcome"] == Outcome.REVIEW and bool(record["guess"]),
        "outcome": Outcome.ERASED if is_erased else record["outcome"],
    }


def _needs_pages(record: Record) -> bool:
    """Mail that waits for review is rendered and decided again. It is not delivered there again."""
    waits = record["state"] == State.DONE and record["outcome"] == Outcome.REVIEW
    return waits or record["state"] in (State.RASTERIZED, State.NEEDS_CUTTING, State.NEEDS_TEXT)


def _values(row: Base) -> dict[str, Any]:
    return {column.name: getattr(row, column.name) for column in row.__table__.columns}


def _row(table: type[Row], values: dict[str, Any]) -> Row:
    columns = {column.name: column.type for column in table.__table__.columns if column.name in values}
    times = {
        name: datetime.fromisoformat(values[name])
        for name, kind in columns.items()
        if isinstance(kind, UtcTime) and values[name]
    }
    return table(**{name: values[name] for name in columns} | times)

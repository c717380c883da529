"""Clear marked documents from the folders that people use: the departments', the trays and the inbox."""

from collections.abc import Collection
from io import BytesIO

from sqlalchemy import select

from logospot_ops.destinations import TRAYS
from logospot_ops.mailroom.delivery.deliver import delivery_lock
from logospot_ops.mailroom.delivery.folders import files_like, open_outbox
from logospot_ops.mailroom.delivery.message_copy import MESSAGES_LOCK, MessageCopy
from logospot_ops.mailroom.delivery.outbox import Outbox
from logospot_ops.mailroom.delivery.sidecars import enter_sidecar, is_our_sidecar, sidecar
from logospot_ops.mailroom.intake.opening import open_inbox
from logospot_ops.mailroom.intake.receiving import id_of
from logospot_ops.mailroom.ledger.changes import IS_LIVE
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Fate, Made, Trace
from logospot_ops.mailroom.ledger.traces import IN_A_FOLDER, IS_KEPT, strike_out, traces_of
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import ARCHIVE_LOCK, sha256_of


def folders_to_search(mailroom: Mailroom, marks: Collection[Trace]) -> list[str]:
    """All of them, since people move files. The trays come first: their files may turn up in the others."""
    with mailroom.ledger.session() as session:
        recorded = traces_of(session, _ids(marks), IN_A_FOLDER, IS_KEPT)
    former = sorted(str(trace.destination) for trace in recorded)
    return list(dict.fromkeys([*TRAYS, *mailroom.settings.departments, *former]))


def clear_inbox(mailroom: Mailroom, marks: Collection[Trace]) -> None:
    """A run that was killed may have left the file that it had taken in."""
    with mailroom.ledger.lock(ARCHIVE_LOCK):
        inbox = open_inbox(mailroom)
        for claim in inbox.leftovers():
            if digests := {m.sha256 for m in marks if id_of(m.sha256, claim.arrival) == m.document_id}:
                with inbox.open(claim) as file:
                    is_the_same = sha256_of(file) in digests
                if is_the_same:
                    inbox.remove(claim)


def clear_folder(mailroom: Mailroom, destination: str, marks: Collection[Trace]) -> None:
    """Remove each file on record wherever it lies in the folder, and strike out those that are found."""
    ledger = mailroom.ledger
    with ledger.lock(delivery_lock(destination)), ledger.lock(MESSAGES_LOCK):
        outbox = open_outbox(mailroom, destination)
        with ledger.session() as session:
            parts = session.scalars(select(Document).where(Document.parent_id.in_(_ids(marks)))).all()
        containers = {str(part.parent_id) for part in parts}
        copies = {key: MessageCopy(mailroom, key, destination, outbox) for key in containers}
        container_of = {part.id: copies[str(part.parent_id)] for part in parts}
        traces = _sought(mailroom, marks)
        messages = [each for each in traces if (each.kind, each.destination) == (Made.MESSAGE, destination)]
        for name, sha256 in files_like(mailroom, destination, traces):
            if trace := _accounted_for(traces, sha256, destination):
                _strike_out(mailroom, traces, trace.key)
            # An earlier try may have struck it out and then failed to write over it.
            trace = trace or next((each for each in messages if each.sha256 == sha256), None)
            copy = container_of.get(trace.document_id) if trace and trace.kind == Made.MESSAGE else None
            if trace and copy and copy.sha256 and not name.startswith("."):
                copy.write_over(trace.key, name)  # The department keeps the message for its other parts.
            else:
                outbox.remove(name)
        for trace in traces:
            if _is_a_changed_sidecar(outbox, destination, trace):
                outbox.remove(str(trace.name))
                _strike_out(mailroom, traces, trace.key)
        # Half-written files too. A delivery that was begun stages its message anew.
        outbox.unstage(*_ids(marks), *(rf"{part.id}-\d+\.original_name" for part in parts))
        for copy in copies.values():
            _point_to(mailroom, copy, destination, outbox)


def _ids(marks: Collection[Trace]) -> set[str]:
    return {mark.document_id for mark in marks}


def _sought(mailroom: Mailroom, marks: Collection[Trace]) -> list[Trace]:
    """Every version ever written, but not the bytes of a letter that has come again since."""
    with mailroom.ledger.session() as session:
        traces = [*marks, *traces_of(session, _ids(marks), IN_A_FOLDER)]
        others = select(Trace.sha256).where(
            IN_A_FOLDER,
            IS_KEPT,
            Trace.sha256.in_({trace.sha256 for trace in traces}),
            Trace.key.not_in({trace.key for trace in traces}),
            Trace.document_id.not_in(select(Trace.document_id).filter_by(kind=Made.ERASURE)),
        )
        spared = set(session.scalars(others))
    return [trace for trace in traces if trace.sha256 not in spared]


def _accounted_for(traces: list[Trace], sha256: str, destination: str) -> Trace | None:
    """The file on record that a found one is: one of this folder, or else one that has left a tray."""
    kept = [trace for trace in traces if trace.sha256 == sha256 and trace.fate == Fate.KEPT]
    return next(
        (trace for place in (destination, *TRAYS) for trace in kept if trace.destination == place), None
    )


def _strike_out(mailroom: Mailroom, traces: list[Trace], key: str) -> None:
    with mailroom.ledger.session() as session:
        strike_out(session, key)
    for trace in traces:
        if trace.key == key:
            trace.fate = Fate.GONE


def _is_a_changed_sidecar(outbox: Outbox, destination: str, trace: Trace) -> bool:
    is_missing = (trace.kind, trace.fate, trace.destination) == (Made.SIDECAR, Fate.KEPT, destination)
    if not (file := is_missing and outbox.open(str(trace.name))):
        return False
    with file:
        return trace.document_id.encode() in file.read(1 << 16)


def _point_to(mailroom: Mailroom, copy: MessageCopy, destination: str, outbox: Outbox) -> None:
    """Give the deliveries of a message's other parts the new address of their copy of it."""
    query = select(DeliveryRow).join(Document).where(Document.parent_id == copy.container.id, IS_LIVE)
    with mailroom.ledger.session() as session:
        rows = session.scalars(query.where(DeliveryRow.destination == destination)).all()
    for row in (row for row in rows if row.details["original_path"] != copy.address):
        with mailroom.ledger.session() as session:
            is_ours = is_our_sidecar(session, outbox, row)
        row.details = row.details | {"original_path": copy.address}
        if is_ours:
            with mailroom.ledger.session() as session:
                enter_sidecar(session, row)
            outbox.replace(f"{row.id}.json", BytesIO(sidecar(row)), f"{row.name}.json")
        with mailroom.ledger.session() as session:
            session.get_one(DeliveryRow, row.id).details = row.details
            session.get_one(Document, row.document_id).journaled = False

"""A file that a person moves from review/ into a department's folder is their decision, and a delivery."""

from collections import defaultdict
from datetime import timedelta
from pathlib import PurePosixPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import REVIEW
from logospot_ops.learning.letters import How
from logospot_ops.mailroom.delivery.folders import files_like, open_outbox
from logospot_ops.mailroom.delivery.sidecars import remove_sidecar
from logospot_ops.mailroom.learning.filings import record
from logospot_ops.mailroom.ledger.changes import IS_LIVE, TAKEN_BY_HAND, Actor, conclude
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, FilingRow, Made, State, Trace, now
from logospot_ops.mailroom.ledger.traces import IS_KEPT, enter, moved_key, strike_out, traces_of
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.names import deliverable_name, readable

LOOKED_FOR = timedelta(hours=1)
"""A file may pass through someone's desktop on its way. After this long, one last look is taken."""

_LYING = select(Document, DeliveryRow).join(DeliveryRow).where(IS_LIVE, Document.state == State.DONE)


def deliver_moved_files(mailroom: Mailroom, actor: Actor) -> None:
    """Look for the files that have left review/, and decide each for the department that has it.

    The department's task then delivers it where it lies, so that users' tasks hear of it.
    """
    is_settled = select(FilingRow.id).where(
        FilingRow.document_id == Document.id, FilingRow.at >= Document.finished_at
    )
    taken = _LYING.where(TAKEN_BY_HAND, Document.purged_at.is_(None), ~is_settled.exists())
    with mailroom.ledger.session() as session:
        rows = session.execute(taken).all()
        sought = traces_of(session, [document.id for document, _ in rows], Trace.kind == Made.COPY)
    places = _places(mailroom, sought) if rows else {}
    for document, row in rows:
        with mailroom.ledger.session() as session:
            if len(found := places.pop(document.sha256, {})) == 1:
                ((department, name),) = found.items()
                reason = "It was moved there from the review folder by hand."
                if _decide(
                    session, document, row, department, name, actor, reason, decided_by=DecidedBy.PERSON
                ):
                    remove_sidecar(session, open_outbox(mailroom, department), row, beside=name)
                    record(session, document, How.MOVED, department)
            elif document.finished_at and now() - document.finished_at > LOOKED_FOR:
                record(session, document, How.TAKEN)


def take_back_moved_file(mailroom: Mailroom, sha256: str, name: str, actor: Actor) -> bool:
    """Let a file wait again that was moved to a department and back. False if it is no such file."""
    with mailroom.ledger.session() as session:
        for document, row in session.execute(
            _LYING.where(Document.sha256 == sha256, Document.purged_at.is_(None))
        ).all():
            last = select(FilingRow.how).filter_by(document_id=document.id).order_by(FilingRow.id.desc())
            is_moved = row.destination != REVIEW and session.scalar(last) == How.MOVED
            if is_moved and not open_outbox(mailroom, row.destination).digest(row.name):
                reason = f"It was moved back from {row.destination} by hand."
                if _decide(
                    session, document, row, REVIEW, name, actor, reason, fingerprint=mailroom.fingerprint
                ):
                    remove_sidecar(session, open_outbox(mailroom, REVIEW), row, beside=name)
                    record(session, document, How.UNDONE)
                return True
    return False


def _decide(
    session: Session,
    document: Document,
    lay: DeliveryRow,
    destination: str,
    name: str,
    actor: Actor,
    reason: str,
    **values: str,
) -> bool:
    """Settle that the document goes where its file now lies."""
    found = {"sender": document.sender, "guess": document.guess, "evidence": document.evidence}
    if not conclude(session, document, actor, destination, reason, **found, **values):
        return False
    strike_out(session, f"{lay.id}.name")
    where = {"destination": destination, "name": name, "size": document.size}
    enter(session, [document.id], Made.MOVED, moved_key(document.id, destination), document.sha256, **where)
    return True


def _places(mailroom: Mailroom, sought: list[Trace]) -> dict[str, dict[str, str]]:
    """By digest, the path in each department's folder. A copy that we delivered there does not count."""
    ours = select(Trace.sha256, Trace.destination).where(Trace.kind == Made.COPY, IS_KEPT)
    with mailroom.ledger.session() as session:
        delivered = set(session.execute(ours.where(Trace.sha256.in_({each.sha256 for each in sought}))))
    places: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for department in mailroom.settings.departments:
        open_outbox(mailroom, department)  # An unmounted folder would seem not to have it.
        for name, sha256 in files_like(mailroom, department, sought):
            own = PurePosixPath(name).name
            if (
                name == readable(name)
                and own == deliverable_name(own)
                and (sha256, department) not in delivered
            ):
                places[sha256][department] = name
    return places

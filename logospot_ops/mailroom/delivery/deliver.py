"""Put decided documents in their folders: stage, record, publish, confirm."""

import json
import logging
from collections.abc import Collection
from io import BytesIO
from itertools import count
from typing import cast

from sqlalchemy import select, update

from logospot_ops.mailroom.delivery.outbox import Outbox, holds, open_outbox
from logospot_ops.mailroom.delivery.record import Delivery
from logospot_ops.mailroom.destinations import REVIEW, TRAYS
from logospot_ops.mailroom.ledger.changes import IS_LIVE, Actor, advance, conclude, note
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import remove
from logospot_ops.mailroom.storage.names import tagged

log = logging.getLogger(__name__)


def destinations_with_mail(mailroom: Mailroom, actor: Actor, served: Collection[str]) -> set[str]:
    """Which of the `served` destinations have mail waiting. Mail for any other department goes to review."""
    known = {*TRAYS, *mailroom.settings.departments}.intersection(served)
    query = select(Document.destination).where(Document.state == State.DECIDED).distinct()
    with mailroom.ledger.session() as session:
        waiting = set(map(str, session.scalars(query)))
    for department in waiting - known - set(TRAYS):
        _divert_to_review(mailroom, department, actor)
    with mailroom.ledger.session() as session:
        return known.intersection(session.scalars(query))


def deliver(mailroom: Mailroom, destination: str, actor: Actor) -> list[Delivery]:
    """Returns all that the actor's run has delivered there, in earlier tries too."""
    with mailroom.ledger.lock(f"deliver {destination}"):
        outbox, errors = open_outbox(mailroom, destination), []
        for document, begun in _waiting(mailroom, destination):
            try:
                _deliver(mailroom, outbox, document, begun, actor)
            except OSError as error:
                log.error("%s: Left for the next run. %s", document.name, error)
                errors.append(error)
    if errors:
        raise errors[0]
    return delivered_where(mailroom, dag_id=actor.dag_id, run_id=actor.run_id, destination=destination)


def delivered_where(mailroom: Mailroom, **columns: str | None) -> list[Delivery]:
    query = select(DeliveryRow.details).filter_by(**columns).order_by(DeliveryRow.delivered_at)
    with mailroom.ledger.session() as session:
        return cast("list[Delivery]", session.scalars(query).all())


def withdraw(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    """Recall the document's earlier delivery, and remove those of its files that nobody moved or changed."""
    with mailroom.ledger.session() as session:
        earlier = session.scalar(select(DeliveryRow).where(DeliveryRow.document_id == document.id, IS_LIVE))
        parent = document.parent_id and session.get_one(Document, document.parent_id)
    if not earlier or earlier.id == _next_delivery_id(document):
        return
    folder = mailroom.folder(earlier.destination)
    sidecar = folder / f"{earlier.name}.json"
    if was_there := holds(folder / earlier.name, document.sha256):
        remove(folder / earlier.name)
    if parent and earlier.original_name and holds(folder / earlier.original_name, parent.sha256):
        remove(folder / earlier.original_name)
    if sidecar.is_file() and sidecar.read_bytes() == _sidecar(earlier):
        remove(sidecar)
    with mailroom.ledger.session() as session:
        session.execute(update(DeliveryRow).filter_by(id=earlier.id).values(recalled_at=now()))
        fate = "its copy there was removed" if was_there else "its copy had already left the folder"
        note(session, document, actor, f"Recalled from {earlier.destination}; {fate}.")


def _waiting(mailroom: Mailroom, destination: str) -> list[tuple[Document, DeliveryRow | None]]:
    """Deliveries that a dead run began come first, since their names are already chosen."""
    query = (
        select(Document, DeliveryRow)
        .outerjoin(DeliveryRow, (DeliveryRow.document_id == Document.id) & DeliveryRow.delivered_at.is_(None))
        .where(Document.state == State.DECIDED, Document.destination == destination)
        .order_by(DeliveryRow.id.is_(None), Document.received_at)
    )
    with mailroom.ledger.session() as session:
        return [(document, begun) for document, begun in session.execute(query)]


def _divert_to_review(mailroom: Mailroom, department: str, actor: Actor) -> None:
    reason = f"It is for {department}, but the DAG or mailroom.toml has no such department."
    with mailroom.ledger.lock(f"deliver {department}"):
        for document, begun in _waiting(mailroom, department):
            if begun:  # It may already lie there.
                _deliver(mailroom, open_outbox(mailroom, department), document, begun, actor)
                continue
            with mailroom.ledger.session() as session:
                findings = {
                    "sender": document.sender,
                    "guess": document.sender,
                    "evidence": document.evidence,
                }
                conclude(session, document, actor, REVIEW, reason, **findings)


def _deliver(
    mailroom: Mailroom, outbox: Outbox, document: Document, row: DeliveryRow | None, actor: Actor
) -> None:
    with mailroom.ledger.session() as session:
        parent = session.get_one(Document, document.parent_id) if document.parent_id else None
    files = {"original": parent, "document": document} if parent else {"document": document}
    if not row:
        withdraw(mailroom, document, actor)
        row = _describe(mailroom, document, parent)
        for role, file in files.items():
            _choose_name(outbox, row, role, file.name)
            with mailroom.archive.path(file.sha256).open("rb") as content:
                outbox.stage(f"{row.id}.{role}", content)
        _record(mailroom, outbox, row)
    for role, file in files.items():
        while True:
            try:
                with mailroom.archive.path(file.sha256).open("rb") as content:
                    name = row.name if role == "document" else row.original_name
                    outbox.publish(f"{row.id}.{role}", content, str(name))
                break
            except FileExistsError:
                _choose_name(outbox, row, role, file.name)
                _record(mailroom, outbox, row)
    _publish_sidecar(outbox, row)
    with mailroom.ledger.session() as session:
        done = {"state": State.DONE, "revision": document.revision + 1, "finished_at": now()}
        advance(session, document, actor, f"Delivered to {row.destination} as {row.name}.", **done)
        confirmed = {"delivered_at": now(), "dag_id": actor.dag_id, "run_id": actor.run_id}
        session.execute(update(DeliveryRow).filter_by(id=row.id).values(confirmed))


def _record(mailroom: Mailroom, outbox: Outbox, row: DeliveryRow) -> None:
    outbox.stage(f"{row.id}.json", BytesIO(_sidecar(row)))
    with mailroom.ledger.session() as session:
        session.merge(row)


def _publish_sidecar(outbox: Outbox, row: DeliveryRow) -> None:
    """Last, so that a program which waits for the .json finds the document there."""
    try:
        outbox.publish(f"{row.id}.json", BytesIO(_sidecar(row)), f"{row.name}.json")
    except FileExistsError:
        outbox.publish(f"{row.id}.json", BytesIO(_sidecar(row)), f"{row.id}.json")


def _choose_name(outbox: Outbox, row: DeliveryRow, role: str, received: str) -> None:
    """A clash is tagged with the id: counting up would take ever longer for a scanner's one name."""
    for attempt in count():
        name = tagged(received, row.id[:8] + f"-{attempt}" * (attempt > 1)) if attempt else received
        ours = role == "document" and row.original_name in (name, f"{name}.json")
        if not (ours or outbox.is_taken(name) or outbox.is_taken(f"{name}.json")):
            setattr(row, "name" if role == "document" else "original_name", name)
            return


def _describe(mailroom: Mailroom, document: Document, parent: Document | None) -> DeliveryRow:
    details = Delivery(
        id=_next_delivery_id(document),
        document_id=document.id,
        name=document.name,
        path=mailroom.archive_address(document.sha256),
        sha256=document.sha256,
        received_at=document.received_at.isoformat(timespec="seconds"),
        department=str(document.destination),
        sender=document.sender,
        guess=document.guess,
        decided_by=document.decided_by,
        reason=document.reason,
        evidence=document.evidence or {},
        original_path=mailroom.archive_address(parent.sha256) if parent else None,
    )
    return DeliveryRow(
        id=details["id"], document_id=document.id, destination=document.destination, details=details
    )


def _next_delivery_id(document: Document) -> str:
    return f"{document.id}-{document.revision + 1}"


def _sidecar(row: DeliveryRow) -> bytes:
    return (
        json.dumps(row.details | {"original": row.original_name}, indent=2, ensure_ascii=False).encode()
        + b"\n"
    )

"""Enter archived bytes in the ledger as a document."""

import hashlib
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DUPLICATES
from logospot_ops.languages.folding import fold
from logospot_ops.mailroom.ledger.changes import Actor, conclude, note
from logospot_ops.mailroom.ledger.tables import Document, Fate, Made, Outcome, State
from logospot_ops.mailroom.ledger.traces import enter
from logospot_ops.mailroom.storage.archive import Snapshot
from logospot_ops.mailroom.storage.names import deliverable_name, readable


def id_of(sha256: str, arrival: str) -> str:
    """`arrival` tells this arrival from any other, so that one resumed after a crash is not a duplicate."""
    return hashlib.sha256(f"{sha256} {arrival}".encode(errors="surrogateescape")).hexdigest()[:20]


def receive(
    session: Session,
    actor: Actor,
    content: Snapshot,
    *,
    arrival: str,
    name: str,
    source: str,
    parent_id: str | None = None,
    **origin: Any,
) -> Document | None:
    """`origin` holds further columns that tell how it lay in its container. Returns it, if it is new mail."""
    document_id = id_of(content.sha256, arrival)
    archived = [document_id], Made.ARCHIVED, document_id, content.sha256
    if session.get(Document, document_id):
        enter(session, *archived, fate=Fate.DUE)  # It may have been erased since this arrival began.
        return None
    container = session.get(Document, parent_id) if parent_id else None
    document = Document(
        id=document_id,
        name=deliverable_name(name),
        folded_names=fold(f"{deliverable_name(name)} {container.folded_names if container else ''}"),
        source=readable(source),
        sha256=content.sha256,
        size=content.size,
        parent_id=parent_id,
        **origin,
    )
    session.add(document)
    session.flush()
    enter(session, *archived)
    note(session, document, actor, f"Received from {document.source}.")
    return None if set_aside_if_duplicate(session, document, actor) else document


def set_aside_if_duplicate(session: Session, document: Document, actor: Actor) -> bool:
    """Mail that was refused, erased or taken out of review by hand, gets a new chance when it comes again."""
    is_the_same = Document.sha256 == document.sha256
    if document.message_digest:
        is_the_same |= Document.message_digest == document.message_digest
    first = session.scalar(
        select(Document)
        .where(
            is_the_same,
            Document.id.not_in([document.id, document.stack_id or document.id]),
            # A message's parts are compared one by one. A stack's may have been cut by hand.
            (Document.state != State.UNPACKED) | Document.cuts.is_not(None),
            Document.outcome.is_distinct_from(Outcome.QUARANTINED),
            Document.outcome.is_distinct_from(Outcome.DUPLICATE),
            Document.decided_by.is_distinct_from(DecidedBy.HAND),
            Document.erased_at.is_(None),
        )
        .order_by(Document.received_at)
        .limit(1)
    )
    if not first:
        return False
    what = "bytes" if first.sha256 == document.sha256 else "message"
    reason = f"The same {what} as {first.name}, received on {first.received_at:%Y-%m-%d at %H:%M} UTC."
    return conclude(session, document, actor, DUPLICATES, reason, evidence={"first_copy": first.id})

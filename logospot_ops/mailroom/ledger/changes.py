"""Move a document on. Each change holds only if nobody else moved it first, so that runs may overlap."""

import logging
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from logospot_ops.mailroom.destinations import DUPLICATES, QUARANTINE, REVIEW
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Event, Outcome, State

log = logging.getLogger(__name__)

_TRAY_OUTCOMES = {REVIEW: Outcome.REVIEW, QUARANTINE: Outcome.QUARANTINED, DUPLICATES: Outcome.DUPLICATE}

IS_LIVE = DeliveryRow.delivered_at.is_not(None) & DeliveryRow.recalled_at.is_(None)
WAITS_FOR_REVIEW = (Document.state == State.DONE) & (Document.outcome == Outcome.REVIEW)


@dataclass(frozen=True)
class Actor:
    """Who the history names: a DAG run or a person."""

    dag_id: str | None = None
    run_id: str | None = None
    person: str | None = None


def unmoved(document: Document) -> ColumnElement[bool]:
    return (
        (Document.id == document.id)
        & (Document.state == document.state)
        & (Document.revision == document.revision)
    )


def note(session: Session, document: Document | None, actor: Actor, what: str) -> None:
    """Add a line to the history and to the task's log."""
    session.add(Event(document_id=document and document.id, what=what, **vars(actor)))
    log.info("%s: %s", document.name if document else "Gallery", what)


def advance(session: Session, document: Document, actor: Actor, what: str, **values: Any) -> bool:
    """Set `values` if the row is still in the state and revision of `document`."""
    change = update(Document).where(unmoved(document)).values(strikes=0, **values)
    changed = session.connection().execute(change).rowcount == 1
    if changed:
        note(session, document, actor, what)
    return changed


def conclude(
    session: Session, document: Document, actor: Actor, destination: str, reason: str, **findings: Any
) -> bool:
    """Settle where a document goes. One that already lies there is not delivered again."""
    lies_in = select(DeliveryRow.destination).where(DeliveryRow.document_id == document.id, IS_LIVE)
    values: dict[str, Any] = dict.fromkeys(["sender", "guess", "decided_by", "evidence"]) | findings
    return advance(
        session,
        document,
        actor,
        f"For {destination}. {reason}",
        state=State.DONE if session.scalar(lies_in) == destination else State.DECIDED,
        outcome=_TRAY_OUTCOMES.get(destination, Outcome.ROUTED),
        destination=destination,
        reason=reason,
        **values,
    )

"""Move a document on. Each change holds only if nobody else moved it first, so that runs may overlap."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DUPLICATES, QUARANTINE, REVIEW
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Event, Outcome, State

log = logging.getLogger(__name__)

_TRAY_OUTCOMES = {REVIEW: Outcome.REVIEW, QUARANTINE: Outcome.QUARANTINED, DUPLICATES: Outcome.DUPLICATE}

SCANNER_PAUSE = timedelta(minutes=30)
"""The longest pause within one letter, with the time between two runs."""

UNDECIDED = dict.fromkeys(
    ["outcome", "destination", "reason", "evidence", "diverted", "again_from", "companion", "follows"]
)
"""The columns to clear when a document is to go nowhere as it is."""

IS_LIVE = DeliveryRow.delivered_at.is_not(None) & DeliveryRow.recalled_at.is_(None)
WAITS_FOR_REVIEW = (Document.state == State.DONE) & (Document.outcome == Outcome.REVIEW)
NEEDS_A_PERSON = WAITS_FOR_REVIEW & Document.decided_by.is_distinct_from(DecidedBy.COMPANION)
"""A companion waits beside its document, and leaves review with it."""
IS_TO_DO = (Document.state == State.DONE) & Document.to_do
TAKEN_BY_HAND = (
    (Document.state == State.DONE)
    & (Document.outcome == Outcome.ROUTED)
    & (Document.destination == REVIEW)
    & (Document.decided_by == DecidedBy.HAND)
)
"""Its file has left the review folder. The first three columns let an index skip all other mail."""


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


def note(session: Session, document: Document | None, actor: Actor, what: str, **more: str | None) -> None:
    """Add a line to the history. It is not logged, since every department can read the logs."""
    session.add(Event(document_id=document and document.id, what=what, **more, **vars(actor)))


def advance(
    session: Session, document: Document, actor: Actor, what: str | None, why: str = "", /, **values: Any
) -> bool:
    """Set `values` if the row is still in the state and revision of `document`.

    The history gets `what` and `why`. Only `why` may tell of the document's content, and erasing removes it.
    """
    if "revision" in values:
        values["journaled"] = False
    change = update(Document).where(unmoved(document)).values(strikes=0, **values)
    changed = session.connection().execute(change).rowcount == 1
    if changed and what:
        note(session, document, actor, f"{what} {why}".strip(), brief=what if why else None)
        log.info("Document %s is %s.", document.id, values.get("state", document.state))
    return changed


def pass_on(
    session: Session, document: Document, actor: Actor, what: str, state: State, **values: Any
) -> bool:
    """Hand a document to the next step. One that is being decided again stays in review meanwhile."""
    column = "again_from" if document.state == State.DONE else "state"
    return advance(session, document, actor, what, **{column: state}, **values)


def to_be_journaled(session: Session, *document_ids: str) -> None:
    set_journaled(session, document_ids, False)


def set_journaled(session: Session, document_ids: Collection[str], journaled: bool) -> None:
    """The rows are locked in order, so that two such changes cannot deadlock in PostgreSQL."""
    rows = select(Document.id).where(Document.id.in_(document_ids)).order_by(Document.id)
    locked = rows.with_for_update(key_share=True)
    session.execute(update(Document).where(Document.id.in_(locked)).values(journaled=journaled))


def conclude(
    session: Session, document: Document, actor: Actor, destination: str, reason: str, **findings: Any
) -> bool:
    """Settle where a document goes. One that already lies there is not delivered again."""
    lies_in = select(DeliveryRow.destination).where(DeliveryRow.document_id == document.id, IS_LIVE)
    values: dict[str, Any] = dict.fromkeys(
        ["sender", "guess", "decided_by", "evidence", "diverted", "again_from"]
    )
    values |= findings
    if destination in (REVIEW, QUARANTINE) and not values["sender"] and not actor.person:
        reason += _may_continue(session, document)
    is_as_before = (document.state, document.destination, document.reason) == (
        State.DONE,
        destination,
        reason,
    )
    return advance(
        session,
        document,
        actor,
        None if is_as_before else f"For {destination}.",
        reason,
        state=State.DONE if session.scalar(lies_in) == destination else State.DECIDED,
        outcome=_TRAY_OUTCOMES.get(destination, Outcome.ROUTED),
        destination=destination,
        reason=reason,
        **values,
    )


def _may_continue(session: Session, document: Document) -> str:
    """A scanner that pauses for longer than settle_seconds writes the rest under the name that we took."""
    taken_at = session.scalar(
        select(func.max(Document.received_at)).where(
            Document.source == document.source,
            Document.parent_id.is_(None),
            Document.received_at < document.received_at,
            Document.received_at > document.received_at - SCANNER_PAUSE,
        )
    )
    if not taken_at or document.parent_id or document.stack_id:
        return ""
    return f" It may be the rest of the letter that was taken under the same name at {taken_at:%H:%M} UTC."

"""What people do about mail, and what follows from it. The next run delivers their decisions."""

from typing import Any

from sqlalchemy import case, exists, select, update
from sqlalchemy.orm import Session

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import REVIEW
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom.delivery.deliver import delivery_lock
from logospot_ops.mailroom.intake.receiving import set_aside_if_duplicate
from logospot_ops.mailroom.learning.filings import record_decision, record_undoing
from logospot_ops.mailroom.ledger.changes import IS_LIVE, NEEDS_A_PERSON, Actor, advance, conclude, note
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, PageRow, State
from logospot_ops.mailroom.mailroom import Mailroom

AWAITS_A_PERSONS_DELIVERY = (Document.state == State.DECIDED) & (Document.decided_by == DecidedBy.PERSON)
_CORRECTED = "Corrected from"
_RESTORED_BY_UNDO = ("sender", "guess", "decided_by", "reason", "diverted", "corrected")


class Conflict(LogospotError):
    """The document is no longer as the person saw it, or cannot be treated that way."""


def send_to(
    mailroom: Mailroom,
    document_id: str,
    revision: int,
    department: str,
    person: str,
    sender: str | None = None,
    always: bool = False,
    name: str | None = None,
) -> None:
    """Route a document, or correct its route. `revision` is the one that the person saw.

    With `always`, or with the `name` of its sender, the next such letter goes the same way.
    """
    if department not in mailroom.settings.places:
        raise Conflict(f"There is no department {department!r}.")
    with mailroom.ledger.session() as session:
        document = as_seen(session, document_id, revision)
        if document.destination == department:
            raise Conflict(f"{document.name} is already in {department}.")
        correcting = document.outcome == Outcome.ROUTED and document.destination != REVIEW
        reason = (
            f"{_CORRECTED} {document.destination} by {person}." if correcting else f"Decided by {person}."
        )
        findings = {
            "sender": sender,
            "guess": document.guess,
            "evidence": document.evidence,
            "decided_by": DecidedBy.PERSON,
            "before_decision": {column: getattr(document, column) for column in _RESTORED_BY_UNDO},
        }
        corrected = correcting or document.corrected
        if not conclude(
            session, document, Actor(person=person), department, reason, corrected=corrected, **findings
        ):
            raise overtaken(document)
        record_decision(session, document, department, person, name, always or bool(name))


def take_back(mailroom: Mailroom, document_id: str, revision: int, department: str, person: str) -> None:
    """Undo a person's decision for `department` whose delivery has not begun."""
    undoable = select(Document).where(AWAITS_A_PERSONS_DELIVERY)
    with mailroom.ledger.lock(delivery_lock(department)), mailroom.ledger.session() as session:
        document = session.scalar(
            undoable.filter_by(id=document_id, revision=revision, destination=department)
        )
        deliveries = select(DeliveryRow).filter_by(document_id=document_id)
        lying = session.scalar(deliveries.where(IS_LIVE))
        if not document or not lying or session.scalar(deliveries.filter_by(delivered_at=None)):
            raise Conflict("It is too late to undo that. Correct it on its page once it is delivered.")
        actor = Actor(person=person)
        note(session, document, actor, f"The decision for {department} was undone.")
        record_undoing(session, document, person)
        # A decision from an earlier release or a restored ledger has only its last delivery to go by.
        before = document.before_decision or {
            column: lying.details.get(column) for column in _RESTORED_BY_UNDO
        } | {"corrected": document.corrected and lying.details["reason"].startswith(_CORRECTED)}
        restored: dict[str, Any] = before | {"evidence": document.evidence, "before_decision": None}
        conclude(session, document, actor, lying.destination, **restored)
        if before["decided_by"] == DecidedBy.HAND:
            session.execute(update(Document).filter_by(id=document.id).values(outcome=Outcome.ROUTED))


def try_again(mailroom: Mailroom, document_id: str, revision: int, person: str) -> None:
    """Give a quarantined document another try, as after raising a limit."""
    actor = Actor(person=person)
    with mailroom.ledger.session() as session:
        document = as_seen(session, document_id, revision)
        if document.outcome != Outcome.QUARANTINED:
            raise Conflict(f"{document.name} is not in quarantine.")
        if set_aside_if_duplicate(session, document, actor):
            return
        if not advance(session, document, actor, "To be tried again.", state=State.RECEIVED, outcome=None):
            raise overtaken(document)


def mark_dealt_with(mailroom: Mailroom, document_id: str, revision: int, person: str) -> None:
    """A quarantined document needs no more attention. It stays in quarantine, and in its count."""
    with mailroom.ledger.session() as session:
        document = as_seen(session, document_id, revision)
        if document.outcome != Outcome.QUARANTINED:
            raise Conflict(f"{document.name} is not in quarantine.")
        settled = {"decided_by": DecidedBy.PERSON, "revision": revision + 1}
        if not advance(session, document, Actor(person=person), "Marked as dealt with.", **settled):
            raise overtaken(document)


def mark_done(mailroom: Mailroom, document_id: str, revision: int, person: str, is_done: bool = True) -> None:
    """Take a delivered document out of its department's inbox, or put it back."""
    with mailroom.ledger.session() as session:
        document = as_seen(session, document_id, revision)
        if document.outcome != Outcome.ROUTED or document.destination not in mailroom.settings.departments:
            raise Conflict(f"{document.name} is not in a department.")
        if document.to_do != is_done:
            raise Conflict(f"{document.name} is {'done' if is_done else 'in the inbox'} already.")
        what = "Marked as done." if is_done else "Put back in the inbox."
        if not advance(
            session, document, Actor(person=person), what, to_do=not is_done, revision=revision + 1
        ):
            raise overtaken(document)


def look_again(mailroom: Mailroom) -> None:
    """Mark the waiting mail that was decided under other senders or settings. People can still decide it."""
    is_stale = Document.fingerprint.is_distinct_from(mailroom.fingerprint) & Document.again_from.is_(None)
    # A person's choice of a department that is missing waits for that department.
    is_a_persons = Document.diverted["decided_by"].as_string().is_not_distinct_from(DecidedBy.PERSON)
    was_read = exists().where(PageRow.document_id == Document.id) | Document.spotted_with.is_not(None)
    step = case((was_read, State.RASTERIZED.value), else_=State.RECEIVED.value)
    with mailroom.ledger.session() as session:
        marking = update(Document).where(NEEDS_A_PERSON, is_stale, ~is_a_persons).values(again_from=step)
        session.connection().execute(marking)


def as_seen(session: Session, document_id: str, revision: int) -> Document:
    document = session.get(Document, document_id)
    if not document:
        raise Conflict("There is no such document.")
    if document.state != State.DONE or document.revision != revision:
        raise overtaken(document)
    if document.purged_at:
        raise Conflict(f"{document.name} has been purged from the archive.")
    return document


def overtaken(document: Document) -> Conflict:
    return Conflict(f"Someone else, or a run, has just dealt with {document.name}. Look at it again.")

"""Record what people say about letters and learned senders."""

from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.learning.letters import How
from logospot_ops.mailroom.learning.stored import SENDER
from logospot_ops.mailroom.ledger.tables import (
    Document,
    FilingRow,
    LearnedSenderRow,
    LetterRow,
    MarkRow,
    Outcome,
)
from logospot_ops.senders.learned import Standing


def record(
    session: Session,
    document: Document,
    how: How,
    department: str | None = None,
    sender: str | None = None,
    person: str | None = None,
) -> None:
    about = {"sha256": document.sha256, "document_id": document.id}
    session.add(FilingRow(**about, how=how, department=department, sender=sender, person=person))
    # A variant that was learned from this letter routes nothing until the next run has weighed it again.
    session.execute(update(MarkRow).filter_by(sha256=document.sha256).values(unrivalled=False))


def record_decision(
    session: Session, before: Document, department: str, person: str, name: str | None, always: bool
) -> None:
    """`name` is what the person called the sender."""
    evidence = before.evidence or {}
    was_learned = (
        "learned" in evidence
        and "rule" not in evidence
        and before.decided_by not in (DecidedBy.PERSON, DecidedBy.HAND)
    )
    if always:
        record(session, before, How.ALWAYS, department, name, person)
    elif before.outcome == Outcome.ROUTED and was_learned:
        record(session, before, How.CORRECTION, department, before.sender, person)
    else:
        record(session, before, How.REVIEW, department, None, person)
    if before.outcome == Outcome.ROUTED and before.sender and was_learned:
        _suspend(session, before.sender, department)


def record_undoing(session: Session, document: Document, person: str) -> None:
    record(session, document, How.UNDONE, person=person)


def record_naming(session: Session, key: str, sender: str | None, person: str) -> None:
    """The letters of the learned sender `key` are the gallery's `sender`'s or, with None, nobody's."""
    how = How.NAMED if sender else How.REMOVED
    for sha256 in session.scalars(select(LetterRow.sha256).filter_by(key=key)).all():
        session.add(FilingRow(sha256=sha256, how=how, sender=sender, person=person))


def _suspend(session: Session, key: str, department: str) -> None:
    """At once, so that a run that is under way, or a DAG that does not learn, repeats no mistake."""
    if row := session.get(LearnedSenderRow, key):
        sender = SENDER.validate_python(row.details)
        stationery = tuple(
            each if each.is_set else replace(each, trusted=False) for each in sender.stationery
        )
        sender = replace(sender, standing=Standing.CORRECTED, filed={department: 1}, stationery=stationery)
        row.details = SENDER.dump_python(sender, mode="json")

"""Report mail that has waited too long for review, without saying so in every run."""

from collections.abc import Callable
from datetime import timedelta
from typing import TypedDict

from sqlalchemy import func, select

from logospot_ops.mailroom.ledger.changes import NEEDS_A_PERSON, Actor, note
from logospot_ops.mailroom.ledger.tables import Document, Event, now
from logospot_ops.mailroom.mailroom import Mailroom


class Overdue(TypedDict):
    """Only counts, since a notifier logs what it sends."""

    documents: int
    oldest_hours: int
    oldest_id: str


def report_overdue(
    mailroom: Mailroom,
    actor: Actor,
    name: str,
    after: timedelta,
    every: timedelta,
    tell: Callable[[Overdue], object],
) -> bool:
    """Call `tell` if mail has waited longer than `after`, unless the report `name` went out within `every`.

    A report is noted in the oldest letter's history once `tell` has succeeded. Returns whether it was made.
    """
    is_late, line = NEEDS_A_PERSON & (Document.received_at < now() - after), f"Reported as overdue by {name}."
    with mailroom.ledger.lock(f"overdue {name}"):
        with mailroom.ledger.session() as session:
            oldest = session.scalar(select(Document).where(is_late).order_by(Document.received_at).limit(1))
            reports = (
                select(Event.id).filter_by(what=line, dag_id=actor.dag_id).where(Event.at > now() - every)
            )
            if not oldest or session.scalar(reports.limit(1)):
                return False
            count = session.scalars(select(func.count()).where(is_late)).one()
        hours = (now() - oldest.received_at) // timedelta(hours=1)
        tell(Overdue(documents=count, oldest_hours=hours, oldest_id=oldest.id))
        with mailroom.ledger.session() as session:
            note(session, oldest, actor, line)
    return True

"""The counts that must always add up."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import case, func, select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DISCARDED, REVIEW
from logospot_ops.mailroom.ledger.changes import IS_LIVE, WAITS_FOR_REVIEW
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, State


@dataclass(frozen=True)
class Counts:
    received: int
    routed: int
    review: int
    quarantined: int
    duplicates: int
    discarded: int
    erased: int
    in_progress: int
    departments: dict[str, int]
    handled_by_hand: int
    """Taken out of the review folder. They count as routed."""

    @property
    def reconciled(self) -> bool:
        finished = (
            self.routed + self.review + self.quarantined + self.duplicates + self.discarded + self.erased
        )
        return self.received == finished + self.in_progress

    def __str__(self) -> str:
        discarded = f" + {self.discarded} discarded" if self.discarded else ""
        erased = f" + {self.erased} erased" if self.erased else ""
        return (
            f"{self.received} received {'=' if self.reconciled else 'IS NOT'} {self.routed} routed"
            f" + {self.review} in review + {self.quarantined} quarantined + {self.duplicates} duplicate"
            f"{'s' * (self.duplicates != 1)}{discarded}{erased} + {self.in_progress} in progress"
        )


def count_in_review(ledger: Ledger) -> int:
    with ledger.session() as session:
        return session.scalars(select(func.count()).where(WAITS_FOR_REVIEW)).one()


def count_to_deal_with(ledger: Ledger) -> int:
    """The quarantined mail that no person has marked as dealt with."""
    query = (
        select(func.count()).select_from(Document).filter_by(state=State.DONE, outcome=Outcome.QUARANTINED)
    )
    with ledger.session() as session:
        return session.scalars(query.where(Document.decided_by.is_distinct_from(DecidedBy.PERSON))).one()


def oldest_in_review(ledger: Ledger) -> datetime | None:
    with ledger.session() as session:
        return session.scalar(select(func.min(Document.received_at)).where(WAITS_FOR_REVIEW))


def count_documents(ledger: Ledger) -> Counts:
    """Finished mail is counted by its delivered copies, so a missing or second copy breaks the sum."""
    copies = select(func.count()).where(DeliveryRow.document_id == Document.id, IS_LIVE).scalar_subquery()
    counted = case((Document.outcome == Outcome.ERASED, 1), else_=copies)
    group = (Document.state, Document.outcome, Document.destination)
    query = (
        select(*group, func.count(), func.sum(counted))
        .where(Document.state != State.UNPACKED)
        .group_by(*group)
    )
    with ledger.session() as session:
        rows = session.execute(query).all()
    outcomes: Counter[str | None] = Counter()
    routes: Counter[str] = Counter()
    for state, outcome, destination, _, delivered in rows:
        if state == State.DONE:
            outcomes[outcome] += int(delivered)
            if outcome == Outcome.ROUTED and destination:
                routes[destination] += int(delivered)
    discarded = routes.pop(DISCARDED, 0)
    return Counts(
        received=sum(documents for *_, documents, _ in rows),
        routed=outcomes[Outcome.ROUTED] - discarded,
        discarded=discarded,
        review=outcomes[Outcome.REVIEW],
        quarantined=outcomes[Outcome.QUARANTINED],
        duplicates=outcomes[Outcome.DUPLICATE],
        erased=outcomes[Outcome.ERASED],
        in_progress=sum(documents for state, *_, documents, _ in rows if state != State.DONE),
        handled_by_hand=routes.pop(REVIEW, 0),
        departments=dict(sorted(routes.items())),
    )

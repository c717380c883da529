"""Put decided documents in their folders."""

import logging
from collections.abc import Collection
from typing import cast

from sqlalchemy import select

from logospot_ops.mailroom.delivery.parcel import Parcel
from logospot_ops.mailroom.delivery.recall import withdraw
from logospot_ops.mailroom.delivery.record import Delivery
from logospot_ops.mailroom.destinations import REVIEW, TRAYS
from logospot_ops.mailroom.ledger.changes import Actor, conclude
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, State
from logospot_ops.mailroom.mailroom import Mailroom

log = logging.getLogger(__name__)


def delivery_lock(destination: str) -> str:
    return f"deliver {destination}"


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
    with mailroom.ledger.lock(delivery_lock(destination)):
        errors = []
        for document, begun in _waiting(mailroom, destination):
            try:
                _deliver(mailroom, document, begun, actor)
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
    with mailroom.ledger.lock(delivery_lock(department)):
        for document, begun in _waiting(mailroom, department):
            if begun:  # It may already lie there.
                _deliver(mailroom, document, begun, actor)
                continue
            with mailroom.ledger.session() as session:
                findings = {
                    "sender": document.sender,
                    "guess": document.sender,
                    "evidence": document.evidence,
                }
                conclude(session, document, actor, REVIEW, reason, **findings)


def _deliver(mailroom: Mailroom, document: Document, begun: DeliveryRow | None, actor: Actor) -> None:
    parcel = Parcel(mailroom, document)
    withdraw(mailroom, document, actor)
    parcel.publish(begun or parcel.stage(), actor)

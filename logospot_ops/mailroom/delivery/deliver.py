"""Put decided documents in their folders."""

import logging
from collections.abc import Collection
from itertools import groupby

from sqlalchemy import select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import REVIEW, TRAYS
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.delivery.companions import choose_leaders, follow, hold, strays, with_personal_mail
from logospot_ops.mailroom.delivery.courier import courier_for
from logospot_ops.mailroom.delivery.folders import open_outbox
from logospot_ops.mailroom.delivery.record import Delivery, stored_delivery
from logospot_ops.mailroom.journal import check_archive
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW, Actor, conclude
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.faults import cause_of, explained, our_faults

log = logging.getLogger(__name__)

Waiting = list[tuple[Document, DeliveryRow | None]]
"""Each with the delivery that a dead or failed run began, if any."""


def delivery_lock(destination: str) -> str:
    return f"deliver {destination}"


def destinations_with_mail(mailroom: Mailroom, actor: Actor, served: Collection[str]) -> set[str]:
    """Which of the `served` destinations have mail. Mail for any other waits in review until it is served."""
    known = {*TRAYS, *mailroom.settings.places}.intersection(served)
    _send_on_diverted(mailroom, known, actor)
    _send_companions_along(mailroom, actor)
    for department in _waiting_destinations(mailroom) - known - set(TRAYS):
        _divert_to_review(mailroom, department, actor)
    waiting = _waiting_destinations(mailroom)
    for destination in sorted(waiting - known):
        mailroom.problems.append(
            f"Mail waits for {destination}, and the DAG has no task that delivers there."
        )
    return waiting & known


def deliver(mailroom: Mailroom, destination: str, actor: Actor) -> list[Delivery]:
    """Returns all that the actor's run has delivered there, in earlier tries too.

    It fails only if that is nothing, since users' tasks must hear of the rest.
    """
    with mailroom.ledger.lock(delivery_lock(destination)):
        faults = _deliver_each(mailroom, destination, _waiting(mailroom, destination), actor)
    delivered = delivered_where(mailroom, dag_id=actor.dag_id, run_id=actor.run_id, destination=destination)
    if faults and not delivered:
        raise faults[0]
    mailroom.problems += map(str, faults[:1])
    return delivered


def delivered_where(mailroom: Mailroom, **columns: str | None) -> list[Delivery]:
    query = (
        select(DeliveryRow.details).filter_by(**columns).join(Document).where(Document.erased_at.is_(None))
    )
    with mailroom.ledger.session() as session:
        found = session.scalars(query.order_by(DeliveryRow.delivered_at)).all()
    return [stored_delivery(details, mailroom.present_address) for details in found]


def _deliver_each(mailroom: Mailroom, destination: str, waiting: Waiting, actor: Actor) -> list[SetupError]:
    """One document's fault holds back no other. An outage ends the attempt, since each would wait for it."""
    faults = []
    try:
        for container_id, documents in groupby(waiting, lambda pair: pair[0].parent_id):
            with courier_for(mailroom, container_id, actor) as courier:
                for document, begun in documents:
                    try:
                        courier.deliver(document, begun)
                    except our_faults() as error:
                        log.error("Document %s is left for the next run. %s", document.id, cause_of(error))
                        faults.append(explained(error))
                        open_outbox(mailroom, destination)
                        check_archive(mailroom)
    except our_faults() as outage:
        faults.append(explained(outage))
    return faults


def _waiting_destinations(mailroom: Mailroom) -> set[str]:
    query = select(Document.destination).where(Document.state == State.DECIDED).distinct()
    with mailroom.ledger.session() as session:
        return set(map(str, session.scalars(query)))


def _waiting(mailroom: Mailroom, destination: str) -> Waiting:
    """Begun deliveries come first, since their names are already chosen."""
    query = (
        select(Document, DeliveryRow)
        .outerjoin(DeliveryRow, (DeliveryRow.document_id == Document.id) & DeliveryRow.delivered_at.is_(None))
        .where(Document.state == State.DECIDED, Document.destination == destination)
        .order_by(DeliveryRow.id.is_(None), Document.received_at)
    )
    with mailroom.ledger.session() as session:
        return [(document, begun) for document, begun in session.execute(query)]


def _divert_to_review(mailroom: Mailroom, department: str, actor: Actor) -> None:
    """A person's choice of a listed department waits where it is: review would only ask them again."""
    reason = f"It is for {department}, but the DAG or mailroom.toml has no such department."
    listed = department in mailroom.settings.places
    with mailroom.ledger.lock(delivery_lock(department)):
        waiting = _waiting(mailroom, department)
        # A begun delivery may already lie there.
        _deliver_each(mailroom, department, [pair for pair in waiting if pair[1]], actor)
        for document, begun in waiting:
            if begun or (listed and document.decided_by == DecidedBy.PERSON):
                continue
            decision = {
                key: getattr(document, key) for key in ("destination", "reason", "guess", "decided_by")
            }
            findings = {"sender": document.sender, "guess": document.sender, "evidence": document.evidence}
            with mailroom.ledger.session() as session:
                conclude(session, document, actor, REVIEW, reason, diverted=decision, **findings)


def _send_on_diverted(mailroom: Mailroom, served: Collection[str], actor: Actor) -> None:
    with mailroom.ledger.session() as session:
        diverted = session.scalars(select(Document).where(WAITS_FOR_REVIEW, Document.diverted.is_not(None)))
        for document in diverted.all():
            if (decision := document.diverted or {})["destination"] in served:
                conclude(
                    session, document, actor, sender=document.sender, evidence=document.evidence, **decision
                )


def _send_companions_along(mailroom: Mailroom, actor: Actor) -> None:
    for part in with_personal_mail(mailroom):
        with mailroom.ledger.lock(delivery_lock(str(part.destination))), mailroom.ledger.session() as session:
            hold(session, part, actor)
    choose_leaders(mailroom)
    for companion, leader in strays(mailroom):
        with (
            mailroom.ledger.lock(delivery_lock(str(companion.destination))),
            mailroom.ledger.session() as session,
        ):
            follow(session, companion, leader, actor)

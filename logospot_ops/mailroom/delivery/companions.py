"""Keep each companion with the document that it follows, until a person decides the companion itself."""

from collections.abc import Sequence

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session, aliased

from logospot_ops.deciding.companions import REASONS, WITH_PERSONAL_MAIL, Fellow, leader_among
from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom.ledger.changes import Actor, conclude, unmoved
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import stored_message

DECIDED_STATES = State.DECIDED, State.DONE
_BY_A_RUN = func.coalesce(Document.decided_by, "").not_in([DecidedBy.PERSON, DecidedBy.HAND])
_MAY_FOLLOW = (
    Document.companion.is_not(None)
    & Document.state.in_(DECIDED_STATES)
    & (Document.outcome.in_([Outcome.ROUTED, Outcome.REVIEW]) | (Document.decided_by == DecidedBy.COMPANION))
    & _BY_A_RUN
    & Document.purged_at.is_(None)
)


def choose_leaders(mailroom: Mailroom) -> None:
    """Once all parts of its message are decided, a companion gets a leader or stops being one."""
    with mailroom.ledger.session() as session:
        lacking = session.scalars(select(Document).where(_MAY_FOLLOW, Document.follows.is_(None))).all()
        by_id = select(Document).order_by(Document.name, Document.id)
        containers = {document.parent_id for document in lacking if document.parent_id}
        parts = {key: session.scalars(by_id.filter_by(parent_id=key)).all() for key in containers}
    changes = []
    for document in lacking:
        fellows = [
            part for part in parts.get(document.parent_id or "", ()) if part.message == document.message
        ]
        if all(part.state in (*DECIDED_STATES, State.UNPACKED) for part in fellows):
            leader = leader_among(_as_fellows(fellows, document), str(document.companion))
            values = {"follows": leader.key} if leader else {"companion": None}
            changes.append(update(Document).where(unmoved(document)).values(journaled=False, **values))
    with mailroom.ledger.session() as session:
        for change in changes:
            session.connection().execute(change)


def strays(mailroom: Mailroom) -> list[tuple[Document, Document]]:
    """The companions that are not as their leaders would have them, each with its leader."""
    leader = aliased(Document)
    is_following = Document.decided_by.is_not_distinct_from(DecidedBy.COMPANION)
    is_apart = leader.destination.is_distinct_from(Document.destination) | (
        (Document.destination == REVIEW) & (~is_following | (leader.outcome != Outcome.REVIEW))
    )
    # A part that names nobody follows its message's sender, unless a person has moved the message's document.
    is_due = (Document.companion != "unnamed") | (leader.decided_by == DecidedBy.PERSON) | is_following
    query = select(Document, leader).join(leader, leader.id == Document.follows)
    query = query.where(_MAY_FOLLOW, leader.state.in_([*DECIDED_STATES, State.UNPACKED]), is_apart, is_due)
    with mailroom.ledger.session() as session:
        return [(companion, its_leader) for companion, its_leader in session.execute(query)]


def with_personal_mail(mailroom: Mailroom) -> list[Document]:
    """The parts that a run has routed, though their author sent them along with a personal letter."""
    letter = aliased(Document)
    query = select(Document, letter.message).join(letter, letter.parent_id == Document.parent_id)
    query = query.where(
        Document.state == State.DECIDED,
        Document.outcome == Outcome.ROUTED,
        _BY_A_RUN,
        Document.decided_by.is_distinct_from(DecidedBy.COMPANION),
    )
    with mailroom.ledger.session() as session:
        pairs = session.execute(query.where(letter.personal, ~Document.personal)).all()
    parts = {part.id: part for part, envelope in pairs if envelope and part.message == envelope}

    def is_passed_on(part: Document) -> bool:
        from logospot_ops.deciding.recognisers.messages import MessageRecogniser  # It is slow to import.

        message = stored_message(mailroom, part)
        assert message, "It has an envelope."
        return MessageRecogniser(message, mailroom.knowledge, lambda: mailroom.spotter).is_passed_on

    return [part for part in parts.values() if not is_passed_on(part)]


def hold(session: Session, part: Document, actor: Actor) -> None:
    """Send one to review, with no guess that a key would accept. Hold the lock of its destination."""
    if not _has_begun(session, part):
        conclude(session, part, actor, REVIEW, WITH_PERSONAL_MAIL, evidence=part.evidence)


def follow(session: Session, companion: Document, leader: Document, actor: Actor) -> None:
    """Hold the lock of the companion's destination. A delivery that has begun is finished first."""
    if _has_begun(session, companion):
        return
    is_a_second_invoice = leader.outcome == Outcome.DUPLICATE and (
        leader.kind or companion.companion == "twin"
    )
    if (
        leader.outcome in (Outcome.ROUTED, Outcome.REVIEW) or is_a_second_invoice
    ) and leader.decided_by != DecidedBy.HAND:
        reason = REASONS[str(companion.companion)].format(leader.name)
        findings = {
            "sender": leader.sender,
            "decided_by": DecidedBy.COMPANION,
            "evidence": {"follows": leader.id},
        }
        conclude(session, companion, actor, str(leader.destination), reason, **findings)
    elif companion.decided_by == DecidedBy.COMPANION and companion.destination == REVIEW:
        reason = f"It went with {leader.name}, which has left review without a department."
        conclude(session, companion, actor, REVIEW, reason, companion=None, follows=None)
    else:
        session.connection().execute(
            update(Document).where(unmoved(companion)).values(companion=None, follows=None, journaled=False)
        )


def _has_begun(session: Session, document: Document) -> bool:
    begun = (DeliveryRow.document_id == document.id) & DeliveryRow.delivered_at.is_(None)
    return bool(session.scalar(select(exists().where(begun))))


def _as_fellows(parts: Sequence[Document], but: Document) -> list[Fellow]:
    return [
        Fellow(part.id, part.sender, part.destination, part.decided_by, part.companion)
        for part in parts
        if part.id != but.id
    ]

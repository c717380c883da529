"""Purge the archived bytes and derived data of finished documents. Their lines in the ledger stay."""

from datetime import timedelta

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session, aliased

from logospot_ops.mailroom.delivery.actions import DONE, TRIED
from logospot_ops.mailroom.finding.word_index import drop_deleted_words
from logospot_ops.mailroom.learning.forgetting import expire_letter
from logospot_ops.mailroom.ledger.changes import IS_LIVE, Actor, advance
from logospot_ops.mailroom.ledger.tables import (
    Acknowledgement,
    DeliveryRow,
    Document,
    Fate,
    InvoiceRow,
    Made,
    Outcome,
    PageRow,
    State,
    Trace,
    WordsRow,
    now,
)
from logospot_ops.mailroom.ledger.traces import IS_DUE, is_in_use
from logospot_ops.mailroom.library.keeping import forget
from logospot_ops.mailroom.mailroom import Mailroom

ACTION_PATIENCE = timedelta(days=90)
"""How much longer mail is kept for an action that has stopped asking for it. It may have been removed."""


def purge_expired(mailroom: Mailroom, actor: Actor) -> None:
    """The caller holds the archive's lock. Mail that waits for review or for an action is kept."""
    days = mailroom.settings.retention_days
    if days is None:
        return
    owed = (
        select(DeliveryRow.document_id).join(Acknowledgement).where(IS_LIVE, Acknowledgement.state == TRIED)
    )
    due = now() - timedelta(days=days)
    expired = (
        (Document.state == State.DONE)
        & (Document.outcome != Outcome.REVIEW)
        & (Document.finished_at < due)
        & Document.id.not_in(owed)
        & ~(Document.id.in_(_unheard()) & (Document.finished_at > due - ACTION_PATIENCE))
    )
    part = aliased(Document)
    is_part = (part.parent_id == Document.id) | (part.stack_id == Document.id)
    parts_kept = select(part.id).where(is_part, part.purged_at.is_(None)).exists()
    # Twice what a run takes in, so that purging catches up without one run doing years of it.
    most = 2 * mailroom.settings.documents_per_run
    for condition in (expired, (Document.state == State.UNPACKED) & ~parts_kept):
        with mailroom.ledger.session() as session:
            documents = session.scalars(
                select(Document).where(condition, Document.purged_at.is_(None)).limit(most)
            ).all()
        for document in documents:
            _purge(mailroom, document, actor)
        if documents:
            with mailroom.ledger.session() as session:
                drop_deleted_words(session)


def _unheard() -> Select[str]:
    """Documents that an action of their department lacks, though it has had an earlier delivery."""
    actions = (
        select(
            DeliveryRow.destination, Acknowledgement.action, func.min(DeliveryRow.delivered_at).label("since")
        )
        .join(Acknowledgement)
        .group_by(DeliveryRow.destination, Acknowledgement.action)
        .subquery()
    )
    heard = (Acknowledgement.delivery_id == DeliveryRow.id) & (Acknowledgement.action == actions.c.action)
    return (
        select(DeliveryRow.document_id)
        .join(actions, actions.c.destination == DeliveryRow.destination)
        .outerjoin(Acknowledgement, heard)
        .where(
            IS_LIVE, DeliveryRow.delivered_at >= actions.c.since, Acknowledgement.state.is_distinct_from(DONE)
        )
    )


def _purge(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    # One transaction: a clerk cannot route it meanwhile, and a kill leaves it to be purged again.
    with mailroom.ledger.session() as session:
        what = "Purged from the archive."
        if not advance(
            session, document, actor, what, purged_at=now(), to_do=False, revision=document.revision + 1
        ):
            return
        drop_content(mailroom, session, document.id)


def drop_what_is_due(mailroom: Mailroom) -> None:
    """Drop what has come back of purged mail, as with a restored ledger. Hold the archive's lock."""
    due = select(Trace.document_id).where(IS_DUE, Trace.kind == Made.ARCHIVED).distinct()
    with mailroom.ledger.session() as session:
        ids = session.scalars(due.limit(2 * mailroom.settings.documents_per_run)).all()
    for document_id in ids:
        with mailroom.ledger.session() as session:
            drop_content(mailroom, session, document_id)
    if ids:
        with mailroom.ledger.session() as session:
            drop_deleted_words(session)


def drop_content(mailroom: Mailroom, session: Session, document_id: str) -> None:
    """Remove the archived bytes on its record and all that was derived from them, unless they are in use."""
    archived = (Trace.document_id == document_id) & (Trace.kind == Made.ARCHIVED)
    for trace in session.scalars(select(Trace).where(archived)).all():
        if not is_in_use(session, id=trace.key):
            forget(mailroom, session, trace.key)
            for table in WordsRow, PageRow, InvoiceRow:
                session.execute(delete(table).filter_by(document_id=trace.key))
            mailroom.pages.purge(trace.key)
        if not is_in_use(session, sha256=trace.sha256):
            expire_letter(session, trace.sha256, mailroom.settings.senders_in_rules)
            mailroom.archive.purge(trace.sha256)
        is_own = trace.key == document_id and is_in_use(session, id=document_id, sha256=trace.sha256)
        trace.fate, trace.changed_at = Fate.KEPT if is_own else Fate.GONE, now()

"""Purge the archived bytes and derived data of finished documents. Their lines in the ledger stay."""

from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import aliased

from logospot_ops.mailroom.delivery.actions import TRIED
from logospot_ops.mailroom.ledger.changes import IS_LIVE, Actor, note, unmoved
from logospot_ops.mailroom.ledger.tables import (
    Acknowledgement,
    DeliveryRow,
    Document,
    Outcome,
    PageRow,
    State,
    now,
)
from logospot_ops.mailroom.library.keeping import forget
from logospot_ops.mailroom.mailroom import Mailroom


def purge_expired(mailroom: Mailroom, actor: Actor) -> None:
    """The caller holds the archive's lock. Mail that waits for review or for a failing action is kept."""
    days = mailroom.settings.retention_days
    if days is None:
        return
    owed = (
        select(DeliveryRow.document_id).join(Acknowledgement).where(IS_LIVE, Acknowledgement.state == TRIED)
    )
    expired = (
        (Document.state == State.DONE)
        & (Document.outcome != Outcome.REVIEW)
        & (Document.finished_at < now() - timedelta(days=days))
        & Document.id.not_in(owed)
    )
    part = aliased(Document)
    parts_kept = select(part.id).where(part.parent_id == Document.id, part.purged_at.is_(None)).exists()
    # Twice what a run takes in, so that purging catches up without one run doing years of it.
    most = 2 * mailroom.settings.documents_per_run
    for condition in (expired, (Document.state == State.UNPACKED) & ~parts_kept):
        with mailroom.ledger.session() as session:
            documents = session.scalars(
                select(Document).where(condition, Document.purged_at.is_(None)).limit(most)
            ).all()
        for document in documents:
            _purge(mailroom, document, actor)


def _purge(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    # One transaction: a clerk cannot route it meanwhile, and a kill leaves it to be purged again.
    with mailroom.ledger.session() as session:
        change = (
            update(Document).where(unmoved(document)).values(purged_at=now(), revision=document.revision + 1)
        )
        if not session.connection().execute(change).rowcount:
            return
        forget(mailroom, session, document.id)
        session.execute(delete(PageRow).where(PageRow.document_id == document.id))
        mailroom.pages.purge(document.id)
        if not session.scalar(select(Document.id).filter_by(sha256=document.sha256, purged_at=None).limit(1)):
            mailroom.archive.purge(document.sha256)
        note(session, document, actor, "Purged from the archive.")

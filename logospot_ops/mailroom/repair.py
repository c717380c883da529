"""Go on without storage that is gone for good. Only a person can tell that from a share that is unmounted."""

from sqlalchemy import delete, select

from logospot_ops.destinations import QUARANTINE
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.delivery.folders import forget_folders, lost_folders
from logospot_ops.mailroom.journal import check_archive, restart_journal, sync_journal
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW, Actor, conclude
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.mailroom.storage.archive import LostFile


def losses(mailroom: Mailroom) -> list[str]:
    """What `repair` would accept as lost."""
    lost = [f"the folder {location}" for location in lost_folders(mailroom)]
    try:
        check_archive(mailroom)
    except SetupError:
        return [*lost, "the archive, or what it gained since its backup"]
    return lost or [f"the document {document.name}" for document in _without_bytes(mailroom)]


def repair(mailroom: Mailroom, actor: Actor) -> list[str]:
    """Heals the archive for all unfinished mail. Returns the names of what it had to give up."""
    forget_folders(mailroom, lost_folders(mailroom))
    try:
        check_archive(mailroom)
    except SetupError:
        restart_journal(mailroom)
    sync_journal(mailroom, actor)
    lost = _without_bytes(mailroom)
    for document in lost:
        with mailroom.ledger.session() as session:
            session.execute(delete(DeliveryRow).filter_by(document_id=document.id, delivered_at=None))
            reason = "It was lost with the archive. Ask its sender for it again."
            conclude(session, document, actor, QUARANTINE, reason, purged_at=now())
    return [document.name for document in lost]


def _without_bytes(mailroom: Mailroom) -> list[Document]:
    unfinished = Document.state.not_in([State.DONE, State.UNPACKED]) | WAITS_FOR_REVIEW
    with mailroom.ledger.session() as session:
        documents = session.scalars(select(Document).where(unfinished, Document.purged_at.is_(None))).all()
    lost = []
    for document in documents:
        try:
            with sound_copy(mailroom, document):
                pass
        except LostFile:
            lost.append(document)
    return lost

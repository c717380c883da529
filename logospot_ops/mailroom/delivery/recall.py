"""Take back a delivery, when its document is to go elsewhere."""

from sqlalchemy import select, update

from logospot_ops.mailroom.delivery.outbox import holds
from logospot_ops.mailroom.delivery.parcel import originals_beside_siblings, sidecar
from logospot_ops.mailroom.ledger.changes import IS_LIVE, Actor, note, unmoved
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import remove
from logospot_ops.mailroom.storage.locations import Place


def withdraw(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    """Recall the document's delivery, if any, and remove those of its files that nobody moved or changed."""
    with mailroom.ledger.session() as session:
        earlier = session.scalar(select(DeliveryRow).join(Document).where(unmoved(document), IS_LIVE))
        if not earlier:
            return
        original = session.get_one(Document, document.parent_id) if document.parent_id else None
        shared = (
            session.scalars(originals_beside_siblings(document, earlier.destination)).all()
            if original
            else []
        )
    folder = mailroom.folder(earlier.destination)
    if was_there := holds(folder / earlier.name, document.sha256):
        remove(folder / earlier.name)
    if original and earlier.original_name not in shared:
        beside = folder / str(earlier.original_name)
        if holds(beside, original.sha256):
            remove(beside)
    remove_sidecar(folder, earlier)
    with mailroom.ledger.session() as session:
        session.execute(update(DeliveryRow).filter_by(id=earlier.id).values(recalled_at=now()))
        fate = "its copy there was removed" if was_there else "its copy had been moved or changed"
        note(session, document, actor, f"Recalled from {earlier.destination}; {fate}.")


def remove_sidecar(folder: Place, delivery: DeliveryRow) -> None:
    """Only while it is as we wrote it."""
    path = folder / f"{delivery.name}.json"
    if path.is_file() and path.read_bytes() == sidecar(delivery):
        remove(path)

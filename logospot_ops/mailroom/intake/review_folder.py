"""Notice what people did in the review folder itself."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select, update

from logospot_ops.mailroom.delivery.recall import remove_sidecar
from logospot_ops.mailroom.destinations import REVIEW
from logospot_ops.mailroom.ledger.changes import IS_LIVE, WAITS_FOR_REVIEW, Actor, advance, note
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import sha256_of
from logospot_ops.mailroom.storage.locations import Place
from logospot_ops.mailroom.storage.names import readable


def notice_taken_by_hand(mailroom: Mailroom, actor: Actor) -> None:
    """A file that has left the folder counts as handled. One that was only renamed still waits."""
    query = select(DeliveryRow.id, DeliveryRow.name).join(Document).where(WAITS_FOR_REVIEW, IS_LIVE)
    with mailroom.ledger.session() as session:
        waiting = {name: delivery_id for delivery_id, name in session.execute(query)}
    # Listed after the query, so that what another run delivers meanwhile does not seem gone.
    folder = mailroom.folder(REVIEW)
    if isinstance(folder, Path) and not folder.is_dir():
        return  # More likely unmounted than worked off.
    present = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    # Some shares list accents in another form than they were written in, so each is asked for again.
    gone = [waiting[name] for name in waiting.keys() - present if not (folder / name).exists()]
    others = _by_digest(folder, present - waiting.keys()) if gone else {}
    for delivery_id in gone:
        with mailroom.ledger.session() as session:
            row = session.get_one(DeliveryRow, delivery_id)
            document = session.scalar(
                select(Document).where(Document.id == row.document_id, WAITS_FOR_REVIEW)
            )
            if not document or row.recalled_at:
                continue
            remove_sidecar(folder, row)
            if name := others.get(document.sha256):
                session.execute(update(DeliveryRow).filter_by(id=row.id).values(name=name))
                note(session, document, actor, f"Renamed to {name} in the review folder.")
            else:
                what = "Taken out of the review folder by hand."
                handled = {"outcome": Outcome.ROUTED, "decided_by": "hand", "finished_at": now()}
                advance(
                    session, document, actor, what, revision=document.revision + 1, reason=what, **handled
                )


def _by_digest(folder: Place, names: set[str]) -> dict[str, str]:
    found = {}
    for name in names:
        if name == readable(name) and not name.startswith(".") and not name.endswith(".json"):
            with suppress(OSError), (folder / name).open("rb") as file:
                found[sha256_of(file)] = name
    return found

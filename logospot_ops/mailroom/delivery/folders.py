"""Create a destination's folder once. After that its absence is a fault: a share may be unmounted."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePath

from sqlalchemy import delete, select
from sqlalchemy.orm import Session
from upath import UPath

from logospot_ops.destinations import TRAYS
from logospot_ops.mailroom.delivery.outbox import MARKER, BucketOutbox, FolderOutbox, Outbox
from logospot_ops.mailroom.ledger.changes import IS_LIVE, WAITS_FOR_REVIEW, Actor, advance
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, MarkedFolder, State, Trace, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import sha256_of
from logospot_ops.mailroom.storage.files import PRIVATE_FOLDER, make_folder


def open_outbox(mailroom: Mailroom, destination: str) -> Outbox:
    """Raises if the folder is out of reach."""
    folder, storage = mailroom.folder(destination), mailroom.settings.storage
    if not isinstance(folder, Path):
        bucket = BucketOutbox(folder)
        bucket.check()
        return bucket
    if destination not in TRAYS:
        with suppress(PermissionError):  # We may be allowed to write only within each department's folder.
            _open_marked(mailroom, storage.departments, folder.parent)
    return _open_marked(mailroom, _location(mailroom, destination), folder)


def folder_mode(mailroom: Mailroom) -> int:
    """A folder that we create is open to nobody who cannot read the inbox."""
    inbox = mailroom.inbox
    mode = inbox.stat().st_mode if isinstance(inbox, Path) and inbox.is_dir() else 0
    return PRIVATE_FOLDER | sum(mode & rights for rights in (0o070, 0o007) if mode & rights & 0o444)


def make_folders(mailroom: Mailroom) -> None:
    """Create the folders that were never there, so that people can move mail into them."""
    with mailroom.ledger.session() as session:
        known = set(session.scalars(select(MarkedFolder.location)))
    for destination in (*TRAYS, *mailroom.settings.departments):
        if isinstance(mailroom.folder(destination), Path) and _location(mailroom, destination) not in known:
            open_outbox(mailroom, destination)


def files_like(mailroom: Mailroom, destination: str, sought: Collection[Trace]) -> list[tuple[str, str]]:
    """Find the files with these bytes, whatever people have called them. Returns their paths and digests."""
    digests, sizes = {trace.sha256 for trace in sought}, {trace.size for trace in sought}
    # The size of a message's copy is on record only since ledger 0011.
    suffixes = tuple(PurePath(trace.name).suffix for trace in sought if trace.name and trace.size is None)
    folder, found = UPath(mailroom.folder(destination)), []
    for path, entry in folder.fs.find(folder.path, detail=True).items():
        if entry["type"] == "file" and (entry["size"] in sizes or path.endswith(suffixes)):
            with suppress(FileNotFoundError, PermissionError), folder.fs.open(path) as file:
                found.append((path.removeprefix(folder.path).lstrip("/"), sha256_of(file)))
    return [(name, sha256) for name, sha256 in found if sha256 in digests]


def lost_folders(mailroom: Mailroom) -> list[str]:
    """The locations that we marked and that now lack their mark."""
    with mailroom.ledger.session() as session:
        marked = session.scalars(select(MarkedFolder.location).order_by(MarkedFolder.location)).all()
    return [location for location in marked if not (mailroom.locate(location) / MARKER).is_dir()]


def forget_folders(mailroom: Mailroom, locations: list[str]) -> None:
    """They are created anew when next needed."""
    with mailroom.ledger.session() as session:
        session.execute(delete(MarkedFolder).where(MarkedFolder.location.in_(locations)))


def _location(mailroom: Mailroom, destination: str) -> str:
    """As in the settings, which is the same on every machine."""
    storage = mailroom.settings.storage
    return getattr(storage, destination) if destination in TRAYS else f"{storage.departments}/{destination}"


def _open_marked(mailroom: Mailroom, location: str, folder: Path) -> FolderOutbox:
    with mailroom.ledger.session() as session:
        known = session.get(MarkedFolder, location)
    if not known:
        with mailroom.ledger.lock("folders"), mailroom.ledger.session() as session:
            make_folder(folder / MARKER, folder_mode(mailroom))
            if location == mailroom.settings.storage.review:
                _refill_review(session, folder)
            session.merge(MarkedFolder(location=location))
    outbox = FolderOutbox(folder)
    outbox.check()
    return outbox


def _refill_review(session: Session, folder: Path) -> None:
    """A new review folder gets the waiting mail, which would otherwise seem to have been taken by hand."""
    waiting = session.execute(
        select(Document, DeliveryRow).join(DeliveryRow).where(WAITS_FOR_REVIEW, IS_LIVE)
    )
    rows = waiting.all()
    if any((folder / delivery.name).exists() for _, delivery in rows):
        return
    for document, delivery in rows:
        if advance(session, document, Actor(), "To be put in the new review folder.", state=State.DECIDED):
            delivery.recalled_at = now()

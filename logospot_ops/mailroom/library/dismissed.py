"""Logos that people do not want suggested. They lie in a hidden folder of the gallery, and decide nothing."""

from collections.abc import Collection
from io import BytesIO

from logospot_ops.documents.page import Box
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import make_folder, remove, write_whole
from logospot_ops.mailroom.storage.locations import Place

FOLDER = ".dismissed"


def file_name(document_id: str, page: int, box: Box) -> str:
    return "-".join(map(str, [document_id, page, *box])) + ".png"


def dismiss(mailroom: Mailroom, name: str, crop: bytes, person: str) -> None:
    make_folder(folder := mailroom.gallery_folder / FOLDER, 0o777)
    write_whole(folder / name, BytesIO(crop))
    with mailroom.ledger.session() as session:
        note(session, None, Actor(person=person), f"Dismissed a suggestion, as {FOLDER}/{name}.")


def restore(mailroom: Mailroom, file: Place, person: str) -> None:
    """Undo the dismissal that is one of `dismissed_files`."""
    remove(file)
    with mailroom.ledger.session() as session:
        note(session, None, Actor(person=person), f"Restored the dismissed suggestion {file.name}.")


def dismissed_files(mailroom: Mailroom) -> list[Place]:
    return sorted((mailroom.gallery_folder / FOLDER).glob("[!.]*.png"), key=str)


def forget_dismissed(mailroom: Mailroom, document_ids: Collection[str]) -> None:
    for file in dismissed_files(mailroom):
        if file.name.partition("-")[0] in document_ids:
            remove(file)

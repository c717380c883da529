"""Pictures of hits. The commands keep theirs as files, but only those of their latest results."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from logospot_ops.mailroom.library.hits import Hit
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import PRIVATE_FILE, PRIVATE_FOLDER, make_folder, write_whole
from logospot_ops.mailroom.storage.pages import png

FOLDER = "crops"


def crop_png(mailroom: Mailroom, hit: Hit) -> bytes:
    return png(hit.box.crop(mailroom.pages.image(hit.document_id, hit.page)))


def save_crops(mailroom: Mailroom, purpose: str, hits: Sequence[Hit]) -> list[Path]:
    """A private PNG file for each hit, in place of those saved for this purpose before."""
    folder = mailroom.local_state / FOLDER / purpose
    make_folder(folder, PRIVATE_FOLDER)
    paths = [folder / ("-".join(map(str, [hit.document_id, hit.page, *hit.box])) + ".png") for hit in hits]
    for stale in set(folder.iterdir()) - set(paths):
        stale.unlink(missing_ok=True)
    for hit, path in zip(hits, paths, strict=True):
        if not path.exists():
            write_whole(path, BytesIO(crop_png(mailroom, hit)), mode=PRIVATE_FILE)
    return paths


def forget_crops(mailroom: Mailroom, document_id: str) -> None:
    for path in (mailroom.local_state / FOLDER).glob(f"*/{document_id}-*.png"):
        path.unlink(missing_ok=True)

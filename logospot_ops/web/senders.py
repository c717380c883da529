"""Read only the senders that a page shows. `Mailroom.registry` reads every logo of every sender."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from upath import UPath

from logospot_ops.errors import SetupError
from logospot_ops.mailroom.learning.stored import learned_senders
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.locations import Place
from logospot_ops.senders.learned import LearnedSender
from logospot_ops.senders.loading import LOGO_SUFFIXES
from logospot_ops.senders.sender import SENDER_FILE, Sender
from logospot_ops.toml_files import parse_toml

LONGEST_FILE_NAME = 255
_LABELS = {"vat_ids": "VAT ids", "ibans": "IBANs", "emails": "e-mail addresses", "ignore": "Ignore box"}


@dataclass(frozen=True)
class Entry:
    key: str
    details: Sender = Sender()  # noqa: RUF009 (it is frozen)
    logos: tuple[str, ...] = ()
    enrolled: bool = False
    """The ledger also names senders that have since been removed."""
    fault: str | None = None
    """What is wrong with its sender.toml."""
    learned: LearnedSender | None = None
    in_gallery: bool = False

    @property
    def name(self) -> str:
        return self.details.name or (self.learned.name if self.learned else self.key)

    @property
    def department(self) -> str | None:
        """Where its mail goes."""
        learns = self.learned and not self.details.always_review
        return self.details.department or (self.learned.department if self.learned and learns else None)

    @property
    def guess(self) -> str | None:
        return self.department or (self.learned.guess if self.learned else None)


def label_of(field: str) -> str:
    """What a sentence calls a field of Sender."""
    return _LABELS.get(field, field)


def read_senders(mailroom: Mailroom, keys: Iterable[str | None]) -> dict[str, Entry]:
    wanted = list(dict.fromkeys(filter(None, keys)))
    learned = learned_senders(mailroom.ledger, wanted)
    with ThreadPoolExecutor(8) as pool:  # On S3 each is two round trips.
        entries = pool.map(partial(_read, mailroom), wanted, map(learned.get, wanted))
        return {entry.key: entry for entry in entries}


def enrolled_sender(mailroom: Mailroom, key: str) -> Entry | None:
    """For a key from a request, which must not lead out of the gallery."""
    if key.startswith(".") or "/" in key or "\0" in key or len(key.encode()) > LONGEST_FILE_NAME:
        return None
    entry = read_senders(mailroom, [key])[key]
    return entry if entry.enrolled else None


def _read(mailroom: Mailroom, key: str, learned: LearnedSender | None) -> Entry:
    home = mailroom.gallery_folder / key
    files = _files_in(home)
    logos = tuple(name for name in files if PurePosixPath(name).suffix.lower() in LOGO_SUFFIXES)
    details, fault = Sender(), None
    for file in (home / name for name in files if name.lower() == SENDER_FILE):
        try:
            details = parse_toml(Sender, file.read_bytes(), file)
            if spelled := mailroom.settings.department_called(details.department or ""):
                details = details.model_copy(update={"department": spelled})
        except SetupError as error:
            fault = str(error)
    logos, in_gallery = logos + tuple(learned.logos if learned else ()), home.is_dir()
    return Entry(key, details, logos, in_gallery or bool(learned), fault, learned, in_gallery)


def _files_in(folder: Place) -> list[str]:
    """One listing, where `iterdir` and `is_dir` would ask S3 again for each entry."""
    place = UPath(folder)
    try:
        listing = place.fs.ls(place.path, detail=True)
    except (FileNotFoundError, NotADirectoryError):
        return []
    names = (entry["name"].rpartition("/")[2] for entry in listing if entry["type"] == "file")
    return sorted((name for name in names if name and not name.startswith(".")), key=str.casefold)

"""Change the gallery. The next run uses it, and looks at the waiting mail again."""

import difflib
import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

from PIL import Image

from logospot_ops.languages.names import is_a_name
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import make_folder, remove, remove_folder, write_whole
from logospot_ops.mailroom.storage.locations import Place
from logospot_ops.mailroom.storage.pages import png
from logospot_ops.senders.editing import GalleryRefusal, as_toml, extended, folder_name, revised
from logospot_ops.senders.importing import Import, Importer
from logospot_ops.senders.sender import SENDER_FILE, Sender
from logospot_ops.senders.supplier_columns import parse_choices
from logospot_ops.senders.supplier_table import read_table
from logospot_ops.spotting.logo_image import decode_logo

_KEPT_AS_IT_IS: dict[str | None, str] = {"PNG": ".png", "JPEG": ".jpg", "GIF": ".gif", "WEBP": ".webp"}


def sender_key(mailroom: Mailroom, name: str) -> str:
    """The folder of the sender so called, or a new one: "Acme Bank" is acme-bank."""
    if name not in mailroom.registry.senders and len(keys := mailroom.registry.keys_called(name)) > 1:
        raise GalleryRefusal(f"Several senders are called {name}. Name one by its key: {', '.join(keys)}.")
    if key := mailroom.registry.key_of(name):
        return key
    raise GalleryRefusal("A sender's name needs at least one letter or digit.")


def details_after_enrolling(
    mailroom: Mailroom, name: str, department: str | None, phrases: Iterable[str], ignore: bool = False
) -> Sender:
    """Enrolling adds to what is known of a sender. What it leaves empty stays as it was."""
    key = sender_key(mailroom, name)
    _check_file(mailroom, key)
    name = mailroom.registry.name_of(key) if key in mailroom.registry.senders else name
    known = mailroom.enrolled.senders.get(key) or Sender(name=name if name != key else None)
    spelled = mailroom.settings.department_called
    if not department or (spelled(department) and spelled(department) == spelled(known.department or "")):
        department = known.department
    else:
        department = spelled(department) or department
    return revised(extended(known, phrases=phrases), department=department, ignore=ignore or known.ignore)


def add_logo(mailroom: Mailroom, key: str, image: bytes, person: str) -> Place:
    """Store an image that `check_logo` has read. It is named by content, so that no logo is overwritten."""
    suffix = _KEPT_AS_IT_IS.get(Image.open(BytesIO(image)).format)
    if not suffix:
        image, suffix = png(decode_logo(image).pixels), ".png"
    path = _home(mailroom, key) / f"logo-{hashlib.sha256(image).hexdigest()[:8]}{suffix}"
    make_folder(path.parent, 0o777)
    write_whole(path, BytesIO(image))
    _record(mailroom, person, f"Added the logo {path.name} to {key}.")
    return path


def save_sender(mailroom: Mailroom, key: str, sender: Sender, person: str) -> None:
    role = "ignored" if sender.ignore else f"for {sender.department or 'review'}"
    save_senders(mailroom, {key: sender}, person, f"Saved the sender {key}, {role}.")


def save_senders(mailroom: Mailroom, senders: Mapping[str, Sender], person: str, what: str) -> None:
    """Write each sender.toml or, after an error, none. `what` is the line for the gallery's history."""
    for key, sender in senders.items():
        check_sender(mailroom, key, sender)
    replaced: dict[Place, bytes | None] = {}

    def write(key: str) -> None:
        path = _home(mailroom, key) / SENDER_FILE
        before = None
        with suppress(FileNotFoundError):
            before = path.read_bytes()
        text = as_toml(senders[key], (before or b"").decode("utf-8-sig"))
        replaced[path] = before
        make_folder(path.parent, 0o777)
        write_whole(path, BytesIO(text.encode()))

    with mailroom.ledger.lock("gallery"):
        try:
            with ThreadPoolExecutor(16) as pool:  # Each waits for the disk, or for S3.
                list(pool.map(write, senders))
            _record(mailroom, person, what)
        except BaseException:
            _put_back(mailroom, replaced)
            raise


def _put_back(mailroom: Mailroom, replaced: Mapping[Place, bytes | None]) -> None:
    """New files go first, which makes room on a full disk."""
    for path, before in sorted(replaced.items(), key=lambda item: item[1] is not None):
        with suppress(OSError):
            if before is not None:
                write_whole(path, BytesIO(before))
                continue
            remove(path)
            if isinstance(path, Path) and path.parent.name not in mailroom.registry.senders:
                path.parent.rmdir()


def import_suppliers(
    mailroom: Mailroom,
    data: bytes,
    person: str,
    *,
    columns: Iterable[str] = (),
    department: str | None = None,
    dry_run: bool = False,
) -> Import:
    """Add or update senders from a supplier list, as CSV or a workbook. One bad row refuses it all.

    `columns` are texts such as "iban=Bank account". `department` is for senders who would have none.
    """
    spelled = partial(_spelled_department, mailroom)
    importer = Importer(mailroom.registry, spelled, is_a_name, partial(check_sender, mailroom))
    result = importer.changes(read_table(data, parse_choices(columns)), department)
    if not dry_run and (changed := result.added | result.updated):
        save_senders(mailroom, changed, person, f"Imported a supplier list: {result.summary}")
    return result


def check_sender(mailroom: Mailroom, key: str, sender: Sender) -> None:
    """Raise GalleryRefusal if it could not be saved."""
    _home(mailroom, key)
    _check_file(mailroom, key)
    if sender.department:
        _spelled_department(mailroom, sender.department)
    registry = mailroom.registry
    is_renamed = key in registry.senders and sender.name != registry.name_of(key)
    if sender.name and is_renamed and (called := registry.keys_called(sender.name)) and key not in called:
        raise GalleryRefusal(
            f"Another sender is called {sender.name}. Choose another name, or merge the two."
        )
    before = registry.senders.get(key, Sender()).phrases
    for phrase in sender.phrases:
        if phrase not in before and not is_a_name(phrase):
            raise GalleryRefusal(
                f"Anyone's letter may say {phrase!r}, so it cannot name a sender. Give the name as the "
                "letterhead prints it. To route by such a word, add a rule to mailroom.toml."
            )


def remove_logo(mailroom: Mailroom, key: str, name: str, person: str) -> None:
    registry = mailroom.registry
    if f"{key}/{name}" not in [*registry.faults, *(f"{logo.sender}/{logo.name}" for logo in registry.logos)]:
        raise GalleryRefusal(f"{key} has no logo {name}.")
    remove(_home(mailroom, key) / name)
    _record(mailroom, person, f"Removed the logo {name} from {key}.")


def remove_sender(mailroom: Mailroom, key: str, person: str) -> None:
    check_removable(mailroom, key)
    remove_folder(_home(mailroom, key))
    _record(mailroom, person, f"Removed the sender {key}.")


def check_removable(mailroom: Mailroom, key: str) -> None:
    if key not in mailroom.registry.senders:
        raise GalleryRefusal(f"There is no sender {key}.")
    if any(rule.sender == key for rule in mailroom.settings.rules):
        raise GalleryRefusal(f"A rule in mailroom.toml names {key}. Remove the rule first.")


def _spelled_department(mailroom: Mailroom, name: str) -> str:
    """The department as mailroom.toml spells it. An unknown one is refused."""
    if department := mailroom.settings.department_called(name):
        return department
    nearest = difflib.get_close_matches(name, mailroom.settings.departments, n=1, cutoff=0)
    raise GalleryRefusal(f"There is no department {name!r}. Did you mean {nearest[0]!r}?")


def _check_file(mailroom: Mailroom, key: str) -> None:
    if fault := mailroom.registry.faults.get(f"{key}/{SENDER_FILE}"):
        raise GalleryRefusal(fault)  # Saving would drop what could not be read.


def _home(mailroom: Mailroom, key: str) -> Place:
    if key not in mailroom.registry.senders and (not key or key != folder_name(key)):
        raise GalleryRefusal(f"{key!r} cannot name a sender's folder.")
    return mailroom.gallery_folder / key


def _record(mailroom: Mailroom, person: str, what: str) -> None:
    with mailroom.ledger.session() as session:
        note(session, None, Actor(person=person), what)

"""A destination's folder: stage a file out of sight, then publish it under a name that nobody else has."""

import os
from pathlib import Path
from typing import IO, Protocol

from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import sha256_of
from logospot_ops.mailroom.storage.files import (
    PRIVATE_FOLDER,
    make_folder,
    rename_new,
    upload_new,
    write_whole,
)
from logospot_ops.mailroom.storage.locations import Place


class Outbox(Protocol):
    def is_taken(self, name: str) -> bool: ...

    def stage(self, key: str, content: IO[bytes]) -> None: ...

    def publish(self, key: str, content: IO[bytes], name: str) -> None:
        """Does nothing the second time. Raises FileExistsError if another file has the name."""
        ...


class FolderOutbox:
    """Exactly once: the rename uses the staged file up, wherever the department then moves it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def is_taken(self, name: str) -> bool:
        return os.path.lexists(self._folder / name)

    def stage(self, key: str, content: IO[bytes]) -> None:
        write_whole(self._staged(key), content, locked=True)

    def publish(self, key: str, content: IO[bytes], name: str) -> None:
        if self._staged(key).exists():
            rename_new(self._staged(key), self._folder / name)

    def _staged(self, key: str) -> Path:
        return self._folder / f".logospot-{key}"


class BucketOutbox:
    """At least once, under one name: an upload appears whole, but leaves no trace once it is taken away."""

    def __init__(self, folder: Place) -> None:
        self._folder = folder

    def is_taken(self, name: str) -> bool:
        return (self._folder / name).exists()

    def stage(self, key: str, content: IO[bytes]) -> None:
        pass

    def publish(self, key: str, content: IO[bytes], name: str) -> None:
        if not self.is_taken(name):
            upload_new(self._folder / name, content)
        elif not holds(self._folder / name, sha256_of(content)):
            raise FileExistsError(name)


def open_outbox(mailroom: Mailroom, destination: str) -> Outbox:
    folder, inbox = mailroom.folder(destination), mailroom.inbox
    if not isinstance(folder, Path):
        return BucketOutbox(folder)
    if not folder.is_dir():
        # A folder that we create is open to nobody who cannot read the inbox.
        make_folder(folder, PRIVATE_FOLDER | _readers(inbox))
    return FolderOutbox(folder)


def holds(path: Place, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return sha256_of(file) == sha256


def _readers(inbox: Place) -> int:
    mode = inbox.stat().st_mode if isinstance(inbox, Path) and inbox.is_dir() else 0
    return sum(mode & rights for rights in (0o070, 0o007) if mode & rights & 0o444)

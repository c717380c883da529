"""The original bytes of all mail, by content."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from logospot_ops.mailroom.storage.files import PRIVATE_FILE, PRIVATE_FOLDER, make_folder, remove, write_whole
from logospot_ops.mailroom.storage.locations import Place

ARCHIVE_LOCK = "archive"
"""Held from keeping a file until the ledger names it, so that a purge cannot come between the two."""


@dataclass(frozen=True)
class Snapshot:
    """A copy that no scanner can change, so that its digest is true."""

    sha256: str
    size: int
    file: IO[bytes]


@contextmanager
def snapshot(source: IO[bytes]) -> Iterator[Snapshot]:
    with tempfile.SpooledTemporaryFile(max_size=16 << 20) as copy:
        shutil.copyfileobj(source, copy)
        size = copy.tell()
        copy.seek(0)
        yield Snapshot(sha256_of(copy), size, copy)


def sha256_of(file: IO[bytes]) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


@dataclass(frozen=True)
class Archive:
    folder: Place

    def path(self, sha256: str) -> Place:
        return self.folder / sha256[:2] / sha256

    def keep(self, content: Snapshot) -> None:
        path = self.path(content.sha256)
        if not path.exists():
            make_folder(path.parent, PRIVATE_FOLDER)
            content.file.seek(0)
            write_whole(path, content.file, mode=PRIVATE_FILE, locked=True)

    def purge(self, sha256: str) -> None:
        remove(self.path(sha256))

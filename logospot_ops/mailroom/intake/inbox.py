"""What an inbox offers, whether it is a folder or a bucket."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Protocol

EMPTY_HOURS = 3
"""How long a scanner may take to fill a file that it has created."""

_CLUTTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "__macosx", "$recycle.bin", "lost+found"}
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", "~")


def is_clutter(name: str) -> bool:
    """Whether a file or folder is a system's own, or a transfer under its temporary name."""
    name = name.lower()
    return name.startswith((".", "~$")) or name in _CLUTTER or name.endswith(_UNFINISHED)


def has_settled(age: float, size: int, settle_seconds: float) -> bool:
    if size == 0:
        return age >= EMPTY_HOURS * 3600
    return settle_seconds == 0 or age >= settle_seconds


@dataclass(frozen=True)
class Claim:
    """A file that intake has taken in hand."""

    arrival: str
    source: str
    """Its path within the inbox."""
    location: str
    version: object
    """Equal for as long as the content is."""


class Inbox(Protocol):
    left_behind: list[str]
    """Why files that were ready could not be claimed."""

    def count(self) -> int: ...

    def claim(self) -> Iterator[Claim]:
        """Claim the ready files one by one, oldest first."""
        ...

    def open(self, claim: Claim) -> IO[bytes]: ...

    def unchanged(self, claim: Claim) -> bool: ...

    def remove(self, claim: Claim) -> None: ...

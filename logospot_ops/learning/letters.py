"""What is kept of a letter that people filed, and of what they said about it."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.kinds import Kind
from logospot_ops.senders.letterhead import Letterhead

SURE = 92


class How(StrEnum):
    """What a person did. The first five file a letter."""

    FOLDER = "folder"
    REVIEW = "review"
    ALWAYS = "always"
    MOVED = "moved"
    CORRECTION = "correction"
    UNDONE = "undone"
    """Takes back the filing before it."""
    TAKEN = "taken"
    """Took it out of the review folder, to no department's."""
    NAMED = "named"
    """Gave the letter's learned sender an entry in the gallery."""
    MERGED = "merged"
    """Merged the letter's sender into another."""
    REMOVED = "removed"


@dataclass(frozen=True)
class Filing:
    order: int
    """Rises with time. A letter that lay in two folders has two filings of one order."""
    how: How
    department: str | None = None
    sender: str | None = None
    """The name or key that the person gave. In a correction, the key whose learned route was wrong."""


@dataclass(frozen=True)
class WordHashes:
    """Short hashes of a page's words: enough to tell another letter from another copy, and no more."""

    read: frozenset[int] = frozenset()
    sure: frozenset[int] = frozenset()

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "WordHashes":
        """OCR may join two words, so each pair counts as read too."""
        words = [
            (re.sub(r"\W", "", word.lower()), confidence)
            for line in lines
            for word, confidence in zip(line.text.split(), line.confidences, strict=True)
        ]
        sure = [
            word for word, confidence in words if confidence == 100 or (confidence >= SURE and len(word) > 3)
        ]
        read = [word for word, _ in words]
        pairs = map("".join, pairwise(read))
        return cls(frozenset(map(_hash, [*read, *pairs])), frozenset(map(_hash, sure)))

    @classmethod
    def of_text(cls, text: str) -> "WordHashes":
        return cls(*[frozenset(map(_hash, text.split()))] * 2)

    def differs_from(self, other: "WordHashes") -> bool:
        """Each has a word that the other lacks. A stamp or a note on one copy does not make two letters."""
        are_unlike = 2 * len(self.read & other.read) < min(len(self.read), len(other.read))
        return are_unlike or bool(self.sure - other.read and other.sure - self.read)


@dataclass(frozen=True)
class Mark:
    """A picture in a letter's head, once it was compared with those of earlier letters."""

    name: str
    likes: tuple[str, ...] = ()
    """Labels, which it shares with the marks that are the same logo."""
    found: bool = False
    """It was found on another letter, so it is cut well enough to search for."""
    plain: bool = False
    enrolled: str | None = None
    """The sender whose logo in the gallery it is."""
    variant: bool = False
    """It was cut as a variant of an enrolled logo of the letter's sender."""
    unrivalled: bool = False
    """It is a variant that no other sender's logo resembles. False again until a change is checked."""
    removed: bool = False
    """A person removed it from the Gallery."""


@dataclass(frozen=True)
class Letter:
    id: str
    name: str
    title: str
    """The name in its letterhead, as it is printed."""
    letterhead: Letterhead
    wording: WordHashes
    marks: tuple[Mark, ...] = ()
    recognised: str | None = None
    """The gallery's sender whom it names."""
    key: str | None = None
    """The sender that it was last counted to, so that keys last."""
    filings: tuple[Filing, ...] = ()
    kind: Kind | None = None
    """None if it could not be read, is personal, or was studied before kinds were told."""
    routed_as: str | None = None
    """The sender that its document has now, if that is routed."""
    corrected: bool = False
    """A person changed its document's route."""


def _hash(word: str) -> int:
    return zlib.crc32(word.encode()) >> 12

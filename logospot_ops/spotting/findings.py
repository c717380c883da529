"""From a file to what its logos say about the sender."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from logospot_ops.documents.reading import read_pages
from logospot_ops.errors import UnreadableDocument
from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.match import Match, Spotter
from logospot_ops.spotting.verdict import judge


class PageMatches(NamedTuple):
    number: int
    matches: list[Match]
    """With boxes in the file's own units."""


@dataclass(frozen=True)
class Finding:
    """What one file's logos say. Boxes are in the file's own units: pixels of an image, points of a PDF."""

    file: str
    sender: str | None = None
    """None if no logo counts, if several senders' logos do, or on a near tie."""
    page: int | None = None
    """The first page with a logo that counts, else the page of `best`."""
    best: Match | None = None
    """The sender's match, or else the best guess."""
    logos: tuple[Match, ...] = ()
    """Every sender's match that counts on that page, then the near ties."""
    error: str | None = None
    """Why the file could not be read."""


def search_pages(file: str, spotter: Spotter) -> Iterator[PageMatches]:
    """Raises UnreadableDocument, also for a file that is missing."""
    try:
        if Path(file).is_dir():
            raise UnreadableDocument("This is a folder. Name the files in it.")
        for page in read_pages(Path(file)):
            matches = [replace(match, box=match.box.scaled(*page.unit)) for match in spotter.spot(page.image)]
            yield PageMatches(page.number, matches)
    except (FileNotFoundError, PermissionError) as error:
        raise UnreadableDocument(f"The file cannot be opened: {error.strerror}.") from None


def conclude(file: str, pages: Iterable[PageMatches], gallery: Gallery, threshold: float) -> Finding:
    """The first page with a logo decides, and no further page is taken from `pages`."""
    unsure = Finding(file)
    for number, matches in pages:
        verdict = judge(matches, gallery, threshold)
        if verdict.counted:
            return Finding(file, verdict.sender, number, verdict.guess, verdict.counted + verdict.ties)
        if verdict.guess and (unsure.best is None or verdict.guess.score > unsure.best.score):
            unsure = Finding(file, page=number, best=verdict.guess)
    return unsure

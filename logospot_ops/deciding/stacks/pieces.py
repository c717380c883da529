"""Share a file's pages among its letters."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from logospot_ops.deciding.decision import Piece, SpottedPage
from logospot_ops.deciding.stacks.edges import Edges

SURELY_GOES_ON, CUT, SURELY_STARTS = 0.05, 0.5, 0.9
"""Chances of a start. Between the outer two, the edge is doubtful."""
LONGEST_STEM = 200
"""In bytes, so that the limit on a file's name never cuts the pages off."""


def has_separators(pages: Sequence[SpottedPage]) -> bool:
    """And something to separate."""
    return any(page.separator for page in pages) and any(not (p.separator or p.blank) for p in pages)


def cut(pages: Sequence[SpottedPage], edges: Edges) -> list[Piece]:
    """At the separator sheets if there are any, else wherever a letter starts."""
    return _between_separators(pages) if has_separators(pages) else at_starts(pages, edges)


def at_starts(pages: Sequence[SpottedPage], edges: Edges, known: Collection[int] = ()) -> list[Piece]:
    """A blank page stays with the page before it. Letters surely start on the pages in `known`."""
    pieces = [Piece(pages=[], edges="sure")]
    letter: list[SpottedPage] = []
    logos: set[str] = set()
    for page in pages:
        if letter and not page.blank:
            is_anothers = page.number in known or (logos and edges.logos(page) - logos)
            chance = 1.0 if is_anothers else edges.chance(letter[-1], page)
            # A cover sheet mostly belongs to what follows, however unlike they are.
            is_covered = chance >= CUT and len(letter) == 1 and edges.is_cover_sheet(letter[0])
            if is_covered or SURELY_GOES_ON < chance < SURELY_STARTS:
                pieces[-1]["edges"] = "doubtful"
            if chance >= CUT and not is_covered:
                pieces.append(Piece(pages=[], edges="doubtful" if chance < SURELY_STARTS else "sure"))
                letter, logos = [], set()
        pieces[-1]["pages"].append(page.number)
        if not page.blank:
            letter.append(page)
            logos |= edges.logos(page)
    return pieces


def first_other_letter(
    pages: Sequence[SpottedPage], edges: Edges, is_the_senders: Callable[[SpottedPage], bool]
) -> SpottedPage | None:
    """The page on which another sender's letter starts. `pages` leaves out the blank ones."""
    logos = edges.logos(pages[0])
    for before, page in pairwise(pages):
        repeats_the_logo = logos & edges.logos(page)
        starts = not repeats_the_logo and edges.chance(before, page) >= CUT
        if starts and not is_the_senders(page):
            return page
    return None


def piece_name(stack: str, pages: Sequence[int]) -> str:
    span = f"pages {pages[0]}-{pages[-1]}" if pages[1:] else f"page {pages[0]}"
    stem = PurePosixPath(stack).stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")
    return f"{stem} ({span}).pdf"


def _between_separators(pages: Sequence[SpottedPage]) -> list[Piece]:
    """A separator's blank back is dropped with it."""
    sheets = {page.number for page in pages if page.separator}
    runs = groupby(pages, lambda page: page.separator or (page.blank and page.number - 1 in sheets))
    letters = [list(run) for is_dropped, run in runs if not is_dropped]
    return [
        Piece(pages=[page.number for page in letter], edges="sure")
        for letter in letters
        if not all(page.blank for page in letter)
    ]

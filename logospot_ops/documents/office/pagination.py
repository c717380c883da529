"""Cut a section's galley into pages, and give each its header, footer and frames."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from logospot_ops.documents.office.flow import (
    Block,
    Frame,
    PageBreak,
    Paper,
    Paragraph,
    Picture,
    Row,
    Run,
    Section,
    not_read,
)
from logospot_ops.documents.office.galley import GUTTER, Galley, Mark

LARGEST_PAPER = 3000
"""In points. On more, ordinary type could not be read in the page's picture."""
BACKDROP = 0.4
"""Of the paper's height. Text runs over a frame that is taller, such as a picture of the stationery."""


class Leaf(NamedTuple):
    """One page. Its marks are runs and pictures."""

    paper: Paper
    marks: list[Mark]


def leaves(section: Section) -> Iterator[Leaf]:
    """Set a section's pages.

    They break elsewhere than in the writer's program, which may so show a header or footer that no page of
    ours bears. Its words follow the body, to be checked like the rest.
    """
    paper = section.paper
    if not (0 < paper.measure <= paper.width <= LARGEST_PAPER and 0 < paper.height <= LARGEST_PAPER):
        raise not_read("its pages are of no usual size")
    pages = list(_pages(section, section.body))
    unborne = [
        paragraph
        for margins in (section.headers, section.footers)
        for name in sorted(margins.keys() - {_borne(margins, at + 1) for at in range(len(pages))})
        for paragraph in _words_of(margins[name])
    ]
    for marks in _pages(section, section.body + unborne) if unborne else pages:
        yield Leaf(paper, [_on_paper(mark, paper) for mark in marks])


def _pages(section: Section, body: Sequence[Block]) -> Iterator[list[Mark]]:
    paper, number = section.paper, 0
    waiting = deque(sorted(enumerate(_set(body, paper).marks), key=lambda pair: pair[1].y))
    start = 0.0
    while waiting or not number:
        number += 1
        header, footer = (
            _set(margins.get(_borne(margins, number), []), paper)
            for margins in (section.headers, section.footers)
        )
        foot = paper.height - paper.footer - footer.height
        top, bottom = max(paper.top, paper.header + header.height), min(paper.height - paper.bottom, foot)
        above = list(_placed(header.marks, paper.header, paper))
        below = list(_placed(footer.marks, foot, paper))
        taken = _fill(waiting, start, top, bottom, paper)
        yield [*above, *(mark for _, marks in sorted(taken.items()) for mark in marks), *below]
        start = waiting[0][1].y if waiting else 0


def _fill(
    waiting: deque[tuple[int, Mark]], start: float, top: float, bottom: float, paper: Paper
) -> dict[int, list[Mark]]:
    """Take what fits on one page, by its place in reading order. Lines that meet a frame go below it."""
    taken: dict[int, list[Mark]] = {}
    framed: list[Mark] = []
    cleared, down = None, top - start
    while waiting:
        place, mark = waiting[0]
        if isinstance(mark.what, PageBreak) and taken:
            break
        if framed and mark.height and mark.y != cleared:
            cleared = mark.y
            line = [other for _, other in takewhile(lambda pair: pair[1].y == waiting[0][1].y, waiting)]
            while met := [f for f in framed for other in line if _overlap(f, other.moved(0, down))]:
                down = max(each.y + each.height for each in met) + GUTTER - mark.y
        if mark.y + down + mark.height > bottom:
            if taken:
                break
            down = top - mark.y  # Empty lines make no page of their own.
        waiting.popleft()
        if not isinstance(mark.what, PageBreak):
            taken[place] = list(_placed([mark], down, paper))
        if isinstance(mark.what, Frame):
            framed += (each for each in taken[place] if each.height < BACKDROP * paper.height)
    return taken


def _overlap(one: Mark, other: Mark) -> bool:
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    return across > 0 and min(one.y + one.height, other.y + other.height) > max(one.y, other.y)


def _set(blocks: Sequence[Block], paper: Paper) -> Galley:
    return Galley(blocks, paper.left, paper.measure)


def _borne(margins: dict[str, list[Block]], number: int) -> str:
    name = "first" if number == 1 else "default" if number % 2 else "even"
    return name if name in margins else "default"


def _placed(marks: Iterable[Mark], down: float, paper: Paper) -> Iterator[Mark]:
    """The runs and pictures among the marks and in their frames, moved down."""
    for mark in marks:
        if isinstance(frame := mark.what, Frame):
            galley = Galley(frame.blocks, frame.x, frame.width)
            top = frame.y + (mark.y + down) * frame.moves
            yield from _placed(galley.marks, max(min(top, paper.height - galley.height), 0), paper)
        elif not isinstance(mark.what, PageBreak):
            yield mark.moved(0, down)


def _on_paper(mark: Mark, paper: Paper) -> Mark:
    """Move a mark in from the edge. A picture that is larger than the paper shrinks."""
    if isinstance(mark.what, Picture):
        scale = min(paper.width / max(mark.width, 1), paper.height / max(mark.height, 1), 1)
        mark = mark._replace(width=mark.width * scale, height=mark.height * scale)
    if mark.y > paper.height:
        raise not_read("some of it does not fit on its page")
    x, y = min(mark.x, paper.width - mark.width), min(mark.y, paper.height - mark.height)
    return mark._replace(x=max(x, 0), y=max(y, 0))


def _words_of(blocks: Iterable[Block]) -> Iterator[Block]:
    """The paragraphs that hold any text, out of their tables and frames and without their pictures."""
    for block in blocks:
        if isinstance(block, Row):
            yield from _words_of(inner for cell in block.cells for inner in cell.blocks)
        elif isinstance(block, Paragraph):
            runs = [item for item in block.items if isinstance(item, Run)]
            if any(run.text.strip() for run in runs):
                yield Paragraph(runs)
            yield from _words_of(b for item in block.items if isinstance(item, Frame) for b in item.blocks)

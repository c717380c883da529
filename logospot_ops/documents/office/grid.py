"""Lay a spreadsheet's cells out as rows, on paper that is wide enough for all its columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby

from logospot_ops.documents.office.flow import Block, Cell, Paper, Paragraph, Row, Run, Section, too_long

MOST_COLUMNS, MOST_CELLS = 200, 20_000
MOST_EMPTY_ROWS = 20
"""A longer gap is closed up to this."""
MARGIN = 50

Cells = Mapping[tuple[int, int], Sequence[Block]]
"""What each filled cell shows, by its row and column from 0."""


def as_section(
    cells: Cells, width_of: Callable[[int], float], spans: Mapping[tuple[int, int], int]
) -> Section:
    """`width_of` gives a column's width in points, and `spans` how many columns a merged cell covers."""
    count = max((column + 1 for _, column in cells), default=1)
    if count > MOST_COLUMNS or len(cells) > MOST_CELLS:
        raise too_long()
    count = min(
        max([count, *(place[1] + span for place, span in spans.items() if place in cells)]), MOST_COLUMNS
    )
    edges = list(accumulate(map(width_of, range(count)), initial=0.0))
    paper = Paper(max(Paper().width, edges[-1] + 2 * MARGIN), left=MARGIN, right=MARGIN, top=MARGIN)
    return Section(paper, list(_rows(cells, [edge / paper.measure for edge in edges], spans)))


def _rows(cells: Cells, edges: list[float], spans: Mapping[tuple[int, int], int]) -> Iterator[Block]:
    last = -1
    for row, group in groupby(sorted(cells), lambda place: place[0]):
        yield from [Paragraph([Run("")], after=2)] * min(row - last - 1, MOST_EMPTY_ROWS)
        last, columns, placed = row, [column for _, column in group], []
        for column, limit in zip(columns, [*(edges[each] for each in columns[1:]), 1], strict=True):
            blocks = cells[row, column]
            # Text that is flush left runs on over empty neighbours.
            is_aligned = any(isinstance(block, Paragraph) and block.align for block in blocks)
            end = edges[min(column + spans.get((row, column), 1), len(edges) - 1)] if is_aligned else limit
            placed.append(Cell(blocks, edges[column], min(end, limit) - edges[column]))
        yield Row(placed)

"""Where a page's lines stand to one another: rows, blocks and sizes. It does not look at their words."""

from bisect import bisect
from functools import cached_property
from statistics import median

from logospot_ops.documents.text.page_text import Line, PageText

LARGE = 1.3
"""Times the size of other type."""
LINE_PITCH = 2.9
"""In type sizes: lines further apart are in different blocks."""
LABEL_REACH = 0.2
"""Of the page's width: how far to the left of a line its label may end."""
LEGIBLE = 65
"""The confidence below which a word is likely a speck, handwriting or a picture."""

Block = list[Line]
"""Lines that stand closely under one another, from the top."""


class Layout:
    def __init__(self, text: PageText) -> None:
        self.text = text
        self.lines = sorted(text.lines, key=_middle)
        self.legible = [line for line in self.lines if is_legible(line)]
        self.type_size = median([line.size for line in self.legible for _ in line.confidences] or [1])
        self._middles = [_middle(line) for line in self.lines]

    @cached_property
    def blocks(self) -> list[Block]:
        """Each line goes under the nearest one above it, unless another has done so already."""
        blocks: list[Block] = []
        by_last_line: dict[Line, Block] = {}
        for line in self.lines:
            upper = self.over(line)
            if not (block := by_last_line.pop(upper, None) if upper else None):
                blocks.append(block := [])
            block.append(line)
            by_last_line[line] = block
        return blocks

    @cached_property
    def in_reading_order(self) -> list[Line]:
        """Row by row, and each row from the left, though its cells are never quite level in a scan."""
        firsts = {line: min([line, *self.row(line)], key=lambda each: each.box.x) for line in self.lines}
        return sorted(self.lines, key=lambda line: (_middle(firsts[line]), line.box.x))

    def block(self, line: Line) -> Block:
        return self._blocks_by_line[line]

    def depth(self, line: Line) -> float:
        return line.box.y / self.text.height

    def is_large(self, line: Line) -> bool:
        return line.size >= LARGE * self.type_size

    def is_centred(self, line: Line) -> bool:
        return abs(_centre(line) - self.text.width / 2) < self.text.width / 10

    def is_set_centred(self, block: Block) -> bool:
        """Whether its lines share an axis and not a left edge. A single line must be on the page's axis."""
        if len(block) == 1:
            return self.is_centred(block[0])
        lefts, centres = [line.box.x for line in block], list(map(_centre, block))
        ragged, off_axis = (median(abs(x - median(xs)) for x in xs) for xs in (lefts, centres))
        return ragged > max(off_axis, block[0].size / 2)

    def row(self, line: Line) -> list[Line]:
        """The other lines at its height, from the left."""
        near = (other for other in self._within(line, line.size) if other != line)
        level = (o for o in near if abs(_middle(o) - _middle(line)) < min(line.size, o.size))
        return sorted(level, key=lambda other: other.box.x)

    def left_of(self, line: Line) -> Line | None:
        gaps = {other: line.box.x - other.box.x - other.box.width for other in self.row(line)}
        return next((o for o in reversed(gaps) if 0 < gaps[o] < LABEL_REACH * self.text.width), None)

    def right_of(self, line: Line) -> list[Line]:
        return [other for other in self.row(line) if other.box.x > line.box.x]

    def over(self, line: Line, pitches: float = 1) -> Line | None:
        """The nearest line above it, within so many line pitches."""
        near = (
            other
            for other in self._within(line, 2 * pitches * LINE_PITCH * line.size)
            if min(line.size, other.size)
            < _middle(line) - _middle(other)
            < pitches * LINE_PITCH * (line.size + other.size) / 2
            and other.box.x < line.box.x + line.box.width
            and line.box.x < other.box.x + other.box.width
            and len(other.text) > 1
        )
        return max(near, key=_middle, default=None)

    @cached_property
    def _blocks_by_line(self) -> dict[Line, Block]:
        return {line: block for block in self.blocks for line in block}

    def _within(self, line: Line, distance: float) -> list[Line]:
        first, last = (bisect(self._middles, _middle(line) + offset) for offset in (-distance, distance))
        return self.lines[first:last]


def is_legible(line: Line) -> bool:
    """Whether most of it was read with some confidence, and that is more than a stray character."""
    read = "".join(w for w, sure in zip(line.text.split(), line.confidences, strict=True) if sure >= LEGIBLE)
    return 3 * len(read) > len(line.text) and sum(map(str.isalnum, read)) > 1


def _middle(line: Line) -> float:
    return line.box.y + line.box.height / 2


def _centre(line: Line) -> float:
    return line.box.x + line.box.width / 2

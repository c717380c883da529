"""Lay out stacked bars. All measures are percentages, so that the SVG fits any width."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count

GRID_LINES = 4
DATE_LABELS = 7


@dataclass(frozen=True)
class Block:
    series: str
    count: int
    top: float
    height: float


@dataclass(frozen=True)
class Bar:
    day: date
    left: float
    labelled: bool
    blocks: list[Block]


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    slot: float
    """The width of a day."""
    grid: dict[int, float]
    """How far from the top each round number lies."""


def stacked_bars(days: Mapping[date, Counter[str]], series: Sequence[str]) -> Chart:
    highest = max(counts.total() for counts in days.values())
    steps = (digit * 10**power for power in count() for digit in (1, 2, 3, 5))
    step = next(step for step in steps if step * GRID_LINES >= highest)
    unit, slot = 100 / (step * GRID_LINES), 100 / len(days)
    label_every = -(-len(days) // DATE_LABELS)
    bars = []
    for position, (day, counts) in enumerate(days.items()):
        top, blocks = 100.0, []
        for name in filter(counts.get, series):
            top -= counts[name] * unit
            blocks.append(Block(name, counts[name], top, counts[name] * unit))
        bars.append(Bar(day, position * slot, (len(days) - 1 - position) % label_every == 0, blocks))
    return Chart(bars, slot, {line * step: 100 - line * step * unit for line in range(GRID_LINES + 1)})

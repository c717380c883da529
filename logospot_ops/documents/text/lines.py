"""Find the lines of type in an upright picture, and read those that are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from logospot_ops.documents.limits import Limits
from logospot_ops.documents.page import CELL, Box, Grey
from logospot_ops.documents.sandbox.decoder import decode
from logospot_ops.documents.text.glyphs import Boxes, glyphs
from logospot_ops.documents.text.networks import LINE_HEIGHTS, TURN_JUDGE, Letter
from logospot_ops.documents.text.page_text import Line, Word, lines_of

CONTRAST = 30
"""In grey levels, between two pixels at the edge of a letter."""
EDGES_IN_A_ROW = 8
"""A row of pixels with fewer holds no word."""
LETTER_PIXELS, MOST_SCALE, MOST_PIXELS = 8, 0.75, 1_000_000
"""The finder sees the picture shrunk until a small letter is so high, and at most so large."""
GROWTH = 1.6
"""The finder's own factor, by which a line's core is grown to hold all of it."""
PADDING = 0.06
"""Of a line's height: the paper that the reader sees above and below it."""
RULED = 0.9
"""The share of half a strip's height that a border fills, with the gaps that a scan leaves in it."""
GRAINY = 0.3
"""Where a larger share of the columns look like borders, they are the grain of the paper."""
ASPECTS = 0.5, 150
"""Width over height. What is narrower runs down the page, and what is longer is a rule."""
JUDGED_LINES = 7


@dataclass(frozen=True)
class Strip:
    """One line that was found, levelled and cut out."""

    image: Grey
    box: Box
    """In the picture that was searched."""


def find_lines(image: Grey, limits: Limits, letters: Boxes | None = None) -> list[Strip]:
    """From the top. Blank rows and margins are left out of the search, which is dear.

    `letters` are the glyphs of the page whose top the picture is, if they have been found already.
    """
    rows, columns = _written(image)
    if not len(rows):
        return []
    written = image[rows, columns]
    heights = (glyphs(image) if letters is None else letters[letters[:, 1] < len(image)])[:, 3]
    letter_height = np.percentile(heights, 30) if len(heights) else 1
    scale = min(LETTER_PIXELS / letter_height, MOST_SCALE, np.sqrt(MOST_PIXELS / written.size))
    small = cv2.resize(written, _scaled(written.shape[::-1], scale), interpolation=cv2.INTER_AREA)
    padded = np.pad(small, [(0, -side % 32) for side in small.shape], "median")
    cores = _ask("find_type", padded, limits=limits).view(np.uint8)
    strips = []
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if strip := _cut_out(written, ((outline[:, 0] + 0.5) / scale).astype(np.float32), 1 / scale):
            x, y, width, height = strip.box
            top = int(rows.take(y + height // 2, mode="clip")) - height // 2
            strips.append(Strip(strip.image, Box(x + columns.start, top, width, height)))
    return sorted(strips, key=lambda strip: (strip.box.y + strip.box.height / 2, strip.box.x))


def read_strips(strips: Sequence[Strip], reader: Path, limits: Limits) -> tuple[Line, ...]:
    level = [strip for strip in strips if ASPECTS[0] < strip.box.width / strip.box.height < ASPECTS[1]]
    pictures = [_at_height(strip.image, LINE_HEIGHTS[reader]) for strip in level]
    readings = _ask("read_lines", pictures, reader, limits=limits) if level else []
    return lines_of(list(_words(letters, strip)) for letters, strip in zip(readings, level, strict=True))


def upright_share(strips: Sequence[Strip], limits: Limits) -> float:
    """From 0 to 1: how much of the longest lines runs from left to right, the right way up."""
    longest = sorted(strips, key=lambda strip: -max(strip.box[2:]))[:JUDGED_LINES]
    level = [
        _at_height(strip.image, LINE_HEIGHTS[TURN_JUDGE])
        for strip in longest
        if strip.box.width > strip.box.height
    ]
    starts = [np.ascontiguousarray(line[:, : 4 * len(line)]) for line in level]
    return sum(_ask("judge_turns", starts, limits=limits)) / len(longest) if level else 0.0


def _ask(function: str, *arguments: object, limits: Limits) -> Any:
    (answer,) = decode(f"text.networks:{function}", *arguments, limits=limits, title="the reader")
    return answer


def _written(image: Grey) -> tuple[NDArray[np.intp], slice]:
    """The rows and the span of columns that may hold type, with some paper around."""
    edges = _edges(image)
    is_written = (np.count_nonzero(edges, axis=1) >= EDGES_IN_A_ROW).astype(np.uint8)[:, None]
    rows = np.flatnonzero(cv2.dilate(is_written, np.ones((3 * CELL + 1, 1), np.uint8)))
    inked = np.flatnonzero(np.count_nonzero(edges[rows], axis=0) > 2)
    if not len(inked):
        return inked, slice(0)
    return rows, slice(max(int(inked[0]) - 2 * CELL, 0), int(inked[-1]) + 2 * CELL)


def _edges(image: Grey) -> NDArray[np.bool_]:
    return np.abs(image[:, 2:].astype(np.int16) - image[:, :-2]) > CONTRAST


def _cut_out(image: Grey, core: NDArray[np.float32], pixel: float) -> Strip | None:
    """Grow a line's core, level it, and trim it to its ink. `pixel` is the size of one of the finder's."""
    (x, y), sides, angle = cv2.minAreaRect(core)
    quarter_turns = round(angle / 90)
    width, height = (side + pixel for side in (sides[::-1] if quarter_turns % 2 else sides))
    if min(width, height) < 2.5 * pixel:
        return None
    growth = GROWTH * width * height / (width + height)
    size = round(width + growth), round(height + growth)
    level = cv2.getRotationMatrix2D((x, y), angle - 90 * quarter_turns if width > 3 * height else 0, 1)
    level[:, 2] += np.array([size[0] / 2 - x, size[1] / 2 - y])
    line = np.asarray(
        cv2.warpAffine(image, level, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )

    inked = np.count_nonzero(_without_upright_rules(_edges(line)), axis=1)
    middle, most = len(line) // 2, inked.max()
    top = middle - _rows_to_paper(inked[middle - 1 :: -1], most)
    bottom = middle + 1 + _rows_to_paper(inked[middle + 1 :], most)
    padding = round(PADDING * (bottom - top))
    padded = np.pad(line, ((padding, padding), (0, 0)), "edge")[top : bottom + 2 * padding]
    return Strip(
        padded, Box(round(x - size[0] / 2), round(y - size[1] / 2 + top), size[0], int(bottom - top))
    )


def _rows_to_paper(inked: NDArray[np.intp], most: int) -> int:
    """How many rows come before a blank one, or before the palest where lines touch. On grain, all."""
    is_paper = inked <= np.clip(inked.min(), most / 40, most / 3)
    return int(is_paper.argmax()) if is_paper.any() else len(inked)


def _without_upright_rules(edges: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drop the columns of a table's borders, which unlike letters run on to a strip's top or bottom."""
    wide = cv2.dilate(edges.view(np.uint8), np.ones((1, 3), np.uint8))
    upper, lower = (half.mean(axis=0) > RULED for half in np.array_split(wide, 2))
    is_rule = upper | lower
    return edges if is_rule.mean() > GRAINY else edges[:, ~is_rule]


def _at_height(line: Grey, height: int) -> Grey:
    width = max(round(line.shape[1] * height / len(line)), height)
    how = cv2.INTER_AREA if len(line) > height else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(line, (width, height), interpolation=how), np.uint8)


def _scaled(size: Sequence[int], scale: float) -> list[int]:
    return [max(round(side * scale), 1) for side in size]


def _words(letters: Sequence[Letter], strip: Strip) -> Iterator[Word]:
    """A word is as sure as its least sure letter."""
    x, y, width, height = strip.box
    half = (
        min(np.median(np.diff([letter.place for letter in letters])) * width, height) / 2
        if letters[1:]
        else height / 3
    )
    for is_space, run in groupby(letters, lambda letter: letter.character.isspace()):
        if not is_space:
            word = list(run)
            left, right = x + word[0].place * width - half, x + word[-1].place * width + half
            box = Box(round(left), y, max(round(right - left), 1), height)
            yield Word(
                "".join(each.character for each in word), box, int(99 * min(each.chance for each in word))
            )

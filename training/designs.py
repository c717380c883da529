"""Made-up logos of words, emblems and surrounds, and their relatives, which differ in one part."""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from logospot_ops.documents.page import Box, Grey
from training import marks
from training.marks import Mask

SIDE = 150
"""Of a square with a logo's area, in pixels of the artwork."""
MARGIN = 36


@dataclass(frozen=True)
class Part:
    box: Box
    mask: Mask
    tone: tuple[int, int]
    """The greys at its two ends."""
    another: Callable[[], Mask] | None = None
    """Draws what a relative has in its place. Grounds and frames have none."""
    tone_axis: int = 0


@dataclass(frozen=True)
class Design:
    shape: tuple[int, int]
    parts: tuple[Part, ...]

    @cached_property
    def artwork(self) -> Grey:
        """With MARGIN all round."""
        image = np.full(self.shape, 255, np.uint8)
        for part in self.parts:
            place = part.box.crop(image)
            cover = marks.fitted(part.mask, *place.shape) * np.float32(1 / 255)
            tones = np.linspace(*part.tone, place.shape[part.tone_axis], dtype=np.float32)
            place[:] = place + cover * (np.expand_dims(tones, 1 - part.tone_axis) - place)
        return image

    def without(self, part: Part) -> "Design":
        return replace(self, parts=tuple(other for other in self.parts if other is not part))


def design(random: Random) -> Design:
    aspect = math.sqrt(
        random.choice([0.55, 0.8, 1, 1, 1, 1.2, 1.5, 1.6, 2, 2.6, 3.5, 5, 7]) * random.uniform(0.85, 1.15)
    )
    box, composer = Box(MARGIN, MARGIN, round(SIDE * aspect), round(SIDE / aspect)), _Composer(random)
    if 0.9 < aspect < 1.45 and random.random() < 0.3:  # Where only a short name tells strangers apart.
        parts = random.choice([composer.surrounded, composer.surrounded, composer.seal])(box, 255, depth=1)
    else:
        parts = composer.compose(box, ground=255, depth=random.choice([0, 1, 1, 1, 2, 2, 2, 3]))
    return Design(
        (box.height + 2 * MARGIN, box.width + 2 * MARGIN),
        tuple(replace(part, tone_axis=random.randrange(2)) for part in parts),
    )


def relative(random: Random, logo: Design) -> Design:
    """With one part dropped, or another in its place."""

    def is_easily_missed(part: Part) -> int:
        return (part.box.height < 50) + (110 < part.tone[0] < 250)

    weights = [0.3 + bool(part.another) * (1.5 + 2 * is_easily_missed(part)) for part in logo.parts]
    part = random.choices(logo.parts, weights)[0]
    if not part.another or (len(logo.parts) > 1 and random.random() < 0.22):
        return logo.without(part)
    changed = replace(part, mask=part.another())
    return replace(logo, parts=tuple(changed if other is part else other for other in logo.parts))


def redrawn(random: Random, logo: Design) -> Design:
    """The same logo from another printer: its parts a little moved, bolder or lighter, and in other greys."""

    def moved(part: Part) -> Part:
        reach, shift = min(part.box.height // 24, 2), random.randint(-25, 25)
        box = Box(*(value + random.randint(-reach, reach) for value in part.box))
        top, bottom = (min(max(tone + shift, 0), 255) if tone < 250 else tone for tone in part.tone)
        mask = marks.reweighted(
            marks.fitted(part.mask, box.height, box.width), random.choice([-1, 0, 0, 1, reach])
        )
        return replace(part, box=box, mask=mask, tone=(top, bottom))

    return replace(logo, parts=tuple(map(moved, logo.parts)))


class _Composer:
    def __init__(self, random: Random) -> None:
        self.random, self.in_black = random, random.random() < 0.5

    def compose(self, box: Box, ground: int, depth: int) -> list[Part]:
        roll, aspect = self.random.random(), box.width / box.height
        if depth == 0 or min(box.width, box.height) < 36:
            return [self.word(box, ground) if aspect > 2.1 or roll < 0.3 else self.emblem(box, ground)]
        if roll < 0.23 and 0.7 < aspect < 1.7 and box.height > 85:
            return self.seal(box, ground, depth)
        if roll < 0.48:
            return self.surrounded(box, ground, depth)
        if roll > 0.9 and aspect > 2:  # A name whose initial reaches far below it.
            wide, high = round(box.height * self.random.uniform(0.6, 1)), self.random.uniform(0.5, 0.75)
            rest = Box(box.x + wide, box.y, box.width - wide, round(high * box.height))
            return [self.word(box._replace(width=wide), ground), self.word(rest, ground)]
        if roll < 0.55 and aspect < 2.5 and box.height > 70:  # A name across an emblem.
            name = self.word(_inner(box, 1, self.random.uniform(0.2, 0.35)), ground)
            return [self.emblem(_inner(box, self.random.uniform(0.5, 0.9), 1), ground, 0.2), name]
        return self.split(box, ground, depth)

    def split(self, box: Box, ground: int, depth: int) -> list[Part]:
        """Side by side, or one above the other."""
        random, (x, y, width, height) = self.random, box
        gap = round(random.uniform(0, 0.08) * min(SIDE, math.sqrt(width * height)))
        if random.random() < (width / height - 0.7) / 2.2:
            first = min(round(height * random.uniform(0.7, 1.3)), round(0.6 * width))
            high = max(round(height * random.choice([1, 1, 0.7, 0.5, 0.35])), 16)
            left, right = (x, x + first + gap) if random.random() < 0.75 else (x + width - first, x)
            one, other = (
                Box(left, y, first, height),
                Box(right, y + (height - high) // 2, width - first - gap, high),
            )
        else:
            second = max(round(height * random.uniform(0.13, 0.45)), 14)
            first, wide = height - second - gap, round(width * random.choice([1, 1, 1, 0.8, 0.5]))
            top, bottom = (y, y + first + gap) if random.random() < 0.7 else (y + height - first, y)
            upper = min(round(first * random.uniform(0.9, 1.9)), width) if random.random() < 0.4 else width
            one = Box(x + (width - upper) // 2, top, upper, first)
            other = Box(x + round((width - wide) * random.choice([0, 0.5, 0.5, 1])), bottom, wide, second)
        return self.compose(one, ground, depth - 1) + self.compose(other, ground, depth - 1)

    def surrounded(self, box: Box, ground: int, depth: int) -> list[Part]:
        random, tone = self.random, self.tone(ground)
        corners, room = marks.outline_of(random)
        room *= random.uniform(0.7, 0.97)
        if random.random() < 0.55:
            mask, ground = marks.surround(corners(1)), sum(tone) // 2
            if random.random() < 0.15:
                mask = np.minimum(mask, np.maximum(marks.hatching(random, 160, 160), random.randint(0, 200)))
        else:
            mask, room = marks.surround(corners(0.96), random.randint(2, 8)), 0.92 * room
            if random.random() < 0.3:
                mask = np.maximum(mask, marks.surround(corners(0.87), 2))
        return [Part(box, mask, tone), *self.held(box, room, ground, depth)]

    def seal(self, box: Box, ground: int, depth: int) -> list[Part]:
        """A legend between two rings, a wreath, or a crest, around something."""
        random, tone, roll = self.random, self.tone(ground), self.random.random()
        height, start, sweep = random.randint(15, 30), random.random(), random.choice([0.97, 0.97, 0.8, 0.5])
        if roll < 0.25:
            leaves = [np.pad(marks.icon(random), random.randint(0, 30))] * random.randint(12, 30)
            wreath = marks.in_a_circle(leaves, height, start, max(sweep, 0.8))
            return [Part(box, wreath, tone), *self.held(box, random.uniform(0.45, 0.66), ground, depth)]
        turn = np.linspace(0, 2 * np.pi, 64)
        circle = np.array([np.cos(turn), np.sin(turn)]).T
        if roll < 0.4:
            crest = np.minimum(
                marks.fitted(marks.engraving(random), 160, 160), 255 - marks.surround(80 + 42 * circle)
            )
            return [Part(box, crest, tone), *self.held(box, 0.42, ground, 1)]
        face, alphabet = marks.typeface(random), marks.ALPHABETS[0]
        text = marks.words(random, round(sweep * random.uniform(330, 560) / height) + 3, alphabet)

        def legend(text: str) -> Mask:
            return marks.in_a_circle([face.set(text)], height, start, sweep)

        def another() -> Mask:
            anew = random.random() < 0.4
            return legend(
                marks.words(random, len(text), alphabet) if anew else marks.misspelt(random, text, alphabet)
            )

        inner = 0.9 * (76 - height)
        rings = np.maximum(*(marks.surround(80 + r * circle, random.randint(1, 4)) for r in (77, inner)))
        on_rim = Part(_inner(box, 0.9, 0.9), legend(text), tone, another)
        return [Part(box, rings, tone), on_rim, *self.held(box, inner / 110, ground, depth)]

    def held(self, box: Box, room: float, ground: int, depth: int) -> list[Part]:
        """What a surround holds, which is often one line of lettering."""
        flat = depth == 1 and box.width < 2.5 * box.height and self.random.random() < 0.75
        high = max(room * self.random.uniform(0.18, 0.45), 15 / box.height) if flat else room
        return self.compose(_inner(box, room, high), ground, depth - 1)

    def word(self, box: Box, ground: int) -> Part:
        random = self.random
        length = max(round(box.width / box.height / random.uniform(0.55, 1.05)), 1)
        alphabet = string.digits if length < 3 and random.random() < 0.6 else random.choice(marks.ALPHABETS)
        face, text = marks.typeface(random), marks.words(random, length, alphabet)

        def another() -> Mask:
            if length < 3 and random.random() < 0.25:  # Many stations have a 5, and many firms an M.
                return marks.unlike(face.set(text), (marks.typeface(random).set(text) for _ in range(4)))
            if random.random() < 0.55:
                return face.set(marks.misspelt(random, text, alphabet))
            return face.set(marks.words(random, max(length + random.choice([-1, 0, 0, 0, 1]), 1), alphabet))

        return Part(box, face.set(text), self.tone(ground), another)

    def emblem(self, box: Box, ground: int, roll: float | None = None) -> Part:
        random, roll = self.random, roll or self.random.random()

        def draw() -> Mask:
            if roll < 0.42 and box.height > 50:
                return marks.shaded(random) if roll < 0.12 else marks.engraving(random)
            if roll > 0.92:
                return marks.strokes(random, random.randint(3, 6), random.choice([3, 6, 12]))
            return marks.icon(random, lines=roll > 0.78)

        mask = draw()

        def another() -> Mask:
            """Anew, or with a piece of another emblem in it."""
            other = marks.fitted(draw(), *mask.shape)
            if random.random() < 0.65:
                return other
            height, width = (round(side * random.uniform(0.45, 0.7)) for side in mask.shape)
            piece = Box(
                random.randint(0, mask.shape[1] - width), random.randint(0, len(mask) - height), width, height
            )
            mixed = mask.copy()
            piece.crop(mixed)[:] = piece.crop(other)
            return mixed if piece.crop(other).mean() > 50 else other  # An empty piece would be mere wear.

        return Part(box, mask, self.tone(ground), another)

    def tone(self, ground: int) -> tuple[int, int]:
        random = self.random
        if self.in_black:
            return (0, 0) if ground > 128 else (255, 255)
        if ground < 150:
            tone = random.choice([255, 255, random.randint(ground + 70, 255)])
        elif ground < 225 and random.random() < 0.3:
            return 255, 255
        else:
            pale = random.randint(ground // 2, ground - 55)
            tone = random.choice([0, random.randint(0, 110), random.randint(0, 110), pale, pale])
        slope = random.choice([0, 0, 0, 0, random.randint(-40, 40), random.randint(-90, 90)])
        return min(max(tone - slope, 0), 255), min(max(tone + slope, 0), 255)


def _inner(box: Box, across: float, down: float) -> Box:
    width, height = max(round(box.width * across), 8), max(round(box.height * down), 8)
    return Box(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height)

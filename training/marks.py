"""What made-up logos consist of. Each function draws a mask, in which 255 is ink."""

import json
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Mask = NDArray[np.uint8]

TEXT_FONTS = {
    "matplotlib/mpl-data/fonts/ttf/{}.ttf": "DejaVuSans DejaVuSans-Bold DejaVuSans-Bold DejaVuSerif "
    "DejaVuSerif-Bold DejaVuSerif-BoldItalic STIXGeneral STIXGeneralBolIta cmss10 cmb10 cmti10 cmtt10",
    # Helvetica, Times and Courier as ReportLab ships them, and a script. Those named twice are commoner.
    "reportlab/fonts/{}.pfb": "_a______ _a______ _ab_____ _ab_____ _ab_____ _ab_____ _abi____ _er_____ "
    "_eb_____ _eb_____ _ei_____ cob_____ callig15 callig15",
}
BOLD_ICONS = ("fontawesome6-solid-webfont-6.7.2", "materialdesignicons6-webfont-6.9.96")
LINE_ICONS = "phosphor-1.3.0"
ALPHABETS = [string.ascii_uppercase + "AEIO"] * 3 + [string.ascii_lowercase + "aeio"] * 2
EM = 48


@dataclass(frozen=True)
class Typeface:
    font: Path
    spacing: int = 0
    weight: int = 0
    slant: float = 0
    hollow: bool = False

    def set(self, text: str) -> Mask:
        gap = np.zeros((2 * EM, self.spacing + self.weight), np.uint8)
        line = np.hstack(
            [piece for character in f" {text} " for piece in (_glyph(self.font, character), gap)]
        )
        if self.slant:
            line = _warped(line, [[1, -self.slant, self.slant * EM], [0, 1, 0]], line.shape)
        if self.weight:
            line = _thickened(line, self.weight)
        return cropped(_thickened(line, 3) - line if self.hollow else line)


def typeface(random: Random, plain: bool = False) -> Typeface:
    fonts = [_installed(path.format(name)) for path, names in TEXT_FONTS.items() for name in names.split()]
    if plain:
        return Typeface(random.choice(fonts))
    spacing, weight = random.choice([0, 0, 0, 2, 5, 14]), random.choice([0, 0, 0, 1, 2, 4])
    return Typeface(
        random.choice(fonts), spacing, weight, 0.25 * (random.random() < 0.1), random.random() < 0.12
    )


def words(random: Random, length: int, alphabet: str) -> str:
    text = random.choices(alphabet, k=length)
    for place in range(random.randint(4, 9), length - 2, random.randint(5, 9)):
        text[place] = " "
    return "".join(text)


def misspelt(random: Random, text: str, alphabet: str) -> str:
    """With other letters in a few places, and in one only if it is short."""
    letters = list(text)
    for place in random.sample(range(len(text)), 1 + len(text) // random.choice([3, 5, 6])):
        letters[place] = random.choice(alphabet.replace(text[place], ""))
    return "".join(letters)


def icon(random: Random, lines: bool = False) -> Mask:
    font, characters = _icons(LINE_ICONS if lines else random.choice(BOLD_ICONS))
    mask = font.getmask(random.choice(characters))
    image = cropped(np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]))
    return np.ascontiguousarray(np.rot90(image, random.choice([0, 0, 1, 2, 3])))


def strokes(random: Random, count: int, width: int, size: int = 128) -> Mask:
    """Swooshes, flourishes or handwriting."""
    mask, along = np.zeros((size, size), np.uint8), np.linspace(0, 1, 24)[:, None]
    for _ in range(count):
        a, b, c, d = np.array([random.uniform(0, size) for _ in range(8)]).reshape(4, 2)
        curve = (1 - along) ** 3 * a + 3 * along * (1 - along) * ((1 - along) * b + along * c) + along**3 * d
        cv2.polylines(mask, [curve.astype(np.int32)], False, 255, width, cv2.LINE_AA)
    return cropped(mask)


def engraving(random: Random) -> Mask:
    """Figures that overlap, in outline or hatched, as in a crest or a portrait."""
    mask, width = np.zeros((160, 160), np.uint8), random.choice([1, 2, 2, 3])
    for number in range(random.randint(2, 7)):
        side = random.randint(45, 100) if number else random.randint(100, 160)
        x, y = random.randint(0, 160 - side), random.randint(0, 160 - side)
        figure, place = fitted(icon(random), side, side), mask[y : y + side, x : x + side]
        filling = hatching(random, side, side) if random.random() < 0.45 else 255 * (random.random() < 0.25)
        outline = figure - (255 - _thickened(np.pad(255 - figure, 4, constant_values=255), width)[4:-4, 4:-4])
        place[:] = np.maximum(
            np.minimum(place, 255 - figure), np.maximum(outline, np.minimum(figure, filling))
        )
    if random.random() < 0.4:
        mask[:, 80:] = mask[:, 79::-1]
    return cropped(mask)


def shaded(random: Random) -> Mask:
    """An engraving in fine-grained half tones, which no two scanners render alike."""
    noise = np.random.default_rng(random.getrandbits(32))
    tones = sum(
        cv2.resize(noise.normal(0, depth, (cells, cells)), (160, 160), interpolation=cv2.INTER_CUBIC)
        for cells, depth in ((5, 55), (14, 35), (70, 30))
    )
    lines, figure = fitted(engraving(random), 160, 160), fitted(icon(random), 160, 160)
    inside = np.maximum(cv2.blur(_thickened(lines, 8), (9, 9)), figure) / 255
    return np.clip(inside * (random.uniform(70, 150) + tones + 0.4 * lines), 0, 255).astype(np.uint8)


def unlike(mask: Mask, others: Iterable[Mask]) -> Mask:
    """The one of `others` that differs most from it."""
    return max(others, key=lambda other: cv2.absdiff(mask, fitted(other, *mask.shape)).sum())


def hatching(random: Random, height: int, width: int) -> Mask:
    y, x = np.indices((height, width), np.float32)
    turn, pitch = random.choice([0, np.pi / 2, random.uniform(0, np.pi)]), random.uniform(0.5, 1.8)
    waves = np.sin(
        pitch * (x * np.cos(turn) + y * np.sin(turn)) + random.uniform(0, 4) * np.sin(x / 9 + y / 13)
    )
    return np.clip((waves + random.uniform(-0.6, 0.5)) * 400 + 128, 0, 255).astype(np.uint8)


def outline_of(random: Random) -> tuple[Callable[[float], NDArray], float]:
    """A box, tile, oval, diamond, star or shield: its corners at a scale, and the share that it can hold."""
    turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    power: float | NDArray
    power, room = random.choice([(60, 0.92), (60, 0.92), (8, 0.85), (2, 0.7), (2, 0.7), (2, 0.7), (1, 0.5)])
    if random.random() < 0.12:
        power, room = np.where(np.sin(turn) > 0, 1.5, 12), 0.62
    radius = (np.abs(np.cos(turn)) ** power + np.abs(np.sin(turn)) ** power) ** (-1 / power)
    if room == 0.7 and random.random() < 0.15:
        radius, room = radius * (1 - 0.15 * np.abs(np.arange(96) % 6 - 3) / 3), 0.6
    return lambda scale: 80 + 79 * scale * (radius * [np.cos(turn), np.sin(turn)]).T, room


def surround(corners: NDArray, width: int = 0) -> Mask:
    """Solid, unless a line's width is given."""
    mask, points = np.zeros((160, 160), np.uint8), [(corners * 16).astype(np.int32)]
    if width:
        cv2.polylines(mask, points, True, 255, width, cv2.LINE_AA, 4)
    else:
        cv2.fillPoly(mask, points, 255, cv2.LINE_AA, 4)
    return mask


def in_a_circle(pieces: list[Mask], height: int, start: float, sweep: float) -> Mask:
    """A seal's legend or a wreath's leaves, along the rim. Angles are shares of a turn."""
    length = round(2 * np.pi * (80 - height / 2))
    band = np.zeros((height, length), np.uint8)
    band[:, : int(sweep * length)] = fitted(np.hstack(pieces), height, int(sweep * length))
    y, x = np.indices((160, 160), np.float32) - 79.5
    along = (np.arctan2(y, x) / (2 * np.pi) - start) % 1 * length
    return np.asarray(cv2.remap(band, along.astype(np.float32), 79.5 - np.hypot(x, y), cv2.INTER_LINEAR))


def reweighted(mask: Mask, by: int) -> Mask:
    """With strokes a pixel wider or narrower."""
    return _thickened(mask, by) if by >= 0 else 255 - _thickened(255 - mask, -by)


def fitted(mask: Mask, height: int, width: int) -> Mask:
    method = cv2.INTER_AREA if height < len(mask) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(mask, (max(width, 1), max(height, 1)), interpolation=method))


def cropped(mask: Mask) -> Mask:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width] if width else np.zeros((1, 1), np.uint8)


def _thickened(mask: Mask, by: int) -> Mask:
    return np.asarray(cv2.dilate(mask, np.ones((by + 1, by + 1), np.uint8)))


def _warped(mask: Mask, matrix: list[list[float]], shape: tuple[int, ...]) -> Mask:
    return np.asarray(cv2.warpAffine(mask, np.array(matrix, float), shape[::-1]))


@cache
def _glyph(font: Path, character: str) -> Mask:
    face = ImageFont.truetype(font, EM, layout_engine=ImageFont.Layout.BASIC)
    image = Image.new("L", (max(round(face.getlength(character)), 1), 2 * EM))
    ImageDraw.Draw(image).text((0, 1.3 * EM), character, 255, face, anchor="ls")
    return np.asarray(image)


@cache
def _icons(name: str) -> tuple[ImageFont.FreeTypeFont, list[str]]:
    codes = json.loads(
        _installed("qtawesome/fonts/{}-charmap-{}.json".format(*name.rsplit("-", 1))).read_text()
    )
    font = ImageFont.truetype(
        _installed(f"qtawesome/fonts/{name}.ttf"), 110, layout_engine=ImageFont.Layout.BASIC
    )
    return font, [chr(int(code, 16)) for code in codes.values()]


@cache
def _installed(path: str) -> Path:
    """A file of a package, which is not imported."""
    spec = find_spec(path.split("/")[0])
    assert spec and spec.origin, "Training needs the package's `train` extra."
    return Path(spec.origin).parent.parent / path

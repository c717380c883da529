"""What happens to a logo between its artwork and a page image: neighbours, printers, copiers and scanners."""

import math
from dataclasses import dataclass
from functools import cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from logospot_ops.documents.page import Box, Grey
from training import marks


def with_neighbours(random: Random, artwork: Grey, logo: Box) -> Grey:
    """Small print and rules."""
    ink, side = np.zeros_like(artwork), math.sqrt(logo.width * logo.height)
    for where in random.sample("LRRTBB", random.choice([0, 1, 1, 2])):
        size = max(round(min(side, 1.5 * logo.height) * random.uniform(0.05, 0.12)), 5)
        text = paragraph(random, size, random.randint(2, 7) if where in "LR" else 1)
        gap = round(side * (0.01 + 0.15 * random.random() ** 2))
        height, width = text.shape
        x = logo.x + round(random.uniform(-0.2, 0.2) * logo.width + random.random() * (logo.width - width))
        y = logo.y + round(random.uniform(-0.1, 1.1) * (logo.height - height))
        x = {"L": logo.x - gap - width, "R": logo.x + logo.width + gap}.get(where, x)
        y = {"T": logo.y - gap - height, "B": logo.y + logo.height + gap}.get(where, y)
        _stamp(ink, text, x, y)
    for _ in range(random.choice([0, 0, 1, 4])):  # In an empty corner of the logo's box.
        text = paragraph(random, max(round(side * random.uniform(0.04, 0.09)), 5), random.choice([1, 1, 2]))
        x, y = logo.x + random.choice([0, logo.width]), logo.y + random.choice([0, logo.height - len(text)])
        x -= round(text.shape[1] * random.uniform(0.1, 0.9))
        if Box(x - 2, y - 2, text.shape[1] + 4, len(text) + 4).crop(artwork).min(initial=255) == 255:
            _stamp(ink, text, x, y)
            break
    if random.random() < 0.3:
        left, top, right, bottom = (random.choice([random.randint(6, 30), 999, 999]) for _ in range(4))
        corner = (logo.x + logo.width + right, logo.y + logo.height + bottom)
        cv2.rectangle(ink, (logo.x - left, logo.y - top), corner, 255, random.choice([1, 1, 2, 3, 6]))
    elif random.random() < 0.1:
        gap, width = random.randint(1, 8), random.randint(1, 6)
        y = random.choice([logo.y - gap - width, logo.y + logo.height + gap])
        ink[max(y, 0) : y + width] = 255
    return np.minimum(artwork, 255 - ink)


def paragraph(random: Random, size: int, lines: int) -> marks.Mask:
    leading = round(size * random.uniform(0.25, 0.7))
    rows = [random.choice(_lines()) for _ in range(lines)]
    rows = [marks.fitted(row, size, row.shape[1] * size // len(row)) for row in rows]
    ink = np.zeros((lines * (size + leading) - leading, max(row.shape[1] for row in rows)), np.uint8)
    for number, row in enumerate(rows):
        _stamp(ink, row, 0, number * (size + leading))
    return ink


def clutter(random: Random, shape: tuple[int, ...]) -> Grey:
    """A piece of a page without a logo: text, a heading, a table or handwriting."""
    ink, size = np.zeros(shape, np.uint8), random.choice([9, 14, 20, 30, 45, 70])
    for _ in range(random.randint(1, 3)):
        text = paragraph(random, size, random.randint(1, 200 // size + 1))
        if random.random() < 0.2:
            text = marks.strokes(random, random.randint(2, 8), random.randint(1, 4), 220)
        _stamp(ink, text, random.randint(-60, 70), random.randint(0, shape[0] // 2))
    for _ in range(random.choice([0, 0, 2, 5])):
        corners = [(random.randint(0, shape[1]), random.randint(0, shape[0])) for _ in range(2)]
        cv2.rectangle(ink, corners[0], corners[1], 255, random.choice([1, 2, 4, -1]))
    return 255 - ink


def defaced(random: Random, image: Grey, logo: Box) -> Grey:
    """Now and then with a rule, a pen's stroke or a punched hole across the logo, or a dark surround."""
    image, roll = image.copy(), random.random()
    x, y = logo.x + random.randint(0, logo.width), logo.y + random.randint(0, logo.height)
    if roll < 0.03:
        cv2.line(image, *random.choice([((0, y), (9999, y)), ((x, 0), (x, 9999))]), 0, random.randint(1, 3))
    elif roll < 0.06:
        ink = np.zeros_like(image)
        _stamp(ink, marks.strokes(random, 2, 2, 200), x - 100, y - 100)
        image = np.minimum(image, 255 - ink)
    elif roll < 0.09:
        cv2.circle(image, (x, random.choice([logo.y, logo.y + logo.height])), random.randint(12, 24), 0, -1)
    elif roll < 0.12:  # As a light mark on a dark band looks in the negative.
        across, down = random.randint(2, 12), random.randint(2, 12)
        band = Box(logo.x - across, logo.y - down, logo.width + 2 * across, logo.height + 2 * down)
        image, light = np.zeros_like(image), image
        band.crop(image)[:] = band.crop(light)
    return image


@dataclass(frozen=True)
class Copier:
    """Keeps the edges of solid areas, and washes out their middles."""

    reach: int = 1
    """How far from an edge the ink holds, in pixels of the artwork."""
    loss: float = 0
    """The share of the ink that goes beyond that."""

    def copy(self, image: Grey) -> Grey:
        if not self.loss:
            return image
        around = cv2.blur(image, (2 * self.reach + 1,) * 2).astype(np.float32)
        edges = np.clip(290 - 7 * (around - image), 0, 255)
        return np.asarray(np.minimum(edges, 255 - (1 - self.loss) * (255 - image)), np.uint8)


def copier(random: Random) -> Copier:
    return Copier(random.randint(2, 8), min(random.uniform(0.4, 1.5), 1))


def inked(random: Random, image: Grey, harshness: float) -> Grey:
    """Now and then with strokes that have spread, thinned or broken up, or with streaks without toner."""
    roll = random.random()
    if roll < 0.24:
        soft = cv2.GaussianBlur(image, (0, 0), 0.7 + random.uniform(0.3, 1.5) * harshness).astype(np.float32)
        unevenly = 1 + 0.25 * _noise(random, image.shape, random.choice([2, 8, 32]))
        gain = np.maximum((1.3 + random.uniform(0.5, 2.5) * harshness) * unevenly, 1)
        # Greys keep their tones, or a pale part would vanish.
        reach = np.ones((5, 5), np.uint8)
        if roll < 0.13:
            return np.maximum(255 - (255 - soft) * gain, cv2.erode(image, reach)).astype(np.uint8)
        darkest = cv2.erode(image, reach).astype(np.float32)
        return np.minimum(darkest + np.maximum(soft - darkest, 0) * gain**0.7, 255).astype(np.uint8)
    if roll < 0.32:
        gaps = _noise(random, image.shape, random.choice([2, 3, 4]))
        gaps = gaps + 0.6 * _noise(random, image.shape, 32)
        return np.where(gaps > random.uniform(2, 2.6) - 1.7 * harshness, np.uint8(255), image)
    if roll < 0.35:
        streaks = _noise(random, image.shape, random.choice([1, 2])) > random.uniform(2, 2.4) - harshness
        return np.where(random.choice([streaks[:1], streaks[:, :1]]), np.uint8(255), image)
    return image


@dataclass(frozen=True)
class Scanner:
    kind: str
    blur: float = 0
    level: int = 128
    """Below this grey, a bitonal scanner sees ink."""
    harshness: float = 0

    def scan(self, random: Random, image: Grey) -> Grey:
        if self.kind == "none":
            return image
        values: NDArray = cv2.GaussianBlur(image, (0, 0), self.blur).astype(np.float32)
        harshness = self.harshness
        if self.kind == "grey":
            ink, paper = random.uniform(0, 170) * harshness, 255 - random.uniform(0, 70) * harshness
            values = ink + (paper - ink) * (values / 255) ** random.uniform(0.6, 1.6)
            values += _noise(random, image.shape, 1) * random.uniform(0, 8)
            grey = np.clip(values, 0, 255).astype(np.uint8)
            jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, random.randint(30, 90)])[1]
            return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        if self.kind == "dithered":
            values = 255 * (values / 255) ** random.uniform(0.7, 1.4)
            if random.random() < 0.5:  # Coloured ink, or tinted paper.
                ink, paper = random.uniform(0, 150) * harshness, 255 - random.choice([0, 0, 60]) * harshness
                values = ink + (paper - ink) / 255 * values
            if (roll := random.random()) < 0.4:
                return np.asarray(Image.fromarray(values.astype(np.uint8)).convert("1").convert("L"))
            if roll < 0.55:
                return np.where(values < 128 + 55 * _noise(random, image.shape, 1), 0, 255).astype(np.uint8)
            pitch = random.uniform(0.9 - 0.35 * harshness, 1.6)
            screen = np.cos(np.add.outer(*map(np.arange, image.shape)) * pitch)
            screen *= np.cos(np.subtract.outer(*map(np.arange, image.shape)) * pitch)
            return np.where(values < 128 + 120 * screen, 0, 255).astype(np.uint8)
        if random.random() < 0.15 * harshness:  # A copier keeps the edges of a solid area, and washes it out.
            values += (255 - cv2.blur(values, (9, 9))) * random.uniform(0.3, 0.8)
        darkness = 1 - values / 255
        values += (
            darkness * _noise(random, image.shape, random.choice([8, 32])) * random.uniform(0, 70) * harshness
        )
        values += (
            (0.25 + darkness)
            * _noise(random, image.shape, random.choice([1, 2]))
            * random.uniform(5, 55)
            * harshness
        )
        if random.random() < 0.3 * harshness:
            specks = _noise(random, image.shape, random.choice([1, 2, 3])) > random.uniform(0.5, 2.4)
            values[specks] = random.choice([0, 0, 255])
        return np.where(values < self.level, 0, 255).astype(np.uint8)


def scanner(random: Random, harshness: float) -> Scanner:
    """`harshness` runs from 0 to 1."""
    kind = random.choices(
        ["none", "grey", "dithered", "bitonal"], [3 - 2 * harshness, 1.5, 1.6, 3 + 5 * harshness]
    )[0]
    level = round(148 + random.uniform(-1, 1) * (30 + 55 * harshness))
    return Scanner(kind, random.uniform(0.4, 0.7 + 0.6 * harshness), level, harshness)


def printed(random: Random, image: Grey, scale: float, device: Scanner) -> tuple[Grey, NDArray[np.float64]]:
    """The page image at `scale`, and the matrix from the artwork's pixels to its own."""
    finer = random.uniform(1, 2) if device.kind != "none" else 1
    finer = min(max(finer, (1.4 if device.kind == "dithered" else 1)), 1.4 / scale)
    stretch = math.exp(random.gauss(0, 0.05))
    size = [
        round(length * scale * by)
        for length, by in zip(image.shape[::-1], (stretch, 1 / stretch), strict=True)
    ]
    matrix = np.eye(3)
    if device.kind != "none":
        turn = random.gauss(0, 0.5 + 1.2 * device.harshness)
        matrix[:2] = cv2.getRotationMatrix2D((image.shape[1] / 2, len(image) / 2), turn, 1)
        image = bent(random, image, matrix, random.uniform(0, 1.5) * device.harshness)
    lines = 0.55 if device.kind == "bitonal" and random.random() < 0.2 * device.harshness else 1  # A fax.
    scan = device.scan(random, marks.fitted(image, round(size[1] * finer * lines), round(size[0] * finer)))
    to_page = np.diag([size[0] / image.shape[1], size[1] / len(image), 1]) @ matrix
    return marks.fitted(scan, size[1], size[0]), to_page


def laid_back(page: Grey, to_page: NDArray, shape: tuple[int, ...]) -> Grey:
    """What `printed` made, on the pixels of its original again."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(page, to_page[:2], shape[::-1], flags=flags, borderValue=255), np.uint8)


def bent(random: Random, image: Grey, matrix: NDArray, by: float) -> Grey:
    """Moved by the matrix, and unevenly by some pixels more, as by a feeder or by another hand's drawing."""
    height, width = image.shape
    y, x = (np.indices((8, 8)) + 0.5) / 8 * np.reshape(image.shape, (2, 1, 1)) - 0.5
    back = np.tensordot(np.linalg.inv(matrix)[:2], [x, y, np.ones_like(x)], 1)
    back += by * _noise(random, (16, 8), 1).reshape(2, 8, 8)
    across, down = (cv2.resize(grid.astype(np.float32), (width, height)) for grid in back)
    return np.asarray(cv2.remap(image, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _stamp(ink: marks.Mask, mask: marks.Mask, x: int, y: int) -> None:
    place = Box(x, y, *mask.shape[::-1]).crop(ink)
    np.maximum(place, Box(max(-x, 0), max(-y, 0), *place.shape[::-1]).crop(mask), out=place)


def _noise(random: Random, shape: tuple[int, ...], grain: int) -> NDArray[np.float32]:
    x, y = random.randrange(1000), random.randrange(1000)
    return _noises(grain)[y : y + shape[0], x : x + shape[1]]


@cache
def _noises(grain: int) -> NDArray[np.float32]:
    coarse = np.random.default_rng(grain).standard_normal((2048 // grain,) * 2, np.float32)
    return np.asarray(cv2.resize(coarse, (2048, 2048), interpolation=cv2.INTER_CUBIC), np.float32)


@cache
def _lines() -> list[marks.Mask]:
    random = Random(0)
    texts = (marks.words(random, random.randint(5, 28), random.choice(marks.ALPHABETS)) for _ in range(1500))
    return [marks.typeface(random, plain=True).set(text) for text in texts]

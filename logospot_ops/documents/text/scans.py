"""Read a picture of a page, however it lies: its head and foot first, and the middle when asked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mean

import cv2
import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.text import lie
from logospot_ops.documents.text.glyphs import Boxes, glyphs, without_speckles
from logospot_ops.documents.text.page_text import SURE, Line, PageText, around

Ocr = Callable[[Grey], tuple[Line, ...]]

GOOD_READING = 0.4
"""The share of characters in sure words above which no other turn is tried."""
POOR_READING = 0.2
"""The share below which the page is read once more, with its strokes mended."""
PLENTY = 80
"""So many characters in sure words are enough at any share, as in a table of figures."""
SURELY_UPRIGHT, SURELY_SIDEWAYS = 5, 2
"""See `lie.uprightness` and `lie.sidewaysness`."""
FAINT = 110
"""Type is faint if the darkest pixel of an ordinary letter is lighter than this."""
HEAD, READ_TWICE = 0.2, 3
"""So many of the largest lines in this share of the page, from the top, may be read twice."""


def read_ends(image: Grey, ocr: Ocr) -> PageText:
    """Read the likeliest turn first, and others only if it reads poorly and the letters leave a doubt."""
    image, boxes = _cleaned(image)
    sidewaysness = lie.sidewaysness(boxes)
    turn = 90 if sidewaysness > 1 else 0
    boxes = glyphs(_upright(image, turn, 0)) if turn else boxes
    tilt = lie.tilt_of(boxes)
    boxes = glyphs(_upright(image, turn, tilt)) if tilt else boxes
    uprightness = lie.uprightness(boxes)
    turns = [turn, turn + 180] if uprightness > -SURELY_UPRIGHT / 2 else [turn + 180, turn]
    if uprightness > SURELY_UPRIGHT and not turn:
        turns = [0]
    elif 1 < sidewaysness < SURELY_SIDEWAYS:
        turns.append(0)
    readings = []
    for tried in turns:
        straightened = tilt if tried % 180 == turn else 0
        upright = _upright(image, tried, straightened)
        text = _read_ends(upright, boxes if tried == turn else glyphs(upright), ocr)
        readings.append(replace(text, turn=tried, tilt=straightened))
        if _is_sure(text, GOOD_READING):
            break
    text = max(readings, key=lambda text: (_sure_characters(text.lines), text.turn == 0))
    if not _is_sure(text, POOR_READING) and len(boxes) >= lie.LETTERS_TO_TELL_THE_TURN:
        likeliest = readings[0] if uprightness < -SURELY_UPRIGHT else readings[turns.index(turn)]
        mended = _mended(_upright(image, likeliest.turn, likeliest.tilt), boxes)
        again = _read_ends(mended, glyphs(mended), ocr)
        if _sure_characters(again.lines) > _sure_characters(text.lines):
            return replace(again, turn=likeliest.turn, tilt=likeliest.tilt)
    return _with_clearer_head(text, _upright(image, text.turn, text.tilt), ocr)


def read_middle(image: Grey, ends: PageText, ocr: Ocr) -> PageText:
    """The whole page's text, given what `read_ends` made of the same picture."""
    if not ends.middle:
        return ends
    top, bottom = ends.middle
    middle = ocr(_upright(_cleaned(image)[0], ends.turn, ends.tilt)[top:bottom])
    head, foot = ([line for line in ends.lines if (line.box.y < top) is high] for high in (True, False))
    return replace(ends, lines=(*head, *(_lowered(line, top) for line in middle), *foot), middle=None)


def _cleaned(image: Grey) -> tuple[Grey, Boxes]:
    """With its glyphs. Faint type is made black, or Tesseract takes only the scan's dark edges for ink."""
    image, boxes = without_speckles(image)
    darkest = [Box(*box).crop(image).min() for box in boxes[:: len(boxes) // 200 + 1].tolist()]
    if darkest and (ink := float(np.median(darkest))) > FAINT:
        levels = np.interp(np.arange(256), [ink, max(_paper(image), ink + 1)], [0, 255]).astype(np.uint8)
        image = levels[image]
    return image, boxes


def _mended(image: Grey, boxes: Boxes) -> Grey:
    """A till's print falls apart into dots, on uneven paper. This blurs them together and evens it out."""
    letter = float(np.percentile(boxes[:, 2:].max(axis=1), 75))
    soft = cv2.GaussianBlur(image, (0, 0), max(letter / 18, 1))
    paper = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((round(1.5 * letter),) * 2, np.uint8))
    even = cv2.divide(soft, paper, scale=255)
    ink = min(float(np.percentile(np.asarray(even)[::3, ::3], 1.5)), 200)
    return np.interp(np.arange(256), [ink, 250], [0, 255]).astype(np.uint8)[np.asarray(even)]


def _read_ends(upright: Grey, boxes: Boxes, ocr: Ocr) -> PageText:
    height, width = upright.shape
    if not (middle := lie.middle_of(boxes, width, height)):
        return PageText(ocr(upright), width, height, ocr=True)
    ends = upright.copy()
    ends[slice(*middle)] = _paper(upright)
    return PageText(ocr(ends), width, height, ocr=True, middle=middle)


def _paper(image: Grey) -> float:
    return float(np.percentile(image[::8, ::8], 75))


def _upright(image: Grey, turn: int, tilt: float) -> Grey:
    image = np.ascontiguousarray(np.rot90(image, turn // 90))
    if not tilt:
        return image
    height, width = image.shape
    straighten = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
    return np.asarray(cv2.warpAffine(image, straighten, (width, height), borderValue=_paper(image)), np.uint8)


def _lowered(line: Line, rows: int) -> Line:
    return replace(line, box=line.box._replace(y=line.box.y + rows))


def _with_clearer_head(text: PageText, upright: Grey, ocr: Ocr) -> PageText:
    """A scan loses the hairlines of a letterhead's type. Read it again with thicker ink if it was unclear."""
    unclear = [line for line in text.lines if line.box.y < HEAD * text.height and _is_unclear(line)]
    unclear = sorted(unclear, key=lambda line: -line.size)[:READ_TWICE]
    if not unclear:
        return text
    head = np.full_like(upright[: round(2 * HEAD * text.height)], _paper(upright))
    for x, y, width, height in (line.box for line in unclear):
        box = Box(x - height, y - height // 3, width + 2 * height, height + 2 * (height // 3))
        box.crop(head)[:] = box.crop(upright[: len(head)])
    again = ocr(np.asarray(cv2.erode(head, np.ones((2, 2), np.uint8)), np.uint8))

    def clearest(line: Line) -> Line:
        rivals = [other for other in again if _share_in_common(line.box, other.box) > 0.6]
        return max([line, *rivals], key=lambda reading: mean(reading.confidences))

    return replace(text, lines=tuple(clearest(line) if line in unclear else line for line in text.lines))


def _is_unclear(line: Line) -> bool:
    return sum(map(str.isalpha, line.text)) >= 8 and mean(line.confidences) < SURE


def _share_in_common(one: Box, other: Box) -> float:
    both = around([one, other])
    across, down = one.width + other.width - both.width, one.height + other.height - both.height
    return max(across, 0) * max(down, 0) / (both.width * both.height)


def _is_sure(text: PageText, share: float) -> bool:
    return _sure_characters(text.lines) > min(share * sum(len(line.text) for line in text.lines), PLENTY)


def _sure_characters(lines: Sequence[Line]) -> int:
    """Short words do not count: upside down, type often reads as one."""
    return sum(
        len(word) + 1
        for line in lines
        for word, confidence in zip(line.text.split(), line.confidences, strict=True)
        if confidence >= SURE and re.search(r"[^\W\d]{3}|[\u2e80-\ud7ff]", word)
    )

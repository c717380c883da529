"""Read a picture of a page, however it lies: its head first, and the other parts when asked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import cv2
import numpy as np

from logospot_ops.documents.page import Grey, is_blank
from logospot_ops.documents.text.glyphs import Boxes, glyphs
from logospot_ops.documents.text.lines import Strip, find_lines, upright_share
from logospot_ops.documents.text.ocr import Ocr
from logospot_ops.documents.text.orientation import (
    FEWEST_LETTERS,
    runs_of,
    sidewaysness,
    tilt_of,
    uprightness,
)
from logospot_ops.documents.text.page_text import FOOT, HEAD, TOP, Line, PageText

SURELY_UPRIGHT = 5
"""See `uprightness`."""
GIBBERISH = 50
"""A page that is read with less confidence may be upside down."""
SLIGHT_TILT = 1.5
"""In degrees. Below it only the lines are levelled, since turning the whole picture blurs small type."""
LETTERS_IN_PROSE = 40
OPENING = 0.42
"""Of the page's height."""


def read_head(image: Grey, ocr: Ocr) -> PageText:
    """Turn the page until its lines run the right way, and read those of its head."""
    tries = []
    for turn, tilt, page, boxes in _likely_turns(image):
        middle, body = _middle(boxes, *page.shape)
        head = page[: middle[0]] if middle else page
        strips = find_lines(head, ocr.limits, boxes)
        share = 1.0 if uprightness(boxes) > SURELY_UPRIGHT else upright_share(strips, ocr.limits)
        height, width = page.shape
        text = PageText((), width, height, turn, True, tilt, middle, has_foot=not middle, body=body)
        read = cache(partial(_with_head, text, head, strips, ocr))
        # Blurred capitals can mislead about the turn, which then shows in the reading.
        confidence = _confidence(read()) if share > 0.5 else 0
        tries.append((confidence, share, read))
        if confidence > GIBBERISH:
            break
    return max(tries, key=lambda each: each[:2])[2]()


def read_foot(image: Grey, head: PageText, ocr: Ocr) -> PageText:
    """Add the foot to what `read_head` made of the same picture."""
    _, bottom = head.middle or (0, 0)
    return replace(_with_rows(image, head, bottom, head.height, ocr), has_foot=True)


def read_opening(image: Grey, head: PageText, ocr: Ocr) -> PageText:
    """Read on from the head, down to the running text or to where the lowest titles stand."""
    top, bottom = head.middle or (0, 0)
    end = min(head.body or top, bottom)
    return replace(_with_rows(image, head, top, end, ocr), middle=(end, bottom)) if end > top else head


def read_middle(image: Grey, ends: PageText, ocr: Ocr) -> PageText:
    """Complete what `read_foot` made of the same picture."""
    return replace(_with_rows(image, ends, *(ends.middle or (0, 0)), ocr), middle=None)


def pictures_in_head(image: Grey, own: PageText) -> Grey | None:
    """The upright head of a page with its own text wiped off. None if that leaves nothing like letters."""
    page = _upright(image, own.turn, 0).copy()
    scale = len(page) / own.height
    for line in own.lines:
        line.box.scaled(scale, scale).crop(page)[:] = _paper(image)
    page[round(HEAD * len(page)) :] = _paper(image)
    return page if len(glyphs(page)) > 2 and not is_blank(page) else None


def with_lettering(own: PageText, pictures: Grey, ocr: Ocr) -> PageText:
    """Add to a PDF's own text what `pictures_in_head` left."""
    scale = own.height / len(pictures)
    read = [
        replace(line, box=line.box.scaled(scale, scale), size=line.size * scale)
        for line in ocr.read(pictures)
    ]
    return replace(own, lines=(*read, *own.lines))


def _with_head(text: PageText, head: Grey, strips: list[Strip], ocr: Ocr) -> PageText:
    return replace(text, lines=_placed(ocr.read(head, strips), text, 0))


def _confidence(text: PageText) -> float:
    """The mean over its letters, out of 100."""
    words = [pair for line in text.lines for pair in zip(line.text.split(), line.confidences, strict=True)]
    return sum(len(word) * sure for word, sure in words) / max(sum(len(word) for word, _ in words), 1)


def _with_rows(image: Grey, text: PageText, top: int, bottom: int, ocr: Ocr) -> PageText:
    read = ocr.read(_upright(image, text.turn, text.tilt, slice(top, bottom)))
    middle = (top + bottom) / 2
    above, below = ([line for line in text.lines if (line.box.y < middle) is high] for high in (True, False))
    return replace(text, lines=(*above, *_placed(read, text, top), *below))


def _placed(lines: Iterable[Line], page: PageText, top: int) -> tuple[Line, ...]:
    """Move lines that were read from row `top` on to their places on the level page."""
    lowered = [replace(line, box=line.box._replace(y=line.box.y + top)) for line in lines]
    if not 0 < abs(page.tilt) < SLIGHT_TILT:
        return tuple(lowered)
    level = (replace(line, box=page.levelled(line.box)) for line in lowered)
    return tuple(sorted(level, key=lambda line: (line.box.y + line.box.height / 2, line.box.x)))


def _likely_turns(image: Grey) -> Iterator[tuple[int, float, Grey, Boxes]]:
    """Each turn with its tilt, the picture as they leave it and its glyphs, the likeliest first."""
    lying = glyphs(image)
    for turn in (90, 0) if sidewaysness(lying) > 1 else (0, 90):
        boxes = glyphs(_upright(image, turn, 0)) if turn else lying
        page = _upright(image, turn, tilt := tilt_of(boxes))
        boxes = glyphs(page) if abs(tilt) >= SLIGHT_TILT else boxes
        for each in (turn, turn + 180) if uprightness(boxes) > -SURELY_UPRIGHT / 2 else (turn + 180, turn):
            turned = _upright(page, each - turn, 0)
            yield each, tilt, turned, boxes if each == turn else glyphs(turned)


def _middle(boxes: Boxes, height: int, width: int) -> tuple[tuple[int, int] | None, int]:
    """The rows between an upright page's head and its foot, or None if they hold too little, and `body`.

    The head ends with the first line of running text, which shows where the letter begins.
    """
    if len(boxes) < 4 * FEWEST_LETTERS:
        return None, 0
    centres, letter = boxes[:, 1] + boxes[:, 3] / 2, float(np.median(boxes[:, 3]))
    # A till receipt may begin anywhere on the scanner's glass.
    end = max(HEAD * height, np.sort(centres)[FEWEST_LETTERS] + (HEAD - TOP) * height)
    prose = [row for row in _long_lines(boxes, width) if row > TOP * height]
    start = next((row for row, following in pairwise(prose) if following - row < 5 * letter), height)
    top, body = (
        _gap(boxes, row, row + 2 * letter) for row in (min(end, start), min(OPENING * height, start))
    )
    bottom = _gap(boxes, FOOT * height - 3 * letter, FOOT * height)
    return (top, bottom) if np.sum((centres > top) & (centres < bottom)) > LETTERS_IN_PROSE else None, body


def _long_lines(boxes: Boxes, width: int) -> list[float]:
    """The middle row of each line that has many letters and spans about half the page."""
    runs = runs_of(boxes, 1.5)
    lines = (boxes[runs == run].T for run in np.flatnonzero(np.bincount(runs) >= LETTERS_IN_PROSE))
    return sorted(float(np.median(y + down / 2)) for x, y, _, down in lines if np.ptp(x) > width / 2)


def _gap(boxes: Boxes, first: float, last: float) -> int:
    """The row between those two that cuts the fewest letters."""
    rows = np.arange(int(first), int(last) + 1)[:, None]
    cut = ((boxes[:, 1] <= rows + 2) & (rows - 2 <= boxes[:, 1] + boxes[:, 3])).sum(axis=1)
    return int(rows[cut.argmin(), 0])


def _paper(image: Grey) -> float:
    return float(np.percentile(image[::8, ::8], 75))


def _upright(image: Grey, turn: int, tilt: float, rows: slice = slice(None)) -> Grey:
    """Turn and level a picture, and give these of its rows."""
    image = np.ascontiguousarray(np.rot90(image, turn // 90))
    if abs(tilt) < SLIGHT_TILT:
        return image[rows]
    height, width = image.shape
    straighten = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
    straighten[1, 2] -= rows.start or 0
    size = width, len(image[rows])
    level = cv2.warpAffine(image, straighten, size, flags=cv2.INTER_CUBIC, borderValue=_paper(image))
    return np.asarray(level, np.uint8)

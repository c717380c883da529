"""Find the writer's name and address on a page whose sender nobody has named."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logospot_ops.deciding import vocabulary as words
from logospot_ops.deciding.cutting import find_marks
from logospot_ops.deciding.layout import HEAD, TOP, Layout, is_legible, is_prose, says
from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.text.page_text import Line, around
from logospot_ops.folding import fold
from logospot_ops.senders.letterhead import Letterhead

FIRST_LINES, MOST_DETAILS, MOST_AROUND = 14, 8, 60
SLIP = 1.7
"""Height over width. No sheet of letter paper is as slender."""
PICTURE, SCANNED_PICTURE = 2, 3.5
"""In type sizes: the least side of a picture. In a scan, a smaller mark may be print that was not read."""
GAP = 2.6
"""In type sizes: the most white between two lines of a letterhead."""
SURE = 88
"""The confidence from which every letter of a name is taken to be right."""

_OWN_LABEL = re.compile(r"^\W*(?:remit ?(?:to|address)|(?:from|von|absender|expediteur) ?:)\W*", re.I)
_FIELD = re.compile(r"^[^\d(]{2,20}[:#]")
_CONTACT = re.compile(r"^\W*(?:tel|phone|fax|vat|gst|ust)\D{0,20}\d(?:\W{0,2}\d){6}")
_TILL = re.compile(r"\b(?:cash (?:sa.es?|bill)|in..ice|thank you|welcome|kassenbon|quittung)\b")
_PERSON = re.compile(r"^\W*(?:mrs?|ms|miss|dr|prof)\b")
_TOWN = re.compile(r"(?<![\d./-])\d{5},? ?[a-z]{4}")


class Head(NamedTuple):
    letterhead: Letterhead
    lines: list[Line]
    """Of the letterhead. The first is the name."""
    image: Grey
    """The page, upright."""
    marks: list[Box]
    """In `image`: what may be a logo."""


def read_head(image: Grey, layout: Layout) -> Head:
    letterhead, lines = read_letterhead(layout)
    upright = np.ascontiguousarray(np.rot90(image, layout.text.turn // 90))
    marks, scale = find_marks(upright, layout, lines), upright.shape[0] / layout.text.height
    # Lower down stand the addressee's barcode and the post room's stamps.
    bottom = scale * max(
        [TOP * layout.text.height, *(line.box.y for line in lines if layout.depth(line) < HEAD)]
    )
    least = (SCANNED_PICTURE if layout.text.ocr else PICTURE) * scale * layout.type_size
    pictured = any(mark.y < bottom and min(mark[2:]) > least for mark in marks)
    return Head(replace(letterhead, pictured=pictured), lines, upright, marks)


def read_letterhead(layout: Layout) -> tuple[Letterhead, list[Line]]:
    """By the text alone."""
    # A till slip may lie anywhere on the scanner's glass, so its first lines count however low they are.
    worded = [line for line in layout.lines if len(_plain(line)) > 3]
    top = [line for rank, line in enumerate(worded) if layout.depth(line) < HEAD or rank < FIRST_LINES]
    blocks = list(_blocks(top, layout))
    writers = [block for block in blocks if _heads_the_page(block, layout)]
    lines, *others = [*map(_trimmed, writers), *_lone_names(layout)] or [[]]
    unlabelled = [line for line in top if not _is_a_field(line, layout)][:MOST_AROUND]
    nearby = dict.fromkeys([*lines, *unlabelled, *layout.foot[:MOST_DETAILS]])
    rivals = dict.fromkeys(block[0] for block in others if block[0] not in lines and _is_sure(block[0]))
    letterhead = Letterhead(
        name=_plain(lines[0]) if lines else "",
        details=tuple(map(_plain, lines[1:])),
        around=tuple(filter(None, map(_plain, nearby))),
        other_names=tuple(map(_plain, rivals)),
        addressees=tuple(_plain(block[0]) for block in blocks if block not in writers),
        sure_words=_sure_words(lines[0], layout) if lines else (),
        incorporated=bool(lines) and says(lines[0], words.LEGAL_FORM),
        exact=not layout.text.ocr,
    )
    return letterhead, lines


def name_in(line: Line) -> str:
    return _OWN_LABEL.sub("", line.text)


def _blocks(top: list[Line], layout: Layout) -> Iterator[list[Line]]:
    """Names with an address under them and no label, from the top."""
    body = (line for line in top if says(line, words.SALUTATION) or is_prose(line))
    seen: list[Line] = []
    is_a_slip = _is_a_slip(layout)
    for address in top[: top.index(end)] if (end := next(body, None)) else top:
        # OCR garbles a till's digits sooner than its words, and a slip names no other firm at its top.
        if not (_is_an_address(address) or (is_a_slip and says(address, words.LEGAL_FORM))):
            continue
        upper = [*reversed(_column(address, layout, -1)), address]
        name = next((line for line in upper if _could_be_a_name(line, layout)), None)
        if not name or address in seen:
            continue
        block = [*upper[upper.index(name) :], *_column(address, layout, 1)]
        seen += block
        labelled = any(
            says(line, words.RECIPIENT) and _is_a_field(line, layout) for line in layout.above(name)[:1]
        )
        if not (labelled or any(_is_a_field(line, layout) for line in upper)):
            yield block


def _trimmed(block: list[Line]) -> list[Line]:
    """Down to its last number, and without what changes from letter to letter."""
    details = [line for line in block[1 : MOST_DETAILS + 1] if not says(line, words.DATE)]
    while details and not re.search(r"\d{3}|\d[A-Z]{2}\b", details[-1].text):
        details.pop()
    return [block[0], *details]


def _heads_the_page(block: list[Line], layout: Layout) -> bool:
    """An addressee is set flush left, where an envelope's window would show it. A till slip has no window."""
    name = block[0]
    on_axis = [line for line in block if abs(_middle(line) - _middle(name)) < 2 * name.size]
    ragged = [line for line in on_axis if abs(line.box.x - name.box.x) > 2 * name.size]
    if len(ragged) > 1 or _is_a_slip(layout) or _OWN_LABEL.match(name.text):
        return True
    if any(says(line, _CONTACT) for line in block) and _width(block) > 0.6 * _width(layout.legible or block):
        return True
    is_lone = layout.depth(name) > TOP / 2 and layout.is_lone_address(name)
    return layout.is_placed_as_letterhead(name) and not is_lone


def _is_a_slip(layout: Layout) -> bool:
    return layout.text.height > SLIP * layout.text.width


def _lone_names(layout: Layout) -> Iterator[list[Line]]:
    """A name without an address could be a form's title, so it needs a legal form or one in the footer."""
    footer = [line for line in layout.foot if says(line, words.POSTAL) and not says(line, words.DATE)]
    for line in layout.letterhead:
        stands_out = says(line, words.LEGAL_FORM) or (footer and layout.is_large(line))
        if layout.depth(line) < TOP and stands_out and _could_be_a_name(line, layout):
            in_a_form = any(_is_a_field(other, layout) for other in [line, *_column(line, layout, -1)])
            if not in_a_form and not any(map(_is_an_address, _column(line, layout, 1))):
                yield [line, *footer[:MOST_DETAILS]]


def _column(start: Line, layout: Layout, direction: int) -> list[Line]:
    """The lines that are set flush or centred with it, upwards (-1) or downwards (1), nearest first."""
    column: list[Line] = []
    last = start
    for line in layout.lines[layout.lines.index(start) :: direction][1:]:
        if len(_plain(line)) < 3 or not (_is_aligned(line, last) or _is_aligned(line, start)):
            continue
        gap = max(line.box.y - last.box.y - last.box.height, last.box.y - line.box.y - line.box.height)
        if gap > GAP * max(line.size, last.size) or _is_a_title(line):
            break
        if direction > 0 and (_is_a_field(line, layout) or says(line, words.SALUTATION)):
            break
        column.append(last := line)
    return column


def _is_aligned(one: Line, other: Line) -> bool:
    size = min(one.size, other.size)
    left, middle = one.box.x - other.box.x, _middle(one) - _middle(other)
    return min(abs(left), abs(2 * middle - left)) < 1.5 * size or abs(middle) < 4 * size


def _width(lines: list[Line]) -> int:
    return around([line.box for line in lines]).width


def _middle(line: Line) -> float:
    return line.box.x + line.box.width / 2


def _is_an_address(line: Line) -> bool:
    postal = (says(line, words.POSTAL) or says(line, _TOWN)) and not says(line, _FIELD)
    return (postal or says(line, _CONTACT)) and not says(line, words.DATE)


def _is_a_field(line: Line, layout: Layout) -> bool:
    """A label on it or to its left shows the addressee, or what was filled into a form."""
    if _OWN_LABEL.match(line.text) or _plain(line).startswith("c o "):
        return False
    # "Dr. Sommer Pharma GmbH" is a firm, and nobody is addressed in the middle of a page.
    if says(line, _PERSON) and (
        says(line, words.LEGAL_FORM) or layout.is_centred(line) or layout.depth(line) < TOP
    ):
        return False
    left = (o for o in layout.row(line) if 0 < line.box.x - o.box.x - o.box.width < 0.12 * layout.text.width)
    label = max(left, key=lambda other: other.box.x, default=None)
    if not label or not is_legible(label, 2) or _OWN_LABEL.match(label.text) or says(label, words.IMPRINT):
        return says(line, words.RECIPIENT)
    return label.text.endswith(":") or says(label, words.RECIPIENT) or says(line, words.RECIPIENT)


def _could_be_a_name(line: Line, layout: Layout) -> bool:
    read = zip(line.text.split(), line.confidences, strict=True)
    is_read = any(sum(map(str.isalpha, word)) >= 3 and confidence >= 60 for word, confidence in read)
    name = name_in(line)
    if says(line, words.POSTAL) and len(name.split()) <= 3 and not says(line, words.LEGAL_FORM):
        return False  # A town with its postcode.
    return (
        (is_read or (says(line, words.LEGAL_FORM) and len(name) > 15))
        and bool(re.search(r"[^\W\d]{3}", name))
        and not (_FIELD.match(name) or _is_a_title(line) or says(line, words.DATE))
        and not (words.POSTAL.match(fold(name)) or _TOWN.match(fold(name)) or layout.is_fax_line(line))
    )


def _sure_words(name: Line, layout: Layout) -> tuple[str, ...]:
    """OCR is often sure of a short word or a number, and wrong."""
    read = zip(name.text.split(), name.confidences, strict=True)
    sure = fold(" ".join(word for word, confidence in read if confidence >= SURE))
    return tuple(
        word
        for word in _plain(name).split()
        if word in sure and (not layout.text.ocr or (word.isalpha() and len(word) > 3))
    )


def _is_sure(line: Line) -> bool:
    return min(line.confidences) >= SURE


def _is_a_title(line: Line) -> bool:
    stock = any(says(line, pattern) for pattern in (words.TITLE, words.RECEIPT_STAMP, _TILL))
    return stock and len(_plain(line).split()) <= 3 and not says(line, words.LEGAL_FORM)


def _plain(line: Line) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(name_in(line))))

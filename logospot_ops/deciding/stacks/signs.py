"""The signs that a letter starts on a page, or that one goes on. What they weigh is in weights.json."""

import re
from collections.abc import Collection
from functools import cached_property
from math import log
from statistics import mean

import cv2
import numpy as np

from logospot_ops.deciding import vocabulary as words
from logospot_ops.deciding.layout import ADDRESSES, HEAD, Layout, is_prose, says
from logospot_ops.deciding.stacks.numbering import PageNumber, page_number
from logospot_ops.deciding.stacks.shape import FOOT_ROWS, HEAD_ROWS, Shape
from logospot_ops.documents.text.page_text import Line, PageText
from logospot_ops.folding import fold

Signs = dict[str, float]

_CONTINUED = re.compile(r"\b(?:continued|cont'?d|carried forward|brought forward|fortsetzung|ubertrag)\b")
_TERMS = re.compile(
    r"\b(?:terms (?:and|&) conditions|(?:general|standard) (?:terms|conditions)|(?:terms|conditions) of "
    r"(?:sale|business|service|purchase)|\w+bedingungen|agb|conditions generales)\b"
)
_ENCLOSURE = re.compile(
    r"^\W*(?:appendix|annexe?|attachment|enclosure|exhibit|schedule|table|figure|anlage|anhang)\b"
)
_ENCLOSED = re.compile(r"\b(?:attached|enclosed|attachments?|enclosures?|encl?s?|anbei|anlagen?|ci-joint)\b")
_TOTAL = re.compile(r"\b(?:total|amount due|balance due|gesamt\w*|summe)\b")
_PERSON = re.compile(r"^\W*(?:(?:to|an)\W+)?(?:mrs?|ms|miss|messrs|dr|prof|herrn?|frau|mme|the honorable)\b")
_FIGURES = re.compile(r"\W*\d[\W\d]+")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_FIELD = re.compile(r"^\W*(?:to|from|subject|re|date|cc|attn|attention|an|von|betreff|objet) ?[:;]")


SAME_HEAD, NEW_LOGO = "a similar head", "a new logo"


def picture_signs(before: Shape, page: Shape, logos_before: Collection[str], logos: Collection[str]) -> Signs:
    """`logos` are the known senders whose logos are on the page."""
    same_head = _likeness(before, page, np.s_[:HEAD_ROWS])
    other_head, emblem = _ramp(same_head, 0.8, 0.5), _ramp(page.emblem, 0.01, 0.03)
    is_form, was_form = _ramp(page.rules, 2, 8), _ramp(before.rules, 2, 8)
    begins_low = _ramp(page.body_top, 0.2, 0.35) * (page.body_bottom > 0)
    margins = abs(page.right - page.left - before.right + before.left)
    type_sizes = abs(log((page.type_size + 1e-4) / (before.type_size + 1e-4)))
    starts = {
        NEW_LOGO: bool(set(logos) - set(logos_before)),
        "an emblem": emblem,
        "an emblem in another head": emblem * other_head,
        "a form next to plain paper": abs(is_form - was_form),
        "prose from the top before": _ramp(before.body_top, 0.3, 0.15) * (1 - was_form),
        "room left before": _ramp(before.cells[-22:-FOOT_ROWS].mean(), 0.12, 0.02),
        "a signature before": _ramp(before.signature, 0.02, 0.08) * (1 - was_form),
        "a whole letter on one page": _ramp(page.signature, 0.02, 0.08) * begins_low,
        "another type size": _ramp(type_sizes, 0.02, 0.2),
    }
    goes_on = {
        SAME_HEAD: _ramp(same_head, 0.4, 0.75),
        "the same head": _ramp(same_head, 0.7, 0.9),
        "the same foot": _ramp(_likeness(before, page, np.s_[-FOOT_ROWS:]), 0.6, 0.9),
        "prose from the top": _ramp(page.body_top, 0.3, 0.15) * (1 - is_form),
        "no prose": page.body_bottom == 0,
        "few letters": _ramp(page.letters, 900, 200),
        "a form": is_form,
        "turned across": page.is_landscape and not before.is_landscape and not was_form,
        "a form after a form": is_form * was_form,
        "a full page before": _ramp(before.body_bottom, 0.65, 0.82) * (1 - was_form),
        "the same margins": _ramp(margins, 0.05, 0.005) * (min(before.body_bottom, page.body_bottom) > 0),
    }
    return _signed(starts, goes_on)


class Wording:
    """What a page's head and foot say. The middle is left out, since a scan's is not read."""

    def __init__(self, text: PageText) -> None:
        self.layout = layout = Layout(text)
        self.upper = [line for line in layout.legible if layout.depth(line) < ADDRESSES]
        self.top = [line for line in self.upper if layout.depth(line) < HEAD and not layout.is_fax_line(line)]
        self.opening = [line for line in self.upper if line in layout.opening and not is_prose(line)]
        self.number: PageNumber | None = page_number(layout)

    @cached_property
    def head_words(self) -> set[str]:
        return _words([line for line in self.top if not is_prose(line)])

    @cached_property
    def foot_words(self) -> set[str]:
        return _words(self.layout.foot)

    @cached_property
    def references(self) -> set[str]:
        """Long numbers, as of an order or an invoice. Every letter to us has our postcode."""
        lines = [line for line in (*self.upper, *self.layout.foot) if not says(line, words.POSTAL)]
        return {number for line in lines for number in re.findall(r"(?<![\d.,])\d{5,}", line.text)}

    @cached_property
    def dates(self) -> set[str]:
        return {re.sub(r"\W", "", m[0]) for line in self.top for m in words.DATE.finditer(fold(line.text))}

    @cached_property
    def has_a_dateline(self) -> bool:
        """A date that stands alone or behind its label, as against one in a sentence or a title."""
        rests = (words.DATE.subn("", fold(line.text)) for line in self.opening)
        return any(dates and len(re.findall(r"[a-z]{3,}", rest)) < 2 for rest, dates in rests)

    @cached_property
    def addresses(self) -> int:
        return sum(bool(words.POSTAL.search(_YEAR.sub("", fold(line.text)))) for line in self.opening)

    @cached_property
    def legibility(self) -> float:
        """From 0 to 1. What OCR did not find on a poor scan may still be there."""
        every, legible = (
            sum(len(o.text) for o in lines) for lines in (self.layout.lines, self.layout.legible)
        )
        return _ramp(legible / max(every, 1), 0.5, 0.85)

    @cached_property
    def handwriting(self) -> float:
        """From 0 to 1. OCR makes lines of many words of it, and is sure of none."""
        long = [line for line in self.layout.lines if len(line.confidences) > 3 and len(line.text) > 15]
        return _ramp(sum(mean(line.confidences) < 55 for line in long) / max(len(long), 5), 0.4, 0.8)

    @cached_property
    def figures(self) -> float:
        """The share of its lines that hold numbers and no words."""
        texts = [line.text for line in self.layout.lines]
        return sum(bool(_FIGURES.fullmatch(text)) for text in texts) / max(len(texts), 20)

    @cached_property
    def closes(self) -> bool:
        return any(says(line, words.CLOSING) for line in self.layout.legible)

    @cached_property
    def greets(self) -> bool:
        return any(says(line, words.SALUTATION) for line in self.layout.legible)

    @cached_property
    def is_headed(self) -> bool:
        openers = words.POSTAL, words.IMPRINT, words.MEMO_OR_INVOICE, _FIELD, _PERSON
        return self.greets or bool(self.dates) or any(says(o, sign) for o in self.opening for sign in openers)

    @cached_property
    def is_terms(self) -> bool:
        """Standard terms follow a letter, whatever they look like. A letter about them has an address."""
        is_titled = any(says(line, _TERMS) and len(line.confidences) < 10 for line in self.top[:3])
        return is_titled and not self.greets and not any(says(line, words.POSTAL) for line in self.top[:8])


def page_signs(page: Wording) -> Signs:
    number = page.number
    opening = page.opening
    prose = next((line for line in page.upper if is_prose(line)), None)
    is_later = bool(number and number.number > 1 and not page.greets)
    # A later page may repeat these in its running head.
    heading = {
        "an address": page.addresses > 0,
        "two addresses": page.addresses > 1,
        "a date": bool(page.dates),
        "a dateline": page.has_a_dateline,
        "a person addressed": any(says(line, _PERSON) for line in opening),
        "a title": any(says(line, words.KIND_OF_MAIL) and len(line.confidences) < 5 for line in page.top),
        "a company or its phone": any(says(o, words.LEGAL_FORM) or says(o, words.IMPRINT) for o in opening),
    }
    starts: Signs = {
        **{name: is_there and not is_later for name, is_there in heading.items()},
        "page 1": bool(number and number.number == 1),
        "a salutation": page.greets,
        "an address and a salutation": page.addresses > 0 and page.greets,
        "a salutation and a closing": page.greets and page.closes,
        "the fields of a memo": _ramp(sum(says(line, _FIELD) for line in page.upper), 0, 3),
    }
    goes_on = {
        "nothing that opens a letter": is_later or (not page.is_headed) * page.legibility,
        "a later page of so many": bool(is_later and number and number.of),
        "little over the prose": bool(prose and not page.greets) * _ramp(len(opening), 6, 1),
        "the rest of a sentence": bool(prose and prose.text[0].islower() and len(opening) < 5),
        "a bare table": (not (page.addresses or prose)) * _ramp(page.figures, 0.25, 0.5),
        "a stamped back": len(page.layout.legible) < 8
        and any(says(o, words.RECEIPT_STAMP) for o in page.upper),
        "continued": any(says(line, _CONTINUED) for line in page.top),
        "terms or an enclosure": page.is_terms or any(says(line, _ENCLOSURE) for line in page.top[:3]),
        "a closing without a salutation": not page.greets and any(says(o, words.CLOSING) for o in page.upper),
    }
    return _signed(starts, goes_on)


def pair_signs(before: Wording, page: Wording) -> Signs:
    last, this = before.number, page.number
    following = last.number + 1 if last else 2  # A first page often has no number.
    head = len(page.head_words & before.head_words) / max(len(page.head_words), 4)
    foot = len(page.foot_words & before.foot_words) / max(len(page.foot_words | before.foot_words), 4)
    references = page.references & before.references
    is_announced = any(says(line, _ENCLOSED) for line in before.layout.legible)
    starts: Signs = {
        "the last page before": bool(last and last.number == last.of),
        "a number out of turn": bool(this and this.number != following),
        "other references": bool(page.references and before.references and not references),
        "other dates": bool(page.dates and before.dates and not page.dates & before.dates),
        "a closing before": before.closes,
        "a whole letter before": before.greets and before.closes,
        "handwriting after type": page.handwriting * (1 - before.handwriting),
        "a total before": any(says(line, _TOTAL) for line in before.layout.legible),
    }
    goes_on = {
        "an enclosure was announced": is_announced and not page.is_headed,
        "an enclosure with a head": is_announced and page.is_headed and not (page.greets or page.addresses),
        "an unfinished letter before": before.greets and not before.closes and not page.greets,
        "the next number": bool(this and this.number == following),
        "pages to come": bool(last and last.of and last.number < last.of),
        "a shared reference": _ramp(len(references), 0, 2),
        "a shared date": bool(page.dates & before.dates),
        "some words of the head before": _ramp(head, 0.05, 0.4),
        "most words of the head before": _ramp(head, 0.5, 0.9),
        "the words of the foot before": _ramp(foot, 0.2, 0.7),
    }
    return _signed(starts, goes_on)


def _signed(starts: Signs, goes_on: Signs) -> Signs:
    """Signs against a start count below 0, so that no weight does."""
    return {name: float(value) for name, value in starts.items()} | {
        name: -float(value) for name, value in goes_on.items()
    }


def _likeness(one: Shape, other: Shape, rows: slice) -> float:
    """How well those rows of the sketches correlate, from 0 to 1, if one sheet may lie a cell off."""
    first, second = (shape.cells[1:-1, 2:-2] for shape in (one, other))  # A scanner shades every edge alike.
    # Without the rows' means, two pages of prose do not seem alike just for having lines.
    first, second = (cells[rows] - cells[rows].mean(axis=1, keepdims=True) / 2 for cells in (first, second))
    if not (first.any() and second.any()):
        return 0.0
    fits = cv2.matchTemplate(np.pad(first, 1), second, cv2.TM_CCOEFF_NORMED)
    return float(np.clip(fits.max(), 0, 1))


def _words(lines: list[Line]) -> set[str]:
    return {word for line in lines for word in re.findall(r"[a-z]{4,}", fold(line.text))}


def _ramp(value: float, nothing: float, full: float) -> float:
    """0 at `nothing` and 1 at `full`, whichever is larger."""
    return min(max(float(value - nothing) / (full - nothing), 0.0), 1.0)

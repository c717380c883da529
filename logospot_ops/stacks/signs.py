"""The signs that a letter starts on a page, or that one goes on. What they weigh is in weights.json."""

import re
from collections.abc import Collection
from math import log

import cv2
import numpy as np

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import ADDRESSES, Role
from logospot_ops.analysis.shape import FOOT_ROWS, HEAD_ROWS, Shape
from logospot_ops.documents.text.page_text import FOOT, HEAD, Line
from logospot_ops.languages.names import has_legal_form

Signs = dict[str, float]

NEW_LOGO = "a new logo"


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
        "a similar head": _ramp(same_head, 0.4, 0.75),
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


class Ends:
    """What a page's head and foot say. The middle is left out, since a scan's is not read."""

    def __init__(self, page: PageAnalysis) -> None:
        self.page = page
        self.upper = [line for line in page.legible if page.depth(line) < ADDRESSES]
        self.top = [
            line for line in self.upper if page.depth(line) < HEAD and page.roles[line] is not Role.FAX_LINE
        ]
        self.opening = [line for line in self.upper if line in page.opening]
        foot = [line for line in page.lines if page.depth(line) > FOOT]

        self.head_words = _words([line for line in self.top if not page.is_prose(line)])
        self.foot_words = _words(foot)
        unpostal = " ".join(line.text for line in (*self.upper, *foot) if not page.is_postal(line))
        self.references = set(re.findall(r"(?<![\d.,])\d{5,}", unpostal))
        """Long numbers, as of an order or an invoice. Every letter to us has our postcode."""
        self.dates = {re.sub(r"\W", "", date) for line in self.top for date in page.dates_in(line)}
        self.addresses = sum(map(page.is_postal, self.opening))
        self.fields = sum(
            page.is_label(line, "sender", "recipient", "subject", "sent") for line in self.upper
        )
        has_details = any(page.has_details(line) or page.starts(line, "persons") for line in self.opening)
        self.is_headed = page.greets or has_details or bool(self.dates or self.fields)
        every, legible = (sum(len(line.text) for line in lines) for lines in (page.lines, page.legible))
        self.legibility = _ramp(legible / max(every, 1), 0.5, 0.85)
        """From 0 to 1. What OCR did not find on a poor scan may still be there."""


def page_signs(ends: Ends) -> Signs:
    page, opening, number = ends.page, ends.opening, ends.page.number
    prose = next(filter(page.is_prose, ends.upper), None)
    is_later = bool(number and number.number > 1 and not page.greets)
    figures = sum(not re.search(r"[^\W\d]", line.text) for line in page.lines) / max(len(page.lines), 20)
    # A later page may repeat these in its running head.
    heading = {
        "an address": ends.addresses > 0,
        "two addresses": ends.addresses > 1,
        "a date": bool(ends.dates),
        "a dateline": any(page.dates_in(line) and page.is_stock(line) for line in opening),
        "an addressee": any(page.roles[line] is Role.ADDRESSEE for line in opening),
        "a title": any(page.has(line, "titles") and len(line.confidences) < 5 for line in ends.top),
        "a company or its phone": any(has_legal_form(o.folded) or page.has(o, "contacts") for o in opening),
        "a letterhead": any(writer.is_backed for writer in page.writers),
    }
    starts: Signs = {
        **{name: is_there and not is_later for name, is_there in heading.items()},
        "page 1": bool(number and number.number == 1),
        "a salutation": page.greets,
        "an address and a salutation": ends.addresses > 0 and page.greets,
        "a salutation and a closing": page.greets and page.closes,
        "the fields of a memo": _ramp(ends.fields, 0, 3),
    }
    goes_on = {
        "nothing that opens a letter": is_later or (not ends.is_headed) * ends.legibility,
        "a later page of so many": bool(is_later and number and number.of),
        "little over the prose": bool(prose and not page.greets) * _ramp(len(opening), 6, 1),
        "the rest of a sentence": bool(prose and prose.text[0].islower() and len(opening) < 5),
        "a bare table": (not (ends.addresses or prose)) * _ramp(figures, 0.25, 0.5),
        "a stamped back": len(page.legible) < 8 and any(page.has(line, "stamps") for line in page.legible),
        "continued": any(page.has(line, "continued") for line in ends.top),
        "terms or an enclosure": page.is_terms
        or any(page.starts(line, "enclosure") for line in ends.top[:3]),
        "a closing without a salutation": not page.greets
        and any(page.starts(o, "closings") for o in ends.upper),
    }
    return _signed(starts, goes_on)


def pair_signs(earlier: Ends, ends: Ends) -> Signs:
    before, page = earlier.page, ends.page
    last, this = before.number, page.number
    following = last.number + 1 if last else 2  # A first page often has no number.
    is_next = bool(this and this.number == following)
    head = len(ends.head_words & earlier.head_words) / max(len(ends.head_words), 4)
    foot = len(ends.foot_words & earlier.foot_words) / max(len(ends.foot_words | earlier.foot_words), 4)
    references = ends.references & earlier.references
    is_announced = any(before.has(line, "enclosed") for line in before.legible)
    starts: Signs = {
        "the last page before": bool(last and last.number == last.of),
        "a number out of turn": bool(this and this.number != following),
        "other references": bool(ends.references and earlier.references and not references),
        "other dates": bool(ends.dates and earlier.dates and not ends.dates & earlier.dates),
        "a closing before": before.closes,
        "a whole letter before": before.greets and before.closes and not is_next,
        "poor print after good": (1 - ends.legibility) * earlier.legibility,
        "a total before": any(before.has(line, "total") for line in before.legible),
    }
    goes_on = {
        "an enclosure was announced": is_announced and not ends.is_headed,
        "an enclosure with a head": is_announced and ends.is_headed and not (page.greets or ends.addresses),
        "an unfinished letter before": before.greets and not before.closes and not page.greets,
        "the next number": is_next,
        "pages to come": bool(last and last.of and last.number < last.of),
        "a shared reference": _ramp(len(references), 0, 2),
        "a shared date": bool(ends.dates & earlier.dates),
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
    return {word for line in lines for word in re.findall(r"[a-z]{4,}", line.folded)}


def _ramp(value: float, nothing: float, full: float) -> float:
    """0 at `nothing` and 1 at `full`, whichever is larger."""
    return min(max(float(value - nothing) / (full - nothing), 0.0), 1.0)

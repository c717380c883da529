"""Read an invoice's date and due date. One whose day could be its month needs the page to settle it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import chain

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.values.labels import Found, Label, agreed, is_legible, labels_on
from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.folding import fold
from logospot_ops.languages.kinds import Kind

_IN_DIGITS = re.compile(
    r"(?<![\d./-])(\d{4}|\d\d?)([./-]) ?(\d\d?)\2 ?(20\d\d|19\d\d|\d\d)(?![./-]?\d(?!\d?:))"
)
_IN_WORDS = re.compile(
    r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er)?\W{0,2}(?:de |of )?(?P<month>[a-z]{3,})"
    r"\W{0,2}(?:del? )?(?P<year>20\d\d|\d\d)(?![\d:])"
)
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]{3,})\W{0,2}(?P<day>\d\d?)(?:st|nd|rd|th)?\W{1,2}(?P<year>20\d\d)")


class Dates:
    """The dates of one page. `day_first` is what its currency or its sender suggests."""

    def __init__(self, page: PageAnalysis, day_first: bool | None = None) -> None:
        self._page, self._suggested = page, day_first

    def own(self, number: Line | None, kind: Kind) -> Found[str] | None:
        """By the surest label, behind the invoice's `number`, or as the only date in its place."""
        page = self._page
        dated = [label for label in labels_on(page, "dated") if label.line == number]
        plain = [label for label in labels_on(page, page.words.pattern("sent")) if label.opens_a_field]
        # A credit note's "Invoice date" may be that of the invoice that it corrects.
        invoices = labels_on(page, "invoice_date") if kind is Kind.INVOICE else ()
        named = [label for label in chain(labels_on(page, "date"), invoices) if label.opens_a_field]
        for labels in named, dated, plain:
            if found := self._values(labels):
                return self._settled(found)
        lines = [line for line in page.lines if _matches(line.folded, page) and self._may_be_own(line)]
        lines = [line for line in lines if re.search(r"\d:\d\d", line.text)] or lines
        return self._settled([Found(_matches(line.folded, page)[0], page, line) for line in lines])

    def due(self) -> Found[str] | None:
        """A date beside a percentage may be that of a cash discount."""
        return self._settled(
            self._values(each for each in labels_on(self._page, "due_date") if "%" not in each.after)
        )

    def opening(self, text: str) -> str | None:
        """The date with which a text begins, as 2026-03-31."""
        found = self._opening(text)
        return self._iso(found) if found else None

    def _opening(self, text: str) -> re.Match[str] | None:
        text = fold(text)
        return next(
            (each for each in _matches(text, self._page) if not re.search(r"\w", text[: each.start()])), None
        )

    def _values(self, labels: Iterable[Label]) -> list[Found[re.Match[str]]]:
        return [found for label in labels if (found := label.value(self._opening))]

    def _settled(self, found: list[Found[re.Match[str]]]) -> Found[str] | None:
        dates = [Found(self._iso(each.value) or "", each.page, each.line) for each in found]
        is_read = any(is_legible(each, each.value[0]) for each in found)
        return first if (first := agreed(dates)) and first.value and is_read else None

    def _may_be_own(self, line: Line) -> bool:
        """Without a label of ours: it is on a till receipt, or stands alone or behind a town."""
        page, found = self._page, _matches(line.folded, self._page)[0]
        if page.is_a_slip and not page.words.has("values.due_date", line.folded):
            return True
        is_alone = re.fullmatch(r"(?:[^\d,:]+, (?:\w{2,4} )?)?", line.folded[: found.start()])
        is_labelled = any(
            cell and not re.search(r"\d", cell.text) for cell in (page.left_of(line), page.over(line))
        )
        is_labelled |= any(page.has(cell, "sent", "values.due_date") for cell in page.row(line))
        return bool(is_alone) and line in page.opening and not (is_labelled and not found.start())

    def _iso(self, found: re.Match[str]) -> str | None:
        if found.re is not _IN_DIGITS:
            return _valid(found["year"], self._page.words.month(found["month"]) or 0, found["day"])
        first, mark, second, last = found.groups()
        if len(first) == 4:
            return _valid(first, second, last)
        day_first, month_first = _valid(last, second, first), _valid(last, first, second)
        if mark == "." or day_first == month_first or not (day_first and month_first):
            return day_first or month_first
        return {True: day_first, False: month_first, None: None}[self._day_first]

    @cached_property
    def _day_first(self) -> bool | None:
        """By the page's other dates. Failing those, only English is written both ways."""
        found = [
            each for line in self._page.lines for each in _IN_DIGITS.findall(line.folded) if len(each[0]) < 4
        ]
        shown = {int(first) > 12 for first, _, second, _ in found if (int(first) > 12) != (int(second) > 12)}
        if len(shown) == 1:
            return shown.pop()
        return True if "en" not in self._page.words.codes else self._suggested


def _matches(folded: str, page: PageAnalysis) -> list[re.Match[str]]:
    if not re.search(r"\d\d", folded):
        return []
    in_words = (found for form in (_IN_WORDS, _MONTH_FIRST) for found in form.finditer(folded))
    named = [found for found in in_words if page.words.month(found["month"])]
    return sorted([*_IN_DIGITS.finditer(folded), *named], key=re.Match.start)


def _valid(year: str, month: str | int, day: str) -> str | None:
    with suppress(ValueError):
        return date(int(year) + 2000 * (len(year) == 2), int(month), int(day)).isoformat()
    return None

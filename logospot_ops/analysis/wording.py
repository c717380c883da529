"""What one line is, by its words and their shape: a date, an address, a label, running text."""

import re
from functools import cached_property

from logospot_ops.analysis.layout import Layout
from logospot_ops.documents.text.page_text import Line, PageText
from logospot_ops.languages.names import has_legal_form, name_in
from logospot_ops.languages.vocabulary import every_language, vocabulary_for

POSTCODE = re.compile(
    r"(?<![\d.,/])(?:\d{4,5}|\d\d-\d{3}),? ?(?:[a-z]{2} )?[a-z]{3}"  # Before the town, as on the Continent.
    r"|\b[a-z]{2,}[.,]* ?\d{5}(?:-\d{4})?\W*$"  # After it, as in America.
    r"|\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b"  # As in Britain.
)
AMOUNT = re.compile(r"(?<![\d.,])\d{1,3}(?:[ .,']?\d{3})*[.,]\d\d(?![.,]?\d)")
WORDS_IN_PROSE = 7
WORDS_IN_ANY_LANGUAGE = 30
"""A page with so many words has some of the stock words, if its language is one that we have."""


class Wording(Layout):
    """A layout with the page's languages."""

    def __init__(self, text: PageText) -> None:
        super().__init__(text)
        said = " ".join(line.folded for line in self.legible)
        found = vocabulary_for(said)
        self.words = found or every_language()
        is_short = len(re.findall(r"[a-z]{3,}", said)) < WORDS_IN_ANY_LANGUAGE
        self.is_understood = is_short or bool(found and found.has("common", said))
        """False for a page in a language whose words for "To" or "Pay to" we would not know."""

    def has(self, line: Line, *kinds: str) -> bool:
        """Whether the line holds a word of one of these lists."""
        return any(self.words.has(kind, line.folded) for kind in kinds)

    def starts(self, line: Line, *kinds: str) -> bool:
        return any(self.words.starts(kind, line.folded) for kind in kinds)

    def is_label(self, line: Line, *kinds: str) -> bool:
        """Whether such a word begins the line as a label does. A short one must end it or have a colon."""
        text = line.folded
        found = filter(None, (self.words.opening(kind, text) for kind in kinds))
        return any(len(each[0]) > 4 or re.match(r"[ .]*(?:[:;]|$)", text[each.end() :]) for each in found)

    def dates_in(self, line: Line) -> list[str]:
        return self._date.findall(line.folded)

    def is_postal(self, line: Line) -> bool:
        """Whether it has a postcode with its town, or a street with its number."""
        text = self._date.sub(" ", line.folded)
        return bool(POSTCODE.search(text) or (re.search(r"\d", text) and self.words.has("streets", text)))

    def is_street(self, line: Line) -> bool:
        """Whether it has a number, and stands over a postcode and town that have no other street."""
        below = self.block(line)[self.block(line).index(line) + 1 :][:1]
        towns = [POSTCODE.subn("", each.folded) for each in below]
        is_over_a_town = any(found and not re.search(r"\d", rest) for rest, found in towns)
        return (
            is_over_a_town and bool(re.search(r" \d", name_in(line.text))) and not has_legal_form(line.folded)
        )

    def has_details(self, line: Line) -> bool:
        """Whether it has what a firm prints of itself, such as an address or a telephone number."""
        is_a_tax_number = self.has(line, "vat") and bool(re.search(r"\d{6}", line.text))
        return (
            self.is_postal(line)
            or self.has(line, "contacts", "register")
            or "@" in line.text
            or is_a_tax_number
        )

    def is_prose(self, line: Line) -> bool:
        """Running text is long and has many small words. So may a name with its address on one line."""
        words = line.text.split()
        small = sum(word.isalpha() and word.islower() for word in words)
        return len(words) >= WORDS_IN_PROSE and small > len(words) * (
            1 / 2 if self.is_postal(line) else 1 / 3
        )

    def is_a_title(self, line: Line) -> bool:
        """Whether it has stock words, and nothing else but a number."""
        return self.is_stock(line) and bool(re.search(r"[^\W\d]{3}", line.folded))

    def is_stock(self, line: Line) -> bool:
        """Whether anybody's page may bear it: a title, a date, a stamp or a page number."""
        text = self._date.sub(" ", line.folded)
        rest = self.words.without(text, "titles", "stock", "stamps", "page", "of", "cover")
        return not has_legal_form(text) and not re.search(r"[^\W\d]{3}", rest)

    @cached_property
    def _date(self) -> re.Pattern[str]:
        month = self.words.pattern("months").pattern
        return re.compile(
            rf"(?:\b\d\d?\W{{0,2}}(?:[a-z]{{2}} ){{0,2}})?{month}"
            rf"\W{{0,2}}(?:\d\d?\w{{0,2}}\W{{1,2}}|de )?\d{{4}}\b"
            r"|\b\d{1,4}[./-]\d\d?[./-]\d{2,4}\b"
        )

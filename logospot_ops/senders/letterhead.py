"""The words of a letterhead, and whether two pages bear the same."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

T = TypeVar("T")

NUMBER = re.compile(r"\d{6,}")
"""A telephone or a registration number. A postcode is shorter, and neighbours share it."""
MOST, HALF, SOME = 0.6, 0.5, 0.4
"""Shares of a letterhead's details."""
NEAR = 82
"""Out of 100: how alike two readings of one line are at least."""
SAME_NAME, RELATED_NAME = 85, 75
"""Likewise, for a name with nothing else to go by, and for the START of a sister's."""
START = 5
SHORT = 8
"""With fewer characters, one that differs makes another name."""
SHORTLIST, LATEST = 8, 64


@dataclass(frozen=True)
class Letterhead:
    """All text is in lower case, without accents or punctuation."""

    name: str = ""
    """Empty if the page has no letterhead that we can read."""
    details: tuple[str, ...] = ()
    """The lines with its address and numbers."""
    around: tuple[str, ...] = ()
    """The lines where a letterhead may stand, whether or not they were taken for one."""
    other_names: tuple[str, ...] = ()
    """Those that are also placed as a writer's. Then `name` may be the addressee's."""
    addressees: tuple[str, ...] = ()
    """The names that stand where an envelope's window would show them."""
    sure_words: tuple[str, ...] = ()
    """Those of the name that were read beyond doubt."""
    incorporated: bool = False
    """The name has a legal form, so no other firm bears it."""
    exact: bool = False
    """It is a PDF's own text, and not OCR."""
    pictured: bool = False
    """A picture stands by it, which may be a logo."""

    def keeping(self, lines: Collection[str] = ()) -> "Letterhead":
        """Without what else stood on the page, apart from `lines`."""
        own = self.name, *self.details, *self.other_names
        return replace(
            self, addressees=(), around=tuple(line for line in self.around if line in own or line in lines)
        )

    def is_like(self, other: "Letterhead") -> bool:
        """Whether both name one firm, perhaps at another branch."""
        if not (self._is_on(other) or other._is_on(self)):
            return False
        return not (self._names_more_than(other) or other._names_more_than(self))

    def is_same(self, other: "Letterhead") -> bool:
        """Alike in every line, as the letterheads of sisters at one address are not."""
        pairs = (self, other), (other, self)
        return self.is_like(other) and all(
            two._shows(line, one) for one, two in pairs for line in one.details
        )

    def is_related(self, other: "Letterhead") -> bool:
        """Perhaps a sister, or the same misread: the names begin alike, and address or number agree."""
        return any(one._is_related_to(two) for one, two in ((self, other), (other, self)))

    def contradicts(self, other: "Letterhead") -> bool:
        """Whether each has a name that the other page lacks."""
        pairs = (self, other), (other, self)
        return not self.is_like(other) and all(one.name and not two._shows(one.name) for one, two in pairs)

    def _is_on(self, page: "Letterhead") -> bool:
        if not self.name or (
            self.name != page.name and any(fuzz.ratio(self.name, to) >= NEAR for to in page.addressees)
        ):
            return False
        share, numbers = self._share_on(page), self._numbers
        if page._has_line(self.name, self):
            tops = [page.name] if page.name else page.around[:2]
            is_a_branch = self.incorporated and any(fuzz.ratio(self.name, line) >= SAME_NAME for line in tops)
            return is_a_branch or share >= MOST or any(page._shows(number, self) for number in numbers)
        is_misread = not (self.exact and page.exact) and share >= SOME
        return is_misread and any(len(number) >= SHORT and number in page._text for number in numbers)

    def _is_related_to(self, page: "Letterhead") -> bool:
        lines = [page.name] if page.sure_words else page.around
        start = _squeezed(self.name)[:START]
        if not (start and any(fuzz.ratio(start, _squeezed(line)[:START]) >= RELATED_NAME for line in lines)):
            return False
        has_address = sum(map(page._shows, self.details)) > 1 and self._share_on(page) >= HALF
        return has_address or any(page._shows(number, self) for number in self._numbers)

    def _share_on(self, page: "Letterhead") -> float:
        shown = sum(len(line) for line in self.details if page._shows(line))
        return shown / sum(map(len, self.details)) if self.details else float(not page.details)

    @cached_property
    def _numbers(self) -> set[str]:
        return {number for line in (self.name, *self.details) for number in NUMBER.findall(_squeezed(line))}

    def _names_more_than(self, other: "Letterhead") -> bool:
        """Sisters may share address and telephone, and differ in one word of their names."""
        lacking = [word for word in self.sure_words if not other._has_word(word, self)]
        is_legible = bool(other.sure_words) or other.exact
        return bool(lacking and is_legible) or not all(map(other._shows, self.other_names))

    def _has_line(self, name: str, source: "Letterhead") -> bool:
        """As a line of its own, so that "Acme" is not found in "Acme Pension Fund"."""
        name = _squeezed(name)
        slips = 0 if (self.exact and source.exact) or len(name) < SHORT else len(name) // 5
        return any(Levenshtein.distance(name, _squeezed(line)) <= slips for line in self.around)

    def _has_word(self, word: str, source: "Letterhead") -> bool:
        if self.exact and source.exact:
            return any(word in line.split() for line in self.around)
        return word in self._text or (len(word) > 4 and fuzz.partial_ratio(word, self._text) >= 75)

    def _shows(self, line: str, source: "Letterhead | None" = None) -> bool:
        line = _squeezed(line)
        if line in self._text:
            return True
        may_be_misread = len(line) >= SHORT and not (source and source.exact and self.exact)
        return may_be_misread and len(self._text) > len(line) and fuzz.partial_ratio(line, self._text) >= NEAR

    @cached_property
    def _text(self) -> str:
        return _squeezed("".join(self.around))


class LetterheadIndex(Generic[T]):
    """Finds the few letterheads that are worth comparing, in a time that does not grow with their number."""

    def __init__(self) -> None:
        self._entries: list[tuple[Letterhead, T]] = []
        self._by_word: dict[str, list[int]] = {}

    def add(self, letterhead: Letterhead, owner: T) -> None:
        for word in _words(letterhead):
            self._by_word.setdefault(word, []).append(len(self._entries))
        self._entries.append((letterhead, owner))

    def like(self, letterhead: Letterhead) -> list[tuple[Letterhead, T]]:
        return [entry for entry in self.nearest(letterhead) if entry[0].is_like(letterhead)]

    def nearest(self, letterhead: Letterhead) -> list[tuple[Letterhead, T]]:
        votes: Counter[int] = Counter()
        for word in _words(letterhead):
            places = self._by_word.get(word, [])
            for place in places[-LATEST:]:
                votes[place] += 1 + 1000 // len(places)  # A rare word says more.
        return [self._entries[place] for place, _ in votes.most_common(SHORTLIST)]


def _words(letterhead: Letterhead) -> list[str]:
    lines = (letterhead.name, *letterhead.details) if letterhead.name else letterhead.around
    return sorted({word for line in lines for word in line.split() if len(word) > 2})


def _squeezed(text: str) -> str:
    """OCR is unsure of spaces."""
    return text.replace(" ", "")

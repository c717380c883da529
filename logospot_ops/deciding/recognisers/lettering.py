"""Check the words at a logo against those that its sender is known by. The spotter compares only shapes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.documents.page import Box
from logospot_ops.documents.text.ocr import Ocr
from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.folding import fold
from logospot_ops.languages.names import spelling
from logospot_ops.languages.vocabulary import every_language
from logospot_ops.spotting.gallery import Logo
from logospot_ops.spotting.logo_image import decode_enrolled

SURE = 90
"""The confidence from which a word counts against a logo. Lettering is often ornate, and then misread."""
ALIKE = 80
"""Out of 100, by rapidfuzz. A word that is so much like another may be a misreading of it."""
SAME_PLACE = 0.35
"""Of the logo's width and height. It is wide, since the spotter's box leaves out small print."""
MARGIN = 16


class Lettering(NamedTuple):
    line: Line
    x: float
    y: float
    """Of the line's middle, as shares of the logo's box."""

    @classmethod
    def of(cls, line: Line, logo: Box) -> "Lettering":
        x, y, width, height = line.box
        return cls(line, (x + width / 2 - logo.x) / logo.width, (y + height / 2 - logo.y) / logo.height)

    def is_in_place_of(self, other: "Lettering") -> bool:
        return max(abs(self.x - other.x), abs(self.y - other.y)) < SAME_PLACE


def lettering_doubts(logo_clue: Clue, sheet: Sheet) -> Iterator[Clue]:
    """Doubt a logo if strange words stand in its own words' place, or a stranger's name stands by it.

    A page that prints the sender's name or one of its phrases raises no doubt.
    """
    knowledge, page, key, found = sheet.knowledge, sheet.analysis, logo_clue.senders[0], logo_clue.evidence
    sender = knowledge.registry.senders[key]
    names = [name for name in (sender.name, *sender.phrases) if name]
    printed = " ".join(line.text for line in page.lines if page.roles[line] is not Role.ADDRESSEE)
    box = sheet.text.from_page(Box(*found["box"]), sheet.page.width, sheet.page.height)
    near = [line for line in page.lines if _gap(line.box, box) < 2 * line.size and _may_name(page, line)]
    near = [line for line in near if _has_a_word_beyond(line, " ".join([key, *names]))]
    if not near or any(all(_is_in(word, printed) for word in _core(name).split()) for name in names):
        return
    ocr = Ocr(knowledge.settings.languages, knowledge.settings.limits)
    sought = knowledge.registry.sought.logos
    logos = (logo for logo in sought if (logo.sender, logo.name) == (key, found["logo"]))
    own = [each for logo in logos for each in _lettering(logo, ocr)]
    strange = [line for line in near if _has_a_word_beyond(line, " ".join(each.line.text for each in own))]
    missing = [each for each in own if _has_a_word_beyond(each.line, printed)]
    is_replaced = any(Lettering.of(line, box).is_in_place_of(each) for line in strange for each in missing)
    is_named = _is_in(key, printed) or any(
        _is_in(word, printed) for each in own for word in _words(each.line)
    )
    is_a_strangers = any(writer.is_backed and writer.line in strange for writer in page.writers[:1])
    if is_replaced or (names and is_a_strangers and not is_named):
        account = f"The logo on {sheet.place} is like that of {knowledge.called(key)}, but has other words"
        yield Clue("logo", (key,), Strength.DOUBT, account, found)


@lru_cache(256)
def _lettering(logo: Logo, ocr: Ocr) -> list[Lettering]:
    crop = decode_enrolled(logo).pixels
    lines = ocr.read(np.pad(crop, MARGIN, "median"))
    return [Lettering.of(line, Box(MARGIN, MARGIN, *crop.shape[::-1])) for line in lines]


def _may_name(page: PageAnalysis, line: Line) -> bool:
    is_the_writers = page.roles[line] in (Role.LETTERHEAD, Role.UNKNOWN)
    return is_the_writers and not (page.has_details(line) or page.is_stock(line))


def _has_a_word_beyond(line: Line, text: str) -> bool:
    return not all(_is_in(word, text) for word in _words(line))


def _words(line: Line) -> list[str]:
    """Those that were read surely, and are long enough to tell."""
    sure = (word for word, sure in zip(line.text.split(), line.confidences, strict=True) if sure >= SURE)
    return re.findall(r"[^\W\d_]{4,}", _core(" ".join(sure)))


def _core(name: str) -> str:
    return every_language().without(fold(name), "legal_forms", "articles")


def _is_in(word: str, text: str) -> bool:
    word, text = spelling(word), spelling(fold(text))
    return (fuzz.partial_ratio if len(text) > len(word) else fuzz.ratio)(word, text) >= ALIKE


def _gap(one: Box, other: Box) -> int:
    """Between two boxes. It is negative if they overlap."""
    across = max(one.x, other.x) - min(one.x + one.width, other.x + other.width)
    down = max(one.y, other.y) - min(one.y + one.height, other.y + other.height)
    return max(across, down)

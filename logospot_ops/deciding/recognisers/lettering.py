"""Check the words at a logo against those that its sender is known by. The spotter compares only shapes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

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
ALIKE = 85
"""Out of 100, by rapidfuzz. A word that is so much like another may be a misreading of it."""
MARGIN = 16


def lettering_doubts(logo_clue: Clue, sheet: Sheet) -> Iterator[Clue]:
    """Doubt a logo if strange words stand in its own words' place, or a stranger's name stands by it.

    A page that prints the sender's name or one of its phrases raises no doubt.
    """
    knowledge, page, key = sheet.knowledge, sheet.analysis, logo_clue.senders[0]
    sender, found = knowledge.registry.senders[key], logo_clue.evidence
    box = sheet.text.from_page(Box(*found["box"]), sheet.page.width, sheet.page.height)
    # The spotter's box leaves out small print.
    near = [line for line in page.lines if _distance(line.box, box) < 2 * line.size and _may_name(page, line)]
    writers = [writer.line for writer in page.writers[:1] if writer.is_backed and writer.line in near]
    names = [name for name in (sender.name, *sender.phrases) if name]
    printed = " ".join(line.text for line in page.lines if page.roles[line] is not Role.ADDRESSEE)
    strange = [word for word in _sure_words(near) if not _is_in(word, " ".join([key, *names]))]
    if not strange or any(all(_is_in(word, printed) for word in _core(name).split()) for name in names):
        return
    ocr = Ocr(knowledge.settings.languages, knowledge.settings.limits)
    logos = (logo for logo in knowledge.registry.logos if (logo.sender, logo.name) == (key, found["logo"]))
    lettering = [line for logo in logos for line in _lettering(logo, ocr)]
    strange = [word for word in strange if not _is_in(word, " ".join(line.text for line in lettering))]
    are_printed = [_is_in(word, printed) for word in _sure_words(lettering)]
    is_a_strangers = names and not any(are_printed) and set(strange) & set(_sure_words(writers))
    if (strange and not all(are_printed)) or (is_a_strangers and not _is_in(key, printed)):
        account = f"The logo on {sheet.place} is like that of {knowledge.called(key)}, but has other words"
        yield Clue("logo", (key,), Strength.DOUBT, account, found)


@lru_cache(256)
def _lettering(logo: Logo, ocr: Ocr) -> tuple[Line, ...]:
    return ocr.read(np.pad(decode_enrolled(logo).pixels, MARGIN, "median"))


def _may_name(page: PageAnalysis, line: Line) -> bool:
    return page.roles[line] in (Role.LETTERHEAD, Role.UNKNOWN) and not (
        page.has_details(line) or page.is_stock(line)
    )


def _sure_words(lines: Iterable[Line]) -> list[str]:
    pairs = (pair for line in lines for pair in zip(line.text.split(), line.confidences, strict=True))
    return [word for text, sure in pairs if sure >= SURE for word in re.findall(r"[^\W\d_]{4,}", _core(text))]


def _core(name: str) -> str:
    return every_language().without(fold(name), "legal_forms", "articles")


def _is_in(word: str, text: str) -> bool:
    word, text = spelling(word), spelling(fold(text))
    return (fuzz.partial_ratio if len(text) > len(word) else fuzz.ratio)(word, text) >= ALIKE


def _distance(one: Box, other: Box) -> int:
    """The gap between two boxes. It is negative by as much as they overlap."""
    across = max(one.x, other.x) - min(one.x + one.width, other.x + other.width)
    down = max(one.y, other.y) - min(one.y + one.height, other.y + other.height)
    return max(across, down)

"""Find the mark that makes a letter personal, such as "Private and confidential" over the address."""

import re

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import ADDRESSES, Role
from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.folding import closed_up, fold
from logospot_ops.languages.vocabulary import Vocabulary, every_language

NEAR = 5
"""In type sizes, above or below the address."""
UNMISTAKABLE = 10
"""A mark of so many letters counts in any language. A shorter one may be a word of the page's own."""
_SET_OFF = re.compile(r"(?:^| )[-\u2013\u2014]+ ?| ?[-\u2013\u2014]+(?: |$)|[][()!:,;|*\u00b7]")


def personal_mark(page: PageAnalysis) -> Line | None:
    """The mark stands over the body. "Confidential" is one only by an address that names a person."""
    for line in page.lines:
        if page.depth(line) > ADDRESSES or (page.salutation and line.box.y > page.salutation.box.y):
            break
        is_near = any(_is_in_line_with(line, other) for other in page.address)
        marks = {"personal"} if is_near and _restricts(line.folded) else _marks(line.folded, page.words)
        is_a_slogan = page.roles[line] is Role.LETTERHEAD and not is_near and "confidential" not in marks
        if ("personal" in marks and not is_a_slogan) or (marks and is_near and page.is_addressed_to_a_person):
            return line
    return None


def is_personal_subject(subject: str) -> bool:
    """Whether an e-mail's subject has a mark, as in "Private: your loan"."""
    return _restricts(fold(subject)) or "personal" in _marks(fold(subject), every_language())


def _is_in_line_with(line: Line, other: Line) -> bool:
    return max(abs(line.box.y - other.box.y), abs(line.box.x - other.box.x)) < NEAR * line.size


def _restricts(text: str) -> bool:
    """Whether a short text holds an unmistakable mark, or says that only the addressee is meant."""
    anyones = every_language()
    text = anyones.respelled(text, "personal")
    marks = anyones.pattern("personal", text).finditer(text)
    is_for_one = anyones.has("addressee", text) and anyones.has("only", text)
    is_both = anyones.has("personal", text) and anyones.has("confidential", text)
    return is_for_one or is_both or any(len(mark[0]) >= UNMISTAKABLE for mark in marks)


def _marks(text: str, words: Vocabulary) -> set[str]:
    """The lists of which a word stands alone in the text, or is set off from the rest."""
    parts, anyones = _SET_OFF.split(closed_up(text)), every_language()
    found = set()
    for part in (anyones.respelled(part, "personal", "confidential") for part in parts if len(part) < 80):
        known = anyones if len(part.strip()) >= UNMISTAKABLE else words
        if not re.search(r"[^\W\d]", known.without(part, "personal", "confidential", "personal_words")):
            found |= {listed for listed in ("personal", "confidential") if known.has(listed, part)}
    return found

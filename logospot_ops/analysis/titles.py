"""Find the lines that name a kind of mail, and judge which of them is the page's own title or subject."""

import re
from functools import lru_cache
from typing import NamedTuple

from logospot_ops.analysis.headings import LOWEST, MOST_WORDS
from logospot_ops.analysis.layout import LARGE
from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.wording import AMOUNT
from logospot_ops.documents.text.page_text import TOP, Line
from logospot_ops.languages.folding import closed_up
from logospot_ops.languages.kinds import FORMS, Kind
from logospot_ops.languages.names import has_legal_form
from logospot_ops.languages.vocabulary import Vocabulary

_NUMBER_AND_DATE = re.compile(r"\d\D.*\d{4}|\d{4}.*\D\d")


class Title(NamedTuple):
    """Words that name kinds of mail."""

    kinds: list[Kind]
    """In their order in the text."""
    is_bare: bool
    """There is nothing else but numbers and dates."""
    is_theirs: bool
    """It cites the addressee's document: "Your order 12"."""
    is_ours: bool
    """It cites an earlier document of the writer's: "Our invoice 12"."""
    is_field: bool
    """It is one of a form's fields, which may cite another document: "Order no."."""
    line: Line | None = None
    is_large: bool = False
    is_subject: bool = False
    is_set_off: bool = False
    """It is a short line with nothing beside it or close over it."""

    @property
    def kind(self) -> Kind:
        return self.kinds[0]

    @property
    def stands_out(self) -> bool:
        return self.is_large or self.is_subject or ((self.is_bare or self.is_set_off) and not self.is_field)


def title_in(folded: str, words: Vocabulary) -> Title | None:
    """Find the kinds that a text names. Of overlapping names, the longer counts."""
    folded = closed_up(folded)
    spans = [
        (*found.span(), kind)
        for kind in Kind
        for found in words.pattern(f"titles.{kind}", folded).finditer(folded)
    ]
    kept, rest = [], folded
    for start, end, kind in sorted(spans, key=lambda span: span[0] - span[1]):
        if "\0" not in rest[start:end]:
            kept.append((start, end, kind))
            rest = rest[:start] + "\0" * (end - start) + rest[end:]
    if not kept:
        return None
    start, end, first = min(kept)
    rest = words.without(
        re.sub(r"[^\s\0]*\d\S*", " ", rest), "stock", "months", "subject", "page", "values.dated"
    )
    is_labelled = words.starts("number", folded[end:])
    is_labelled |= folded[end:].lstrip().startswith((":", "#")) or bool(
        re.search(r"n(?:r|ummer)$", folded[:end])
    )
    return Title(
        kinds=[kind for *_, kind in sorted(kept)],
        is_bare=not re.search(r"[^\W\d]{4}", rest),
        is_theirs=first in FORMS and words.has("theirs", folded[:start]),
        is_ours=words.has("ours", folded[:start]),
        is_field=words.starts("sent", folded[end:])
        or (is_labelled and not _NUMBER_AND_DATE.search(folded[end:])),
    )


@lru_cache(16)
def titles_of(page: PageAnalysis) -> list[Title]:
    """All that the page may call itself, the likeliest first."""
    usual, titles = usual_size(page), []
    for line in page.legible:
        if (
            _may_be_a_title(page, line)
            and (title := title_in(line.folded, page.words))
            and not title.is_theirs
        ):
            is_large, is_cited = (
                line.size >= LARGE * usual,
                bool(re.search(r"\d", line.text) and page.row(line)),
            )
            placed = title._replace(line=line, is_large=is_large, is_subject=is_subject(page, line))
            is_field = title.is_field or (is_cited and not is_large and not placed.is_subject)
            titles.append(placed._replace(is_set_off=_is_set_off(page, line), is_field=is_field))

    def rank(title: Title) -> tuple[bool, bool, bool, bool, int]:
        size = round(2 * title.line.size / usual) if title.line else 0
        return title.is_large and title.is_bare, title.is_subject, not title.is_field, title.is_bare, size

    names = [writer.line for writer in page.writers if page.depth(writer.line) < TOP]
    return sorted(
        (title for title in titles if title.is_bare or title.line not in names), key=rank, reverse=True
    )


def is_subject(page: PageAnalysis, line: Line) -> bool:
    """Whether it has a subject's label, or stands by itself just over or under the salutation."""
    salutation = page.salutation
    if page.is_label(line, "subject"):
        return True
    if not salutation or line == salutation or page.roles[line] is Role.ADDRESSEE or page.row(line):
        return False
    if line.box.y > salutation.box.y:
        is_alone = page.over(line, pitches=3) == salutation and not page.block(line)[2:]
        return is_alone and line.text[0].isupper() and line.text[-1] not in ".," and not page.is_prose(line)
    above = page.over(salutation, pitches=4)
    return (
        above is not None and line in [each for each in page.block(above) if each.box.y <= above.box.y][-2:]
    )


def usual_size(page: PageAnalysis) -> float:
    """The size of the body's type. Where only a part of a scan was read, small print may outweigh it."""
    sizes = sorted(line.size for line in page.lines_in(Role.ADDRESSEE, Role.PROSE))
    return max(page.type_size, sizes[len(sizes) // 2] if sizes and not page.text.is_whole else 0)


def _is_set_off(page: PageAnalysis, line: Line) -> bool:
    is_short = len(line.confidences) <= MOST_WORDS / 2 and line.text[-1] not in ".,:"
    return is_short and page.roles[line] is Role.UNKNOWN and not (page.row(line) or page.over(line))


def _may_be_a_title(page: PageAnalysis, line: Line) -> bool:
    """A subject, or a short line over the body that is no firm's name."""
    if page.depth(line) > LOWEST or page.roles[line] is Role.FAX_LINE:
        return False
    is_in_the_body = page.salutation and line.box.y > page.salutation.box.y
    is_running = page.roles[line] is Role.PROSE or AMOUNT.search(line.text)
    is_short = len(re.findall(r"\w\w+", line.text)) <= MOST_WORDS and (page.is_large(line) or not is_running)
    return is_subject(page, line) or (is_short and not is_in_the_body and not has_legal_form(line.folded))

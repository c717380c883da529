"""Tell what kind of mail a page or a message is: by its title or subject, its writer, or what it says."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from logospot_ops.analysis.layout import LARGE
from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.titles import Title, is_subject, title_in, titles_of, usual_size
from logospot_ops.analysis.wording import AMOUNT
from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.folding import fold
from logospot_ops.languages.kinds import BILLS, FORMS, TOPICS, Kind
from logospot_ops.languages.names import has_legal_form, name_in
from logospot_ops.languages.vocabulary import Vocabulary, every_language, vocabulary_for

FEWEST_SIGNS, LEAD = 2, 2
"""Without a title, a kind needs so many different signs, and so many times those of any other."""
STEM = 6
"""Two signs that begin with so many of the same letters count once."""
LONGEST_BODY = 4000
"""In characters. A letter has said by then what it is about."""
OFFICES = {"courts": Kind.LEGAL, "authorities": Kind.OFFICIAL}
TRADE = *BILLS, Kind.STATEMENT, Kind.REMITTANCE, Kind.ORDER, Kind.QUOTE
"""Lawyers and authorities buy and bill as any firm does."""


class Finding(NamedTuple):
    kind: Kind = Kind.LETTER
    by: Literal["title", "subject", "writer", "wording", "xml", "message"] | None = None
    line: Line | None = None
    is_settled: bool = False
    """The rest of the page would not change it."""


@lru_cache(16)
def kind_of_page(page: PageAnalysis) -> Finding:
    """Tell the kind of a letter by its first page."""
    found = _by_its_words(page)
    if found.kind not in TRADE or found.by != "title":
        for line in _writers_lines(page):
            if office := _office(name_in(line.text), page.words):
                return Finding(office, "writer", line, is_settled=page.greets)
    return found


def kind_of_message(subject: str, body: str, author: str = "") -> Finding:
    """Tell the kind of an e-mail by what it says itself. `author` is the name in its From."""
    subject, body = fold(subject), fold(body[:LONGEST_BODY])
    words = vocabulary_for(f"{subject} {body}") or every_language()
    found = _of_a_letter(title_in(subject, words), body, words, has_sums=len(AMOUNT.findall(body)) > 1)
    office = _office(author, words)
    return Finding(office, "writer") if office and found.kind not in TRADE else found


def _by_its_words(page: PageAnalysis) -> Finding:
    titles = titles_of(page)
    title = titles[0] if titles and titles[0].stands_out else None
    if title and title.is_large and title.is_bare:
        return Finding(title.kind, "title", title.line, is_settled=True)
    body = " ".join(line.folded for line in page.legible if page.roles[line] is not Role.FOOTER)
    has_sums = sum(bool(AMOUNT.search(line.text)) and not page.is_prose(line) for line in page.lines) > 1
    is_a_letter = page.greets or bool(title and title.is_subject)
    if not is_a_letter or (has_sums and not (title and title.kind in TOPICS)):
        return _of_a_form(page, titles, body, has_sums)
    has_a_headline = any(
        is_subject(page, line) and line.size > LARGE**2 * page.type_size for line in page.lines
    )
    return _of_a_letter(title, body, page.words, has_sums, [Kind.ADVERTISING] * has_a_headline)


def _of_a_form(page: PageAnalysis, titles: list[Title], body: str, has_sums: bool) -> Finding:
    """Without a title, its fields are hints. An invoice's number, or a total on a slip, is one more."""
    if titles and titles[0].stands_out and not titles[0].is_field:
        return Finding(titles[0].kind, "title", titles[0].line)
    named = dict.fromkeys(title.kind for title in titles)
    is_a_slip = page.is_a_slip and page.words.has("values.total", body)
    hints = [Kind.INVOICE] * has_sums * ((Kind.INVOICE in named) + is_a_slip)
    found = _by_signs(body, page.words, [*named, *hints])
    is_called_otherwise = any(
        line.size >= LARGE * usual_size(page) and not page.is_stock(line) and not page.row(line)
        for line in page.opening
        if page.address
        and not page.is_a_slip
        and page.roles[line] is Role.UNKNOWN
        and line.box.y > page.address[0].box.y
    )
    return Finding() if found.kind in BILLS and is_called_otherwise else found


def _of_a_letter(
    subject: Title | None, body: str, words: Vocabulary, has_sums: bool, hints: Iterable[Kind] = ()
) -> Finding:
    """A topic in the subject tells the kind. A form's name is only a hint: the letter may be about one."""
    if subject and subject.kind in FORMS and not subject.is_theirs:
        is_about_a_bill = subject.kind in BILLS and not (
            has_sums or (subject.is_bare and AMOUNT.search(body))
        )
        hints = [*hints, *([Kind.REMINDER] * subject.is_ours if is_about_a_bill else [subject.kind])]
        has_sums |= not is_about_a_bill
    found = _by_signs(body, words, hints)
    if subject and (topic := next((kind for kind in subject.kinds if kind in TOPICS), None)):
        is_a_lure = found.kind is Kind.ADVERTISING and not subject.is_bare
        return found if is_a_lure else Finding(topic, "subject", subject.line)
    if subject and found.by and found.kind is subject.kind and (has_sums or found.kind not in BILLS):
        return Finding(found.kind, "subject", subject.line)
    return Finding() if found.kind in BILLS and not has_sums else found


def _by_signs(body: str, words: Vocabulary, hints: Iterable[Kind] = ()) -> Finding:
    """Each of the `hints` counts as one more sign."""
    counts, body = Counter(hints), body[:LONGEST_BODY]
    for kind in Kind:
        counts[kind] += len({sign[:STEM] for sign in words.pattern(f"signs.{kind}", body).findall(body)})
    (kind, most), (_, second) = counts.most_common(2)
    return (
        Finding(kind, "wording")
        if most >= max(FEWEST_SIGNS, LEAD * second) and kind != Kind.LETTER
        else Finding()
    )


def _writers_lines(page: PageAnalysis) -> list[Line]:
    """The writer's name with the lines under it, without the court at which a firm is registered."""
    head = [line for line in page.lines_in(Role.LETTERHEAD) if len(line.text) > 3]
    largest = max(head, key=lambda line: line.size, default=None)
    named = [line for line in head if largest and line in page.block(largest)[:3]]
    named = [line for line in named if line == largest or not page.has(line, "register")]
    lines = named + page.lines_in(Role.RETURN_ADDRESS)[:1]
    return [line for line in lines if not re.search(r"[:\d]", name_in(line.text))]


def _office(name: str, words: Vocabulary) -> Kind | None:
    """A law firm may have a legal form, and an authority has none."""
    name = fold(name)
    kind = next((kind for listed, kind in OFFICES.items() if words.has(listed, name)), None)
    return None if kind is Kind.OFFICIAL and has_legal_form(name) else kind

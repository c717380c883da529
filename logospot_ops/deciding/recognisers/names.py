"""Clues from the names of listed senders on a page."""

import re
from collections.abc import Iterable, Iterator

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.phrases import Hit, Passage
from logospot_ops.analysis.roles import Role
from logospot_ops.deciding.clues import MENTION, Clue, Strength
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.documents.text.page_text import TOP, Line
from logospot_ops.languages.folding import fold
from logospot_ops.languages.names import TOKEN, is_a_name
from logospot_ops.languages.vocabulary import every_language

PLACES = {
    Role.LETTERHEAD: "letterhead",
    Role.RETURN_ADDRESS: "return address",
    Role.FOOTER: "footer",
    Role.SIGNATURE: "signature",
    Role.UNKNOWN: "text",
}
"""Where a writer may name itself."""
NUMBER_OR_DOMAIN = re.compile(r"\d{4}|\w\.\w{2,}$")
"""Such a phrase follows a label, and begins no longer name."""
CASE_OR_TOPIC = re.compile(r"\b(?:vs?\.|versus|et al)|'s\b")


def name_clues(sheet: Sheet) -> Iterator[Clue]:
    """For each sender its strongest clue. Senders that share a name in one place share a clue."""
    page, senders = sheet.analysis, sheet.knowledge.registry.senders
    hits = [
        (key, hit)
        for key, names in sheet.knowledge.names_in([sheet.passage]).items()
        for hit in mentions(sheet.passage, names)
        if page.roles[hit.lines[0]] in PLACES and _stands_alone(page, hit)
    ]
    judged = [
        (*_worth(page, hit, is_phrase=hit.phrase in senders[key].phrases), key, hit)
        for key, hit in hits
        if not any(_outdoes(other, hit) for _, other in hits)
    ]
    best = {
        key: (strength, kind, how, hit)
        for strength, kind, how, key, hit in sorted(judged, key=_weakest_first)
    }
    alike: dict[object, list[str]] = {}
    for key, (*_, hit) in sorted(best.items(), key=lambda item: item[1][-1].lines[0].box.y):
        alike.setdefault((hit.lines, fold(hit.phrase)), []).append(key)
    for keys in alike.values():
        strength, kind, how, hit = best[keys[0]]
        if senders[keys[0]].emails and page.is_printed_mail and "@" in hit.lines[0].text:
            strength, how = (
                Strength.GUESS,
                "The From field on {page} has the name of {who}, but none of its addresses",
            )
        words = {
            "place": PLACES[page.roles[hit.lines[0]]],
            "page": sheet.place,
            "who": sheet.knowledge.called(*keys),
        }
        evidence = sheet.evidence(*hit.lines) | {"phrase": hit.phrase}
        yield Clue(kind, tuple(keys), strength, how.format(**words), evidence)


def heads_the_page(key: str, sheet: Sheet) -> bool:
    """Whether any name of a sender, be it only its key, stands where the writer's does."""
    sender = sheet.knowledge.registry.senders[key]
    head = sheet.analysis.lines_in(Role.LETTERHEAD, Role.RETURN_ADDRESS)
    return any(
        hit.lines[0] in head for hit in mentions(sheet.passage, [*sender.phrases, sender.name or key, key])
    )


def mentions(passage: Passage, phrases: Iterable[str]) -> list[Hit]:
    return [hit for phrase in phrases if is_a_name(phrase) for hit in passage.find(phrase)]


def further_words(hit: Hit) -> str:
    """The words into which the name runs on, unless they are a legal form."""
    next_words = rf"(?: (?:&|{every_language().pattern('and').pattern}))?[ -]([^\W\d]{{3}}.*)"
    found = None if NUMBER_OR_DOMAIN.search(hit.phrase) else re.match(next_words, hit.after)
    return found[1] if found and not every_language().starts("legal_forms", found[1]) else ""


def _stands_alone(page: PageAnalysis, hit: Hit) -> bool:
    """Initials or a label may come first, but "North American Brands" is not "American Brands"."""
    line, before = hit.lines[0], every_language().without(" ".join(hit.before), "articles", "sender")
    is_first = NUMBER_OR_DOMAIN.search(hit.phrase) or not re.search(r"[^\W\d]{3}", before)
    above = page.over(line)
    is_a_parent = above and re.search(rf"{page.words.pattern('part_of').pattern}\W*$", above.folded)
    is_in_one_block = set(hit.lines) <= set(page.block(line))
    return bool(is_first and is_in_one_block and not is_a_parent and not CASE_OR_TOPIC.search(line.folded))


def _outdoes(one: Hit, other: Hit) -> bool:
    """Of "Acme" and "Acme Bank" in the same words, the longer is meant; of two as long, the exact one."""
    longer = len(one.phrase) - len(other.phrase)
    better = one.slips < other.slips if abs(longer) <= 1 else longer > 0
    return better and one.lines[0] is other.lines[0] and len(one.before) <= len(other.before)


def _worth(page: PageAnalysis, hit: Hit, is_phrase: bool) -> tuple[Strength, str, str]:
    """The clue's strength, its kind, and its account with blanks."""
    line, role = hit.lines[0], page.roles[hit.lines[0]]
    # Many companies share a first word, and a name that is no phrase may be a sister company's.
    runs_on = further_words(hit) and not page.words.starts("contacts", further_words(hit))
    if runs_on and (not is_phrase or len(TOKEN.findall(hit.phrase)) == 1):
        return Strength.GUESS, "name", "A phrase of {who} only begins a longer name on {page}"
    if _is_payee(page, hit) or (role is Role.UNKNOWN and line not in page.opening):
        return Strength.WEAK, MENTION, "The name of {who} is in the {place} of {page}"
    if role in (Role.UNKNOWN, Role.SIGNATURE) or (
        role is not Role.RETURN_ADDRESS and page.is_outranked(line)
    ):
        return Strength.WEAK, "name", "The name of {who} is in the {place} of {page}"
    if not is_phrase:
        return Strength.WEAK, "name", "The {place} on {page} has the name of {who}, but none of its phrases"
    if not (
        any(map(page.has_details, [*page.block(line), *page.row(line)]))
        or NUMBER_OR_DOMAIN.search(hit.phrase)
    ) and (role is Role.FOOTER or not page.is_mail):
        return Strength.WEAK, "name", "The name of {who} stands alone on {page}, where it may be a title"
    if not page.is_understood and _may_have_a_label(page, line):
        return (
            Strength.WEAK,
            "name",
            "The name of {who} is on {page}, in a language whose labels are not understood",
        )
    return Strength.STRONG, "name", "The {place} on {page} names {who}"


def _is_payee(page: PageAnalysis, hit: Hit) -> bool:
    """Whether a name in the footer says where to pay: it is a bank's, or follows words about paying."""
    line = hit.lines[0]
    block = page.block(line)
    around_it = block if page.words.has("banks", fold(hit.phrase)) else block[: block.index(line)]
    return page.roles[line] is Role.FOOTER and any(page.has(other, "payment") for other in around_it)


def _may_have_a_label(page: PageAnalysis, line: Line) -> bool:
    stands_out = page.depth(line) < TOP or page.is_large(line)
    return page.roles[line] is not Role.RETURN_ADDRESS and bool(
        not stands_out or page.over(line, 2) or page.left_of(line)
    )


def _weakest_first(judged: tuple[Strength, str, str, str, Hit]) -> tuple[int, bool]:
    return -list(Strength).index(judged[0]), judged[1] != MENTION

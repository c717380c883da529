"""Read an invoice's own number, and the number of the order that it cites."""

import re
from collections.abc import Iterable

from logospot_ops.analysis.page import PageAnalysis
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.values.labels import Found, Label, agreed, is_legible, labels_on
from logospot_ops.analysis.wording import AMOUNT
from logospot_ops.documents.text.page_text import Line
from logospot_ops.languages.kinds import Kind

_NUMBER = re.compile(
    r"[\s.:#°º]*(?i:(?:n[or°º]?|n\.º|number|nummer|numero)\b[\s.:#°º]*)?"
    r"((?:[A-Z]{1,4} )?(?=[\w/.-]*\d)[^\W_](?:[\w/.-]*[^\W_])?)(?![\w/-]| ?%|,\d| [/-] ?\d|[/-] \d)"
)
_DATE = re.compile(r"\d\d?([./-])\d\d?\1(?:20)?\d\d|20\d\d-\d\d-\d\d")


def number_in(text: str) -> str | None:
    """The document number with which a text begins."""
    found = _NUMBER.match(text)
    is_other = found and (_DATE.fullmatch(found[1]) or AMOUNT.fullmatch(found[1]))
    if not found or is_other or re.match(r" \d{2,}(?![\d./:-])", text[found.end() :]):
        return None
    return found[1]


def own_number(page: PageAnalysis, kind: Kind, title: Line | None) -> Found[str] | None:
    """The surest labels come first. A credit note's "Invoice no." is of the invoice that it corrects."""
    titled, numbered = _titled(page, kind), labels_on(page, page.words.pattern("number"))
    in_title = [found for label in titled if label.line == title and (found := label.value(number_in))]
    bare = (label for label in numbered if label.is_alone and not page.is_postal(label.line))
    others = [label for label in titled if label.line != title]
    named = next(filter(None, map(_numbers, [others, labels_on(page, "number")])), [])
    is_said = title and page.has(title, "number")  # If not, "Invoice 03/2026" may name a month.
    found = agreed((in_title if is_said else []) or named or in_title or _numbers(bare))
    return found if found and is_legible(found, found.value) else None


def order_number(page: PageAnalysis) -> Found[str] | None:
    return agreed(_numbers(labels_on(page, "order_number")))


def _titled(page: PageAnalysis, kind: Kind) -> list[Label]:
    """Each title of this kind that announces a number. Some words may stand between it and "no."."""
    said = "\n".join(line.folded for line in page.lines)
    title, number = page.words.pattern(f"titles.{kind}", said).pattern, page.words.pattern("number").pattern
    pattern = re.compile(rf"{title}(?:(?: [^\W\d]+){{0,2}}?(?: \(.*?\))*\W{{0,3}}{number}| ?#)?")
    is_announced = re.compile(rf"\d|#|{number}|n(?:r|ummer)\W*$").search

    def is_its_own(label: Label) -> bool:
        """Unlike "Invoice for order no. 12" and "Annual invoice 2026"."""
        words = label.line.folded[label.start : label.end]
        is_a_year = re.fullmatch(title, words) and re.fullmatch(r" 20\d\d", label.after)
        return not is_a_year and not page.words.has("titles", re.sub(rf"^{title}|\(.*?\)", "", words))

    return [
        label for label in labels_on(page, pattern) if is_announced(label.line.folded) and is_its_own(label)
    ]


def _numbers(labels: Iterable[Label]) -> list[Found[str]]:
    own = (label for label in labels if label.opens_a_field or label.page.is_large(label.line))
    fields = (label for label in own if label.page.roles[label.line] not in (Role.PROSE, Role.FOOTER))
    return [found for label in fields if (found := label.value(number_in))]

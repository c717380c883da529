"""Find a page's title and subject line."""

from logospot_ops.analysis.layout import Block
from logospot_ops.analysis.wording import AMOUNT, Wording
from logospot_ops.documents.text.page_text import Line

LOWEST = 0.6
"""Of the page's height."""
MOST_LINES, MOST_WORDS = 3, 12


def headings_of(page: Wording) -> list[Block]:
    """Large lines, labelled subjects, and what stands by the salutation.

    Where no title stands out, any short block over the body may be it.
    """
    upper = [line for line in page.lines if page.depth(line) < LOWEST]
    salutation = next((line for line in upper if page.starts(line, "salutations")), None)
    start = salutation or next((line for line in upper if _is_body(page, line)), None)
    above = [line for line in upper if not start or line.box.y < start.box.y]
    beside_salutation = [*above[-1:], *upper[len(above) + 1 : len(above) + 2]] if salutation else []

    large = [line for line in upper if page.is_large(line) and (line in above or not page.is_prose(line))]
    found = [[line for line in page.block(first) if line in large] for first in large]
    found += [_subject(page, line) for line in upper if page.is_label(line, "subject")]
    is_titled = any(page.has(line, "titles") for line in large)
    for line in beside_salutation + ([] if is_titled else above):
        block = [other for other in page.block(line) if other != salutation]
        is_over_the_body = line in above and len(block) <= MOST_LINES and not any(map(page.is_postal, block))
        if not any(map(_is_sentence, block)) and (
            is_over_the_body or (len(block) == 1 and not page.is_prose(line))
        ):
            found.append(block)
    return found


def _subject(page: Wording, label: Line) -> Block:
    """The label's line and, if the label is alone on it, what stands to its right or under it."""
    block = page.block(label)
    value = page.right_of(label) or block[block.index(label) + 1 :]
    return [label, *value[:1]] if len(label.confidences) == 1 else [label]


def _is_body(page: Wording, line: Line) -> bool:
    """A table's first sum, or running text. A lone line that does not end a sentence may be the subject."""
    if page.is_large(line) or page.is_label(line, "subject"):
        return False
    is_in_a_table = bool(AMOUNT.search(line.text)) and len(page.row(line)) > 1
    return is_in_a_table or (page.is_prose(line) and any(map(_is_sentence, page.block(line))))


def _is_sentence(line: Line) -> bool:
    count = len(line.confidences)
    return count > MOST_WORDS or (count > 3 and line.text.endswith(".") and line.text[-2].isalpha())

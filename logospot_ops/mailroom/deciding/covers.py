"""Recognise a cover sheet, which says how a letter travelled and not who wrote it."""

from logospot_ops.mailroom.deciding import vocabulary as words
from logospot_ops.mailroom.deciding.layout import Layout, is_prose, says
from logospot_ops.mailroom.deciding.vocabulary import fold

NOTE_WORDS = 40
"""More prose than this behind a salutation makes a letter, though it went by fax."""
NOTICE_WORDS = 170
"""Without a salutation, there is room for a confidentiality notice too."""


def is_cover_sheet(layout: Layout) -> bool:
    """A title such as "Fax" on a line of its own, the fields of a cover, and little else."""
    prose = sum(len(line.confidences) for line in layout.legible if is_prose(line))
    greets = any(says(line, words.SALUTATION) for line in layout.legible)
    if prose > (NOTE_WORDS if greets else NOTICE_WORDS):
        return False
    titles = [
        line
        for line in layout.lines
        if layout.depth(line) < 0.6
        and words.COVER_TITLE.fullmatch(fold(line.text))
        and says(line, words.COVER_WORD)
    ]
    if any(says(line, words.COVER_SHEET) for line in titles):
        return True
    fields = sum(
        any(says(line, field) for line in layout.lines if len(line.text) < 80) for field in words.COVER_FIELDS
    )
    # "Fax:" is a field of any letterhead, not a title.
    titled = any(not line.text.endswith(":") for line in titles)
    counts_itself = any(
        says(line, words.COVER_FIELDS[-1]) and says(line, words.COVER_WORD) for line in layout.lines
    )
    return fields >= 2 and (titled or counts_itself)

"""Logos are placed by the tests, so that these hold for any spotter. Pictures and text are real."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.decide import decide
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.demo import letters, logos
from logospot_ops.documents.page import Box, is_blank
from logospot_ops.documents.qr_codes import seen
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.text.reader import read_text
from logospot_ops.mailroom.settings import Settings
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender
from logospot_ops.spotting.match import Match

SENDERS = {
    "acme": Sender(department="accounts", phrases=("Acme Tools",)),
    "kelsby-bank": Sender(department="legal", phrases=("Kelsby Bank",)),
    "us": Sender(ignore=True, phrases=("Marlowe Instruments",)),
}
NO_PHRASES = {key: sender.model_copy(update={"phrases": ()}) for key, sender in SENDERS.items()}
PLAIN = letters.letter()
NOTICE = letters.letter(subject="Notice of Default")
BY_ACME = letters.letter(letterhead=["Acme Tools Ltd", "4 Mill Road"])
BY_BANK = letters.letter(letterhead=["Kelsby Bank plc", "1 High Street"])
BY_STRANGER = letters.letter(letterhead=["Jones Plumbing", "9 Pipe Lane"])
PICTURED = letters.letter(logos.logo("brightquay").crop((0, 0, 200, 200)), logo_width=18)
DEFAULT_RULE = {"phrases": ["notice of default"], "department": "legal"}


def high(sender, score=0.9, x=130):
    return Match(sender, "logo.png", score, Box(x, 90, 300, 100))


def low(sender):
    return Match(sender, "logo.png", 0.9, Box(130, 1600, 300, 100))


@cache
def looked_at(pdf):
    with TemporaryDirectory() as folder:
        path = Path(folder, "page.pdf")
        path.write_bytes(pdf)
        (page,) = read_pages(path)
        blank = is_blank(page.image)
        spotted = SpottedPage(1, *page.image.shape[::-1], blank, ())
        return spotted, None if blank else read_text(path, 1), page.image


class Text:
    """Stands in for OCR, unless the sheets are to count as digital, and notes the pages that it reads."""

    def __init__(self, pdfs, digital):
        self.pdfs, self.digital, self.read = pdfs, digital, []

    def own(self, number):
        return looked_at(self.pdfs[number - 1])[1] if self.digital else None

    def whole(self, number):
        self.read += [number] * (number not in self.read and not self.digital)
        return looked_at(self.pdfs[number - 1])[1]

    def lettered(self, number):
        return self.own(number) or self.whole(number)

    def qr_codes(self, number):
        return list(seen(self.picture(number)))

    def picture(self, number):
        return looked_at(self.pdfs[number - 1])[2]

    head = opening = ends = read_so_far = whole


def knowledge_of(senders=SENDERS, faults=(), **settings):
    registry = Registry(senders, faults=dict.fromkeys(faults, "It is broken."))
    return Knowledge(Settings(departments=("accounts", "legal"), **settings), registry, 0.7)


def decided(*sheets, digital=False, given=(), **known):
    """Each sheet is a PDF and its matches. Returns the decision and the pages whose text it took."""
    pages = [
        replace(looked_at(pdf)[0], number=number, matches=tuple(matches))
        for number, (pdf, *matches) in enumerate(sheets, 1)
    ]
    text = Text([pdf for pdf, *_ in sheets], digital)
    # These pages have no pictures to show where a stranger's letter starts. tests/stacks covers that.
    return decide(pages, text, knowledge_of(**known), given, edges="checked"), text.read


def outcome(decision):
    return decision.department, decision.sender, decision.guess

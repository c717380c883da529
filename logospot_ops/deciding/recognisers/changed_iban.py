"""An invoice that asks for payment to an account that its sender is not known to have."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from stdnum import numdb
from stdnum.iban import is_valid as is_valid_iban
from stdnum.iso7064 import mod_97_10

from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.decision import Evidence
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.documents.payment_codes import payment_code
from logospot_ops.documents.qr_codes import QrCode
from logospot_ops.documents.text.page_text import FOOT, Line
from logospot_ops.languages.folding import fold
from logospot_ops.languages.vocabulary import every_language
from logospot_ops.senders.identifiers import compact, shape

START = re.compile(r"(?:(?<![A-Z\d])|(?<=IBAN))(?=([A-Z]{2}) ?([\dOISB]{2}(?:[ .-]?[A-Z\d]){11,30}))")
LABEL = re.compile(r"IBAN(?:\W+(?:NO|NR|NUMBER|CODE))?\W*$")
MISREADINGS = 2
"""An IBAN whose check digits fail may be this far from a listed one, if OCR read it."""
SAME_BLOCK = 0.06
"""Of the page's height."""
BESIDE, LONGEST_LABEL = 150, 150
"""In characters."""


class Written(NamedTuple):
    iban: str
    is_valid: bool
    start: int


class Printed(NamedTuple):
    written: Written
    sheet: Sheet
    line: Line


class IbanCheck:
    """Compares IBANs with those on file for some senders. If none are, it reads and finds nothing."""

    def __init__(self, keys: Iterable[str], knowledge: Knowledge) -> None:
        senders = knowledge.registry.senders
        self.keys = tuple(key for key in dict.fromkeys(keys) if senders[key].ibans)
        self._listed = {shape(iban) for key in self.keys for iban in senders[key].ibans}
        self._own, self._called = set(map(shape, knowledge.settings.own.ibans)), knowledge.called

    def on_pages(self, sheets: Iterable[Sheet]) -> Iterator[Clue]:
        """A firm prints its accounts together, so one beside a listed one is no change. One elsewhere is."""
        for sheet in sheets if self.keys else ():
            ocr = sheet.text.ocr
            printed = [found for found in _printed(sheet) if not _is_among(found.written, self._own, ocr)]
            known = [found for found in printed if _is_among(found.written, self._listed, ocr)]
            for found in printed:
                if not any(_stand_together(found, other) for other in known):
                    yield replace(self._changed(f"on {sheet.place}"), evidence=sheet.evidence(found.line))
                    return

    def in_codes(self, codes: Iterable[tuple[int, QrCode]]) -> Iterator[Clue]:
        """Check QR codes, each with its page. A code is paid unseen, so no neighbour vouches for it."""
        for page, (content, box) in codes if self.keys else ():
            evidence = Evidence(page=page, box=list(box))
            if content is None:
                yield replace(self._unread(f"a QR code on page {page}"), evidence=evidence)
            elif (code := payment_code(content, page, box)) and shape(
                code.iban
            ) not in self._listed | self._own:
                yield replace(self._changed(f"in the payment code on page {page}"), evidence=evidence)

    def in_text(self, text: str | None, place: str, is_imprint: bool = False) -> Iterator[Clue]:
        """`text` is None if it could not be read. Only an imprint may give another beside a listed one."""
        if self.keys and text is None:
            yield self._unread(place)
        elif self.keys and text:
            written = [found for found in _written(_flat(text)) if not _is_among(found, self._own)]
            known = [found.start for found in written if _is_among(found, self._listed)]
            reach = range(-BESIDE, BESIDE) if is_imprint else [0]
            if {found.start for found in written} - {start + step for start in known for step in reach}:
                yield self._changed(f"in {place}")

    def _unread(self, place: str) -> Clue:
        who = self._called(*self.keys)
        account = f"Not all of {place} can be read, so it cannot be checked for a changed IBAN of {who}"
        return Clue("identifier", self.keys, Strength.DOUBT, account)

    def _changed(self, where: str) -> Clue:
        account = f"The IBAN {where} is none of those on file for {self._called(*self.keys)}"
        return Clue("identifier", self.keys, Strength.DOUBT, account)


def ibans_in(text: str) -> list[str]:
    """The valid IBANs in a text, each once."""
    written = [found.iban for found in _written(_flat(text))]
    readings = (each for iban in written for each in (iban, iban[:2] + shape(iban[2:])))
    return [each for each in dict.fromkeys(readings) if is_valid_iban(each)]


def _flat(text: str) -> str:
    """One line in capitals, without invisible characters, and with a space for any gap or dash."""
    visible = (each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")
    return re.sub(r"[\s|\u2010-\u2015]+", " ", "".join(visible)).upper()


def _printed(sheet: Sheet) -> Iterator[Printed]:
    """The IBANs on a page. One may run on into the next line."""
    lines = sheet.text.lines
    for index, line in enumerate(lines):
        before = " ".join(other.text.upper() for other in lines[max(index - 1, 0) : index]) + " "
        text = before + " ".join(other.text.upper() for other in lines[index : index + 2])
        for found in _written(text):
            if len(before) <= found.start < len(before) + len(line.text):
                yield Printed(found, sheet, line)


def _written(text: str) -> Iterator[Written]:
    """Each IBAN in a line of capitals that has the right check digits or a label."""
    for found in START.finditer(text):
        length, label = _length(found[1]), text[max(found.start() - LONGEST_LABEL, 0) : found.start()]
        if not length or _is_the_addressees(fold(label)):
            continue
        iban = found[1] + compact(found[2])[: length - 2]
        readings = iban, iban[:2] + shape(iban[2:])
        is_valid = len(iban) == length and any(mod_97_10.is_valid(r[4:] + r[:4]) for r in readings)
        # One run of words in 97 has the right check digits by chance.
        if sum(map(str.isdigit, iban)) > length / 2 and "XXX" not in iban:
            is_whole = not re.match(r"[A-Z\d]", _rest(found[2], length - 2))
            if (is_valid and is_whole) or LABEL.search(label):
                yield Written(iban, is_valid, found.start())


def _is_the_addressees(label: str) -> bool:
    """Whether the words before an IBAN say that it is ours, as in the notice of a direct debit."""
    yours = every_language().pattern("your_account").pattern
    return bool(
        re.search(rf"{yours}(?:(?:\W+\w{{1,4}}){{1,2}}(?=\W+iban))?(?:\W+(?:iban|no|nr|number))*\W*$", label)
    )


def _rest(text: str, characters: int) -> str:
    return re.sub(rf"^(?:\W?\w){{0,{characters}}}", "", text)


@cache
def _length(country: str) -> int:
    """0 for a country without IBANs."""
    counts = re.findall(r"\d+", numdb.get("iban").info(country)[0][1].get("bban", ""))
    return 4 + sum(map(int, counts)) if counts else 0


def _is_among(found: Written, shapes: Iterable[str], ocr: bool = False) -> bool:
    slips = MISREADINGS if ocr and not found.is_valid else 0
    return any(Levenshtein.distance(shape(found.iban), other) <= slips for other in shapes)


def _stand_together(one: Printed, other: Printed) -> bool:
    page, lines = one.sheet.analysis, (one.line, other.line)
    depths = list(map(page.depth, lines))
    return min(depths) > FOOT or max(depths) - min(depths) < SAME_BLOCK

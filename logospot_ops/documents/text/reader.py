"""A document's text: the file's own where it is usable, else what OCR reads."""

import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TypeVar

from logospot_ops.documents.kinds import PDF, ZIP, kind_of
from logospot_ops.documents.limits import DEFAULT_LIMITS, Limits
from logospot_ops.documents.page import Grey
from logospot_ops.documents.page_size import PAGE_DPI
from logospot_ops.documents.qr_codes import QrCode, read_qr_codes
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.sandbox.decoder import decode
from logospot_ops.documents.text.ocr import Ocr
from logospot_ops.documents.text.page_text import PageText
from logospot_ops.documents.text.pdf_text import PdfText
from logospot_ops.documents.text.readings import Part, Readings, Shelf
from logospot_ops.documents.text.scans import (
    pictures_in_head,
    read_foot,
    read_head,
    read_middle,
    read_opening,
    with_lettering,
)
from logospot_ops.errors import UnreadableDocument

Reading = TypeVar("Reading", bound=PageText | None)


class NeedsOcr(Exception):
    """From a reader that may not use OCR."""


class TextReader:
    """A DocumentText that reads nothing twice.

    Args:
        file: The document, or a function that fetches it when first needed.
        languages: As in mailroom.toml.
        picture: Gives a page's picture by its number if that is at hand, which saves drawing it again.
    """

    def __init__(
        self,
        file: Path | Callable[[], Path],
        languages: Sequence[str] = ("eng",),
        limits: Limits = DEFAULT_LIMITS,
        *,
        picture: Callable[[int], Grey | None] = lambda number: None,
        shelf: Shelf | None = None,
        may_ocr: bool = True,
    ) -> None:
        self._path = (lambda: file) if isinstance(file, Path) else cache(file)
        self._limits, self._picture, self._may_ocr = limits, picture, may_ocr
        self._readings = Readings(languages, shelf)
        self._seconds = 0.0
        self._ocr = Ocr(tuple(languages), limits)
        self._qr_codes: dict[int, list[QrCode]] = {}
        self._drawn = lru_cache(1)(self._draw)

    def own(self, number: int) -> PageText | None:
        if self._readings.has(number, "own"):
            return self._readings.get(number, "own")
        return self._read(number, "own", lambda: self._own_text(number))

    def head(self, number: int) -> PageText:
        kept = self._kept(number, "head", "ends", "whole")
        return kept or self._read(number, "head", lambda: read_head(self.picture(number), self._ocr))

    def opening(self, number: int) -> PageText:
        text = self._kept(number, "whole", "opening") or self.head(number)
        if text.is_whole or self._readings.has(number, "opening"):
            return text
        return self._read(number, "opening", lambda: read_opening(self.picture(number), text, self._ocr))

    def ends(self, number: int) -> PageText:
        text = self._kept(number, "ends", "whole") or self.head(number)
        if text.has_foot:
            return text
        return self._read(number, "ends", lambda: read_foot(self.picture(number), text, self._ocr))

    def whole(self, number: int) -> PageText:
        text = self._kept(number, "whole") or self.ends(number)
        if text.is_whole:
            return text
        return self._read(number, "whole", lambda: read_middle(self.picture(number), text, self._ocr))

    def lettered(self, number: int) -> PageText:
        if not (own := self.own(number)):
            return self.ends(number)
        if self._readings.has(number, "lettered"):
            return self._readings.get(number, "lettered") or own
        if (pictures := pictures_in_head(self.picture(number), own)) is None:
            self._readings.keep(number, "lettered", None)
            return own
        return self._read(number, "lettered", lambda: with_lettering(own, pictures, self._ocr))

    def read_so_far(self, number: int) -> PageText | None:
        return self._readings.fullest(number)

    def qr_codes(self, number: int) -> Sequence[QrCode]:
        if number not in self._qr_codes:
            redraw = partial(self._draw, number)
            self._qr_codes[number] = read_qr_codes(self.picture(number), redraw, self._limits)
        return self._qr_codes[number]

    def picture(self, number: int) -> Grey:
        at_hand = self._picture(number)
        return self._drawn(number) if at_hand is None else at_hand

    @cached_property
    def _own_text(self) -> Callable[[int], PageText | None]:
        """By page number."""
        path = self._path().absolute()
        if (kind := kind_of(path)) == PDF:
            pdf = PdfText(path, self._limits)
            return lambda number: pdf.page(number, partial(self.picture, number))
        texts = decode("office.printing:texts", path, limits=self._limits) if kind == ZIP else ()
        return dict(enumerate(texts, 1)).get

    def _kept(self, number: int, *parts: Part) -> PageText | None:
        return self.own(number) or next(filter(None, (self._readings.get(number, p) for p in parts)), None)

    def _draw(self, number: int, dpi: int = PAGE_DPI) -> Grey:
        (page,) = read_pages(self._path(), self._limits, dpi=dpi, only={number})
        return page.image

    def _read(self, number: int, part: Part, read: Callable[[], Reading]) -> Reading:
        if part != "own" and not self._may_ocr:
            raise NeedsOcr
        if self._seconds > self._limits.seconds:
            raise UnreadableDocument(
                "The file takes too long: its text was not read within the time limit of "
                f"{self._limits.seconds:g} seconds (limits.seconds)."
            )
        started = time.monotonic()
        text = read()
        self._seconds += time.monotonic() - started
        self._readings.keep(number, part, text)
        return text


def read_text(
    path: Path, number: int, *, languages: Sequence[str] = ("eng",), limits: Limits = DEFAULT_LIMITS
) -> PageText:
    """The whole of one page. `number` counts from 1."""
    return TextReader(path, languages, limits).whole(number)

"""Turn a file into pages."""

import time
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from logospot_ops.documents import kinds
from logospot_ops.documents.invoices.finding import read_invoice
from logospot_ops.documents.limits import DEFAULT_LIMITS, Limits
from logospot_ops.documents.page import Page, is_blank
from logospot_ops.documents.page_size import PAGE_DPI, POINTS_PER_INCH, zoom
from logospot_ops.documents.pdf import pdf_bytes, poppler
from logospot_ops.documents.refusals import check_bytes
from logospot_ops.documents.sandbox.decoder import decode
from logospot_ops.errors import UnreadableDocument, UnsupportedDocument

GLANCE_DPI = 10
SCAN_SIDE, SCAN_PAGES = 1000, 20
"""The short cut for scans is tried from this image size, and up to this length: pypdf keeps what it reads."""


def read_pages(
    path: Path, limits: Limits = DEFAULT_LIMITS, *, dpi: int = PAGE_DPI, only: Collection[int] | None = None
) -> Iterator[Page]:
    """Yield one page at a time, so that memory does not grow with the page count.

    Another `dpi` gives the same picture scaled; `only` picks pages by number. The pixels are read-only.
    UnreadableDocument may come after some pages, and then condemns them too.
    """
    spent, started = 0.0, time.monotonic()
    with closing(_pages(path.absolute(), limits, dpi, None if only is None else set(only))) as pages:
        for page in pages:
            spent += time.monotonic() - started
            if spent > limits.seconds:
                raise UnreadableDocument(
                    f"The file takes too long: its pages were not drawn within the time limit of "
                    f"{limits.seconds:g} seconds (limits.seconds)."
                )
            yield page
            started = time.monotonic()


def looks_whole(path: Path, limits: Limits = DEFAULT_LIMITS) -> bool:
    """False for a file that seems cut short or is unreadable: its writer may not have finished."""
    path = path.absolute()
    try:
        kind = _checked_kind(path, limits)
        if kind == kinds.PDF:
            return bool(poppler.page_sizes(path, limits))
        if kind in kinds.CONTAINERS:
            return all(decode("containers.parts:is_whole", path, limits.megabytes, limits=limits))
        if kind in kinds.PICTURES:
            return bool(list(read_pages(path, limits, dpi=GLANCE_DPI, only={1})))
        return bool(read_invoice(path, limits)) or path.stat().st_size > len("%PDF-1.7")
    except UnreadableDocument as refusal:
        return isinstance(refusal, UnsupportedDocument)


def _checked_kind(path: Path, limits: Limits) -> str:
    check_bytes(path.stat().st_size, limits.megabytes)
    kind = kinds.kind_of(path)
    if kind == kinds.EMPTY:
        raise UnreadableDocument("The file is empty.")
    if kind == kinds.PDF:
        with path.open("rb") as file:
            if pdf_bytes.is_cut_short(file):
                raise UnreadableDocument("The PDF is damaged: it is cut short.")
    return kind


def _pages(path: Path, limits: Limits, dpi: int, only: set[int] | None) -> Generator[Page, None, None]:
    kind = _checked_kind(path, limits)
    if kind == kinds.PDF:
        yield from _pdf_pages(path, limits, dpi, only)
    elif kind in kinds.PICTURES:
        request = path, kind, dpi, only, limits.pages, limits.megapixels
        yield from _decoded_pages("pictures:pages", request, limits)
    elif kind == kinds.ZIP:
        yield from _decoded_pages("office.printing:pages", (path, dpi, only, limits), limits)
    else:
        raise UnsupportedDocument(f"The file's type ({kind}) is not one that Logospot reads as pages.")


def _pdf_pages(path: Path, limits: Limits, dpi: int, only: set[int] | None) -> Iterator[Page]:
    sizes = poppler.page_sizes(path, limits)
    scales = [
        zoom(*size, POINTS_PER_INCH) * dpi / PAGE_DPI if only is None or number in only else None
        for number, size in enumerate(sizes, 1)
    ]
    with path.open("rb") as file:
        side = pdf_bytes.longest_image_side(file)
        may_be_scan = side >= SCAN_SIDE and len(scales) <= SCAN_PAGES and pdf_bytes.has_scan_coding(file)
    if side**2 > limits.megapixels * 1e6:
        poppler.check_images(path, limits)
    if may_be_scan:
        with suppress(UnreadableDocument):
            for page in _decoded_pages("pdf.scans:leading_pages", (path, scales, limits.megapixels), limits):
                if is_blank(page.image):  # Only Poppler tells a blank page from a damaged one.
                    break
                scales[page.number - 1] = None
                yield page
    yield from poppler.render(path, limits, scales, sizes)


def _decoded_pages(generator: str, request: tuple, limits: Limits) -> Iterator[Page]:
    for number, (width, height), pixels, unit in decode(generator, *request, limits=limits):
        yield Page(number, np.frombuffer(pixels, np.uint8).reshape(height, width), unit)

"""Tell an Office file's format, and set its pages if all that it shows can be read."""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import accumulate, islice
from pathlib import Path
from zipfile import ZipFile

from logospot_ops.documents.office.flow import Block, Cell, Frame, Row, Run, Section, not_read, too_long
from logospot_ops.documents.office.pagination import Leaf, leaves
from logospot_ops.errors import LogospotError, UnsupportedDocument

LARGEST, LARGEST_XML = 100_000_000, 5_000_000
"""In bytes, once unpacked."""
MOST_PAGES, MOST_CHARACTERS, MOST_BLOCKS = 50, 300_000, 30_000
BLOCK = re.compile(rb"<(?:\w+:)?(?:p|h|tc|table-cell)[\s/>]")
"""A paragraph or a table's cell, in any of the formats. They are counted first, as each is dear to read."""
OPENDOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.(?:text|spreadsheet)\s*")
NEVER_SHOWN = re.compile(
    r"\[Content_Types\]\.xml|(?:docProps|docMetadata|customXml|_xmlsignatures|\[trash\])/.*|.*(?:\.rels|/)"
)


def set_pages(path: Path) -> list[Leaf]:
    """Raises UnsupportedDocument unless the pages hold all of the file's text and pictures."""
    with ZipFile(path) as package:
        reader = import_module(f"{__package__}.{_format(package)}")  # Each library is slow to import.
        sizes = {info.filename: info.file_size for info in package.infolist()}
        xml = sum(size for name, size in sizes.items() if name.lower().endswith((".xml", ".rels")))
        if sum(sizes.values()) > LARGEST or xml > LARGEST_XML:
            raise too_long()
        if not all(NEVER_SHOWN.fullmatch(name) or reader.KNOWN_PARTS.fullmatch(name) for name in sizes):
            raise not_read("it holds a chart, a macro, another file or the like")
        try:
            if package.testzip():  # It stops at a member's stated size, which the libraries' reads do not.
                raise ValueError
            if (
                sum(len(BLOCK.findall(package.read(name))) for name in sizes if name.endswith(".xml"))
                > MOST_BLOCKS
            ):
                raise too_long()
            pages = (leaf for section in map(_bounded, reader.sections(path)) for leaf in leaves(section))
            found = list(islice(pages, MOST_PAGES + 1))
        except (LogospotError, MemoryError):
            raise
        except Exception:
            raise not_read("it is damaged, locked or of an unusual make") from None
    if len(found) > MOST_PAGES:
        raise too_long()
    return [leaf for leaf in found if leaf.marks] or found[:1]


def _bounded(section: Section) -> Section:
    """Refuse a section with too much text before any is set. A repeated cell can make much of little."""
    stories = section.body, *section.headers.values(), *section.footers.values()
    lengths = (length for blocks in stories for length in _lengths(blocks))
    if any(total > MOST_CHARACTERS for total in accumulate(lengths)):
        raise too_long()
    return section


def _lengths(blocks: Iterable[Block]) -> Iterator[int]:
    for block in blocks:
        for part in block.cells if isinstance(block, Row) else getattr(block, "items", ()):
            if isinstance(part, Cell | Frame):
                yield from _lengths(part.blocks)
            else:
                yield len(part.text) if isinstance(part, Run) else 1


def _format(package: ZipFile) -> str:
    """The name of the module that reads it."""
    names = package.namelist()
    if any(re.fullmatch(r"word/document\d?\.xml", name) for name in names):
        return "word"
    if "xl/workbook.xml" in names:
        return "excel"
    if "mimetype" in names:
        with package.open("mimetype") as stated:
            if OPENDOCUMENT.fullmatch(stated.read(100)):
                return "opendocument"
    raise UnsupportedDocument(
        "The file is a ZIP archive, or a kind of Office document that Logospot does not read."
    )

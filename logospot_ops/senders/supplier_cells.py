"""The values in a supplier list's cells, as people and programs write them."""

import re
from collections.abc import Iterable, Iterator

from logospot_ops.senders.editing import GalleryRefusal
from logospot_ops.senders.identifiers import compact, plain_address

NOTHING = re.compile(r"[\W_]*|#?n[./]? ?[av]\.?|null|none|nan|\\N|k\. ?a\.|keine|unknown|tbd|0", re.I)
"""What people and databases write in an empty cell."""
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad\u2060\x1a"))


def plain(cell: str) -> str:
    """A cell's text without invisible characters, and without the ="…" by which exports keep a leading 0."""
    return re.sub(r'^="(.*)"$', r"\1", cell.translate(INVISIBLE).strip())


def filled(cells: Iterable[str]) -> list[str]:
    """The plain text of the cells that hold something."""
    return [cell for cell in map(plain, cells) if not NOTHING.fullmatch(cell)]


def split_numbers(cell: str) -> list[str]:
    """Split a cell into what may be VAT ids or IBANs, each in capitals and digits."""
    values = filter(None, map(compact, re.split(r"[,;|\n]|\s/\s", cell)))
    return [value.removeprefix("IBAN") for value in values]


def unrounded(cell: str) -> str:
    """The cell, unless a spreadsheet has put an exponent in place of its digits."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.I):
        raise GalleryRefusal(f"Excel has rounded a number to {cell}. Format its column as text.")
    return cell


def numbers_in(cells: Iterable[str]) -> Iterator[str]:
    """The VAT ids or IBANs. Anything else is refused."""
    for cell in cells:
        for number in split_numbers(unrounded(cell)):
            if not re.search(r"\d", number) or len(number) > 34:
                raise GalleryRefusal(f"{cell!r} is not one VAT id or IBAN.")
            yield number


def emails_in(cells: Iterable[str]) -> Iterator[str]:
    """The addresses and domains. Anything else is refused."""
    for cell in cells:
        # Of `Jo Smith <jo@acme.example>`, only the address counts.
        bare = re.sub(r'(?:"[^"]*"|[^,;|\n<>"@])*<([^<>]*)>', r" \1 ", cell[:2000])
        for value in re.findall(r"[^\s,;|]+", bare):
            try:
                yield plain_address(value)
            except ValueError:
                raise GalleryRefusal(f"{cell!r} is neither an e-mail address nor a domain.") from None

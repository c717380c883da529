"""Work out which column of a supplier list holds what, from its heading and its cells."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from logospot_ops.senders.check_digits import is_sound_iban, is_sound_vat_id
from logospot_ops.senders.editing import GalleryRefusal
from logospot_ops.senders.supplier_cells import filled, plain, split_numbers
from logospot_ops.toml_files import tidy

FIELDS = ("name", "department", "vat_id", "iban", "email", "number")
_WHO = "(supplier|vendor|creditor|sender|company|lieferant(en)?|kreditor(en)?|firm(a|en)|fournisseur)"
NAME_OR_NUMBER = f"{_WHO}s?"
_VAT = "(vat(reg(istration)?)?|btw|mwst|mva)(ids?|no|nr|num[bm]ers?)?"
HEADINGS = [
    ("name", f"{_WHO}?names?|nom|raisonsociale"),
    ("name", NAME_OR_NUMBER),
    ("department", "departments?|dept|abteilung"),
    ("vat_id", f"{_WHO}?({_VAT}|taxid|ustid(nr)?|uid(nr)?|(no?|numerode)?tva|p(artita)?iva)"),
    ("iban", f"{_WHO}?ibans?(no|nr|numbers?)?"),
    ("email", f"{_WHO}?(e?mails?(address(es)?|adresse|domains?)?|domains?|courriel)"),
    # Not "No." or "ID" alone, which may count the rows, nor "Creditor ID", which is for direct debits.
    ("number", f"number|(?!creditorid){_WHO}(no|nr|num[bm]er|id|code)|(no?|numero|code)fournisseur"),
]
"""Each field's headings, in small letters without accents, digits, spaces or remarks in brackets."""
SUPPLIER_NUMBER = re.compile(r"[\d\W]+|\S*\d\d\S*")
ID_START = re.compile(r"[A-Z]{2,4}\d\w{6}")

Chosen = Mapping[str, Sequence[str]]
"""By field, the headings that a person gave. They replace those that we know."""


@dataclass
class Columns:
    header: list[str]
    places: dict[str, list[int]]
    """By field. The name, the department and the number have one column at most."""
    unused: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def heading(self, place: int) -> str:
        return tidy(plain(self.header[place])) or f"column {place + 1}"

    def values(self, cells: Sequence[str], field: str) -> list[str]:
        """What a row's cells hold for the field."""
        return filled(cells[place] for place in self.places.get(field, ()) if place < len(cells))


def parse_choices(choices: Iterable[str]) -> Chosen:
    """Read texts such as "iban=Bank account". With "iban=", no column is used for that field."""
    chosen: dict[str, list[str]] = {}
    for choice in choices:
        name, equals, heading = choice.partition("=")
        name = name.strip().lower().removesuffix("s")
        if not equals or name not in FIELDS:
            raise GalleryRefusal(f"{choice!r} is not FIELD=HEADING. The fields are {', '.join(FIELDS)}.")
        chosen.setdefault(name, []).extend(filter(None, [heading.strip()]))
    return chosen


def places_by_heading(header: Sequence[str], chosen: Chosen) -> dict[str, list[int]]:
    """The columns that each field's headings fit, the best first."""
    places: dict[str, list[int]] = {}
    for name, headings in chosen.items():
        if found := [place for heading in headings for place in _headed(header, heading)]:
            places[name] = found
    taken = {place for found in places.values() for place in found}
    free = {place: _letters(cell) for place, cell in enumerate(header) if place not in taken}
    for name, pattern in HEADINGS:
        for place, letters in () if name in chosen else free.items():
            if re.fullmatch(pattern, letters):
                places.setdefault(name, []).append(place)
    return places


def check_choices(rows: Sequence[Sequence[str]], chosen: Chosen) -> None:
    """Refuse a chosen heading that is in none of the rows."""
    for heading in (heading for headings in chosen.values() for heading in headings):
        if not any(_headed(row, heading) for row in rows):
            raise GalleryRefusal(f"No column is headed {heading!r}.")


def find_columns(header: list[str], rows: Sequence[Sequence[str]], chosen: Chosen) -> Columns:
    """`header` has a heading for the name."""
    check_choices([header], chosen)
    columns = Columns(header, places_by_heading(header, chosen))
    cells = [filled(row[place] for row in rows if place < len(row)) for place in range(len(header))]
    if "name" not in chosen:
        headed, columns.places["name"] = columns.places["name"], _without_numbers(columns, cells)
        numbers = [place for place in headed if place not in columns.places["name"] and cells[place]]
        if numbers and "number" not in chosen:
            columns.places.setdefault("number", numbers)
    for name in columns.places.keys() & {"name", "department", "number"}:
        first, *others = (columns.heading(place).casefold() for place in columns.places[name])
        if first in others:
            raise GalleryRefusal(f"There are two columns headed {first}. Remove one.")
        del columns.places[name][1:]
    used = {place for places in columns.places.values() for place in places}
    columns.unused = [at for at, cell in enumerate(header) if at not in used and (plain(cell) or cells[at])]
    if "iban" not in chosen:
        _notice_ibans(columns, cells)
    if "vat_id" not in chosen:
        found = [place for place in columns.unused if _sound(cells[place], is_sound_vat_id)]
        columns.warnings += (_not_used(columns.heading(place), "VAT ids", "vat_id") for place in found)
    return columns


def _without_numbers(columns: Columns, cells: list[list[str]]) -> list[int]:
    """The name's columns, less those that hold the supplier's number under a heading such as Supplier."""
    places = columns.places["name"]
    if names := [
        place
        for place in places
        if not re.fullmatch(NAME_OR_NUMBER, _letters(columns.header[place]))
        or 2 * len(list(filter(SUPPLIER_NUMBER.fullmatch, cells[place]))) <= len(cells[place])
    ]:
        return names
    raise GalleryRefusal(
        f"The column {columns.heading(places[0])!r} holds numbers, not names. Give the names' column the "
        "heading name, or import with --column name=HEADING."
    )


def _notice_ibans(columns: Columns, cells: list[list[str]]) -> None:
    """Use a list's only column of IBANs whatever its heading, since without it no changed IBAN is seen."""
    found = {place: ibans for place in columns.unused if (ibans := _sound(cells[place], is_sound_iban))}
    for place, ibans in found.items():
        heading = columns.heading(place)
        is_mostly_ibans = 2 * len(ibans) > len(cells[place])
        is_our_account = len(set(ibans)) == 1 < len(ibans)
        if "iban" in columns.places or len(found) > 1 or is_our_account or not is_mostly_ibans:
            columns.warnings.append(_not_used(heading, "IBANs", "iban"))
            continue
        columns.places["iban"] = [place]
        columns.unused.remove(place)
        columns.warnings.append(f"The column {heading!r} holds IBANs, and was used for the suppliers' own.")


def _sound(cells: list[str], is_sound: Callable[[str], bool]) -> list[str]:
    """The numbers in the cells that begin with a country and have the right check digits."""
    numbers = (number for cell in cells for number in split_numbers(cell))
    return [number for number in numbers if ID_START.match(number) and is_sound(number)]


def _not_used(heading: str, what: str, name: str) -> str:
    return (
        f"The column {heading!r} holds {what}, but was not used. If they are the suppliers' own, give it the "
        f"heading {name}, or import with --column {name}=HEADING."
    )


def _headed(header: Sequence[str], heading: str) -> list[int]:
    wanted = tidy(heading).casefold()
    return [place for place, cell in enumerate(header) if tidy(plain(cell)).casefold() == wanted]


def _letters(heading: str) -> str:
    return re.sub(r"\(.*\)|[^a-z]", "", unicodedata.normalize("NFKD", heading[:80].lower()))

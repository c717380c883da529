"""Work out what a supplier list changes in the registry. The mailroom stores it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

from logospot_ops.languages.names import CompanyName
from logospot_ops.senders.check_digits import is_sound_iban, is_sound_vat_id
from logospot_ops.senders.editing import GalleryRefusal, extended, normal_form, revised
from logospot_ops.senders.identifiers import FREE_MAIL, vat_id_parts
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender
from logospot_ops.senders.supplier_columns import FIELDS
from logospot_ops.senders.supplier_keys import Listing, listings_by_key
from logospot_ops.senders.supplier_rows import Entry, Remarks, read_entries
from logospot_ops.senders.supplier_table import SupplierTable

LISTS = ("vat_ids", "ibans", "emails")


class BadRows(GalleryRefusal):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(["Nothing was imported. Mend these rows and try again.", *problems]))
        self.problems = problems


@dataclass
class Import:
    columns: dict[str, list[str]]
    """The headings that were used, by field."""
    unused_columns: list[str]
    added: dict[str, Sender] = field(default_factory=dict)
    updated: dict[str, Sender] = field(default_factory=dict)
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"{len(self.added):,} added, {len(self.updated):,} updated, {self.unchanged:,} unchanged."

    @property
    def column_summary(self) -> str:
        used = (f"{name} from {' and '.join(map(repr, found))}" for name, found in self.columns.items())
        unused = f" Not used: {', '.join(map(repr, self.unused_columns))}." if self.unused_columns else ""
        return f"Used: {', '.join(used)}.{unused}"


@dataclass(frozen=True)
class Importer:
    registry: Registry
    spelled_department: Callable[[str], str]
    """Raises GalleryRefusal for an unknown department."""
    is_a_name: Callable[[str], bool]
    """Whether a name says enough to be a phrase."""
    check: Callable[[str, Sender], None]
    """Raises GalleryRefusal for a sender that could not be saved."""

    def changes(self, table: SupplierTable, department: str | None = None) -> Import:
        """Raises BadRows, naming all of them, if there is any. `department` is for those who have none."""
        department = self.spelled_department(department) if department else None
        result, remarks = _empty_import(table), Remarks()
        entries = read_entries(table, self.spelled_department, remarks)
        remarks.warnings += ((entry.line, doubt) for entry in entries for doubt in self._doubts(entry))
        listings = listings_by_key(entries, self.registry, remarks)
        for key, listing in listings.items():
            known, line = self.registry.senders.get(key), listing.entries[0].line
            sender = self._updated(known or Sender(), listing)
            if not (
                sender.department or sender.always_review or (known and self.registry.department_of(key))
            ):
                sender = revised(sender, department=department)
            remarks.problems += _other_departments(listing.own)
            remarks.warnings += chain(_overruled(key, sender, listing), _other_numbers(sender, listing))
            if sender == known:
                result.unchanged += 1
                continue
            try:
                self.check(key, sender)
            except GalleryRefusal as refusal:
                remarks.problems.append((line, str(refusal)))
            (result.updated if known else result.added)[key] = sender
            surprises = _losses(known, sender) if known else self._former_names(sender, listings)
            remarks.warnings += ((line, surprise) for surprise in surprises)
        if remarks.problems:
            raise BadRows(_by_line(remarks.problems))
        if not listings:
            raise GalleryRefusal("The list has a header, but no suppliers.")
        result.warnings += _by_line(remarks.warnings)
        return result

    def _updated(self, known: Sender, listing: Listing) -> Sender:
        """What the list states replaces what was known, so that a corrected IBAN drops the wrong one."""
        name, stated = listing.entries[0].name, {}
        for list_name in LISTS:
            values = [value for entry in listing.entries for value in getattr(entry.supplier, list_name)]
            new, old = _normal(list_name, values), _normal(list_name, getattr(known, list_name))
            # Without its own row, the list states only a part of a merged sender.
            if new and (new != old if listing.own else not new <= old):
                stated[list_name] = values
        department = next(filter(None, (entry.supplier.department for entry in listing.own)), None)
        if known.always_review and not known.department:
            department = None
        emptied = dict.fromkeys(stated, ())
        called = name if listing.is_renamed else known.name or name
        sender = revised(
            known,
            name=called,
            number=_number(known, listing),
            department=department or known.department,
            **emptied,
        )
        is_new = all(
            CompanyName.of(name).spellings.isdisjoint(CompanyName.of(phrase).spellings)
            for phrase in known.phrases
        )
        return extended(sender, phrases=[name] if is_new and self.is_a_name(name) else [], **stated)

    def _doubts(self, entry: Entry) -> Iterator[str]:
        for vat_id in entry.supplier.vat_ids:
            country, _ = vat_id_parts(vat_id)
            if country and not is_sound_vat_id(vat_id):
                yield f"The VAT id {vat_id} has a wrong check digit or length. It was kept."
        for iban in entry.supplier.ibans:
            if not is_sound_iban(iban):
                yield f"The IBAN {iban} has a wrong check digit or length. It was kept."
        for email in filter(FREE_MAIL.fullmatch, entry.supplier.emails):
            yield f"Anyone can have an address at {email}, so it names nobody. List the whole address."
        if not self.is_a_name(entry.name):
            yield f"Anyone's letter may say {entry.name!r}, so that name alone will route nothing."

    def _former_names(self, sender: Sender, listed: Collection[str]) -> Iterator[str]:
        for vat_id in sender.vat_ids:
            for key in self.registry.with_vat_id(vat_id):
                if key not in listed:
                    yield f"{sender.name} is new, but has the VAT id of {key}. If renamed, remove {key}."


def _empty_import(table: SupplierTable) -> Import:
    columns = table.columns
    used = {
        name: list(map(columns.heading, columns.places[name])) for name in FIELDS if name in columns.places
    }
    return Import(used, list(map(columns.heading, columns.unused)), warnings=list(columns.warnings))


def _number(known: Sender, listing: Listing) -> str | None:
    """Of several numbers none is chosen, since an invoice might be booked to the wrong one."""
    stated = {entry.supplier.number for entry in listing.own} - {None}
    if len(stated) == 1:
        return stated.pop()
    return known.number if not stated or known.number in stated else None


def _other_numbers(sender: Sender, listing: Listing) -> Iterator[tuple[int, str]]:
    for entry in listing.entries:
        if (number := entry.supplier.number) and number != sender.number:
            has = f"keeps {sender.number}" if sender.number else "gets none"
            yield entry.line, f"{number} is not the only number of {sender.name}, who {has}."


def _other_departments(entries: list[Entry]) -> Iterator[tuple[int, str]]:
    """The rows that give a sender another department than an earlier row does."""
    stated = [(entry, entry.supplier.department) for entry in entries if entry.supplier.department]
    for entry, department in stated:
        first, firsts = stated[0]
        if department != firsts:
            yield entry.line, f"{entry.name} goes to {department} here, but to {firsts} on line {first.line}."


def _overruled(key: str, sender: Sender, listing: Listing) -> Iterator[tuple[int, str]]:
    """The rows whose department gives way to what a person set."""
    for entry in listing.entries:
        department = entry.supplier.department
        if not department or department.casefold() == (sender.department or "").casefold():
            continue
        if sender.always_review and not sender.department:
            yield entry.line, f"The mail of {entry.name} always goes to review, so {department} was not set."
        else:
            yield entry.line, f"{entry.name} is another name of {key}, so {department} was not set."


def _losses(known: Sender, sender: Sender) -> Iterator[str]:
    if known.name and known.name != sender.name:
        yield f"{known.name} is now called {sender.name}, as both have the number {sender.number}."
    if known.number and known.number != sender.number:
        yield f"{sender.name} no longer has the number {known.number}."
    if known.department and known.department.casefold() != (sender.department or "").casefold():
        yield f"{sender.name} now goes to {sender.department}, and no longer to {known.department}."
    for list_name in LISTS:
        kept = _normal(list_name, getattr(sender, list_name))
        if lost := [
            value for value in getattr(known, list_name) if normal_form(list_name, value) not in kept
        ]:
            yield f"{sender.name} no longer has {', '.join(lost)}."


def _normal(list_name: str, values: Collection[str]) -> set[str]:
    return {normal_form(list_name, value) for value in values}


def _by_line(remarks: list[tuple[int, str]]) -> list[str]:
    return [f"Line {line}: {text}" for line, text in sorted(remarks, key=lambda remark: remark[0])]

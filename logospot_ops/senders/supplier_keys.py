"""Work out which sender each row of a supplier list means: a known one, or a new one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from logospot_ops.languages.names import CompanyName
from logospot_ops.senders.editing import LONGEST_KEY, folder_name
from logospot_ops.senders.identifiers import compact, national
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender
from logospot_ops.senders.supplier_rows import Entry, Remarks


@dataclass
class Listing:
    """The rows that mean one sender."""

    own: list[Entry] = field(default_factory=list)
    under_other_names: list[Entry] = field(default_factory=list)
    """Their name is only one of its phrases, as that of a sender who was merged into it is."""
    is_renamed: bool = False
    """Its number stands beside a name that it did not have."""

    @property
    def entries(self) -> list[Entry]:
        return self.own + self.under_other_names


def listings_by_key(entries: Iterable[Entry], registry: Registry, remarks: Remarks) -> dict[str, Listing]:
    """Match rows by their number, or else by name. Namesakes with different VAT ids stay apart."""
    matcher, groups = _Matcher(registry, remarks), _by_name(entries, registry)
    holders = _holders_of_numbers(groups, registry)
    left = [rest for rows in groups if (rest := matcher.place_by_number(rows, holders))]
    # A sender's own name has the first claim on it.
    for rows in sorted(left, key=lambda rows: not matcher.called(rows[0].name)):
        matcher.place(rows)
    return dict(sorted(matcher.listings.items(), key=lambda item: item[1].entries[0].line))


class _Matcher:
    def __init__(self, registry: Registry, remarks: Remarks) -> None:
        self.registry, self.remarks = registry, remarks
        self.listings: dict[str, Listing] = {}
        self._by_name = _index(registry.senders, lambda key, sender: (key, sender.name or key))
        self._by_phrase = _index(registry.active, lambda _, sender: sender.phrases)

    def called(self, name: str) -> list[str]:
        """The senders of this name, or else of one that differs only in its accents."""
        return self.registry.keys_called(name) or _look_up(self._by_name, name)

    def place_by_number(self, rows: list[Entry], holders: Mapping[str, str]) -> list[Entry]:
        """Of the rows of one name, place those that a number settles, and return the others."""
        keys = [holders.get(_number(row.supplier)) for row in rows]
        found = list(dict.fromkeys(filter(None, keys)))
        if len(found) == 1 and len(_firms(rows)) <= 1:
            keys = [found[0]] * len(rows)
        name = rows[0].name
        named = _look_up(self._by_name, name) + _look_up(self._by_phrase, name)
        for key in found:
            firm = [row for row, its_key in zip(rows, keys, strict=True) if its_key == key]
            known = self.registry.senders[key]
            if key not in named and (named or _is_another_firm(firm, known)):
                problem = (
                    f"The number {known.number} belongs to {known.name or key}, but this row seems to mean "
                    "another firm. Mend the row, or take the number from that sender."
                )
                self.remarks.problems.append((firm[0].line, problem))
            self.listings[key] = Listing(firm, is_renamed=key not in named)
        return [row for row, key in zip(rows, keys, strict=True) if not key]

    def place(self, rows: list[Entry]) -> None:
        """Find the senders for the rows of one name."""
        name, senders = rows[0].name, self.registry.senders
        named, by_phrase = _look_up(self._by_name, name), _look_up(self._by_phrase, name)
        holders = {national(vat_id): key for key in by_phrase + named for vat_id in senders[key].vat_ids}
        nearest = self.called(name) or (by_phrase if len(by_phrase) == 1 else [])
        firms = _firms(rows)
        is_shared = len(firms) > 1 or len(nearest) > 1
        if (vague := [row for row in rows if not row.supplier.vat_ids]) and is_shared:
            problem = f"Several suppliers are called {name}. Give its VAT id, to say which one is meant."
            self.remarks.problems += ((row.line, problem) for row in vague)
            return
        own_keys = set(named)
        for firm in firms if is_shared else [rows]:
            key = next(filter(None, map(holders.get, _vat_ids(firm))), None)
            if not key and nearest and not is_shared and self._may_be(firm, nearest[0], bool(named)):
                key = nearest[0]
            self._add(firm, key or self._new_key(firm), is_own_name=key in own_keys)

    def _may_be(self, firm: list[Entry], key: str, has_its_name: bool) -> bool:
        """Whether the firm may be this sender, although they share no VAT id."""
        known, listed = self.registry.senders[key], self.listings.get(key, Listing()).entries
        if (
            has_its_name
            and len(set(filter(None, (_number(row.supplier) for row in firm + listed)))) > 1
            and listed
        ):
            return False
        if not _vat_ids(firm) or not (known.vat_ids or _vat_ids(listed)):
            return True
        # Another VAT id is a correction, unless the bank accounts are others too.
        ibans = {iban for row in firm for iban in row.supplier.ibans}
        has_other_ibans = ibans and known.ibans and ibans.isdisjoint(map(compact, known.ibans))
        return has_its_name and not has_other_ibans and not listed

    def _new_key(self, firm: list[Entry]) -> str:
        """A namesake's key ends in its VAT id, or else in its number."""
        row, name = firm[0], folder_name(firm[0].name)
        vat_id = next((each for row in firm for each in row.supplier.vat_ids), row.supplier.number or "")
        endings = chain([f" {vat_id}"], (f" {vat_id} {number}" for number in count(2)))
        keys = chain([name], (folder_name(name[: LONGEST_KEY - len(end)] + end) for end in endings))
        key = next(key for key in keys if key not in self.registry.senders and key not in self.listings)
        if key != name or self.called(row.name):
            warning = (
                f"{row.name} has another VAT id or number than its namesake, so it is a new sender, {key}."
            )
            self.remarks.warnings.append((row.line, f"{warning} That name alone will route nothing."))
        return key

    def _add(self, firm: list[Entry], key: str, is_own_name: bool) -> None:
        listing, known = self.listings.setdefault(key, Listing()), self.registry.senders.get(key, Sender())
        # A sender who was enrolled as "acme" with the phrase "Acme Ltd" is the list's Acme Ltd.
        if not is_own_name and (known.name or listing.own):
            listing.under_other_names += firm
            return
        if listing.own:
            warning = (
                f"This row and line {listing.own[0].line} were joined, since {key} has both their VAT ids. "
                "If they are different firms, take one VAT id from that sender and import again."
            )
            self.remarks.warnings.append((firm[0].line, warning))
        listing.own += firm


def _number(supplier: Sender) -> str:
    """As numbers are compared. A spreadsheet may have dropped the leading zeros."""
    return (supplier.number or "").casefold().lstrip("0")


def _holders_of_numbers(groups: list[list[Entry]], registry: Registry) -> dict[str, str]:
    """The senders' keys by their numbers. One that several share, as sundry suppliers do, settles nothing."""
    known = Counter(map(_number, registry.senders.values()))
    listed = Counter(number for rows in groups for number in {_number(row.supplier) for row in rows})
    numbers = {_number(sender): key for key, sender in registry.senders.items()}
    return {number: key for number, key in numbers.items() if number and known[number] == listed[number] == 1}


def _is_another_firm(firm: list[Entry], known: Sender) -> bool:
    """Whether the rows and the sender both have VAT ids, and share neither one of those nor an IBAN."""
    stated = {*_vat_ids(firm), *(iban for row in firm for iban in row.supplier.ibans)}
    on_file = [*map(national, known.vat_ids), *map(compact, known.ibans)]
    return bool(_vat_ids(firm) and known.vat_ids) and stated.isdisjoint(on_file)


def _by_name(entries: Iterable[Entry], registry: Registry) -> list[list[Entry]]:
    """Group the rows by name, whatever its accents. Names that the gallery tells apart stay apart."""
    apart: list[list[Entry]] = []
    for rows in _groups(entries, lambda row: CompanyName.of(row.name).spellings):
        known = {registry.key_of(row.name) for row in rows} & registry.senders.keys()
        apart += _groups(rows, lambda row: [registry.key_of(row.name)]) if len(known) > 1 else [rows]
    return apart


def _firms(rows: list[Entry]) -> list[list[Entry]]:
    """Group the rows that have a VAT id. A firm may have several, so a shared IBAN joins rows too."""
    with_vat_id = (row for row in rows if row.supplier.vat_ids)
    return _groups(with_vat_id, lambda row: [*_vat_ids([row]), *row.supplier.ibans])


def _groups(rows: Iterable[Entry], marks_of: Callable[[Entry], Collection[str]]) -> list[list[Entry]]:
    """Put each row with the earliest one that shares a mark with it."""
    groups: dict[int, list[Entry]] = {}
    first_lines: dict[str, int] = {}
    for row in rows:
        marks = marks_of(row)
        line = min(first_lines.get(mark, row.line) for mark in marks)
        groups.setdefault(line, []).append(row)
        for mark in marks:
            first_lines.setdefault(mark, line)
    return list(groups.values())


def _vat_ids(rows: Iterable[Entry]) -> list[str]:
    return [national(vat_id) for row in rows for vat_id in row.supplier.vat_ids]


def _index(
    senders: Mapping[str, Sender], names_of: Callable[[str, Sender], Iterable[str]]
) -> dict[str, list[str]]:
    """The senders' keys, by each spelling of their names."""
    keys: dict[str, list[str]] = {}
    for key, sender in senders.items():
        for spelling in {
            spelling for name in names_of(key, sender) for spelling in CompanyName.of(name).spellings
        }:
            keys.setdefault(spelling, []).append(key)
    return keys


def _look_up(index: Mapping[str, list[str]], name: str) -> list[str]:
    return sorted({key for spelling in CompanyName.of(name).spellings for key in index.get(spelling, ())})

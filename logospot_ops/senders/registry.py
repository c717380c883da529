"""All the senders that a mailroom knows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from logospot_ops.languages.folding import fold
from logospot_ops.languages.names import CompanyName
from logospot_ops.senders.editing import folder_name
from logospot_ops.senders.identifiers import (
    FREE_MAIL,
    SHORTEST_NUMBER,
    domains_of,
    shape,
    vat_id_parts,
)
from logospot_ops.senders.learned import Learned
from logospot_ops.senders.sender import Sender
from logospot_ops.spotting.gallery import Gallery, Logo


@dataclass(frozen=True)
class Registry:
    senders: Mapping[str, Sender] = field(default_factory=dict)
    """By key, which is the name of the sender's folder."""
    logos: tuple[Logo, ...] = ()
    faults: Mapping[str, str] = field(default_factory=dict)
    """What is wrong with each file that was left out, by its path in the gallery."""
    learned: Learned = field(default_factory=Learned)

    def with_learned(self, learned: Learned) -> "Registry":
        """A learned sender's entry is empty, so that no edit saves a guess as if a person had set it."""
        return replace(
            self, senders=dict.fromkeys(learned.senders, Sender()) | dict(self.senders), learned=learned
        )

    def department_of(self, key: str) -> str | None:
        """What a person set, or else what people's filing agrees on."""
        sender, learned = self.senders[key], self.learned.senders.get(key)
        return sender.department or (learned.department if learned and not sender.always_review else None)

    def number_of(self, key: str | None) -> str | None:
        """The supplier's number in the ERP. None also for a sender who is unknown or has been removed."""
        return self.senders[key].number if key and key in self.senders else None

    def guess_for(self, key: str) -> str | None:
        """Its department, or else where its last letter was filed."""
        learned = self.learned.senders.get(key)
        return self.senders[key].department or (learned.guess if learned else None)

    @cached_property
    def sought(self) -> Gallery:
        """What the spotter looks for: the gallery's logos, and the learned ones."""
        images, logos = self.learned.images, self.learned.logos.items()
        learned = (Logo(key, name, images[name]) for name, (key, _, _) in logos)
        return replace(self.gallery, logos=(*self.logos, *learned))

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.logos, frozenset(key for key, sender in self.senders.items() if sender.ignore))

    @cached_property
    def with_logos(self) -> frozenset[str]:
        """The keys of those who have an enrolled logo."""
        return frozenset(logo.sender for logo in self.logos)

    @cached_property
    def active(self) -> dict[str, Sender]:
        """Those that are not ignored."""
        return {key: sender for key, sender in self.senders.items() if not sender.ignore}

    def name_of(self, key: str) -> str:
        learned = self.learned.senders.get(key)
        return self.senders[key].name or (learned and learned.name) or key

    def may_be_called(self, key: str, printed: str) -> bool:
        """Whether a letterhead's name is related to one of the sender's, or names nobody."""
        sender, writer = self.senders[key], CompanyName.of(printed)
        names = sender.name or key, *sender.phrases
        return not writer.cores or any(CompanyName.of(name).is_related(writer) for name in names)

    def keys_like(self, typed: str) -> list[str]:
        """Of those whose name or key holds every typed word, whatever the case or accents."""
        words = re.findall(r"[^\W_]+", fold(typed))
        names = self._folded_names.items() if words else ()
        return [key for key, name in names if all(word in name for word in words)]

    @cached_property
    def _folded_names(self) -> dict[str, str]:
        return {key: fold(f"{key} {self.name_of(key)}") for key in self.senders}

    def key_of(self, name: str) -> str:
        """The key of the sender so called, or else the key for a new one. See `folder_name`."""
        if name in self.senders:
            return name
        return next(iter(self.keys_called(name)), None) or self._key_of_company(name) or folder_name(name)

    def _key_of_company(self, name: str) -> str | None:
        """The key of the only sender that is the same company, however its name is spelled."""
        wanted = CompanyName.of(name)
        near = (each for core in wanted.cores for each in self._companies.get(core, ()))
        keys = {key for key, known in near if known.is_same(wanted)}
        return keys.pop() if len(keys) == 1 else None

    def keys_called(self, name: str) -> list[str]:
        """The keys of those with this name or key, whatever the case and punctuation."""
        return self._by_name.get(folder_name(name), [])

    def with_vat_id(self, vat_id: str) -> tuple[str, ...]:
        """The keys of those who have it. Either side may lack the country."""
        country, number = vat_id_parts(vat_id)
        found = self._by_vat_id
        return (
            found.get(shape(country + number))
            or found.get(shape(vat_id))
            or self._by_bare_vat_id.get(shape(number), ())
        )

    def with_iban(self, iban: str) -> tuple[str, ...]:
        return self._by_iban.get(shape(iban), ())

    def with_email(self, email: str) -> tuple[str, ...]:
        """Those who list the address, or else its nearest domain. A free-mail domain is nobody's."""
        domains = [domain for domain in domains_of(email) if not FREE_MAIL.fullmatch(domain)]
        return next(
            filter(None, map(self._by_email.get, [email.lower(), *domains] if "@" in email else domains)), ()
        )

    @cached_property
    def _companies(self) -> dict[str, list[tuple[str, CompanyName]]]:
        found: dict[str, list[tuple[str, CompanyName]]] = {}
        for key, sender in self.senders.items():
            name = CompanyName.of(sender.name or key)
            for core in name.cores:
                found.setdefault(core, []).append((key, name))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key, sender in self.senders.items():
            for name in {folder_name(key), folder_name(sender.name or key)}:
                keys.setdefault(name, []).append(key)
        return keys

    @cached_property
    def _by_vat_id(self) -> dict[str, tuple[str, ...]]:
        def forms(sender: Sender) -> Iterator[str]:
            for vat_id in sender.vat_ids:
                country, number = vat_id_parts(vat_id)
                # Also as listed: without its zeros it may be too short, and "1T" is not known for a country.
                yield from _shapes({country + number, number, vat_id})

        return self._index(forms)

    @cached_property
    def _by_bare_vat_id(self) -> dict[str, tuple[str, ...]]:
        """Of those that are listed without their country."""
        return self._index(
            lambda sender: _shapes(
                number for country, number in map(vat_id_parts, sender.vat_ids) if not country
            )
        )

    @cached_property
    def _by_iban(self) -> dict[str, tuple[str, ...]]:
        return self._index(lambda sender: _shapes(sender.ibans))

    @cached_property
    def _by_email(self) -> dict[str, tuple[str, ...]]:
        return self._index(lambda sender: sender.emails)

    def _index(self, values_of: Callable[[Sender], Iterable[str]]) -> dict[str, tuple[str, ...]]:
        keys: dict[str, list[str]] = {}
        for key, sender in self.active.items():
            for value in set(values_of(sender)):
                keys.setdefault(value, []).append(key)
        return {value: tuple(found) for value, found in keys.items()}


def _shapes(numbers: Iterable[str]) -> list[str]:
    return [form for form in map(shape, numbers) if len(form) >= SHORTEST_NUMBER]

"""All that deciding goes by, apart from the document."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from logospot_ops.analysis.phrases import Passage, PhraseIndex
from logospot_ops.deciding import reasons
from logospot_ops.deciding.settings import DecidingSettings
from logospot_ops.senders.identifiers import domains_of, national, shape
from logospot_ops.senders.registry import Registry


@dataclass(frozen=True)
class Knowledge:
    """Make it once for many documents: it keeps its indexes."""

    settings: DecidingSettings
    registry: Registry
    threshold: float
    """T, the score from which a logo counts."""

    @cached_property
    def reads_text(self) -> bool:
        """Whether text alone could name anyone."""
        return any(s.phrases or s.vat_ids or s.ibans or s.emails for s in self.registry.active.values())

    def called(self, *keys: str) -> str:
        """The senders as a reason lists them."""
        return reasons.listed([self.registry.name_of(key) for key in keys])

    def with_vat_id(self, vat_id: str) -> tuple[str, ...]:
        """The senders who have it, with or without its country. Ours is nobody's."""
        keys = self.registry.with_vat_id(vat_id)
        return () if keys and self.is_own_vat_id(vat_id) else keys

    def is_own_vat_id(self, vat_id: str) -> bool:
        return not self._own_numbers.isdisjoint([shape(vat_id), shape(national(vat_id))])

    def with_iban(self, iban: str) -> tuple[str, ...]:
        return () if self.is_own_iban(iban) else self.registry.with_iban(iban)

    def is_own_iban(self, iban: str) -> bool:
        return shape(iban) in self._own_numbers

    def with_email(self, email: str) -> tuple[str, ...]:
        """`email` is an address or a domain."""
        return (
            () if set(domains_of(email)) & set(self.settings.own.domains) else self.registry.with_email(email)
        )

    def names_in(self, passages: Iterable[Passage]) -> dict[str, list[str]]:
        """By sender, the phrases and names that may stand there. It leaves out none that does."""
        names: dict[str, list[str]] = {}
        for phrase, key in sorted(
            {found for passage in passages for found in self._names.shortlist(passage)}
        ):
            names.setdefault(key, []).append(phrase)
        return names

    @cached_property
    def _names(self) -> PhraseIndex:
        senders = self.registry.active.items()
        return PhraseIndex([(name, key) for key, s in senders for name in {*s.phrases, s.name} if name])

    @cached_property
    def _own_numbers(self) -> set[str]:
        own = self.settings.own
        return set(map(shape, [*own.ibans, *own.vat_ids, *map(national, own.vat_ids)]))

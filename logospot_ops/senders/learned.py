"""What was learned of senders from the letters that people filed. People's own entries are in the gallery."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from logospot_ops.analysis.values.anchors import Anchor
from logospot_ops.languages.kinds import Kind
from logospot_ops.senders.classifier import Classifier
from logospot_ops.senders.habits import Habits, Tally
from logospot_ops.senders.letterhead import Letterhead, LineIndex

PREFIX = ".learned-"
"""Of a learned logo's name. No logo in the gallery begins with a dot."""


def is_learned(logo: str) -> bool:
    return logo.startswith(PREFIX)


class Standing(StrEnum):
    """How far people have agreed on a sender's department."""

    UNFILED = "unfiled"
    ONCE = "once"
    AGREED = "agreed"
    SEVERAL = "several"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class LearnedLogo:
    name: str
    own: bool
    """It recurs, and on no stranger's letters. Any other logo needs the letterhead's words to confirm it."""
    variant: bool = False
    """It is a confirmed variant of one of its sender's enrolled logos."""


@dataclass(frozen=True)
class Stationery:
    """The logo and letterhead that some letters of a sender have in common."""

    letterheads: tuple[Letterhead, ...]
    logos: tuple[LearnedLogo, ...]
    trusted: bool
    """Whether it may name the sender. If not, it gives a guess."""
    is_set: bool = False
    """A person gave its sender a department, so that no filing changes anything."""


Known = tuple[Letterhead, str, Stationery]
"""A learned letterhead, with its sender's key and its stationery."""


@dataclass(frozen=True)
class LearnedSender:
    name: str
    standing: Standing
    filed: Mapping[str, int]
    """How many of the letters that count were filed in each department, the latest department first."""
    letters: tuple[str, ...]
    """The names of the files that show its standing."""
    stationery: tuple[Stationery, ...] = ()
    kinds: Mapping[Kind, Tally] = field(default_factory=dict)

    @property
    def logos(self) -> list[str]:
        return [logo.name for stationery in self.stationery for logo in stationery.logos]

    @property
    def variants(self) -> list[str]:
        return [logo.name for stationery in self.stationery for logo in stationery.logos if logo.variant]

    @property
    def known_by(self) -> list[str]:
        heads = [head for stationery in self.stationery for head in stationery.letterheads]
        has_lines, has_ids = (
            any(head.lines for head in heads),
            any(head.ids and not head.lines for head in heads),
        )
        return ["logo"] * bool(self.logos) + ["letterhead"] * has_lines + ["address or VAT id"] * has_ids

    @property
    def guess(self) -> str | None:
        return next(iter(self.filed), None)

    @property
    def department(self) -> str | None:
        return self.guess if self.standing is Standing.AGREED else None


@dataclass(frozen=True)
class Learned:
    senders: Mapping[str, LearnedSender] = field(default_factory=dict)
    """By key. A key that is also in the gallery is that sender's."""
    images: Mapping[str, bytes] = field(default_factory=dict)
    """The logos' files, by their names."""
    habits: Habits = field(default_factory=Habits)
    anchors: Mapping[str, Mapping[str, Anchor]] = field(default_factory=dict)
    """By sender and by the name of an invoice's value."""
    fitted: bytes | None = None
    """The Classifier as it is stored."""

    @cached_property
    def classifier(self) -> Classifier | None:
        return Classifier.from_bytes(self.fitted) if self.fitted else None

    @cached_property
    def logos(self) -> dict[str, tuple[str, Stationery, LearnedLogo]]:
        """By name, each with its sender's key."""
        return {
            logo.name: (key, stationery, logo)
            for key, sender in self.senders.items()
            for stationery in sender.stationery
            for logo in stationery.logos
            if logo.name in self.images
        }

    @cached_property
    def ids(self) -> dict[str, tuple[str, Stationery]]:
        """By each of `Letterhead.ids`, the sender's key and its stationery."""
        return {id_: (key, stationery) for head, key, stationery in self._letterheads for id_ in head.ids}

    def letterheads_on(self, page: Letterhead) -> list[Known]:
        likely = (known for line in self._index.likely_on(page) for known in self._by_first_line[line])
        return [known for known in dict.fromkeys(likely) if known[0].is_on(page)]

    @cached_property
    def _letterheads(self) -> list[Known]:
        owned = ((key, each) for key, sender in self.senders.items() for each in sender.stationery)
        return [(head, key, stationery) for key, stationery in owned for head in stationery.letterheads]

    @cached_property
    def _by_first_line(self) -> dict[str, list[Known]]:
        """And by its name, which may stand lower."""
        found: dict[str, list[Known]] = {}
        for known in self._letterheads:
            for line in {*known[0].lines[:1], known[0].name} - {""}:
                found.setdefault(line, []).append(known)
        return found

    @cached_property
    def _index(self) -> LineIndex:
        return LineIndex(self._by_first_line)

"""Where people file each kind of mail. learning/habits.py works it out, and deciding/placing.py uses it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from logospot_ops.languages.kinds import Kind


@dataclass(frozen=True)
class Tally:
    """Where some letters of one kind were filed."""

    filed: Mapping[str, int] = field(default_factory=dict)
    """By department, the commonest first. It counts one sender's letters, or else senders."""
    department: str | None = None
    """Set if enough of them agree."""
    letters: tuple[str, ...] = ()
    """The names of some files in the commonest department."""


@dataclass(frozen=True)
class Habits:
    """What the filing shows across senders."""

    kinds: Mapping[Kind, Tally] = field(default_factory=dict)
    kinds_tell: bool = False
    """A letter's kind mostly foretells its department, whoever sent it."""
    senders_split: bool = False
    """One sender's letters go to different departments by their kind."""

    def usual(self, kind: Kind) -> str | None:
        return self.kinds.get(kind, Tally()).department

"""What a recogniser yields: one sign of who sent a document."""

from dataclasses import dataclass, field
from enum import StrEnum

from logospot_ops.deciding.decision import DecidedBy, Decision, Evidence, StoredClue

MENTION = "mention"
"""The kind of a name that stands where no writer puts its own. It confirms only a VAT id or an IBAN."""
ENCLOSED = "enclosed"
"""The kind of a clue to who wrote an enclosure, which says nothing of who sent it."""


class Strength(StrEnum):
    STRONG = "strong"
    """Names the sender by itself."""
    WEAK = "weak"
    """Names the sender together with a weak clue of another kind."""
    GUESS = "guess"
    """Only something to offer the clerk."""
    DOUBT = "doubt"
    """Sends the document to review, whatever the other clues and the rules say."""


@dataclass(frozen=True)
class Clue:
    kind: str
    """Such as logo, name or identifier. Two clues of one kind do not confirm each other."""
    senders: tuple[str, ...]
    """One, unless it fits several alike, as a VAT id that a group shares does. The likeliest is first."""
    strength: Strength
    account: str
    """A sentence without its full stop. It may quote the settings, but never the document."""
    evidence: Evidence = field(default_factory=Evidence)
    """Where it was found. A clue from outside the pages has no `page`."""
    by: DecidedBy = DecidedBy.TEXT

    def stored(self) -> StoredClue:
        return StoredClue(
            kind=self.kind,
            senders=list(self.senders),
            strength=self.strength.value,
            page=self.evidence.get("page"),
            account=self.account,
        )


def is_held(decision: Decision) -> bool:
    """Whether a doubt sent it to review."""
    return any(clue["strength"] == Strength.DOUBT for clue in decision.evidence.get("clues", ()))

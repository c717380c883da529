"""Weigh a document's clues. This is the only place that says which clues are enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from logospot_ops.deciding import reasons
from logospot_ops.deciding.clues import ENCLOSED, MENTION, Clue, Strength
from logospot_ops.deciding.decision import DecidedBy, Evidence


@dataclass(frozen=True)
class Conclusion:
    status: Literal["known", "doubtful", "unknown"]
    """Whatever the rules say, a doubtful document goes to review."""
    account: str
    """A sentence without its full stop."""
    sender: str | None = None
    """Only a guess, unless it is known."""
    by: DecidedBy | None = None
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def known(self) -> str | None:
        """The sender, unless it is only a guess."""
        return self.sender if self.status == "known" else None


def weigh(
    clues: Sequence[Clue], nobody: str = "Nothing names a sender", name_of: Callable[[str], str] = str
) -> Conclusion:
    """Among clues of one strength, the earlier is quoted. `nobody` is the account if there are none."""
    strong, weak, guesses, doubts = ([c for c in clues if c.strength is strength] for strength in Strength)
    confirmed = _confirmed(weak)
    claims = [clue.senders for clue in strong] + [(sender,) for sender in confirmed]
    fitting = [sender for sender in (claims or [()])[0] if all(sender in claim for claim in claims)]
    proof = strong + [clue for clue in weak if confirmed.keys() & clue.senders]
    if len(fitting) > 1:
        settling = [clue for clue in weak if 0 < len(set(clue.senders) & set(fitting)) < len(fitting)]
        fitting = [
            sender for sender in fitting if all(sender in clue.senders for clue in settling)
        ] or fitting
        proof += settling

    if claims and not fitting:
        return Conclusion("doubtful", _disagreement(proof, name_of), claims[0][0], evidence=proof[0].evidence)
    for doubt in doubts:
        guess = next(iter(fitting or doubt.senders), None)
        return Conclusion("doubtful", doubt.account, guess, evidence=doubt.evidence)
    if len(fitting) > 1:
        return Conclusion("doubtful", proof[0].account, fitting[0], evidence=proof[0].evidence)
    if fitting:
        quoted = [clue for clue in strong if len(clue.senders) == 1][:1] or proof
        evidence = Evidence()
        for clue in reversed(quoted):
            evidence |= clue.evidence
        by = quoted[0].by if strong else DecidedBy.TEXT
        return Conclusion("known", reasons.joined(clue.account for clue in quoted), fitting[0], by, evidence)
    for hint in (clue for clue in weak + guesses if clue.kind != ENCLOSED):
        return Conclusion("unknown", hint.account, hint.senders[0], evidence=hint.evidence)
    return Conclusion("unknown", nobody)


def _confirmed(weak: Sequence[Clue]) -> dict[str, set[str]]:
    """The senders on whom weak clues of two kinds agree."""
    kinds: dict[str, set[str]] = {}
    for clue in weak:
        for sender in clue.senders:
            kinds.setdefault(sender, set()).add(clue.kind)
    counted = {
        sender: found if "identifier" in found else found - {MENTION} for sender, found in kinds.items()
    }
    return {sender: found for sender, found in counted.items() if len(found) > 1}


def _disagreement(clues: Sequence[Clue], name_of: Callable[[str], str]) -> str:
    pages: dict[tuple[str, ...], list[int | None]] = {}
    first: dict[tuple[str, ...], Clue] = {}
    for clue in clues:
        pages.setdefault(clue.senders, []).append(clue.evidence.get("page"))
        first.setdefault(clue.senders, clue)
    starts = {numbers[0] for numbers in pages.values()}
    if len(starts) == 1 or None in starts:
        return f"{reasons.joined(clue.account for clue in first.values())}, so the clues disagree"
    named = [
        f"{' or '.join(map(name_of, keys))} ({reasons.pages(filter(None, numbers))})"
        for keys, numbers in pages.items()
    ]
    return f"The file has several senders: {reasons.listed(named)}"

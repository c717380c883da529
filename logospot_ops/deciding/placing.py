"""Choose a department by the sender and the kind, where no hold and no rule has decided."""

from collections.abc import Mapping
from typing import NamedTuple

from logospot_ops.deciding import reasons
from logospot_ops.languages.kinds import BILLS, Kind
from logospot_ops.senders.classifier import Opinion
from logospot_ops.senders.habits import Habits, Tally
from logospot_ops.senders.learned import LearnedSender, Standing
from logospot_ops.senders.registry import Registry

ACCOUNTS = *BILLS, Kind.REMINDER, Kind.STATEMENT
"""The kinds that a supplier list's department is meant for."""


class Place(NamedTuple):
    department: str | None
    """None sends the letter to review."""
    account: str = ""
    """What follows the sender's account in the reason, with its comma."""
    is_learned: bool = False
    is_inferred: bool = False
    """Nobody has said so for this sender and kind, so a second opinion may hold the letter."""

    def in_view_of(self, opinion: Opinion | None) -> "Place":
        if (
            self.is_inferred
            and opinion
            and opinion.is_sure
            and not _is_same(opinion.department, str(self.department))
        ):
            return Place(
                None, f", but its words are like those of the mail that people file in {opinion.department}"
            )
        return self


def place_for(kind: Kind, sender: str | None, registry: Registry) -> Place:
    """The first row that fits decides. docs/deciding.md has them as a table.

    An account names files only of the department that it chooses, since a file's name may be confidential.
    """
    habits, usual = registry.learned.habits, registry.learned.habits.usual(kind)
    if not sender:
        return _by_kind(kind, habits, "but") if usual else Place(None)
    learned, entry = registry.learned.senders.get(sender), registry.senders[sender]
    kinds = learned.kinds if learned else {}
    own, home = kinds.get(kind, Tally()), registry.department_of(sender)
    if entry.always_review and not entry.department:
        return Place(None, ", but that sender has no department")
    if own.department:
        where = f"{own.department}: {reasons.listed(own.letters)}"
        return Place(own.department, f", and people filed {_this_kind(kind)} of that sender in {where}", True)
    if together := _kept_together(kinds, habits):
        files = reasons.listed([name for tally in kinds.values() for name in tally.letters[:1]])
        account = f", and people filed that sender's mail of several kinds in {together}: {files}"
        return Place(together, account, True)
    if kind in ACCOUNTS and entry.department:
        return Place(entry.department)
    if usual and not _is_an_exception(usual, own, kinds, entry.department, habits):
        return _by_kind(kind, habits, "and")
    if not home:
        return Place(None, f", but {_why_no_department(learned)}")
    if objection := _objection(home, kind, own, habits):
        return Place(None, f", but {objection}")
    if entry.department or not learned:
        return Place(home, is_inferred=True)
    files = reasons.listed(learned.letters)
    return Place(home, f", and people filed that sender's mail in {home}: {files}", True, True)


def _by_kind(kind: Kind, habits: Habits, link: str) -> Place:
    tally = habits.kinds[kind]
    senders = f"{tally.filed[str(tally.department)]} senders"
    where = f"{tally.department}, such as {reasons.listed(tally.letters)}"
    return Place(
        tally.department,
        f", {link} it is {kind.phrase}, which people filed for {senders} in {where}",
        True,
        True,
    )


def _kept_together(kinds: Mapping[Kind, Tally], habits: Habits) -> str | None:
    """The one department of a sender's several kinds, unless they are there only as anybody's would be."""
    places = {place for tally in kinds.values() for place in tally.filed}
    usual = set(filter(None, map(habits.usual, kinds)))
    is_borne_out = len(kinds) > 1 and len(places) == 1 and usual != places
    return places.pop() if is_borne_out else None


def _is_an_exception(
    usual: str, own: Tally, kinds: Mapping[Kind, Tally], home: str | None, habits: Habits
) -> bool:
    """Whether the sender's mail is known not to go where other senders' does."""
    places = {kind: next(iter(tally.filed)) for kind, tally in kinds.items()}
    places |= {Kind.INVOICE: home} if home else {}
    apart = [place for kind, place in places.items() if not _is_same(habits.usual(kind) or place, place)]
    return usual not in own.filed if own.filed else any(not _is_same(place, usual) for place in apart)


def _objection(home: str, kind: Kind, own: Tally, habits: Habits) -> str:
    """What in the filing speaks against the sender's own department."""
    elsewhere = {place: count for place, count in own.filed.items() if not _is_same(place, home)}
    is_borne_out = len(elsewhere) < len(own.filed)
    # One odd letter says little of the next, unless it is all that is known of a named kind.
    if sum(elsewhere.values()) > (is_borne_out or kind is Kind.LETTER):
        return f"{_this_kind(kind)} of that sender has also been filed in {reasons.listed(list(elsewhere))}"
    others = habits.kinds.get(kind, Tally()).filed
    is_never_there = habits.kinds_tell and others and not any(_is_same(place, home) for place in others)
    if not is_borne_out and (habits.senders_split or (is_never_there and kind is not Kind.LETTER)):
        return f"mail is filed by its kind, and {_this_kind(kind)} of that sender has no place yet"
    return ""


def _why_no_department(learned: LearnedSender | None) -> str:
    if learned and learned.standing is Standing.SEVERAL:
        return f"its letters were filed in {reasons.listed(list(learned.filed))}"
    if learned and learned.standing is Standing.CORRECTED:
        return "since a correction, people have yet to agree twice on its department"
    return "that sender has no department"


def _this_kind(kind: Kind) -> str:
    return "such a letter" if kind is Kind.LETTER else kind.phrase


def _is_same(department: str, other: str) -> bool:
    return department.casefold() == other.casefold()

"""Work out from people's filing where each kind of mail goes, for one sender and across senders."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from logospot_ops.languages.kinds import Kind
from logospot_ops.learning.agreement import latest_filings, two_different
from logospot_ops.learning.letters import Filing, How, Letter
from logospot_ops.senders.habits import Habits, Tally
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender

ALIKE = 0.9
"""The share that must agree. It leaves room for the odd misfiled letter."""
FORETOLD = 2 / 3
"""Kinds tell departments if other senders' filing foretells more than this share of each sender's."""
NAMED = 2
"""So many files does a reason name."""

Kinds = Mapping[Kind, Tally]


def tallies_of(letters: Sequence[Letter], home: str | None = None) -> dict[Kind, Tally]:
    """Where one sender's letters of each kind were filed.

    `home` is the department that a person set. Setting it on its page sets aside the filing until then.
    A merge sets aside only that of the letters which it brought.
    """
    named = (filing.order for letter in letters for filing in letter.filings if filing.how is How.NAMED)
    start = max(named, default=0) if home else 0
    filed: defaultdict[Kind, list[tuple[Filing, Letter]]] = defaultdict(list)
    for letter in letters:
        merged = (filing.order for filing in letter.filings if home and filing.how is How.MERGED)
        since = max([start, *merged])
        if letter.kind:
            filed[letter.kind] += [
                (filing, letter) for filing in latest_filings(letter) if filing.order > since
            ]
    return {kind: _tally(some) for kind, some in filed.items() if some}


def habits_of(senders: Mapping[str, Kinds], gallery: Registry) -> Habits:
    """Each sender has one vote for each kind. `gallery` is what people have set."""
    votes: defaultdict[Kind, dict[str, Tally]] = defaultdict(dict)
    for key, kinds in senders.items():
        for kind in kinds.keys() - {Kind.LETTER}:
            votes[kind][key] = kinds[kind]
    counts = {kind: Counter(map(_commonest, tallies.values())) for kind, tallies in sorted(votes.items())}
    # Each vote is foretold by the other senders' alone. One more miss is assumed, so that two prove nothing.
    tried = [count for count in counts.values() if count.total() > 1]
    kinds_tell = sum(map(_clear_lead, tried)) / (sum(count.total() for count in tried) + 1) > FORETOLD

    def across_senders(kind: Kind) -> Tally:
        ((place, most),) = counts[kind].most_common(1)
        against = [
            key
            for key, tally in votes[kind].items()
            if _commonest(tally) != place
            and not _has_own_place(_commonest(tally), senders[key], gallery.senders.get(key))
        ]
        there = [tally.letters[0] for tally in votes[kind].values() if _commonest(tally) == place]
        is_alike = kinds_tell and most > 1 and most >= ALIKE * (most + len(against))
        return Tally(dict(counts[kind].most_common()), place if is_alike else None, tuple(there[-NAMED:]))

    is_split = [len(set(map(_commonest, kinds.values()))) > 1 for kinds in senders.values() if len(kinds) > 1]
    senders_split = any(is_split) and (kinds_tell or 2 * sum(is_split) > len(is_split) + 1)
    return Habits({kind: across_senders(kind) for kind in counts}, kinds_tell, senders_split)


def _tally(filed: Sequence[tuple[Filing, Letter]]) -> Tally:
    """A correction, or "always", sets aside the earlier filings that it contradicts."""
    filed = sorted(filed, key=lambda pair: -pair[0].order)
    if last_word := next((filing for filing, _ in filed if filing.how in (How.CORRECTION, How.ALWAYS)), None):
        filed = [
            (f, letter)
            for f, letter in filed
            if f.order > last_word.order or f.department == last_word.department
        ]
    counts = Counter(str(filing.department) for filing, _ in filed)
    ((place, most),) = counts.most_common(1)
    there = [letter for filing, letter in filed if filing.department == place]
    pair = two_different(there)
    is_said = bool(pair) or any(filing.how is How.ALWAYS for filing, _ in filed)
    department = place if is_said and most >= ALIKE * len(filed) else None
    return Tally(
        dict(counts.most_common()), department, tuple(letter.name for letter in reversed(pair or there[:1]))
    )


def _commonest(tally: Tally) -> str:
    return next(iter(tally.filed))


def _clear_lead(count: Counter[str]) -> int:
    """The votes of the commonest department, if it is still the commonest without one of them."""
    most, second = [*sorted(count.values(), reverse=True), 0][:2]
    return most if most - 1 > second else 0


def _has_own_place(place: str, kinds: Kinds, entry: Sender | None) -> bool:
    """Whether the sender explains a filing: it is that sender's department, or all its mail goes there."""
    is_all_there = len(kinds) > 1 and all(list(tally.filed) == [place] for tally in kinds.values())
    return is_all_there or place.casefold() == ((entry and entry.department) or "").casefold()

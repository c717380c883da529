"""Sort letters into piles on the same stationery: by their logos, and by lines that others' letters lack."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from scipy.cluster.hierarchy import DisjointSet

from logospot_ops.languages.names import has_legal_form, spelling
from logospot_ops.learning.agreement import standing_filings
from logospot_ops.learning.letters import Letter, Mark
from logospot_ops.senders.letterhead import LineIndex, length

MIN_SHARED_CHARACTERS, MIN_SHARED_SHARE = 15, 0.3
"""Of their own lines, so much must two letters have in common."""
MIN_AGREEING = 0.75
"""A logo is one sender's if this share of its letters' names agree. A stamp or a portal's is not."""
FAMILY_NAME = 5
"""So many characters at the start of their names do sister companies share."""
WITNESSES = 8
"""So many of the letters with a line or a logo are asked about it, which keeps the work in step with them."""


@dataclass
class Logo:
    """Marks that are the same."""

    prints: list[tuple[Letter, Mark]] = field(default_factory=list)
    own: bool = False
    """It recurs, and on one sender's letters."""
    shared: bool = False
    """It recurs, but says too little: it is plain, or on several senders' letters."""

    @property
    def enrolled(self) -> str | None:
        return next((mark.enrolled for _, mark in self.prints if mark.enrolled), None)

    @property
    def is_variant(self) -> bool:
        return any(mark.variant for _, mark in self.prints)

    @property
    def is_removed(self) -> bool:
        return any(mark.removed for _, mark in self.prints)


@dataclass
class Pile:
    """Letters on the same stationery, oldest first. Their letterheads hold only their own lines."""

    letters: list[Letter]
    logos: list[Logo]
    """With only the prints on these letters."""


def sort_into_piles(letters: Sequence[Letter], ignored: Collection[str]) -> list[Pile]:
    """`ignored` are the gallery's senders whose logos mean nothing."""
    bearers = _bearers(letters)
    addressed = Counter(line for letter in letters for line in set(letter.letterhead.addressee))
    ours = {line for line, times in addressed.items() if times >= len(bearers.get(line, ()))}
    own = {letter.id: _with_own_lines(_without(ours, letter), bearers) for letter in letters}
    logos = [logo for logo in _logos(letters) if logo.enrolled not in ignored]
    piles, logos_on = _Piles(letters), defaultdict[str, set[int]](set)
    for number, logo in enumerate(logos):
        owners = _owners(logo)
        logo.own, logo.shared = bool(owners), not owners and len(logo.prints) > 1
        logo.prints = owners or logo.prints
        for letter, _ in logo.prints:
            logos_on[letter.id].add(number)
        for letter, _ in owners:
            piles.join(owners[0][0], letter)
    first_with: dict[str, Letter] = {}
    for letter in own.values():
        for id_ in filter(None, (*letter.letterhead.ids, letter.letterhead.pile)):
            piles.join(first_with.setdefault(id_, letter), letter)
        near = Counter(other.id for line in letter.letterhead.lines for other in _some(bearers[line]))
        for other in (own[id_] for id_, _ in near.most_common(WITNESSES) if id_ != letter.id):
            if _are_on_one_stationery(letter, other, bool(logos_on[letter.id] & logos_on[other.id])):
                piles.join(other, letter)

    found = {piles.of(letter): Pile([], []) for letter in letters}
    for letter in own.values():
        found[piles.of(letter)].letters.append(letter)
    for logo in logos:
        shares: defaultdict[str, Logo] = defaultdict(Logo)
        for letter, mark in logo.prints:
            shares[piles.of(letter)].prints.append((letter, replace(mark, enrolled=logo.enrolled)))
        for root, share in shares.items():
            is_split = len(shares) > 1
            found[root].logos.append(Logo(share.prints, logo.own and not is_split, logo.shared or is_split))
    return list(found.values())


class _Piles:
    """Letters that name different senders of the gallery never come together."""

    def __init__(self, letters: Sequence[Letter]) -> None:
        self._sets = DisjointSet(letter.id for letter in letters)
        self._senders = {letter.id: letter.recognised for letter in letters}

    def of(self, letter: Letter) -> str:
        return str(self._sets[letter.id])

    def join(self, one: Letter, other: Letter) -> None:
        senders = {self._senders[self.of(letter)] for letter in (one, other)} - {None}
        if len(senders) <= 1:
            self._sets.merge(one.id, other.id)
            self._senders[self.of(one)] = next(iter(senders), None)


def _bearers(letters: Sequence[Letter]) -> dict[str, list[Letter]]:
    """For each line of any letter, the letters that show it."""
    is_exact = {line: letter.letterhead.exact for letter in letters for line in letter.letterhead.lines}
    index, bearers = LineIndex(is_exact), defaultdict(list)
    for letter in letters:
        for line in index.likely_on(letter.letterhead):
            if letter.letterhead.shows(line, is_exact[line]):
                bearers[line].append(letter)
    return bearers


def _without(ours: Collection[str], letter: Letter) -> Letter:
    """Leave out our own name and address: what is written to at least as often as it heads a letter."""
    head = letter.letterhead.keeping([line for line in letter.letterhead.lines if line not in ours])
    if head.name and head.name in ours:
        return replace(letter, title="", letterhead=replace(head, name=""))
    return replace(letter, letterhead=head)


def _with_own_lines(letter: Letter, bearers: dict[str, list[Letter]]) -> Letter:
    """Leave out the lines that another sender's letter has too, such as a form's labels."""
    head = letter.letterhead
    others = {other.id: other for line in head.lines for other in _some(bearers[line])}
    strangers = {id_ for id_, other in others.items() if _is_anothers(other, letter)}
    own = [line for line in head.lines if not any(other.id in strangers for other in _some(bearers[line]))]
    return replace(letter, letterhead=head.keeping(own))


def _is_anothers(other: Letter, letter: Letter) -> bool:
    """It names another writer, or was filed elsewhere with nothing to show that it has the same."""
    one, two = letter.letterhead, other.letterhead
    has_the_name = one.has_name_of(two) and two.has_name_of(one)
    has_another_logo = bool(letter.marks and other.marks) and _labels(letter).isdisjoint(_labels(other))
    return _name_two_writers(letter, other) or (
        _are_filed_apart(letter, other) and (not has_the_name or has_another_logo)
    )


def _name_two_writers(letter: Letter, other: Letter) -> bool:
    """Sister companies, whose names begin alike, count as one for as long as people file them alike."""
    one, two = letter.letterhead, other.letterhead
    begin_alike = spelling(one.name)[:FAMILY_NAME] == spelling(two.name)[:FAMILY_NAME]
    are_sisters = begin_alike and has_legal_form(one.name) and has_legal_form(two.name)
    return one.contradicts(two) and (not are_sisters or _are_filed_apart(letter, other))


def _are_filed_apart(letter: Letter, other: Letter) -> bool:
    places = [{filing.department for filing in standing_filings(each)[-1:]} for each in (letter, other)]
    return all(places) and places[0] != places[1]


def _are_on_one_stationery(letter: Letter, other: Letter, share_a_logo: bool) -> bool:
    one, two = letter.letterhead, other.letterhead
    shared = [line for line in one.lines if two.shows(line, one.exact)]
    if not shared or _name_two_writers(letter, other):
        return False
    if (share_a_logo and one.has_name_of(two)) or one.is_same_firm(two):
        return True
    least = max(MIN_SHARED_CHARACTERS, MIN_SHARED_SHARE * min(length(one.lines), length(two.lines)))
    return length(shared) >= least


def _some(letters: list[Letter]) -> list[Letter]:
    return letters[:: len(letters) // WITNESSES + 1]


def _labels(letter: Letter) -> set[str]:
    return {label for mark in letter.marks for label in mark.likes}


def _logos(letters: Iterable[Letter]) -> list[Logo]:
    prints = [(letter, mark) for letter in letters for mark in letter.marks]
    labels = DisjointSet(label for _, mark in prints for label in mark.likes)
    for _, mark in prints:
        for label in mark.likes:
            labels.merge(mark.likes[0], label)
    logos: defaultdict[str, Logo] = defaultdict(Logo)
    for letter, mark in prints:
        logos[labels[mark.likes[0]]].prints.append((letter, mark))
    return list(logos.values())


def _owners(logo: Logo) -> list[tuple[Letter, Mark]]:
    """The prints on the letters of the one sender whose logo it is. None if it is nobody's."""
    letters = list({letter.id: letter for letter, _ in logo.prints}.values())
    senders = {letter.recognised for letter in letters} - {None}
    if len(senders) > 1 or len(letters) < 2 or any(mark.plain for _, mark in logo.prints):
        return []
    if not (named := [letter for letter in letters if letter.letterhead.name]):
        return logo.prints
    heads = [letter.letterhead for letter in named]
    typical = min(
        (each.letterhead for each in _some(named)), key=lambda head: sum(map(head.contradicts, heads))
    )
    owners = [(letter, mark) for letter, mark in logo.prints if not typical.contradicts(letter.letterhead)]
    return owners if len(logo.prints) - len(owners) <= (1 - MIN_AGREEING) * len(heads) else []

"""From piles of letters to senders: whose each pile is, and what of it may route mail."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from logospot_ops.languages.names import has_legal_form
from logospot_ops.learning.agreement import Agreement, agreement, standing_filings, two_different
from logospot_ops.learning.grouping import MIN_SHARED_CHARACTERS, Logo, Pile, sort_into_piles
from logospot_ops.learning.habits import habits_of, tallies_of
from logospot_ops.learning.letters import Filing, How, Letter
from logospot_ops.senders.editing import folder_name
from logospot_ops.senders.habits import Habits
from logospot_ops.senders.learned import LearnedLogo, LearnedSender, Standing, Stationery
from logospot_ops.senders.letterhead import Letterhead, length
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender

MOST_LETTERHEADS, MOST_LOGOS, MOST_COMPARED = 4, 3, 8
MOST_VARIANTS = 3


@dataclass(frozen=True)
class Lesson:
    senders: dict[str, LearnedSender]
    keys: dict[str, str]
    """The sender that each letter counts to, by the letter's id. Those of a removed sender are left out."""
    habits: Habits


def work_out_senders(letters: Sequence[Letter], gallery: Registry) -> Lesson:
    """`letters` come oldest first. `gallery` is what people have set."""
    piles: defaultdict[str, list[Pile]] = defaultdict(list)
    unnamed: list[Pile] = []
    for pile in sort_into_piles(letters, gallery.gallery.ignored):
        said = _last_word(pile)
        if not said:
            key = _recognised(pile, gallery)
            (piles[key] if key else unnamed).append(pile)
        elif said.sender and (said.how is How.ALWAYS or said.sender in gallery.senders):
            piles[gallery.key_of(said.sender)].append(pile)
    reserved = {letter.key for letter in letters} | gallery.senders.keys()
    for pile in unnamed:
        earlier = (letter.key for letter in pile.letters if letter.key and letter.key not in gallery.senders)
        piles[next((key for key in earlier if key not in piles), None) or _new_key(pile, reserved)].append(
            pile
        )

    corrections: defaultdict[str | None, list[Filing]] = defaultdict(list)
    for filing in (filing for letter in letters for filing in standing_filings(letter)):
        if filing.how is How.CORRECTION:
            corrections[filing.sender].append(filing)
    senders, keys, tallies = {}, dict[str, str](), {}
    for key, own in piles.items():
        sender = _sender(key, own, corrections, gallery)
        tallies[key] = sender.kinds
        keys |= {letter.id: key for pile in own for letter in pile.letters}
        if sender.stationery or key in gallery.senders:
            senders[key] = sender
    return Lesson(senders, keys, habits_of(tallies, gallery))


def _last_word(pile: Pile) -> Filing | None:
    """The latest that a person said about who the sender is. One that has left the gallery was removed."""
    said = [
        f for letter in pile.letters for f in letter.filings if f.how in (How.NAMED, How.MERGED, How.REMOVED)
    ]
    said += [f for letter in pile.letters for f in standing_filings(letter) if f.how is How.ALWAYS]
    last = max(said, key=lambda filing: filing.order, default=None)
    if last and last.how is How.ALWAYS and not last.sender:
        names = [filing for filing in said if filing.sender]
        return max(names, key=lambda filing: filing.order, default=None)
    return last


def _recognised(pile: Pile, gallery: Registry) -> str | None:
    """The gallery's sender whose letters these are. The entry may be newer than they are."""
    keys = [letter.recognised for letter in pile.letters]
    keys += [logo.enrolled for logo in pile.logos if logo.own or len(pile.letters) == 1]
    keys += [letter.key for letter in pile.letters]
    return next((key for key in keys if key in gallery.active), None)


def _new_key(pile: Pile, taken: set[str | None]) -> str:
    name = folder_name(_name(pile))[:40].strip("-")
    key = name if name and name not in taken else f"{name or 'sender'}-{pile.letters[0].id[:6]}"
    taken.add(key)
    return key


def _name(pile: Pile) -> str:
    """As its clearest letterhead prints it."""
    return max(pile.letters, key=lambda letter: (bool(letter.title), *_clarity(letter.letterhead))).title


def _clarity(letterhead: Letterhead) -> tuple[bool, ...]:
    return bool(letterhead.name), letterhead.exact, letterhead.is_name_sure


def _sender(
    key: str, piles: list[Pile], corrections: dict[str | None, list[Filing]], gallery: Registry
) -> LearnedSender:
    letters = [letter for pile in piles for letter in pile.letters]
    keys = {key, *(letter.key for letter in letters if letter.key)}
    corrected = [filing for earlier in keys for filing in corrections.get(earlier, ())]
    agreed = agreement(letters, corrected)
    given = (said.sender for pile in piles if (said := _last_word(pile)) and said.how is How.ALWAYS)
    name = next(given, None) or _name(piles[0]) or f"Sender {key.removeprefix('sender-')}"
    if key in gallery.senders:
        name = gallery.senders[key].name or key
    if agreed.standing is Standing.ONCE and any(map(_last_word, piles)):
        agreed = replace(agreed, standing=Standing.AGREED)
    department = gallery.senders.get(key, Sender()).department
    has_logos = key in gallery.with_logos
    stationery = tuple(filter(None, (_stationery(pile, corrected, department, has_logos) for pile in piles)))
    undisputed = (pile for pile in piles if not _is_disputed(agreement(pile.letters, corrected), department))
    if has_logos and (variants := _variants(key, undisputed)):
        stationery += (Stationery((), variants, trusted=True),)
    files = tuple(letter.name for letter in agreed.letters)
    return LearnedSender(
        name, agreed.standing, dict(agreed.filed), files, stationery, tallies_of(letters, department)
    )


def _stationery(
    pile: Pile, corrections: list[Filing], department: str | None, has_logos: bool
) -> Stationery | None:
    """`department` and `has_logos` are what a person set for the sender."""
    said, agreed = _last_word(pile), agreement(pile.letters, corrections)
    vouched = bool(said) or (agreed.standing is Standing.AGREED and len(agreed.letters) == 1)
    recurs = bool(two_different(pile.letters))
    if is_set := bool(said and said.how in (How.NAMED, How.MERGED) and department):
        trusted = True
    else:
        trusted = (vouched or recurs) and not _is_disputed(agreed, department)

    letterheads, logos = _letterheads(pile), tuple(_logos(pile, vouched, has_logos))[:MOST_LOGOS]
    return Stationery(letterheads, logos, trusted, is_set) if letterheads or logos else None


def _is_disputed(agreed: Agreement, department: str | None) -> bool:
    """Whether a route was corrected, or a letter was filed elsewhere than in the sender's `department`."""
    is_elsewhere = (folder_name(place) != folder_name(department or place) for place in agreed.filed)
    return agreed.standing is Standing.CORRECTED or any(is_elsewhere)


def _variants(key: str, piles: Iterable[Pile]) -> tuple[LearnedLogo, ...]:
    """Choose the first confirmed print of each of the sender's latest variants."""
    names = []
    for logo in (logo for pile in piles for logo in pile.logos):
        if logo.enrolled or logo.shared or logo.is_removed or any(each.corrected for each, _ in logo.prints):
            continue
        confirmed = [mark for letter, mark in logo.prints if mark.variant and letter.routed_as == key]
        if confirmed and all(mark.unrivalled for mark in confirmed):
            names.append(confirmed[0].name)
    return tuple(LearnedLogo(name, own=True, variant=True) for name in names[-MOST_VARIANTS:])


def _letterheads(pile: Pile) -> tuple[Letterhead, ...]:
    """The lines that recur on its letters, in their latest forms. Of a lone letter, all its own lines."""
    latest = [letter.letterhead for letter in reversed(pile.letters)]
    found: list[Letterhead] = []
    for head in sorted(latest[:MOST_COMPARED], key=_clarity, reverse=True):
        others = [other for other in latest[:MOST_COMPARED] if other is not head]
        recurring = [line for line in head.lines if any(other.shows(line, head.exact) for other in others)]
        named = [line for line in head.lines if head.name and head.name in line]
        if not head.pile:
            head = head.keeping(recurring + named) if others else head.of_the_writer()
        is_telling = has_legal_form(head.name) or length(head.lines) >= MIN_SHARED_CHARACTERS
        if head.lines and is_telling and not any(set(head.lines) == set(known.lines) for known in found):
            found.append(replace(head, ids=(), addressee=(), pile=""))
    ids = tuple(dict.fromkeys(id_ for head in latest for id_ in head.ids))
    return (*found[:MOST_LETTERHEADS], *[Letterhead(ids=ids)] * bool(ids))


def _logos(pile: Pile, vouched: bool, has_logos: bool) -> Iterator[LearnedLogo]:
    """Of each own logo its latest prints, digital and scanned. Failing any, what picture the letters bear."""

    def is_needed(logo: Logo) -> bool:
        return any(letter.letterhead.pictured or not letter.letterhead.name for letter, _ in logo.prints)

    def is_left_out(logo: Logo) -> bool:
        """A variant of an enrolled logo is kept only on the stricter terms of `_variants`."""
        return bool(logo.enrolled) or logo.is_removed or (has_logos and logo.is_variant)

    # A stamp on a few of a sender's letters is not its logo.
    own = [
        logo
        for logo in pile.logos
        if logo.own and (is_needed(logo) or 2 * len(logo.prints) > len(pile.letters))
    ]
    for logo in filterfalse(is_left_out, own):
        found = [pair for pair in logo.prints if pair[1].found] or logo.prints
        latest = {letter.letterhead.exact: mark for letter, mark in found}
        yield from (LearnedLogo(mark.name, own=True) for mark in latest.values())
    if not own and not any(map(is_left_out, pile.logos)):
        for logo in sorted(filter(is_needed, pile.logos), key=lambda logo: -len(logo.prints))[:1]:
            mark = logo.prints[-1][1]
            yield LearnedLogo(mark.name, own=vouched and not (logo.shared or mark.plain))

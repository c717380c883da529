"""From a document's clues to its department: the holds first, then the rules, then the filing."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from logospot_ops.analysis.personal import is_personal_subject
from logospot_ops.deciding.clues import ENCLOSED, Clue, Strength
from logospot_ops.deciding.decision import DecidedBy, Decision, Evidence
from logospot_ops.deciding.enclosures import within_message
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.matter import Matter, MessageMatter
from logospot_ops.deciding.placing import Place, place_for
from logospot_ops.deciding.policy import Conclusion, weigh
from logospot_ops.deciding.recognisers.changed_iban import IbanCheck
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.deciding.rules import Facts, Fit, first_fit
from logospot_ops.destinations import REVIEW
from logospot_ops.languages.kinds import Kind
from logospot_ops.senders.classifier import Opinion, runs_in
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import SENDER_FILE

MOST_STORED_CLUES = 20


class Case(NamedTuple):
    matter: Matter
    clues: Sequence[Clue]
    nobody: str
    """The account if no clue names anyone."""
    message: MessageRecogniser | None
    folder: str


class Route(NamedTuple):
    department: str | None = None
    account: str = ""
    """What follows the sender's account in the reason."""
    evidence: Evidence = Evidence()


def conclude(case: Case, knowledge: Knowledge) -> Decision:
    """The IBANs are checked last, when all senders are named, and only of mail that would be routed."""
    matter, message, name_of = case.matter, case.message, knowledge.registry.name_of
    clues, kind = list(case.clues), matter.kind(_hangs_on_the_kind(weigh(case.clues), knowledge))
    if message and not isinstance(matter, MessageMatter):
        clues, kind = within_message(clues, kind, message, matter.text())
    clues[:0] = message.holds() if message else ()
    case = case._replace(clues=clues)
    conclusion, mark = weigh(clues, case.nobody, name_of), _personal_mark(case)
    recipients = message.message.recipients if message else ()
    facts = Facts(conclusion.known, kind.kind, bool(mark), recipients, case.folder)
    route = Route() if conclusion.status == "doubtful" else _route(case, facts, knowledge)
    doubts = [mark] if mark and not route.department else []
    if conclusion.known or route.department:
        doubts += filter(None, [next(_changed_ibans(case, conclusion.known, knowledge), None)])
    if doubts:
        clues, route = doubts + clues if mark else clues + doubts, Route()
        conclusion = weigh(clues, case.nobody, name_of)

    account, evidence = conclusion.account + route.account, conclusion.evidence | route.evidence
    if (
        conclusion.status == "unknown"
        and not route.account
        and any(c.strength is Strength.WEAK for c in clues)
    ):
        account += ", and nothing else confirms it"
    if clues:
        telling = sorted(clues, key=lambda clue: clue.strength is not Strength.DOUBT)  # A hold must be kept.
        evidence["clues"] = [clue.stored() for clue in telling[:MOST_STORED_CLUES]]
    if kind.by:
        evidence["kind"] = matter.kind_evidence(kind)
    if (
        not route.department
        and not mark
        and (likely := _likely(matter, kind.kind, conclusion.sender, knowledge))
    ):
        evidence["likely"] = likely
    return Decision(
        account.removesuffix(".") + ".",
        route.department,
        sender=conclusion.known,
        guess=None if conclusion.known else conclusion.sender,
        by=conclusion.by or (DecidedBy.TEXT if route.evidence.get("learned") else None),
        evidence=evidence,
        kind=kind.kind,
        personal=bool(mark),
        invoice=None if mark else matter.invoice(kind, conclusion.known, knowledge),
    )


def _hangs_on_the_kind(conclusion: Conclusion, knowledge: Knowledge) -> bool:
    places = {place_for(kind, conclusion.known, knowledge.registry).department for kind in Kind}
    return len(places) > 1 or any(rule.kind for rule in knowledge.settings.rules)


def _personal_mark(case: Case) -> Clue | None:
    if (found := case.matter.personal_mark()) is not None:
        return Clue("personal", (), Strength.DOUBT, "The letter is marked as personal", found)
    if case.message and is_personal_subject(case.message.message.envelope.subject or ""):
        return Clue("personal", (), Strength.DOUBT, "The message is marked as personal")
    return None


def _route(case: Case, facts: Facts, knowledge: Knowledge) -> Route:
    """Rules that ask for nothing come last, and only for mail that has no other place."""
    rules, words = list(enumerate(knowledge.settings.rules, 1)), case.matter.words()
    if case.message and not case.message.for_piece:
        words = words.with_subject(case.message.message.envelope.subject)
    if fit := first_fit([(n, rule) for n, rule in rules if not rule.asks_nothing], facts, words):
        return _by_rule(fit, facts)
    place = Place(None) if facts.is_personal else _place(case, facts.kind, facts.sender, knowledge)
    is_left = not place.department and _is_left(facts.sender, knowledge.registry)
    if is_left and (fit := first_fit([(n, rule) for n, rule in rules if rule.asks_nothing], facts, words)):
        return _by_rule(fit, facts)
    if place.department and not (department := knowledge.settings.department_called(place.department)):
        return Route(None, f"; its department, {place.department}, is not among those in mailroom.toml")
    evidence = Evidence(learned=True) if place.is_learned else Evidence()
    return Route(place.department and department, place.account, evidence)


def _by_rule(fit: Fit, facts: Facts) -> Route:
    account = f"{', and' if facts.sender else ', but'} {fit.account}"
    if fit.department == REVIEW:
        return Route(None, f"{account}, which holds it for review", fit.evidence)
    return Route(fit.department, account, fit.evidence)


def _place(case: Case, kind: Kind, sender: str | None, knowledge: Knowledge) -> Place:
    """By the filing. A stranger's letter waits if it would go elsewhere as that of whom it may be from."""
    registry = knowledge.registry
    place = place_for(kind, sender, registry)
    others = (place_for(kind, key, registry) for key in _suspects(case, knowledge, ENCLOSED))
    if not sender and (registry.faults or any(other.department != place.department for other in others)):
        return Place(None)
    return place.in_view_of(_opinion(case.matter, knowledge)) if place.is_inferred else place


def _suspects(case: Case, knowledge: Knowledge, *ignored: str) -> list[str]:
    """The senders to whom a clue points. Some logo is nearly always a little alike, which does not count."""
    clues = (clue for clue in case.clues if clue.kind not in ignored)
    telling = (
        c
        for c in clues
        if c.strength is not Strength.GUESS or c.evidence.get("score", 1) >= knowledge.threshold
    )
    return [key for clue in telling for key in clue.senders]


def _opinion(matter: Matter, knowledge: Knowledge) -> Opinion | None:
    classifier = knowledge.registry.learned.classifier
    return classifier.opinion(runs_in(matter.text())) if classifier else None


def _likely(matter: Matter, kind: Kind, sender: str | None, knowledge: Knowledge) -> str | None:
    """The best guess for a letter in review: from its sender's filing, its kind's, or the classifier."""
    registry, opinion = knowledge.registry, _opinion(matter, knowledge)
    learned = registry.learned.senders.get(sender or "")
    tallies = filter(None, [learned and learned.kinds.get(kind), registry.learned.habits.kinds.get(kind)])
    majorities = (
        place for t in tallies for place, count in t.filed.items() if 2 * count > sum(t.filed.values())
    )
    guesses = filter(
        None, [place_for(kind, sender, registry).department, *majorities, opinion and opinion.department]
    )
    return next(filter(None, map(knowledge.settings.department_called, guesses)), None)


def _changed_ibans(case: Case, sender: str | None, knowledge: Knowledge) -> Iterator[Clue]:
    message = case.message
    suspects = _suspects(case, knowledge) + (message.possible_authors() if message else [])
    check = IbanCheck([sender] if sender else suspects, knowledge)
    return chain(case.matter.changed_ibans(check), message.changed_ibans(check) if message else ())


def _is_left(sender: str | None, registry: Registry) -> bool:
    """While a file of the gallery is broken, mail that seems to have no place may be its sender's."""
    if not sender:
        return not registry.faults
    is_broken = f"{sender}/{SENDER_FILE}".lower() in map(str.lower, registry.faults)
    return not (is_broken or registry.department_of(sender) or registry.senders[sender].always_review)

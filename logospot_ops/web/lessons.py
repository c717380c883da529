"""Tell people what their filing has taught, and what "Always" will."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select, true
from sqlalchemy.orm import InstrumentedAttribute, aliased

from logospot_ops.deciding.placing import place_for
from logospot_ops.destinations import DISCARDED
from logospot_ops.languages.kinds import Kind
from logospot_ops.learning.agreement import FILES
from logospot_ops.learning.letters import How
from logospot_ops.mailroom.learning.stored import learned_habits
from logospot_ops.mailroom.ledger.tables import Document, FilingRow, LetterRow, Outcome
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.habits import Tally
from logospot_ops.senders.learned import Learned
from logospot_ops.senders.registry import Registry
from logospot_ops.web.senders import Entry

_WITHOUT_A_CLERK = {How.FOLDER: "old folders", How.MOVED: "files moved by hand"}


class Lesson(NamedTuple):
    kind: Kind
    department: str | None
    """Where such a letter goes now. None is review."""
    tally: Tally
    filers: list[str]


def lessons_across_senders(mailroom: Mailroom) -> list[Lesson]:
    filers = _filers(mailroom, LetterRow.kind)
    kinds = learned_habits(mailroom.ledger).kinds.items()
    return [Lesson(kind, tally.department, tally, sorted(filers[kind,])) for kind, tally in kinds]


def lessons_of_senders(mailroom: Mailroom, senders: Collection[Entry]) -> dict[str, list[Lesson]]:
    """By key, for each kind that was filed. The department is chosen as a run would choose it."""
    learned = {each.key: each.learned for each in senders if each.learned}
    registry = Registry({each.key: each.details for each in senders})
    registry = registry.with_learned(Learned(learned, habits=learned_habits(mailroom.ledger)))
    filers = _filers(mailroom, LetterRow.key, LetterRow.kind, only=LetterRow.key.in_(learned))
    return {
        key: [
            Lesson(kind, place_for(kind, key, registry).department, tally, sorted(filers[key, kind]))
            for kind, tally in sorted(sender.kinds.items())
        ]
        for key, sender in learned.items()
    }


def _filers(
    mailroom: Mailroom, *by: InstrumentedAttribute, only: ColumnElement[bool] | None = None
) -> defaultdict[tuple, set[str]]:
    """Who had the last word on the letters, grouped by some of the letters' columns."""
    later = aliased(FilingRow)
    is_overtaken = exists().where(
        later.sha256 == FilingRow.sha256, later.id > FilingRow.id, later.how.in_([*FILES, How.UNDONE])
    )
    query = select(FilingRow.how, FilingRow.person, *by).join(LetterRow, LetterRow.sha256 == FilingRow.sha256)
    query = query.where(FilingRow.how.in_(FILES), ~is_overtaken, true() if only is None else only).distinct()
    filers: defaultdict[tuple, set[str]] = defaultdict(set)
    with mailroom.ledger.session() as session:
        for how, person, *group in session.execute(query):
            filers[tuple(group)].add(_WITHOUT_A_CLERK.get(how) or person or "somebody")
    return filers


def what_always_teaches(document: Document, sender: str | None, department: str) -> str:
    """`document` is as it was before the decision, and `sender` the name of its sender if that is known."""
    if document.personal:
        return "Nothing is learned from personal mail."
    if document.outcome == Outcome.QUARANTINED:
        return "Nothing is learned from a file that cannot be read."
    if rule := (document.evidence or {}).get("rule"):
        return (
            f"Rule {rule} of mailroom.toml still decides such letters: a rule comes before what is learned."
        )
    kind = Kind(document.kind or Kind.LETTER)
    what = "a letter of no particular kind" if kind is Kind.LETTER else kind.phrase
    whose = sender or "its sender, if that can be recognised,"
    held = " A letter that raises a doubt, as this one did, still waits." if document.held else ""
    fate = "is discarded" if department == DISCARDED else f"goes to {department}"
    return f"From the next run on, {what} from {whose} {fate}.{held}"

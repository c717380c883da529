"""Take a letter's content out of what was learned."""

from collections.abc import Collection
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from logospot_ops.learning.letters import How
from logospot_ops.mailroom.learning.stored import SENDER
from logospot_ops.mailroom.ledger.tables import (
    Event,
    FilingRow,
    HabitsRow,
    LearnedSenderRow,
    LetterRow,
    MarkRow,
)
from logospot_ops.senders.learned import LearnedSender, Standing
from logospot_ops.senders.letterhead import Letterhead

LETTERHEAD = TypeAdapter(Letterhead)


def unknown_sender(key: str) -> LearnedSender:
    """A sender of whom nothing but the key is left, so that a rule may still name it."""
    return LearnedSender(key, Standing.UNFILED, {}, ())


def forget_letter(session: Session, sha256: str, named_in_rules: Collection[str] = ()) -> None:
    """Forget all of a letter. Its sender is learned again from its other letters, or goes with its last."""
    if not (letter := session.get(LetterRow, sha256)):
        return
    session.execute(delete(MarkRow).filter_by(sha256=sha256))
    session.delete(letter)
    _drop_the_classifier(session)
    if not (key := letter.key):
        return
    blank = SENDER.dump_python(unknown_sender(key), mode="json")
    session.execute(update(LearnedSenderRow).filter_by(key=key).values(details=blank, basis=""))
    if key not in named_in_rules and not session.scalar(select(LetterRow.sha256).filter_by(key=key).limit(1)):
        session.execute(delete(LearnedSenderRow).filter_by(key=key))
        session.execute(delete(Event).filter_by(sender=key))
        session.execute(update(FilingRow).filter_by(sha256=sha256).values(sender=None))


def forget_filers_words(session: Session, sha256: str) -> None:
    """Forget the name that a person typed for a letter's sender. Where they filed it is kept."""
    session.execute(update(FilingRow).filter_by(sha256=sha256, how=How.ALWAYS).values(sender=None))


def expire_letter(session: Session, sha256: str, named_in_rules: Collection[str]) -> None:
    """For retention. Of a letter that a sender was learned from, the letterhead and the logo are kept."""
    if not (letter := session.get(LetterRow, sha256)):
        return
    row = session.get(LearnedSenderRow, letter.key) if letter.key else None
    is_alone = session.scalar(select(func.count()).select_from(LetterRow).filter_by(key=letter.key)) == 1
    if row and is_alone and not any(each.trusted for each in SENDER.validate_python(row.details).stationery):
        forget_letter(session, sha256, named_in_rules)
    else:
        head, sender = (
            LETTERHEAD.validate_python(letter.letterhead),
            row and SENDER.validate_python(row.details),
        )
        learned = [known for each in (sender.stationery if sender else ()) for known in each.letterheads]
        own = [line for line in head.lines if any(known.shows(line) for known in learned)]
        letter.letterhead = LETTERHEAD.dump_python(replace(head.keeping(own), addressee=()), mode="json")
        letter.runs = None
        _drop_the_classifier(session)


def _drop_the_classifier(session: Session) -> None:
    """It holds something of every letter's words. The next run fits it anew."""
    session.execute(update(HabitsRow).values(classifier=None, basis=""))

"""What people do to learned senders. It takes effect at once, and learning never undoes it."""

from sqlalchemy import update

from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.learning.concluding import conclude_senders
from logospot_ops.mailroom.learning.filings import record_naming
from logospot_ops.mailroom.learning.merging import forget_merges
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.ledger.tables import MarkRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.sender import Sender


def save(mailroom: Mailroom, key: str, sender: Sender, person: str) -> None:
    """A sender that was only learned gets an entry in the gallery, and its letters stay with that."""
    before = mailroom.enrolled.senders.get(key)
    enrollment.save_sender(mailroom, key, sender, person)
    if not before or before.department != sender.department:
        _give_letters(mailroom, key, key, person)


def forget(mailroom: Mailroom, key: str, person: str) -> None:
    """What was learned of it, for good: further letters on the same stationery teach nothing."""
    if key not in mailroom.enrolled.senders:
        enrollment.check_removable(mailroom, key)
    if key in mailroom.registry.learned.senders:
        with mailroom.ledger.session() as session:
            note(session, None, Actor(person=person), f"Forgot what was learned of {key}, for good.")
    _give_letters(mailroom, key, None, person)


def remove(mailroom: Mailroom, key: str, person: str) -> None:
    enrollment.check_removable(mailroom, key)
    forget(mailroom, key, person)
    if key in mailroom.enrolled.senders:
        enrollment.remove_sender(mailroom, key, person)
    forget_merges(mailroom, key)


def remove_logo(mailroom: Mailroom, key: str, name: str, person: str) -> None:
    """Remove an enrolled or a learned logo. Further prints of a learned one are not learned again."""
    learned = mailroom.registry.learned.senders.get(key)
    if not learned or name not in learned.logos:
        enrollment.remove_logo(mailroom, key, name, person)
        return
    with mailroom.ledger.session() as session:
        session.execute(update(MarkRow).filter_by(name=name).values(removed=True))
        note(session, None, Actor(person=person), f"Removed a learned logo from {key}.", sender=key)
    conclude_senders(mailroom.reopened(), Actor(person=person), compare_logos=False)


def _give_letters(mailroom: Mailroom, key: str, to: str | None, person: str) -> None:
    if key in mailroom.registry.learned.senders:
        with mailroom.ledger.session() as session:
            record_naming(session, key, to, person)
        conclude_senders(mailroom.reopened(), Actor(person=person), compare_logos=False)

"""A person opens a letter that is marked as personal."""

from contextlib import suppress

from sqlalchemy import delete, select, update

from logospot_ops.mailroom.journal import ledger_is_behind, sync_journal
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.ledger.seals import OPENED
from logospot_ops.mailroom.ledger.tables import Document, WordsRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import Conflict
from logospot_ops.mailroom.storage.faults import our_faults


def unseal(mailroom: Mailroom, document_id: str, person: str) -> None:
    """Lift the seal, and record who did. The revision stays, since a delivery may be under way."""
    actor = Actor(person=person)
    with mailroom.ledger.session() as session:
        document = session.get_one(Document, document_id)
        opening = update(Document).where(Document.id == document_id, Document.is_sealed)
        if not session.connection().execute(opening.values(opened=True, journaled=False)).rowcount:
            raise Conflict(f"{document.name} is not sealed. Reload the page.")
        note(session, document, actor, OPENED)
        if document.message:  # Its message's other documents were indexed without the subject.
            stack = session.get_one(Document, document.stack_id) if document.stack_id else document
            parts = select(Document.id).filter_by(parent_id=stack.parent_id or stack.id)
            siblings = parts.union(select(Document.id).where(Document.stack_id.in_(parts)))
            session.execute(delete(WordsRow).where(WordsRow.document_id.in_(siblings)))
    # Failing this the next run writes the record. It is also for a run to report a ledger that is behind.
    with suppress(*our_faults()):
        if not ledger_is_behind(mailroom):
            sync_journal(mailroom, actor)

"""Erase a document: mark all that holds it, then clear each store. A run finishes what is left."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from logospot_ops.mailroom.delivery.deliver import delivery_lock
from logospot_ops.mailroom.erasing.extent import extent_of
from logospot_ops.mailroom.erasing.folders import clear_folder, clear_inbox, folders_to_search
from logospot_ops.mailroom.erasing.stores import clear_stores
from logospot_ops.mailroom.journal import sync_journal
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.ledger.compacting import compact
from logospot_ops.mailroom.ledger.tables import Document, Fate, Made, Outcome, State, Trace, now
from logospot_ops.mailroom.ledger.traces import IN_A_FOLDER, IS_DUE, IS_KEPT, enter, set_fate, traces_of
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import ARCHIVE_LOCK
from logospot_ops.mailroom.storage.faults import explained, our_faults

_IS_MARK = Trace.kind == Made.ERASURE


class Answer(NamedTuple):
    to_ask: list[str]
    """The departments and trays from which someone took a copy, or in which they changed it."""
    obstacles: list[str]
    """Why the erasure is unfinished, if it is."""


def erase(mailroom: Mailroom, document_id: str, person: str) -> Answer:
    actor = Actor(person=person)
    sync_journal(mailroom, actor)
    # With the lock, no part is unpacked or cut between finding the extent and marking it.
    with mailroom.ledger.lock(ARCHIVE_LOCK), mailroom.ledger.session() as session:
        erasure = _mark(session, document_id, actor)
    sync_journal(mailroom, actor)
    obstacles = finish_erasures(mailroom, actor)
    with mailroom.ledger.session() as session:
        answer = Answer([] if obstacles else _to_ask(session, erasure), obstacles)
        if obstacles:
            note(session, session.get_one(Document, document_id), actor, account(answer))
    return answer


def account(answer: Answer) -> str:
    """Word the answer for the person who asked, and for the history."""
    if answer.obstacles:
        return f"The erasure is unfinished, and each run tries to finish it. {' '.join(answer.obstacles)}"
    if answer.to_ask:
        places = " and ".join(answer.to_ask)
        return (
            f"Erased, except that a copy in {places} was changed or taken away. Ask there to have it deleted."
        )
    return "Erased."


def standing(session: Session, document_id: str) -> str | None:
    """Word how far the erasure of a document has come. None if it was erased before ledger 0011."""
    for mark in traces_of(session, [document_id], _IS_MARK):
        is_due = mark.fate == Fate.DUE
        return account(Answer(_to_ask(session, mark.key), ["Its history says why."] * is_due))
    return None


def finish_erasures(mailroom: Mailroom, actor: Actor) -> list[str]:
    """Carry out all erasures that are due. Each stage can be repeated. Returns what stood in the way."""
    ledger = mailroom.ledger
    with ledger.lock("erasing"):
        with ledger.session() as session:
            marks = list(session.scalars(select(Trace).where(_IS_MARK, IS_DUE)))
        if not marks:
            return []
        folders = folders_to_search(mailroom, marks)
        for destination in folders:
            with ledger.lock(delivery_lock(destination)):
                pass  # A delivery that began before the marking has ended, so its files are on record.
        obstacles = _try_each(partial(clear_stores, mailroom, marks, actor)) or _try_each(
            partial(clear_inbox, mailroom, marks),
            *(partial(clear_folder, mailroom, destination, marks) for destination in folders),
        )
        obstacles = obstacles or _try_each(partial(compact, ledger))
        if not obstacles:
            _close(mailroom, marks, actor)
    return obstacles


def _mark(session: Session, document_id: str, actor: Actor) -> str:
    """From here on no step takes the documents up. Returns the key of the erasure."""
    erasure, erased, containers = extent_of(session, document_id)
    for document in (*erased, *containers):
        session.refresh(document, with_for_update={"key_share": True})
        enter(
            session, [document.id], Made.ERASURE, erasure, document.sha256, size=document.size, fate=Fate.DUE
        )
        document.revision += 1
        if document in erased or document.cuts is not None:  # A stack cannot be kept without a page.
            document.purged_at = document.purged_at or now()
        if document in erased and not document.erased_at:
            document.erased_at = now()
            note(session, document, actor, "To be erased.")
            if document.state != State.UNPACKED:
                document.destination = document.destination if document.state == State.DONE else None
                document.state, document.outcome = State.DONE, Outcome.ERASED
                document.finished_at, document.to_do = document.finished_at or now(), False
    return erasure


def _try_each(*stages: Callable[[], None]) -> list[str]:
    obstacles = []
    for stage in stages:
        try:
            stage()
        except our_faults() as error:
            obstacles.append(str(explained(error)))
    return list(dict.fromkeys(obstacles))


def _close(mailroom: Mailroom, marks: Collection[Trace], actor: Actor) -> None:
    with mailroom.ledger.session() as session:
        for erasure in {mark.key for mark in marks}:
            ids = {mark.document_id for mark in marks if mark.key == erasure}
            # Not a mark that a person has renewed since we read it.
            latest = max(mark.changed_at for mark in marks if mark.key == erasure)
            set_fate(session, _IS_MARK & (Trace.key == erasure) & (Trace.changed_at <= latest), Fate.GONE)
            what = account(Answer(_to_ask(session, erasure), []))
            for document in session.scalars(select(Document).where(Document.id.in_(ids))):
                if document.erased_at:
                    note(session, document, actor, what)
    sync_journal(mailroom, actor)


def _to_ask(session: Session, erasure: str) -> list[str]:
    marked = session.scalars(select(Trace.document_id).where(_IS_MARK, Trace.key == erasure))
    return sorted(
        {str(trace.destination) for trace in traces_of(session, list(marked), IN_A_FOLDER, IS_KEPT)}
    )

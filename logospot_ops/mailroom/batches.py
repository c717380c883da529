"""Share the work among tasks, and keep one document's failure from the others."""

import logging
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import aliased

from logospot_ops.destinations import QUARANTINE
from logospot_ops.errors import UnreadableDocument
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW, Actor, conclude, unmoved
from logospot_ops.mailroom.ledger.tables import Document, PageRow, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.faults import cause_of, our_faults

log = logging.getLogger(__name__)

Batch = list[str]
"""Document ids."""
Step = Callable[[Mailroom, Document, Actor], None]

MOST_BATCHES = 1000
"""Airflow maps a task over at most 1,024 items."""
FEW_PARTS = 10
"""So many parts stay with their message, however small a batch is."""
MOST_STRIKES = 4
"""High enough that restarts which merely happen to hit one document do not condemn it."""


def count_in(mailroom: Mailroom, states: Collection[State]) -> int:
    with mailroom.ledger.session() as session:
        return session.scalars(select(func.count()).where(Document.state.in_(states))).one()


def count_to_decide_again(mailroom: Mailroom) -> int:
    with mailroom.ledger.session() as session:
        return session.scalars(
            select(func.count()).where(WAITS_FOR_REVIEW, Document.again_from.is_not(None))
        ).one()


def batches_in(mailroom: Mailroom, states: Collection[State]) -> list[Batch]:
    """New mail first, then oldest first. A document that was in hand when its task died gets its own task."""
    query = select(Document.id, Document.strikes).where(_is_in(states))
    query = query.order_by(Document.state == State.DONE, Document.received_at)
    with mailroom.ledger.session() as session:
        rows = session.execute(query.limit(mailroom.settings.documents_per_run)).all()
    trusted = [document_id for document_id, strikes in rows if not strikes]
    suspects = [[document_id] for document_id, strikes in rows if strikes]
    size = mailroom.settings.batch_size
    return ([trusted[start : start + size] for start in range(0, len(trusted), size)] + suspects)[
        :MOST_BATCHES
    ]


def count_pages(mailroom: Mailroom, batch: Batch) -> int:
    with mailroom.ledger.session() as session:
        return session.scalars(select(func.count()).where(PageRow.document_id.in_(batch))).one()


def work_through(
    mailroom: Mailroom, batch: Batch, state: str, step: Step, actor: Actor, jobs: int = 1
) -> Batch:
    """Apply `step` to the batch's documents in `state`, and to their parts and pieces. Returns their ids.

    Parts that would more than fill a batch are left for the next run, which shares them among its tasks.
    Each document gets its turn before any error is raised.
    """
    tried: Batch = []
    errors: list[Exception] = []

    def waiting() -> list[Document]:
        part = aliased(Document)
        containers = select(part.parent_id).where(part.parent_id.in_(batch)).group_by(part.parent_id)
        small = containers.having(func.count() <= max(mailroom.settings.batch_size, FEW_PARTS))
        in_batch = Document.id.in_(batch) | Document.parent_id.in_(small) | Document.stack_id.in_(batch)
        query = select(Document).where(in_batch, _is_in([state])).order_by(Document.received_at)
        done = set(tried)
        with mailroom.ledger.session() as session:
            return [document for document in session.scalars(query) if document.id not in done]

    def attempt(document: Document) -> str:
        try:
            with erasable(mailroom, document):
                _attempt(mailroom, document, step, actor)
        except Exception as error:
            log.error("Document %s is left for the next run. %s", document.id, cause_of(error))
            errors.append(error)
        return document.id

    with ThreadPoolExecutor(jobs) as pool:
        while documents := waiting():
            # One job stays in the main thread, where Airflow's timeout can interrupt it.
            tried += map(attempt, documents) if jobs == 1 else pool.map(attempt, documents)
    if errors:
        raise errors[0]
    return tried


@contextmanager
def erasable(mailroom: Mailroom, document: Document) -> Iterator[None]:
    """Work on a document that may be erased meanwhile. Then no error counts, and no stored page stays."""

    def is_erased() -> bool:
        with mailroom.ledger.session() as session:
            return bool(session.scalar(select(Document.erased_at).filter_by(id=document.id)))

    try:
        yield
    except Exception:
        if not is_erased():
            raise
    finally:
        if is_erased():
            mailroom.pages.purge(document.id)


def _is_in(states: Collection[str]) -> ColumnElement[bool]:
    return Document.state.in_(states) | (WAITS_FOR_REVIEW & Document.again_from.in_(states))


def _attempt(mailroom: Mailroom, document: Document, step: Step, actor: Actor) -> None:
    def set_strikes(strikes: int) -> bool:
        with mailroom.ledger.session() as session:
            change = update(Document).where(unmoved(document)).values(strikes=strikes)
            return session.connection().execute(change).rowcount == 1

    try:
        if document.strikes >= MOST_STRIKES:
            raise UnreadableDocument(f"Its task crashed or was killed {MOST_STRIKES} times while reading it.")
        # Counted beforehand, since a task that dies cannot count.
        if set_strikes(document.strikes + 1):
            step(mailroom, document, actor)
    except UnreadableDocument as refusal:
        with mailroom.ledger.session() as session:
            conclude(session, document, actor, QUARANTINE, str(refusal))
    except ChildProcessError:
        raise  # The strike stands: this file may be why the kernel killed the program.
    except BaseException as error:
        if isinstance(error, (*our_faults(), ImportError, KeyboardInterrupt)):
            set_strikes(document.strikes)
        raise

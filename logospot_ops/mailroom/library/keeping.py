"""Add pages to the library and take them out. OpenCV is loaded only when there is a page to describe."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import Select, Update, delete, func, insert, literal, or_, select, text, union, update
from sqlalchemy.orm import Session

from logospot_ops.errors import UnreadableDocument
from logospot_ops.mailroom.batches import MOST_STRIKES
from logospot_ops.mailroom.ledger.seals import NOT_OPEN
from logospot_ops.mailroom.ledger.tables import LIBRARY_FORMAT, Document, LibraryRow, PageRow, State
from logospot_ops.mailroom.library.crops import forget_crops
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.page_images import page_image
from logospot_ops.mailroom.storage.archive import LostFile
from logospot_ops.mailroom.storage.faults import cause_of, our_faults

log = logging.getLogger(__name__)

PAGES_AT_ONCE = 32
MOST_ERRORS = 5
PAGES_PER_DOCUMENT = 10
"""One call takes this many pages for each of `documents_per_run`."""

Key = tuple[str, int]
"""A document's id and a page's number."""

# Two ranges can use the index, and "not equal" cannot.
_OWED = ((LibraryRow.format < LIBRARY_FORMAT) | (LibraryRow.format > LIBRARY_FORMAT)) & (
    LibraryRow.tries < MOST_STRIKES
)


def pages_owed(mailroom: Mailroom) -> int:
    """How many stored pages the library does not hold yet."""
    queries = _unlisted(), select(LibraryRow.number).where(_OWED)
    with mailroom.ledger.session() as session:
        return sum(session.scalars(select(func.count()).select_from(q.subquery())).one() for q in queries)


def update_library(mailroom: Mailroom, jobs: int = 1) -> int:
    """Describe the stored pages that the library lacks, and return how many it gained.

    An error of the page store is raised once the other pages have had their turn.
    """
    if not pages_owed(mailroom):
        return 0
    from logospot_ops.spotting.threads import hold_libraries_to_one_thread

    hold_libraries_to_one_thread()
    added, errors = 0, []
    with mailroom.ledger.lock("library"), ThreadPoolExecutor(jobs) as pool:
        for keys in _work(mailroom):
            try:
                # One job stays in the main thread, where Airflow's timeout can interrupt it.
                added += _add(mailroom, keys, map if jobs == 1 else pool.map)
            except our_faults() as error:
                errors.append(error)
            if len(errors) == MOST_ERRORS:
                break
    if errors:
        raise errors[0]
    return added


def forget(mailroom: Mailroom, session: Session, document_id: str) -> None:
    """Take a document's pages out, in the transaction that purges or seals it."""
    if session.connection().dialect.name == "sqlite":
        session.execute(text("PRAGMA secure_delete = ON"))  # Or the miniatures would stay in free space.
    session.execute(delete(LibraryRow).where(LibraryRow.document_id == document_id))
    forget_crops(mailroom, document_id)


def _unlisted() -> Select:
    """A stack's pages are listed under its pieces, and a personal letter's once it is opened."""
    pages = select(PageRow.document_id, PageRow.number).outerjoin(LibraryRow)
    cut = select(Document.id).filter_by(state=State.UNPACKED)
    return pages.where(LibraryRow.number.is_(None), PageRow.document_id.not_in(union(cut, *NOT_OPEN)))


def _work(mailroom: Mailroom) -> list[list[Key]]:
    """A page that failed before goes last and alone, so that it takes no other with it."""
    most = PAGES_PER_DOCUMENT * mailroom.settings.documents_per_run
    new = _unlisted().add_columns(literal(0), literal(0)).with_for_update(of=PageRow, read=True)
    owed = select(LibraryRow.document_id, LibraryRow.number, LibraryRow.tries).where(_OWED)
    with mailroom.ledger.session() as session:
        session.execute(insert(LibraryRow).from_select(["document_id", "number", "tries", "format"], new))
        rows = session.execute(owed.order_by(LibraryRow.tries, LibraryRow.document_id).limit(most)).all()
    fresh = [(document_id, number) for document_id, number, tries in rows if not tries]
    suspects = [[(document_id, number)] for document_id, number, tries in rows if tries]
    return [fresh[start : start + PAGES_AT_ONCE] for start in range(0, len(fresh), PAGES_AT_ONCE)] + suspects


def _add(mailroom: Mailroom, keys: list[Key], each: Callable[..., Iterable[dict[str, Any]]]) -> int:
    def set_tries(tries: object) -> None:
        with mailroom.ledger.session() as session:
            session.connection().execute(_change(keys).values(tries=tries))

    set_tries(LibraryRow.tries + 1)  # Beforehand, since a task that dies cannot count.
    try:
        described = list(each(lambda key: _describe(mailroom, *key), keys))
    except BaseException:
        set_tries(1)  # The store or the installation is at fault, so these pages are never given up.
        raise
    with mailroom.ledger.session() as session:
        # An update, so that a page that was purged meanwhile does not come back.
        return sum(
            session.connection().execute(_change([key]).values(values)).rowcount
            for key, values in zip(keys, described, strict=True)
            if values
        )


def _change(keys: list[Key]) -> Update:
    return update(LibraryRow).where(
        or_(*((LibraryRow.document_id == id_) & (LibraryRow.number == n) for id_, n in keys))
    )


def _describe(mailroom: Mailroom, document_id: str, number: int) -> dict[str, Any]:
    """The row's new values, or none if the page is at fault."""
    from logospot_ops.retrieval.entries import describe_page

    try:
        image = page_image(mailroom, document_id, number)
    except (FileNotFoundError, LostFile, UnreadableDocument):
        log.warning("Page %d of %s is not in the library: it is lost or damaged.", number, document_id)
        return {}
    try:
        entry, miniature = describe_page(image)
    except Exception as error:
        log.error("Page %d of %s is not in the library. %s", number, document_id, cause_of(error))
        return {}
    return {"format": LIBRARY_FORMAT, "tries": 0, "miniature": miniature, **entry._asdict()}

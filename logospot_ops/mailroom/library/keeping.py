"""Add pages to the library and take them out. OpenCV is loaded only when there is a page to describe."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import Select, delete, func, insert, literal, select, text, tuple_, update
from sqlalchemy.orm import Session

from logospot_ops.mailroom.batches import MOST_STRIKES
from logospot_ops.mailroom.ledger.tables import PageRow
from logospot_ops.mailroom.library.crops import forget_crops
from logospot_ops.mailroom.library.tables import FORMAT, LibraryRow
from logospot_ops.mailroom.mailroom import Mailroom

log = logging.getLogger(__name__)

PAGES_AT_ONCE = 32
PAGES_PER_DOCUMENT = 10
"""One call takes this many pages for each of `documents_per_run`."""

Key = tuple[str, int]
"""A document's id and a page's number."""

_KEY = tuple_(LibraryRow.document_id, LibraryRow.number)
_OWED = ((LibraryRow.format < FORMAT) | (LibraryRow.format > FORMAT)) & (LibraryRow.tries < MOST_STRIKES)


def pages_owed(mailroom: Mailroom) -> int:
    """How many stored pages the library does not hold yet."""
    queries = _unlisted(), select(LibraryRow.number).where(_OWED)
    with mailroom.ledger.session() as session:
        return sum(session.scalars(select(func.count()).select_from(q.subquery())).one() for q in queries)


def update_library(mailroom: Mailroom, jobs: int = 1) -> int:
    """Describe the stored pages that the library lacks, and return how many it gained."""
    if not pages_owed(mailroom):
        return 0
    with mailroom.ledger.lock("library"), ThreadPoolExecutor(jobs) as pool:
        # One job stays in the main thread, where Airflow's timeout can interrupt it.
        each = map if jobs == 1 else pool.map
        return sum(_add(mailroom, keys, each) for keys in _work(mailroom))


def forget(mailroom: Mailroom, session: Session, document_id: str) -> None:
    """For retention, in the transaction that purges the document."""
    if session.connection().dialect.name == "sqlite":
        session.execute(text("PRAGMA secure_delete = ON"))  # Or the miniatures would stay in free space.
    session.execute(delete(LibraryRow).where(LibraryRow.document_id == document_id))
    forget_crops(mailroom, document_id)


def _unlisted() -> Select:
    pages = select(PageRow.document_id, PageRow.number)
    return pages.outerjoin(LibraryRow).where(LibraryRow.number.is_(None))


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
    def count_tries(change: int) -> None:
        with mailroom.ledger.session() as session:
            counted = update(LibraryRow).where(_KEY.in_(keys)).values(tries=LibraryRow.tries + change)
            session.connection().execute(counted)

    count_tries(1)  # Beforehand, since a task that dies cannot count.
    try:
        described = list(each(lambda key: _describe(mailroom, *key), keys))
    except BaseException:
        count_tries(-1)  # The store's fault, or an interruption.
        raise
    with mailroom.ledger.session() as session:
        # An update, so that a page that was purged meanwhile does not come back.
        return sum(
            session.connection().execute(update(LibraryRow).where(_KEY.in_([key])).values(values)).rowcount
            for key, values in zip(keys, described, strict=True)
            if values
        )


def _describe(mailroom: Mailroom, document_id: str, number: int) -> dict[str, Any]:
    """The row's new values, or none if the page is at fault."""
    import cv2
    import numpy as np

    from logospot_ops.retrieval.entries import describe_page

    try:
        data = mailroom.pages.image_path(document_id, number).read_bytes()
    except FileNotFoundError:
        data = b""
    try:
        entry, miniature = describe_page(np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), 0)))
    except Exception:
        log.warning("Page %d of %s is not in the library: its image is lost or damaged.", number, document_id)
        return {}

    return {"format": FORMAT, "tries": 0, "miniature": miniature, **entry._asdict()}

"""What the review queue and a department's inbox have in common. See templates/desk.html."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from logospot_ops.mailroom.ledger.tables import Document, PageRow
from logospot_ops.mailroom.review import AWAITS_A_PERSONS_DELIVERY
from logospot_ops.web.visit import Visit

ROWS = 60
MOST_ROWS = 600
"""To show at once, or to decide at once."""
MOST_UNDOABLE = 200


class Place(NamedTuple):
    """Where a letter stands in its list."""

    order: str
    """The list is sorted by this text."""
    after: dict[str, object]
    """The query that asks for the letters behind it."""


def rows_to_load(wanted: int) -> int:
    """After Back, the script asks for as many as it had."""
    return min(max(wanted, ROWS), MOST_ROWS)


def desk_of(visit: Visit, documents: Sequence[Document]) -> dict[str, Any]:
    """The values that desk.html needs of its documents."""
    seals = visit.seals(documents)
    pages: dict[str, list[int]] = {document.id: [] for document in documents}
    unsealed = PageRow.document_id.in_(pages.keys() - seals.keys())
    for document_id, number in visit.rows(select(PageRow.document_id, PageRow.number).where(unsealed)):
        pages[document_id].append(number)
    undelivered = select(Document).where(AWAITS_A_PERSONS_DELIVERY).order_by(Document.name)
    return {
        "documents": documents,
        "pages": pages,
        "seals": seals,
        "subjects": visit.subjects(documents),
        "senders": visit.senders(document.sender or document.guess for document in documents),
        "undelivered": visit.values(undelivered.limit(MOST_UNDOABLE)),
    }

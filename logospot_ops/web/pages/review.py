"""The review queue."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import ColumnElement, case, select, tuple_

from logospot_ops.destinations import REVIEW
from logospot_ops.languages.kinds import Kind
from logospot_ops.mailroom.ledger.changes import NEEDS_A_PERSON
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.web.desk import ROWS, Place, desk_of, rows_to_load
from logospot_ops.web.visit import UNDECIDED, ThisVisit

router = APIRouter()

URGENT = {
    Kind.LEGAL: "It is from a court, a bailiff or a lawyer",
    Kind.OFFICIAL: "It is from an authority",
    Kind.TERMINATION: "It is a termination",
}
FIRST, OTHERS = 0, 1
_RANK = case((Document.kind.in_(URGENT) & ~Document.is_sealed, FIRST), else_=OTHERS)
"""A sealed letter's place in the queue must not tell what it is about."""
_ORDER = _RANK, Document.received_at, Document.id


@router.get("/review")
def review(
    visit: ThisVisit,
    rows: Annotated[int, Query(ge=0)] = ROWS,
    after: datetime | None = None,
    after_id: str = "",
    after_rank: Annotated[int, Query(ge=FIRST, le=OTHERS)] = OTHERS,
) -> Response:
    """The script asks for what comes `after` its last letter."""
    visit.grants.need(REVIEW, "The review queue")
    wanted: list[ColumnElement[bool]] = [NEEDS_A_PERSON]
    if after:
        wanted.append(tuple_(*_ORDER) > (after_rank, after, after_id))
    queue = select(Document, _RANK).where(*wanted).order_by(*_ORDER)
    ranked = visit.rows(queue.limit(rows_to_load(rows)))
    return visit.show(
        "review.html",
        **desk_of(visit, [document for document, _ in ranked]),
        places={document.id: _place(document, rank) for document, rank in ranked},
        urgent={document.id: URGENT[document.kind] for document, rank in ranked if rank == FIRST},
        further=max(visit.count(*wanted) - len(ranked), 0),
        undecided=visit.count(UNDECIDED),
    )


def _place(document: Document, rank: int) -> Place:
    received = document.received_at.isoformat(timespec="microseconds")
    after: dict[str, object] = {"after": received, "after_id": document.id, "after_rank": rank}
    return Place(f"{rank} {received} {document.id}", after)

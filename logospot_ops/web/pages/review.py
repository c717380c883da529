"""The review queue."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from logospot_ops.mailroom.destinations import REVIEW
from logospot_ops.mailroom.ledger.changes import NEEDS_A_PERSON
from logospot_ops.mailroom.ledger.tables import Document, PageRow
from logospot_ops.mailroom.review import AWAITS_A_PERSONS_DELIVERY
from logospot_ops.web.pages.decisions import MOST_AT_ONCE
from logospot_ops.web.visit import UNDECIDED, ThisVisit

router = APIRouter()

ROWS = 60
MOST_UNDOABLE = 200


@router.get("/review")
def review(
    visit: ThisVisit,
    rows: Annotated[int, Query(ge=0)] = ROWS,
    after: datetime | None = None,
    after_id: str = "",
) -> Response:
    """The script asks for what comes `after` its last letter. After Back, `rows` restores what it had."""
    visit.grants.need(REVIEW, "The review queue")
    wanted = [NEEDS_A_PERSON]
    if after:
        is_later = Document.received_at > after
        wanted.append(is_later | ((Document.received_at == after) & (Document.id > after_id)))
    queue = select(Document).where(*wanted).order_by(Document.received_at, Document.id)
    documents = visit.values(queue.limit(min(max(rows, ROWS), MOST_AT_ONCE)))
    seals = visit.seals(documents)
    pages: dict[str, list[int]] = {document.id: [] for document in documents}
    unsealed = pages.keys() - seals.keys()
    numbers = select(PageRow.document_id, PageRow.number).where(PageRow.document_id.in_(unsealed))
    for document_id, number in visit.rows(numbers):
        pages[document_id].append(number)
    undelivered = select(Document).where(AWAITS_A_PERSONS_DELIVERY).order_by(Document.name)
    return visit.show(
        "review.html",
        documents=documents,
        pages=pages,
        seals=seals,
        subjects=visit.subjects(documents),
        further=max(visit.count(*wanted) - len(documents), 0),
        senders=visit.senders(document.sender or document.guess for document in documents),
        undelivered=visit.values(undelivered.limit(MOST_UNDOABLE)),
        undecided=visit.count(UNDECIDED),
    )

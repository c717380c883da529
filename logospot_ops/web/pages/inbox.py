"""A department's inbox: what was delivered to it and is not yet done."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import ColumnElement, select, tuple_

from logospot_ops.mailroom.invoices import invoice_in
from logospot_ops.mailroom.ledger.changes import IS_TO_DO
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.web.desk import ROWS, Place, desk_of, rows_to_load
from logospot_ops.web.visit import ThisVisit

router = APIRouter()

_END_OF_TIME = datetime.max.replace(tzinfo=UTC)


@router.get("/inbox")
def inbox(
    visit: ThisVisit,
    department: str = "",
    rows: Annotated[int, Query(ge=0)] = ROWS,
    after: datetime | None = None,
    after_id: str = "",
) -> Response:
    """Newest delivery first. The script asks for what comes `after` its last letter."""
    own = [department] if department in visit.departments else visit.departments
    wanted: list[ColumnElement[bool]] = [IS_TO_DO, Document.destination.in_(own)]
    if after:
        wanted.append(tuple_(Document.finished_at, Document.id) < (after, after_id))
    newest_first = Document.finished_at.desc(), Document.id.desc()
    ids = select(Document.id).where(*wanted).order_by(*newest_first).limit(rows_to_load(rows))
    documents = visit.values(select(Document).where(Document.id.in_(ids)).order_by(*newest_first))
    desk = desk_of(visit, documents)
    with visit.mailroom.ledger.session() as session:
        invoices = {
            each.id: invoice_in(session, each.id) for each in documents if each.id not in desk["seals"]
        }
    return visit.show(
        "inbox.html",
        **desk,
        department=department if department in own else "",
        invoices=invoices,
        places={document.id: _place(document, department) for document in documents},
        further=max(visit.count(*wanted) - len(documents), 0),
    )


def _place(document: Document, department: str) -> Place:
    """The order counts down, since the script sorts upwards."""
    delivered = document.finished_at or document.received_at
    left = (_END_OF_TIME - delivered) // datetime.resolution
    reversed_id = "".join(f"{255 - byte:02x}" for byte in document.id.encode())
    after = {"after": delivered.isoformat(timespec="microseconds"), "after_id": document.id}
    return Place(f"{left:020} {reversed_id}", {**after, "department": department})

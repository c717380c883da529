"""The list of documents, and its export."""

from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlalchemy import func, select

from logospot_ops.destinations import TRAYS
from logospot_ops.mailroom.finding.export import export_csv
from logospot_ops.mailroom.finding.filters import Filters
from logospot_ops.mailroom.finding.word_index import NOT_READ_WHOLE
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.web.visit import Paging, ThisVisit, Visit

router = APIRouter()

PAGE_SIZE = 50
UTF8_MARK = "\ufeff"
"""Without it, Excel garbles accents."""
COUNTED_FOR_ALL = {"outcome", "department", "since", "until", "dates", "way"}
"""The filters of the Overview's counts, which everybody sees. Any other would tell of others' mail."""


class Listing(Filters):
    page: int = Field(1, exclude=True)


@router.get("/documents")
def documents(visit: ThisVisit, filters: Annotated[Listing, Query()]) -> Response:
    conditions = filters.conditions(visit.unscoped, visit.zone)
    paging = Paging(visit.count(*conditions), PAGE_SIZE, filters.page)
    newest_first = (filters.moment.desc(), Document.id)
    # Ids first, so that the rows before a late page are never loaded.
    ids = select(Document.id).where(*conditions).order_by(*newest_first).offset(paging.start).limit(PAGE_SIZE)
    shown = visit.values(select(Document).where(Document.id.in_(ids)).order_by(*newest_first))
    return visit.show(
        "documents.html",
        documents=shown,
        seals=visit.seals(shown),
        subjects=visit.subjects(shown),
        paging=paging,
        filters=filters.model_dump(exclude_none=True, mode="json"),
        unread=(filters.find or filters.text)
        and visit.count(*filters.range(visit.unscoped, visit.zone), NOT_READ_WHOLE),
        read_all=visit.mailroom.settings.read_all,
        trays=TRAYS,
        moment=filters.moment.key,
        hidden=_hidden(visit, filters, paging.total),
        airflow_has_run=filters.run
        and visit.request.app.state.has_run(filters.dag or visit.visitor.dag_id, filters.run),
        senders=visit.senders(document.sender or document.guess for document in shown),
    )


def _hidden(visit: Visit, filters: Filters, shown: int) -> int:
    """How many more documents fit, which the visitor may not see."""
    if visit.grants.everything or filters.model_dump(exclude_none=True).keys() - COUNTED_FOR_ALL:
        return 0
    fitting = select(func.count()).select_from(Document).where(*filters.range(visit.unscoped, visit.zone))
    with visit.unscoped.ledger.session() as session:
        return max(session.scalars(fitting).one() - shown, 0)


@router.get("/export")
def export(visit: ThisVisit, filters: Annotated[Filters, Query()]) -> Response:
    lines = export_csv(visit.mailroom, filters.conditions(visit.unscoped, visit.zone))
    headers = {"Content-Disposition": 'attachment; filename="documents.csv"'}
    return StreamingResponse(chain([UTF8_MARK], lines), media_type="text/csv", headers=headers)

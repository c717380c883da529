"""Search past mail by a logo, from a file or from a box on a page."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel
from sqlalchemy import select

from logospot_ops.mailroom.ledger.seals import IS_OPEN
from logospot_ops.mailroom.ledger.tables import Document, PageRow, State
from logospot_ops.mailroom.library.keeping import pages_owed
from logospot_ops.spotting.logo_image import decode_logo
from logospot_ops.web.access import CHANGES_NOTHING
from logospot_ops.web.pictures import Region, cut_out, inline
from logospot_ops.web.visit import HEAVY_WORK, ThisVisit, Visit

router = APIRouter()

MOST_HITS = 240
RECENT = 12


class Options(BaseModel):
    everything: bool = False


class ByBox(Options, Region):
    pass


class ByFile(Options):
    logo: UploadFile


@router.get("/search")
def search_form(visit: ThisVisit) -> Response:
    has_pages = select(PageRow.number).where(PageRow.document_id == Document.id).exists()
    recent = select(Document).where(has_pages, Document.state != State.UNPACKED, IS_OPEN)
    recent = recent.order_by(Document.received_at.desc()).limit(RECENT)
    return visit.show("search.html", options=Options(), logo=None, recent=visit.values(recent))


@router.post("/search", tags=[CHANGES_NOTHING])
def search_by_file(visit: ThisVisit, form: Annotated[ByFile, Form()]) -> Response:
    return _search(visit, form.logo.file.read(), form)


@router.get("/documents/{document_id}/pages/{number}/search")
def search_by_box(
    visit: ThisVisit, document_id: str, number: int, form: Annotated[ByBox, Query()]
) -> Response:
    return _search(visit, cut_out(visit, document_id, number, form.box), form)


def _search(visit: Visit, logo: bytes, options: Options) -> Response:
    from logospot_ops.mailroom.library.search import search  # Loads OpenCV.

    with HEAVY_WORK:
        pixels = decode_logo(logo).pixels
        hits = search(visit.mailroom, pixels, everything=options.everything)
    shown = hits[:MOST_HITS]
    documents = visit.values(select(Document).where(Document.id.in_([hit.document_id for hit in shown])))
    return visit.show(
        "search.html",
        options=options,
        box_query=visit.request.url.query,
        logo=inline(logo),
        hits=shown,
        more=len(hits) > len(shown),
        found=sum(hit.sure for hit in hits),
        documents={document.id: document for document in documents},
        owed=pages_owed(visit.mailroom),
    )

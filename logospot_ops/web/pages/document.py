"""One document: its pages, the evidence for its route, and its history."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from logospot_ops.destinations import REVIEW
from logospot_ops.documents.text.readings import Readings
from logospot_ops.mailroom.erasing.erase import standing
from logospot_ops.mailroom.invoices import stored_invoice
from logospot_ops.mailroom.ledger.tables import Document, Event, PageRow, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import stored_message
from logospot_ops.mailroom.settings import EVERYTHING
from logospot_ops.web.rendering import render
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()

Mark = Annotated[str, Query(pattern=r"^((-?[0-9]{1,6},){3}[0-9]{1,6})?$")]
"""The box of a search hit."""


@router.get("/documents/{document_id}")
def document(visit: ThisVisit, document_id: str, page: int | None = None, mark: Mark = "") -> Response:
    document = visit.document(document_id)
    seals = visit.seals([document])
    seal = seals.get(document.id)
    evidence = {} if seal else document.evidence or {}
    in_order = select(PageRow).filter_by(document_id=document.id).order_by(PageRow.number)
    pages = [] if seal else visit.values(in_order)
    shown = visit.page(document.id, page or evidence.get("page", 1)) if pages else None
    is_the_evidence = shown and shown.number == evidence.get("page")
    matched = _matched_sender(document, pages)
    considered = visit.senders([document.sender, document.guess, evidence.get("runner_up"), matched])
    is_part = Document.parent_id == document.id
    is_piece = (Document.stack_id == document.id) & (Document.state != State.UNPACKED)
    invoice = None if seal else stored_invoice(visit.mailroom, document.id)
    return visit.show(
        "document.html",
        document=document,
        evidence=evidence,
        matched=matched,
        erasure=_erasure(visit, document),
        pages=pages,
        shown=shown,
        box=[*map(int, mark.split(","))] if mark else evidence.get("box") if is_the_evidence else None,
        seals=seals,
        seal=seal,
        sealed_letter=seal and _related(visit, seal.id),
        invoice=invoice,
        **_message(visit, document, bool(pages or (invoice and invoice.source == "xml"))),
        text=shown and _stored_text(visit.mailroom, shown),
        senders={
            key: sender
            for key, sender in considered.items()
            if key == document.sender or REVIEW in visit.grants or visit.may_see(sender)
        },
        history=visit.values(select(Event).filter_by(document_id=document.id).order_by(Event.id)),
        contents=visit.values(select(Document).where(is_part | is_piece).order_by(Document.name)),
        parent=_related(visit, document.parent_id or document.stack_id),
        first_copy=_related(visit, evidence.get("first_copy")),
    )


@router.get("/documents/{document_id}/content")
def content(visit: ThisVisit, document_id: str) -> Response:
    """For the viewer: the e-mail or e-invoice that a document is, or the message that it came in."""
    document = visit.readable(document_id)
    pages = visit.values(select(PageRow.number).filter_by(document_id=document.id))
    invoice = None if pages else stored_invoice(visit.mailroom, document.id)
    invoice = invoice if invoice and invoice.source == "xml" else None
    message = _message(visit, document, bool(pages or invoice))
    return render(visit.request, "content.html", pages=pages, invoice=invoice, **message)


def _message(visit: Visit, document: Document, has_content: bool) -> dict[str, Any]:
    """The values for message.html. `has_content` says that the document has pages or is an e-invoice."""
    message = stored_message(visit.mailroom, document) if visit.subjects([document]) else None
    if message and document.stack_id and REVIEW not in visit.grants:
        message = replace(message, text="")  # It may be about any letter of the stack, and is not delivered.
    is_a_message = message and message.text and document.spotted_with and not has_content
    return {"message": message, "is_a_message": is_a_message}


def _erasure(visit: Visit, document: Document) -> str | None:
    """How far it has come. Only those who may see all mail learn in which folders copies lay."""
    if not document.erased_at or EVERYTHING not in visit.grants:
        return None
    with visit.mailroom.ledger.session() as session:
        return standing(session, document.id)


def _related(visit: Visit, document_id: str | None) -> Document | None:
    return next(iter(visit.values(select(Document).filter_by(id=document_id))), None)


def _matched_sender(document: Document, pages: list[PageRow]) -> str | None:
    """Whose logo the evidence shows. A person or the text may have named another sender."""
    evidence = document.evidence or {}
    surveys = (page.survey for page in pages if page.survey and page.number == evidence.get("page"))
    senders = (
        match["sender"]
        for survey in surveys
        for match in survey["matches"]
        if (match["logo"], match["box"], round(match["score"], 3))
        == (evidence.get("logo"), evidence.get("box"), evidence.get("score"))
    )
    return next(senders, None)


def _stored_text(mailroom: Mailroom, page: PageRow) -> str | None:
    """There is none where the logo alone decided."""
    text = Readings(mailroom.settings.languages, mailroom.pages.shelf(page.document_id)).fullest(page.number)
    return "\n".join(line.text for line in text.lines) if text else None

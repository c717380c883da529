"""Enroll a logo, from a box on a page or from a file."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel
from sqlalchemy import select

from logospot_ops.destinations import REVIEW
from logospot_ops.documents.page import Grey
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.ledger.tables import PageRow
from logospot_ops.senders.sender import Sender
from logospot_ops.web.access import Forbidden
from logospot_ops.web.pictures import Region, cut_out, inline, stored_page
from logospot_ops.web.preview import digest_of, preview_for
from logospot_ops.web.visit import HEAVY_WORK, ThisVisit, Visit

router = APIRouter()


class Naming(BaseModel):
    sender: str = ""
    department: str = ""
    """Empty keeps a known sender's."""
    phrase: str = ""
    ignore: bool = False
    accept: str = ""
    """Stands for the enrollment whose warnings the clerk has seen. Any change to it is checked anew."""


class FromPage(Naming, Region):
    pass


class FromFile(Naming):
    logo: UploadFile


@router.get("/documents/{document_id}/pages/{number}/box")
def draw_box(visit: ThisVisit, document_id: str, number: int) -> Response:
    numbers = select(PageRow.number).filter_by(document_id=document_id).order_by(PageRow.number)
    return visit.show(
        "box.html",
        document=visit.document(document_id),
        page=visit.page(document_id, number),
        numbers=visit.values(numbers),
    )


@router.post("/documents/{document_id}/pages/{number}/box")
def enroll_box(
    visit: ThisVisit, document_id: str, number: int, form: Annotated[FromPage, Form()]
) -> Response:
    logo = cut_out(visit, document_id, number, form.box)
    return _enroll(visit, logo, form, document_id, stored_page(visit, document_id, number))


@router.post("/gallery")
def enroll_file(visit: ThisVisit, form: Annotated[FromFile, Form()]) -> Response:
    return _enroll(visit, form.logo.file.read(), form)


def _enroll(
    visit: Visit, logo: bytes, naming: Naming, source: str | None = None, page: Grey | None = None
) -> Response:
    """`source` is the letter with the `page` that the logo was cut from. Its route needs no confirming."""
    mailroom, name = visit.unscoped, " ".join(naming.sender.split())
    key = enrollment.sender_key(mailroom, name)
    known = mailroom.enrolled.senders.get(key)
    details = enrollment.details_after_enrolling(
        mailroom, name, naming.department, [naming.phrase], naming.ignore
    )
    shown = details.name or visit.senders([key])[key].name
    _check_grants(visit, key, details)
    digest = digest_of(key, known, details, mailroom.registry.gallery.logos_digest, logo=logo)
    if naming.accept != digest:
        from logospot_ops.spotting.enrolling import MISSED, check_logo  # Loads OpenCV.

        with HEAVY_WORK:
            check = check_logo(mailroom.registry.gallery, key, logo, page)
        cautions = (
            _cautions(known, details, shown, check.plain, visit.senders([key])[key].department)
            + [MISSED] * check.missed
        )
        if details.ignore and not naming.ignore:
            cautions.append(
                f"{shown} is ignored, so this logo would route nothing. Change that in the gallery."
            )
        rivals = visit.senders(collision.sender for collision in check.collisions)
        if REVIEW not in visit.grants and not all(map(visit.may_see, rivals.values())):
            raise Forbidden("This logo collides with that of another department's sender. Ask an admin.")
        preview = preview_for(visit, key, details, logo)
        if cautions or check.collisions or any(document.id != source for document, _ in preview.routes):
            return visit.show(
                "cautions.html",
                409,
                logo=inline(logo),
                cautions=cautions,
                collisions=check.collisions,
                senders=rivals,
                preview=preview,
                digest=digest,
            )
    if details != known:
        enrollment.save_sender(mailroom, key, details, visit.visitor.name)
    enrollment.add_logo(mailroom, key, logo, visit.visitor.name)
    notice = f"Enrolled a logo of {shown}. The next run looks at the waiting mail again."
    if details.ignore:
        notice = f"{shown} is ignored, and so is this logo. It routes nothing."
    return visit.done(notice, visit.page_of_sender(key))


def _check_grants(visit: Visit, key: str, details: Sender) -> None:
    """Those who review may add to any sender, but must not take its mail away from another department."""
    known = visit.senders([key])[key]
    if known.enrolled and visit.may_see(known):
        return
    visit.grants.need(REVIEW, "Enrolling for a sender that is not your department's")
    if details.department not in (None, known.department) or details.ignore != known.details.ignore:
        visit.grants.need(known.department or REVIEW, "Changing where this sender's mail goes")


def _cautions(
    known: Sender | None, details: Sender, name: str, plain: bool, goes_to: str | None
) -> list[str]:
    """`goes_to` is where the sender's mail goes now, which may be learned."""
    cautions = []
    if known and known.department and known.department != details.department:
        cautions.append(
            f"{name} is already enrolled, for {known.department}. "
            f"This would send all its future mail to {details.department}."
        )
    if known and details.ignore and not known.ignore:
        cautions.append(f"{name} is already enrolled. This would stop all its logos from routing mail.")
    if not (known or goes_to or details.department or details.ignore):
        cautions.append(f"{name} has no department, so its mail would still go to review.")
    if plain and not details.ignore:
        cautions.append("The logo is too plain to decide alone. Take in more of it, such as the name.")
    return cautions

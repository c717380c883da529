"""Recurring logos that nobody has enrolled."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, Form, Response
from sqlalchemy import select

from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom.directory import last_gallery_change
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW
from logospot_ops.mailroom.ledger.seals import IS_OPEN
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.library.dismissed import dismiss, dismissed_files, file_name, restore
from logospot_ops.mailroom.library.hits import Suggestion
from logospot_ops.mailroom.library.keeping import pages_owed
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.locations import Place
from logospot_ops.spotting.logo_image import decode_logo
from logospot_ops.web.pictures import Region, cut_out, logo_preview
from logospot_ops.web.problems import Missing
from logospot_ops.web.visit import UNDECIDED, Paging, ThisVisit, Visit

router = APIRouter()

PAGE_SIZE = 20
PATIENCE_SECONDS = 0.15


class Grouper:
    """Groups a queue in the background, once for each state of it, so that no request waits long."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._lock = Lock()
        self._work: Future[list[Suggestion]] | None = None
        self._queue: object = None
        self._groups: list[Suggestion] = []

    def latest(self, mailroom: Mailroom, queue: object) -> tuple[list[Suggestion], bool]:
        """The newest groups, and whether they are those of `queue`."""
        with self._lock:
            if not self._work and queue != self._queue:
                self._work, self._queue = self._pool.submit(_suggest, mailroom), queue
            if self._work and wait([self._work], PATIENCE_SECONDS).done:
                work, self._work = self._work, None
                if work.exception():
                    self._queue = None  # So that the next request tries again.
                self._groups = work.result()
            return self._groups, not self._work and queue == self._queue


@router.get("/suggestions")
def suggestions(visit: ThisVisit, page: int = 1) -> Response:
    visit.grants.need(REVIEW, "Seeing the suggestions")
    mailroom = visit.unscoped
    waiting, owed = (
        set(visit.values(select(Document.id).where(WAITS_FOR_REVIEW, IS_OPEN))),
        pages_owed(mailroom),
    )
    queue = (waiting, owed, last_gallery_change(mailroom))
    dismissed = {file.name for file in dismissed_files(mailroom)}
    groups, fresh = _grouper(mailroom.location).latest(mailroom, queue) if waiting else ([], True)
    groups = [
        replace(group, documents=tuple(hit for hit in group.documents if hit.document_id in waiting))
        for group in groups
        if group.logo.document_id in waiting
        and file_name(group.logo.document_id, group.logo.page, group.logo.box) not in dismissed
    ]
    paging = Paging(len(groups), PAGE_SIZE, page)
    return visit.show(
        "suggestions.html",
        groups=groups[paging.start : paging.start + PAGE_SIZE],
        paging=paging,
        fresh=fresh,
        owed=owed,
        dismissed=sorted(dismissed),
        undecided=visit.count(UNDECIDED),
    )


@router.post("/documents/{document_id}/pages/{number}/dismiss")
def dismiss_logo(
    visit: ThisVisit, document_id: str, number: int, region: Annotated[Region, Form()]
) -> Response:
    visit.grants.need(REVIEW, "Dismissing a suggestion")
    crop = cut_out(visit, document_id, number, region.box)
    decode_logo(crop)  # Refuses a blank one.
    dismiss(visit.unscoped, file_name(document_id, number, region.box), crop, visit.visitor.name)
    return visit.done("Dismissed. Undo that under Dismissed logos, below.", visit.url("suggestions"))


@router.get("/suggestions/dismissed/{name}")
def dismissed_logo(visit: ThisVisit, name: str) -> Response:
    return Response(logo_preview(_dismissed(visit, name).read_bytes()), media_type="image/png")


@router.post("/suggestions/dismissed/{name}")
def restore_logo(visit: ThisVisit, name: str) -> Response:
    restore(visit.unscoped, _dismissed(visit, name), visit.visitor.name)
    return visit.done("That logo is suggested again, while it recurs in review.", visit.url("suggestions"))


def _dismissed(visit: Visit, name: str) -> Place:
    visit.grants.need(REVIEW, "Seeing the suggestions")
    for file in dismissed_files(visit.unscoped):
        if file.name == name:
            return file
    raise Missing("There is no such dismissed logo.")


@cache
def _grouper(location: str) -> Grouper:
    return Grouper()


def _suggest(mailroom: Mailroom) -> list[Suggestion]:
    from logospot_ops.mailroom.library.suggest import suggest  # Loads OpenCV.

    return suggest(mailroom)

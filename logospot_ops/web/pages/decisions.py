"""People's decisions: send, undo, mark as done, open, try again, and set aside."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DISCARDED, REVIEW
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom.enrollment import sender_key
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, State
from logospot_ops.mailroom.review import Conflict, mark_dealt_with, mark_done, send_to, take_back, try_again
from logospot_ops.mailroom.unsealing import unseal
from logospot_ops.web.desk import MOST_ROWS
from logospot_ops.web.lessons import what_always_teaches
from logospot_ops.web.problems import Missing
from logospot_ops.web.rendering import counted, letters_in
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()


class Ticked(BaseModel):
    seen: list[Annotated[str, StringConstraints(pattern=r"^\w+:[0-9]{1,9}$")]] = Field(
        [], max_length=MOST_ROWS
    )
    """Each document's id, and the revision that the clerk saw."""
    desk: Literal["review", "inbox"] = "review"
    """The list in which the clerk saw them."""


class Choice(Ticked):
    department: str


class Sending(Choice):
    sender: str | None = None
    """The guess, if the clerk confirms it."""
    wrong_sender: bool = False
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=120)] = ""
    """What the clerk calls the sender."""
    always: bool = False
    whole: bool = False
    """The clerk knows that a file seems to hold several letters."""


@router.post("/review/send")
def send(visit: ThisVisit, sending: Annotated[Sending, Form()]) -> Response:
    name = " ".join(sending.name.split()) or None
    if name:
        sender_key(visit.unscoped, name)  # Refuses one that could not be a key.

    def send_one(document: Document, revision: int) -> str | None:
        if letters_in(document) > 1 and not sending.whole:
            raise Conflict(
                f"{document.name} seems to hold several letters. Cut it, or say that it goes whole."
            )
        confirmed = sending.sender if sending.sender == document.guess else None
        sender = None if sending.wrong_sender else document.sender or confirmed
        person, department = visit.visitor.name, sending.department
        send_to(visit.unscoped, document.id, revision, department, person, sender, sending.always, name)
        if not (sending.always or name):
            return None
        return what_always_teaches(
            document, name or (sender and visit.senders([sender])[sender].name), department
        )

    def notice(what: str) -> str:
        is_junk = sending.department == DISCARDED
        return (
            f"The next run discards {what}."
            if is_junk
            else f"The next run delivers {what} to {sending.department}."
        )

    return _for_each(visit, sending, send_one, notice)


@router.post("/review/undo")
def undo(visit: ThisVisit, choice: Annotated[Choice, Form()]) -> Response:
    def undo_one(document: Document, revision: int) -> None:
        take_back(visit.unscoped, document.id, revision, choice.department, visit.visitor.name)

    return _for_each(
        visit, choice, undo_one, lambda what: f"Undone: {what} will not go to {choice.department}."
    )


@router.post("/inbox/done")
def done(visit: ThisVisit, ticked: Annotated[Ticked, Form()]) -> Response:
    def mark(document: Document, revision: int) -> None:
        mark_done(visit.unscoped, document.id, revision, visit.visitor.name)

    return _for_each(visit, ticked, mark, lambda what: f"Done: {what}.")


@router.post("/inbox/undo")
def not_done(visit: ThisVisit, ticked: Annotated[Ticked, Form()]) -> Response:
    def mark(document: Document, revision: int) -> None:
        mark_done(visit.unscoped, document.id, revision, visit.visitor.name, is_done=False)

    return _for_each(visit, ticked, mark, lambda what: f"Back in the inbox: {what}.")


@router.post("/documents/{document_id}/open")
def open_letter(visit: ThisVisit, document_id: str) -> Response:
    unseal(visit.unscoped, document_id, visit.visitor.name)
    return visit.done("Opened. The history says that you did.", visit.url("documents", document_id))


@router.post("/documents/{document_id}/retry")
def retry(visit: ThisVisit, document_id: str, revision: Annotated[int, Form()]) -> Response:
    try_again(visit.unscoped, document_id, revision, visit.visitor.name)
    return visit.done("The next run tries it again.", visit.url("documents", document_id))


@router.post("/documents/{document_id}/dealt-with")
def dealt_with(visit: ThisVisit, document_id: str, revision: Annotated[int, Form()]) -> Response:
    mark_dealt_with(visit.unscoped, document_id, revision, visit.visitor.name)
    return visit.done("Marked as dealt with.", visit.url("documents", document_id))


def _for_each(
    visit: Visit, choice: Ticked, act: Callable[[Document, int], str | None], notice: Callable[[str], str]
) -> Response:
    """One refusal holds back no other document. The review screen asks for JSON, to put its rows right.

    `act` may return a remark for the clerk.
    """
    if not choice.seen:
        raise LogospotError("Tick the documents first.")
    done, refused, remarks = [], [], []
    for document_id, revision in (seen.split(":") for seen in choice.seen):
        try:
            document = visit.document(document_id)
            remarks.append(act(document, int(revision)))
            done.append(document)
        except (Missing, Conflict) as refusal:
            refused.append(
                {"id": document_id} | _refusal(visit, choice.desk, document_id, int(revision), refusal)
            )
    remark = " ".join(dict.fromkeys(filter(None, remarks)))
    if visit.request.headers.get("accept") == "application/json":
        now = select(Document.id, Document.revision).where(Document.id.in_([each.id for each in done]))
        revised = {key: f"{key}:{revision}" for key, revision in visit.rows(now)}
        return JSONResponse({"refused": refused, "remark": remark, "revised": revised})
    said = [str(refusal["why"]) for refusal in refused] + [remark] * bool(remark)
    if not done:
        raise Conflict(" ".join(said))
    said.insert(0, notice(done[0].name if len(done) == 1 else counted(len(done), "document")))
    return visit.done(
        " ".join(said), visit.url(choice.desk if REVIEW in visit.grants else "inbox"), went_well=not refused
    )


def _refusal(
    visit: Visit, desk: str, document_id: str, revision: int, refusal: LogospotError
) -> dict[str, str | None]:
    """`seen` is set while it is still in that list. Whoever had it may learn who took it, and where."""
    with visit.unscoped.ledger.session() as session:
        document = session.get(Document, document_id)
        lay_in = session.scalars(select(DeliveryRow.destination).filter_by(document_id=document_id)).all()
    if not document or not any(place in visit.grants for place in (*lay_in, document.destination)):
        return {"why": str(refusal), "seen": None}
    why = str(refusal)
    is_to_do = document.outcome == Outcome.ROUTED and document.to_do and document.destination in visit.grants
    if document.state == State.DONE and (is_to_do if desk == "inbox" else document.outcome == Outcome.REVIEW):
        return {"why": why, "seen": f"{document.id}:{document.revision}"}
    if document.decided_by == DecidedBy.HAND:
        why = f"Somebody has taken {document.name} out of the review folder."
    elif desk == "inbox" and document.state == State.DONE and document.destination in visit.grants:
        why = f"Somebody has dealt with {document.name}. Its history says who."
    elif document.outcome == Outcome.ROUTED and (document.state, document.revision) != (State.DONE, revision):
        who = document.reason if document.decided_by == DecidedBy.PERSON else "A run decided it."
        how = "been delivered" if document.state == State.DONE else "been sent"
        why = f"{document.name} has already {how} to {document.destination}. {who}"
    return {"why": why, "seen": None}

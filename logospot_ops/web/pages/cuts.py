"""Say where the letters of a file start. The review screen shows this page's form within its rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select

from logospot_ops.mailroom.ledger.tables import Document, Outcome, State
from logospot_ops.mailroom.review import Conflict
from logospot_ops.mailroom.stacks.by_hand import cut_by_hand, is_in_doubt, pages_of
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()

DONE = "The next run makes the cuts, and decides each letter."


class Cutting(BaseModel):
    seen: list[Annotated[str, StringConstraints(pattern=r"^\w+:[0-9]{1,9}$")]] = Field(min_length=1)
    """Each document's id, and the revision that the clerk saw."""
    starts: list[int] = []


class Leaf(NamedTuple):
    document: Document
    number: int
    """In that document."""
    in_stack: int
    starts: bool
    is_doubtful: bool


@router.get("/documents/{document_id}/cuts")
def cuts(visit: ThisVisit, document_id: str) -> Response:
    document = visit.readable(document_id)
    shown = _with_neighbours(visit, document) if _can_be_cut(document) else []
    leaves = [leaf for each in shown for leaf in _leaves(visit, each)]
    return visit.show("cuts.html", document=document, shown=shown, leaves=leaves)


@router.post("/documents/{document_id}/cuts")
def cut(visit: ThisVisit, document_id: str, cutting: Annotated[Cutting, Form()]) -> Response:
    pairs = (seen.split(":") for seen in cutting.seen)
    seen = {each: int(revision) for each, revision in pairs}
    for document in map(visit.document, seen):
        if _can_be_cut(document):  # Any other is refused below, as overtaken.
            visit.readable(document.id)
    if not (changed := cut_by_hand(visit.unscoped, seen, set(cutting.starts), visit.visitor.name)):
        raise Conflict("Those are the cuts that it has already.")
    if visit.request.headers.get("accept") == "application/json":
        return JSONResponse({"changed": changed, "notice": DONE})
    return visit.done(DONE, visit.url("documents"))


def _can_be_cut(document: Document) -> bool:
    is_mail = document.outcome in (Outcome.ROUTED, Outcome.REVIEW)
    return document.state == State.DONE and is_mail and not document.purged_at


def _with_neighbours(visit: Visit, document: Document) -> Sequence[Document]:
    """The pieces around it that the visitor may see, up to the first whose edges are sure on each side."""
    if not document.stack_id:
        return [document]
    live = select(Document).where(Document.stack_id == document.stack_id, Document.state != State.UNPACKED)
    pieces = visit.values(live)
    usable = {piece.id for piece in pieces if _can_be_cut(piece)} - visit.seals(pieces).keys()
    with visit.unscoped.ledger.session() as session:
        stack = session.get_one(Document, document.stack_id)
        by_page = {piece.piece["pages"][0]: piece for piece in session.scalars(live) if piece.piece}
    # Pieces that are yet to be made lie between the others too.
    firsts = sorted({*by_page, *(piece["pages"][0] for piece in stack.cuts or ())})
    here = firsts.index((document.piece or {})["pages"][0])

    def reached(onward: list[int]) -> Iterator[Document]:
        for last, first in pairwise(onward):
            is_needed = last == firsts[here] or is_in_doubt(by_page[last])
            if not (is_needed and first in by_page and by_page[first].id in usable):
                return
            yield by_page[first]

    before, after = list(reached(firsts[here::-1])), reached(firsts[here:])
    return [] if stack.purged_at else [*reversed(before), document, *after]


def _leaves(visit: Visit, document: Document) -> Iterator[Leaf]:
    with visit.mailroom.ledger.session() as session:
        pages = pages_of(session, document)
    waits = document.outcome == Outcome.REVIEW
    whole = {"pages": range(1, len(pages) + 1), "edges": "doubtful" if is_in_doubt(document) else "sure"}
    for piece in (waits and (document.evidence or {}).get("pieces")) or [whole]:
        for number in piece["pages"]:
            starts = number == piece["pages"][0]
            yield Leaf(document, number, pages[number - 1], starts, piece["edges"] == "doubtful")

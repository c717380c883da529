"""Correct a printed invoice's values, by typing or by a click on the page."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from logospot_ops.analysis.values.reading import NAMES
from logospot_ops.mailroom.correcting_values import Click, correct_values, value_at
from logospot_ops.web.visit import ThisVisit

router = APIRouter()


@router.get("/documents/{document_id}/pages/{number}/value")
def clicked(
    visit: ThisVisit,
    document_id: str,
    number: int,
    x: int = 0,
    y: int = 0,
    name: Annotated[str, Query()] = "total",
) -> Response:
    page, document = visit.page(document_id, number), visit.readable(document_id)
    if name not in NAMES:
        raise HTTPException(404)
    return JSONResponse(value_at(visit.unscoped, document, name, Click(page.number, x, y)))


@router.post("/documents/{document_id}/values")
async def correct(
    visit: ThisVisit, request: Request, document_id: str, revision: Annotated[int, Form()]
) -> Response:
    form = await request.form()
    typed = {name: str(form[name]) for name in NAMES if name in form}
    points = {name: str(form.get(f"{name}_at", "")).split(",") for name in NAMES}
    clicks = {
        name: Click(*map(int, at))
        for name, at in points.items()
        if len(at) == 3 and all(map(str.isdecimal, at))
    }

    def work() -> Response:
        document = visit.readable(document_id)
        changed = correct_values(visit.unscoped, document.id, revision, typed, clicks, visit.visitor.name)
        notice = "The next run delivers it again with these values." if changed else "No value was changed."
        return visit.done(notice, visit.url("documents", document_id))

    return await run_in_threadpool(work)

"""Put the pages together behind one guard."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, FastAPI, Request, Response

from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.web import problems
from logospot_ops.web.access import Visitor, check_access
from logospot_ops.web.pages import (
    cuts,
    decisions,
    document,
    documents,
    enroll,
    erasing,
    files,
    gallery,
    inbox,
    learned,
    overview,
    review,
    search,
    sender,
    suggestions,
    suppliers,
    values,
)
from logospot_ops.web.rendering import HEADERS

MOST_MEGABYTES = 20


def create_app(
    identify: Callable[..., Visitor],
    open_mailroom: Callable[[], Mailroom],
    last_run: Callable[[str], overview.LastRun | None] = lambda dag_id: None,
    has_run: Callable[[str, str], bool] = lambda dag_id, run_id: False,
    is_paused: Callable[[str], bool] = lambda dag_id: False,
) -> FastAPI:
    """`identify` is a FastAPI dependency, which raises HTTPException for one who is not logged in."""

    def guard(request: Request, visitor: Annotated[Visitor, Depends(identify)]) -> None:
        check_access(request, visitor)
        request.state.visitor = visitor

    # FastAPI's own documentation routes would pass by the guard.
    app = FastAPI(dependencies=[Depends(guard)], openapi_url=None)
    app.state.open_mailroom = open_mailroom
    app.state.last_run, app.state.has_run, app.state.is_paused = last_run, has_run, is_paused
    for page in (
        overview,
        documents,
        document,
        review,
        inbox,
        decisions,
        cuts,
        values,
        enroll,
        erasing,
        gallery,
        learned,
        sender,
        search,
        suggestions,
        suppliers,
        files,
    ):
        app.include_router(page.router)
    for kind in problems.KINDS:
        app.add_exception_handler(kind, problems.explain)
    app.middleware("http")(_limit_and_protect)
    return app


async def _limit_and_protect(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    # FastAPI reads a form before it asks the guard.
    if "transfer-encoding" in request.headers:
        return problems.page(request, 411, "Not sent", "The request must state its Content-Length.")
    if int(request.headers.get("content-length", 0)) > MOST_MEGABYTES << 20:
        return problems.page(
            request, 413, "Too large", f"The file is over {MOST_MEGABYTES} MB. Scale it down."
        )
    response = await answer(request)
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response

"""Templates, addresses and the headers of every answer."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from logospot_ops.deciding.clues import Strength
from logospot_ops.destinations import DISCARDED
from logospot_ops.mailroom.ledger.tables import Document, Outcome, now
from logospot_ops.spotting.match import VARIANT

STATIC = {file.name: file.read_text("utf-8") for file in Path(__file__).with_name("static").iterdir()}
VERSION = hashlib.sha256(repr(sorted(STATIC.items())).encode()).hexdigest()[:8]
"""Part of each static file's path, so that the modules which a script imports are renewed with it."""

# Problem pages carry the stylesheet inline, since their visitor may not be allowed to fetch it.
_STYLE_DIGEST = base64.b64encode(hashlib.sha256(STATIC["style.css"].encode()).digest()).decode()
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'sha256-{_STYLE_DIGEST}'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; "
        "frame-ancestors 'self'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def address(request: Request, *segments: object, **query: object) -> str:
    """Of one of our pages. Empty parameters are left out."""
    path = "/".join(quote(str(segment), safe="") for segment in segments)
    parameters = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{request.scope['root_path']}/{path}{'?' * bool(parameters)}{parameters}"


def airflow_root(request: Request) -> str:
    return str(request.scope["root_path"]).rpartition("/")[0]


def run_address(request: Request, dag_id: str, run_id: str) -> str:
    return f"{airflow_root(request)}/dags/{quote(dag_id, safe='')}/runs/{quote(run_id, safe='')}"


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(
        url=partial(address, request),
        run_url=partial(run_address, request),
        airflow_root=airflow_root(request),
        **values,
    )
    return HTMLResponse(html, status, HEADERS)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def age(moment: datetime) -> str:
    minutes = max(int((now() - moment).total_seconds()) // 60, 0)
    if minutes >= 2 * 24 * 60:
        return counted(minutes // (24 * 60), "day")
    if minutes >= 120:
        return counted(minutes // 60, "hour")
    return counted(minutes, "minute") if minutes else "under a minute"


def share(part: int, whole: int) -> str:
    """Rounding never hides that there are some, or that there are others."""
    percent = 100 * part / whole if whole else 0
    if 0 < percent < 0.1 or 99.9 < percent < 100:
        return "<0.1%" if percent < 50 else ">99.9%"
    return f"{percent:.1f}%" if 0 < percent < 10 or 99 < percent < 100 else f"{percent:.0f}%"


def key_of(departments: Sequence[str], number: int) -> str:
    """The digits that choose a department. All have equally many, so that none begins another's."""
    return str(number).zfill(len(str(len(departments))))


def letters_in(document: Document) -> int:
    """How many letters a file that waits for review seems to hold."""
    pieces = (document.evidence or {}).get("pieces", ()) if document.outcome == Outcome.REVIEW else ()
    return max(len(pieces), 1)


def doubts_about(document: Document) -> list[str]:
    """Why a run held it, such as for a changed IBAN. Unlike its reason, they outlast a clerk's decision."""
    clues = (document.evidence or {}).get("clues", ())
    return list(dict.fromkeys(clue["account"] for clue in clues if clue["strength"] == Strength.DOUBT))


def is_weak_guess(document: Document) -> bool:
    """The nearest logo is below T. It is offered, but must not look like the answer."""
    evidence = document.evidence or {}
    return not document.sender and evidence.get("score", 1) < evidence.get("threshold", 0)


def is_far_fetched(document: Document) -> bool:
    """The nearest logo is not even a variant, so one key must not file the letter under its sender."""
    return is_weak_guess(document) and (document.evidence or {})["score"] < VARIANT


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    counted=counted,
    age=age,
    share=share,
    letters_in=letters_in,
    doubts=doubts_about,
    key_of=key_of,
    number="{:,}".format,
)
_TEMPLATES.tests.update(weak_guess=is_weak_guess, far_fetched=is_far_fetched)
_TEMPLATES.globals.update(static=STATIC, version=VERSION, discarded=DISCARDED)

"""Which waiting letters a change to one sender would route, before it is saved."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import select

from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.documents.text.reader import NeedsOcr
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom.decisions import decide_stored, page_rows, stored_pages
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW
from logospot_ops.mailroom.ledger.counts import count_in_review
from logospot_ops.mailroom.ledger.seals import IS_OPEN
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.page_images import page_image
from logospot_ops.senders.sender import Sender
from logospot_ops.spotting.gallery import Gallery, Logo
from logospot_ops.spotting.match import Spotter
from logospot_ops.spotting.methods import make_spotter

MOST_TRIED = 500
SECONDS, SECONDS_WITH_OCR = 10, 6
"""A person is waiting for the answer."""
FRONT_PAGES = 2
"""A cover sheet and the letter's first page. A logo further on routes nothing."""


@dataclass(frozen=True)
class Preview:
    routes: list[tuple[Document, str]]
    """Each with its department, newest first."""
    untried: int
    """How many waiting letters are sealed, or there was no time or no text for."""


def preview(mailroom: Mailroom, key: str, sender: Sender, logo: bytes | None = None) -> Preview:
    """As if `sender` were saved under `key`, with one more logo."""
    started, settings, registry = time.monotonic(), mailroom.settings, mailroom.registry
    gallery = Gallery((Logo(key, "new", logo),) if logo else ())
    registry = replace(
        registry, senders={**registry.senders, key: sender}, logos=registry.logos + gallery.logos
    )
    knowledge = replace(mailroom.knowledge, registry=registry)
    spotter = make_spotter(gallery, settings.method, threshold=settings.threshold, paper=settings.paper)
    newest = select(Document).where(WAITS_FOR_REVIEW, IS_OPEN).order_by(Document.received_at.desc())
    with mailroom.ledger.session() as session:
        waiting = session.scalars(newest.limit(MOST_TRIED)).all()

    routes, tried = [], 0
    for document in waiting:
        if (spent := time.monotonic() - started) > SECONDS:
            break
        try:
            pages = stored_pages(page_rows(mailroom, document.id))
            for page in [page for page in pages if not page.blank][:FRONT_PAGES] if logo else ():
                pages[pages.index(page)] = _searched(mailroom, document, page, spotter)
            decision = decide_stored(mailroom, document, pages, knowledge, may_ocr=spent < SECONDS_WITH_OCR)
        except (NeedsOcr, LogospotError):
            continue
        tried += 1
        if decision.department and decision.sender == key:
            routes.append((document, decision.department))
    return Preview(routes, max(count_in_review(mailroom.ledger) - tried, 0))


def _searched(mailroom: Mailroom, document: Document, page: SpottedPage, spotter: Spotter) -> SpottedPage:
    return replace(
        page, matches=(*page.matches, *spotter.spot(page_image(mailroom, document.id, page.number)))
    )

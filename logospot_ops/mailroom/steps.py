"""What happens to one document between intake and delivery. Each step can be run again."""

from contextlib import nullcontext, suppress
from functools import wraps
from typing import Any

from sqlalchemy import delete

from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.recognisers.logos import senders_by_logo
from logospot_ops.documents.containers.contents import Message, Part
from logospot_ops.documents.containers.unpacking import same_message_digest, unpack
from logospot_ops.documents.form import form_of
from logospot_ops.documents.text.reader import NeedsOcr
from logospot_ops.errors import UnsupportedDocument
from logospot_ops.mailroom.batches import Step
from logospot_ops.mailroom.decisions import (
    decide_stored,
    decide_stored_unread,
    settle,
    spotted_pages,
    store_surveys,
)
from logospot_ops.mailroom.delivery.courier import courier_for
from logospot_ops.mailroom.intake.inbox import STACKS
from logospot_ops.mailroom.intake.parts import archived_parts
from logospot_ops.mailroom.intake.receiving import receive, set_aside_if_duplicate
from logospot_ops.mailroom.invoices import COPIES_LOCK, store_invoice
from logospot_ops.mailroom.ledger.changes import UNDECIDED, Actor, advance, pass_on
from logospot_ops.mailroom.ledger.tables import Document, Made, PageRow, State
from logospot_ops.mailroom.ledger.traces import enter
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import (
    Enclosure,
    EnclosureLost,
    enclosure_of,
    store_enclosure,
    store_message,
)
from logospot_ops.mailroom.page_images import store_pages
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.mailroom.storage.archive import ARCHIVE_LOCK
from logospot_ops.stacks.cutting import has_separators


def _deciding_unread(step: Step) -> Step:
    """A sound file that turns out to have no pages for us is decided without them."""

    @wraps(step)
    def attempt(mailroom: Mailroom, document: Document, actor: Actor) -> None:
        try:
            step(mailroom, document, actor)
        except UnsupportedDocument as refusal:
            decision = decide_stored_unread(mailroom, document, refusal)
            with mailroom.ledger.session() as session:
                settle(session, mailroom, document, actor, decision)

    return attempt


@_deciding_unread
def rasterize(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    """Store the document's page images and e-invoice or, for a message or portfolio, receive its parts."""
    with sound_copy(mailroom, document) as path:
        if parts := list(unpack(path, mailroom.settings.limits)):
            _receive_parts(mailroom, document, parts, actor)
            return
        enclosure = Enclosure()
        with suppress(EnclosureLost):  # Its pages are rendered all the same, for the person who must decide.
            enclosure = enclosure_of(mailroom, document)
        message, invoice = form = form_of(
            path, mailroom.settings.limits, enclosure.message, enclosure.invoice
        )
        if message:
            store_message(mailroom, document.id, message)
            _pass_on_message(
                mailroom, document, message, same_message_digest(path, mailroom.settings.limits), actor
            )
            return
        rows = store_pages(mailroom, document.id, path) if form.has_pages else []
    with mailroom.ledger.session() as session:
        account = f"Rendered {len(rows)} page{'s' * (len(rows) != 1)}." if rows else "Read the e-invoice."
        if pass_on(session, document, actor, account, State.RASTERIZED, spotted_with=None):
            session.execute(delete(PageRow).where(PageRow.document_id == document.id))
            session.add_all(rows)
            if invoice:
                store_invoice(session, document.id, invoice)


@_deciding_unread
def spot_logos(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    """Search every page, and decide unless a scan without a known logo has to be read."""
    _search_and_decide(mailroom, document, actor, may_ocr=False)


@_deciding_unread
def read_and_decide(mailroom: Mailroom, document: Document, actor: Actor) -> None:
    """Decide with OCR, reading only what matters and none of it twice."""
    _search_and_decide(mailroom, document, actor, may_ocr=True)


def _pass_on_message(
    mailroom: Mailroom, document: Document, message: Message, digest: str | None, actor: Actor
) -> None:
    """A message that is itself the document may have come before, with other transport headers."""
    is_new = document.state == State.RECEIVED and not document.message_digest
    read = {"message": message.envelope.summary(), "message_digest": digest, "spotted_with": None}
    with mailroom.ledger.lock(ARCHIVE_LOCK), mailroom.ledger.session() as session:
        if pass_on(session, document, actor, "Read the message.", State.RASTERIZED, **read) and is_new:
            set_aside_if_duplicate(session, session.get_one(Document, document.id), actor)


def _search_and_decide(mailroom: Mailroom, document: Document, actor: Actor, may_ocr: bool) -> None:
    pages, knowledge = spotted_pages(mailroom, document), mailroom.knowledge
    if _is_to_be_cut(document, pages):
        with mailroom.ledger.session() as session:
            what = "Searched for logos; it is to be cut."
            if advance(session, document, actor, what, state=State.NEEDS_CUTTING, **UNDECIDED):
                store_surveys(session, mailroom, document, pages)
        return
    has_a_logo = any(senders_by_logo(page, knowledge) for page in pages[:1] if not page.blank)
    try:
        may_ocr |= has_a_logo and not mailroom.settings.logo_alone
        decision = decide_stored(mailroom, document, pages, knowledge, may_ocr)
    except NeedsOcr:
        decision = None
    lock = mailroom.ledger.lock(COPIES_LOCK) if decision and decision.invoice else nullcontext()
    with lock, mailroom.ledger.session() as session:
        if decision:
            moved = settle(session, mailroom, document, actor, decision)
        else:
            moved = pass_on(
                session, document, actor, "Searched for logos; its text is needed.", State.NEEDS_TEXT
            )
        if moved and document.spotted_with != mailroom.logos_fingerprint:
            store_surveys(session, mailroom, document, pages)


def _is_to_be_cut(document: Document, pages: list[SpottedPage]) -> bool:
    is_announced = document.source.casefold().startswith(f"inbox/{STACKS}/")
    return (
        len(pages) > 1 and not document.piece and bool(document.cuts or is_announced or has_separators(pages))
    )


def _receive_parts(mailroom: Mailroom, container: Document, parts: list[Part], actor: Actor) -> None:
    with courier_for(mailroom, container.parent_id, actor) as courier:
        courier.recall(container)  # It may have lain in quarantine.
    arrivals = [f"{container.id} {number}" for number in range(len(parts))]
    with archived_parts(mailroom, container, (part.data for part in parts), arrivals, actor) as contents:
        ids = list(contents)
        for part_id, part in zip(ids, parts, strict=False):
            store_enclosure(mailroom, part_id, Enclosure(part.message, part.invoice))
        with mailroom.ledger.session() as session:
            account = f"Unpacked into {len(parts)} document{'s' * (len(parts) != 1)}."
            cleared = dict.fromkeys(["outcome", "destination", "reason"])
            unpacked = {"state": State.UNPACKED, "revision": container.revision + 1}
            if advance(session, container, actor, account, **unpacked, **cleared):
                for part_id, part, arrival in zip(ids, parts, arrivals, strict=True):
                    origin = _origin(container, part, ids)
                    receive(session, actor, contents[part_id], arrival=arrival, name=part.name, **origin)
                    if part.twin_of is not None:
                        enter(session, [part_id], Made.TWIN, ids[part.twin_of], contents[part_id].sha256)
                    if part.invoice:
                        store_invoice(session, part_id, part.invoice)


def _origin(container: Document, part: Part, ids: list[str]) -> dict[str, Any]:
    message = part.message.envelope.summary() if part.message else None
    twin = {} if part.twin_of is None else {"companion": "twin", "follows": ids[part.twin_of]}
    return {"source": container.source, "parent_id": container.id, "message": message, **twin}

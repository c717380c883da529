"""Decide a stored document. Its matches and its text are stored too, so neither is found twice."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from logospot_ops.analysis.survey import SpottedPage, survey
from logospot_ops.deciding.clues import Clue, Strength, is_held
from logospot_ops.deciding.decide import decide, decide_unread
from logospot_ops.deciding.decision import Decision
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.destinations import REVIEW
from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.errors import UnsupportedDocument
from logospot_ops.languages.kinds import Kind
from logospot_ops.mailroom.invoices import as_second_copy, keep_values, stored_invoice
from logospot_ops.mailroom.ledger.changes import Actor, conclude
from logospot_ops.mailroom.ledger.tables import Document, PageRow, WordsRow
from logospot_ops.mailroom.library.keeping import forget
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import EnclosureLost, enclosure_of, whole_message
from logospot_ops.mailroom.page_images import page_image
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.stacks.piece import Edge

_SURVEY = TypeAdapter(SpottedPage)


def page_rows(mailroom: Mailroom, document_id: str) -> Sequence[PageRow]:
    with mailroom.ledger.session() as session:
        return session.scalars(
            select(PageRow).filter_by(document_id=document_id).order_by(PageRow.number)
        ).all()


def stored_pages(rows: Sequence[PageRow]) -> list[SpottedPage]:
    """As they were last searched."""
    return [_SURVEY.validate_python(row.survey) for row in rows if row.survey]


def spotted_pages(mailroom: Mailroom, document: Document) -> list[SpottedPage]:
    """They are searched only if that has not been done with today's logos."""
    rows = page_rows(mailroom, document.id)
    if document.spotted_with == mailroom.logos_fingerprint and all(row.survey for row in rows):
        return stored_pages(rows)
    return [
        survey(row.number, page_image(mailroom, document.id, row.number), mailroom.spotter, len(rows) == 1)
        for row in rows
    ]


def store_surveys(
    session: Session, mailroom: Mailroom, document: Document, pages: Sequence[SpottedPage]
) -> None:
    surveys = [
        {"document_id": document.id, "number": page.number, "survey": _SURVEY.dump_python(page, mode="json")}
        for page in pages
    ]
    if surveys:
        session.execute(update(PageRow), surveys)
    session.execute(
        update(Document).filter_by(id=document.id).values(spotted_with=mailroom.logos_fingerprint)
    )


@contextmanager
def stored_text(mailroom: Mailroom, document: Document, may_ocr: bool) -> Iterator[TextReader]:
    """The file is fetched from the archive only for text that the page store lacks."""
    with ExitStack() as stack:
        yield TextReader(
            lambda: stack.enter_context(sound_copy(mailroom, document)),
            mailroom.settings.languages,
            mailroom.settings.limits,
            picture=lambda number: page_image(mailroom, document.id, number),
            shelf=mailroom.pages.shelf(document.id),
            may_ocr=may_ocr,
        )


def decide_stored(
    mailroom: Mailroom, document: Document, pages: Sequence[SpottedPage], knowledge: Knowledge, may_ocr: bool
) -> Decision:
    """Raises NeedsOcr if it takes OCR that is not allowed."""
    edges: Edge = document.piece["edges"] if document.piece else "sure"
    try:
        enclosure = enclosure_of(mailroom, document)
    except EnclosureLost as loss:
        return _hold(document, str(loss))
    stored = stored_invoice(mailroom, document.id)
    invoice = stored if stored and stored.source == "xml" else enclosure.invoice
    message = enclosure.message if pages or invoice else whole_message(mailroom, document)
    recogniser = _recogniser(mailroom, document, message, knowledge)
    with stored_text(mailroom, document, may_ocr) as text:
        return decide(
            pages,
            text,
            knowledge,
            invoice=invoice,
            message=recogniser,
            edges=edges,
            folder=folder_of(document.source),
        )


def decide_stored_unread(mailroom: Mailroom, document: Document, refusal: UnsupportedDocument) -> Decision:
    try:
        message = enclosure_of(mailroom, document).message
    except EnclosureLost as loss:
        return _hold(document, str(loss))
    recogniser = _recogniser(mailroom, document, message, mailroom.knowledge)
    return decide_unread(refusal, mailroom.knowledge, recogniser, folder_of(document.source))


def folder_of(source: str) -> str:
    """The folder under the inbox in which a document lay."""
    return source.rpartition("/")[0].removeprefix("inbox").strip("/") if source.startswith("inbox/") else ""


def _recogniser(
    mailroom: Mailroom, document: Document, message: Message | None, knowledge: Knowledge
) -> MessageRecogniser | None:
    for_piece = document.stack_id is not None
    return MessageRecogniser(message, knowledge, lambda: mailroom.spotter, for_piece) if message else None


def _hold(document: Document, reason: str) -> Decision:
    doubt = Clue("check", (), Strength.DOUBT, reason.removesuffix("."))
    known = {
        "guess": document.guess,
        "kind": Kind(document.kind or Kind.LETTER),
        "personal": document.personal,
    }
    return Decision(reason, evidence={"clues": [doubt.stored()]}, **known)  # type: ignore[arg-type]


def settle(
    session: Session, mailroom: Mailroom, document: Document, actor: Actor, decision: Decision
) -> bool:
    """Record a run's decision. False if someone else has moved it on. For an invoice, hold COPIES_LOCK."""
    decision = as_second_copy(session, document, decision)
    if document.held and not document.personal and not decision.sender and not is_held(decision):
        # As after a restore that lost what was learned. Without the sender, its checks have not run.
        lost = _hold(document, "It was held, and the sender that it was checked against is now unknown.")
        decision = replace(lost, invoice=decision.invoice)
    if decision.personal and not document.opened:  # An earlier release may have indexed it as it waited.
        session.execute(delete(WordsRow).filter_by(document_id=document.id))
        forget(mailroom, session, document.id)
    following = {} if document.companion == "twin" else {"companion": decision.companion, "follows": None}
    is_settled = conclude(
        session,
        document,
        actor,
        decision.department or REVIEW,
        decision.reason,
        sender=decision.sender,
        guess=decision.guess,
        decided_by=decision.by,
        evidence=decision.evidence or None,
        held=is_held(decision),
        kind=decision.kind,
        personal=decision.personal,
        fingerprint=mailroom.fingerprint,
        **following,
    )
    if is_settled:
        keep_values(session, document.id, decision.invoice)
    return is_settled

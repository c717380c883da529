"""Add delivered mail to the word index, from the text that is at hand or, if the settings ask, by OCR."""

import logging
import time
from collections.abc import Iterator
from dataclasses import astuple

from sqlalchemy import select

from logospot_ops.documents.text.page_text import PageText
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.errors import UnreadableDocument
from logospot_ops.mailroom.batches import erasable
from logospot_ops.mailroom.decisions import page_rows, stored_text
from logospot_ops.mailroom.finding.word_index import index_entry
from logospot_ops.mailroom.invoices import stored_invoice
from logospot_ops.mailroom.ledger.seals import IS_OPEN, seals_on_messages
from logospot_ops.mailroom.ledger.tables import Document, Outcome, State, WordsRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import stored_message
from logospot_ops.mailroom.storage.archive import LostFile
from logospot_ops.mailroom.storage.faults import cause_of

log = logging.getLogger(__name__)

MOST_SECONDS = 120
"""A call then begins no further document, since the next run's mail waits for this run."""


def update_word_index(mailroom: Mailroom) -> int:
    """Newest first, and text that is at hand before any OCR. Returns how many documents it took."""
    with_ocr, deadline = mailroom.settings.read_all, time.monotonic() + MOST_SECONDS
    finished = select(Document).outerjoin(WordsRow).order_by(Document.received_at.desc())
    finished = finished.where(
        Document.state == State.DONE, Document.outcome != Outcome.DUPLICATE, Document.purged_at.is_(None)
    )
    finished = finished.where(IS_OPEN)
    passes = [(WordsRow.id.is_(None), False), *[(WordsRow.wants_ocr.is_(True), True)] * with_ocr]
    indexed = set()
    with mailroom.ledger.lock("words"):
        for owed, may_ocr in passes:
            with mailroom.ledger.session() as session:
                documents = session.scalars(
                    finished.where(owed).limit(10 * mailroom.settings.documents_per_run)
                )
                waiting = documents.all()
            for document in waiting:
                if time.monotonic() < deadline:
                    with erasable(mailroom, document):
                        _index(mailroom, document, may_ocr)
                    indexed.add(document.id)
    return len(indexed)


def _index(mailroom: Mailroom, document: Document, may_ocr: bool) -> None:
    with mailroom.ledger.session() as session:
        beside = seals_on_messages(session, [document]).get(document.id)
    if beside and not beside.is_sealed:
        return  # Until all of its message is read, it is not known whether the subject may be found.
    texts, unread, readable = list(_invoice_text(mailroom, document)), 0, True
    pages = [row.number for row in page_rows(mailroom, document.id) if not (row.survey or {}).get("blank")]
    envelope = []
    if message := stored_message(mailroom, document):
        envelope = [message.envelope.from_name, message.envelope.from_address]
        envelope += [] if beside else [message.envelope.subject]
        texts += (
            [message.text] if document.spotted_with and not (pages or texts) else []
        )  # It is the message.
    with stored_text(mailroom, document, may_ocr) as reader:
        for number in pages:
            try:
                text = reader.whole(number) if may_ocr and readable else _at_hand(reader, number, readable)
            except (UnreadableDocument, LostFile, ChildProcessError) as error:
                log.warning("Not all words of document %s can be found. %s", document.id, cause_of(error))
                text, readable = reader.read_so_far(number), False
            texts += [line.text for line in text.lines] if text else []
            unread += not (text and text.is_whole)
    with mailroom.ledger.session() as session:
        # Locked, so that the words of a document that is purged meanwhile do not come back.
        if session.scalar(select(Document.id).filter_by(id=document.id, purged_at=None).with_for_update()):
            row = session.scalar(select(WordsRow).filter_by(document_id=document.id)) or WordsRow()
            row.document_id, row.words = (
                document.id,
                index_entry("\n".join([*filter(None, envelope), *texts])),
            )
            row.is_whole, row.wants_ocr = bool(pages or texts) and not unread, bool(unread) and readable
            session.add(row)


def _at_hand(reader: TextReader, number: int, readable: bool) -> PageText | None:
    return (reader.own(number) if readable else None) or reader.read_so_far(number)


def _invoice_text(mailroom: Mailroom, document: Document) -> Iterator[str]:
    def strings(value: object) -> Iterator[str]:
        if isinstance(value, tuple):
            for member in value:
                yield from strings(member)
        elif isinstance(value, str):
            yield value

    if (invoice := stored_invoice(mailroom, document.id)) and invoice.source == "xml":
        yield from strings(astuple(invoice)[2:])  # The first two name its syntax and source.

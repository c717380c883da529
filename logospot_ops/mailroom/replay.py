"""Decide past mail again as a trial, to see what a change would do. Nothing is moved or recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.deciding.explain import Explainer
from logospot_ops.destinations import QUARANTINE, REVIEW
from logospot_ops.errors import UnreadableDocument
from logospot_ops.mailroom.decisions import decide_stored, folder_of, spotted_pages
from logospot_ops.mailroom.ledger.tables import Document, Outcome, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import EnclosureLost, enclosure_of
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.mailroom.storage.archive import LostFile


@dataclass(frozen=True)
class Replayed:
    document: Document
    destination: str | None
    """None if its file is lost."""
    reason: str
    sender: str | None = None

    @property
    def by_a_person(self) -> bool:
        return self.document.decided_by in (DecidedBy.PERSON, DecidedBy.HAND)

    @property
    def goes_elsewhere(self) -> bool:
        """Mail that a person had to decide is expected to wait for one again."""
        expected = (self.document.destination, None, REVIEW if self.by_a_person else None)
        return self.destination not in expected


def past_mail(mailroom: Mailroom, days: float | None = None) -> Sequence[Document]:
    """What was routed or waits for review, and is still in the archive. Oldest first."""
    query = select(Document).filter_by(state=State.DONE, purged_at=None).order_by(Document.received_at)
    query = query.where(Document.outcome.in_([Outcome.ROUTED, Outcome.REVIEW]))
    query = query.where(
        Document.decided_by.is_distinct_from(DecidedBy.COMPANION)
    )  # It has no route of its own.
    if days is not None:
        query = query.where(Document.received_at >= now() - timedelta(days=days))
    with mailroom.ledger.session() as session:
        return session.scalars(query).all()


def replay(mailroom: Mailroom, document: Document) -> Replayed:
    try:
        if (pages := spotted_pages(mailroom, document)) or document.spotted_with:
            decision = decide_stored(mailroom, document, pages, mailroom.knowledge, may_ocr=True)
            return Replayed(document, decision.department or REVIEW, decision.reason, decision.sender)
        # Its kind has no pages, or the ledger was restored without them.
        with sound_copy(mailroom, document) as path:
            found = Explainer(
                mailroom.settings, mailroom.registry, mailroom.spotter, folder=folder_of(document.source)
            ).explain(str(path), enclosure_of(mailroom, document).message)
        tray = QUARANTINE if found.outcome == "quarantine" else REVIEW
        return Replayed(document, found.department or tray, found.reason, found.sender)
    except UnreadableDocument as refusal:
        return Replayed(document, QUARANTINE, str(refusal))
    except (LostFile, EnclosureLost) as loss:
        return Replayed(document, None, str(loss))

"""Learn from what happened to the mail since the last run."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.errors import UnreadableDocument
from logospot_ops.mailroom.batches import erasable
from logospot_ops.mailroom.learning.concluding import conclude_senders
from logospot_ops.mailroom.learning.variants import shows_a_new_variant, with_confirmed_variant
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import Document, FilingRow, LetterRow, Outcome, PageRow, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.messages import EnclosureLost, enclosure_of
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.mailroom.storage.archive import LostFile
from logospot_ops.mailroom.storage.faults import cause_of

if TYPE_CHECKING:
    from logospot_ops.learning.study import Study
    from logospot_ops.mailroom.learning.keeping import Student

log = logging.getLogger(__name__)

FILED_PER_RUN, ROUTED_PER_RUN = 1000, 100
"""New mail waits for this task, so a backlog is worked off over several runs."""
LISTED_LETTERS, LISTED_PERIOD = 4, timedelta(days=180)
"""So many routed letters of a sender are studied in such a time."""
RECENT = timedelta(days=30)

_UNSTUDIED = Document.purged_at.is_(None) & Document.sha256.not_in(select(LetterRow.sha256))


def learn_from_decisions(mailroom: Mailroom, actor: Actor) -> bool:
    """Returns whether the learned senders changed."""
    filed = select(FilingRow.document_id).where(FilingRow.department.is_not(None))
    with mailroom.ledger.session() as session:
        query = select(Document).where(_UNSTUDIED, Document.id.in_(filed)).order_by(Document.received_at)
        documents = list(session.scalars(query.limit(FILED_PER_RUN + 1)))
    routed = list(islice(_routed_to_study(mailroom), ROUTED_PER_RUN))
    if documents or routed:
        _study(mailroom, documents[:FILED_PER_RUN], routed)
    # Half of a sender's letters may agree where the whole do not.
    return len(documents) <= FILED_PER_RUN and conclude_senders(mailroom, actor)


def _routed_to_study(mailroom: Mailroom) -> Iterator[Document]:
    """Find recent routed mail whose sender has no logo, or that bears a new variant of its sender's."""
    gallery = mailroom.enrolled
    if not gallery.active:
        return
    studied = select(func.coalesce(LetterRow.recognised, LetterRow.key), LetterRow.routed).where(
        LetterRow.studied_at > now() - LISTED_PERIOD
    )
    routed = select(Document).where(
        Document.received_at > now() - RECENT,
        Document.state == State.DONE,
        Document.outcome == Outcome.ROUTED,
        # What a sender merely attaches may bear anybody's logo.
        Document.decided_by.not_in(
            [DecidedBy.LOGO, DecidedBy.PERSON, DecidedBy.HAND, DecidedBy.MESSAGE, DecidedBy.COMPANION]
        ),
        Document.id.in_(select(PageRow.document_id)),
        _UNSTUDIED,
    )
    with mailroom.ledger.session() as session:
        # Filed letters show a logo that was missing, but need not show the variant.
        counts = Counter(
            key for key, is_routed in session.execute(studied) if is_routed or key not in gallery.with_logos
        )
        documents = session.scalars(routed.order_by(Document.received_at.desc())).all()
    for document in documents:
        key = document.sender
        if key not in gallery.active or counts[key] >= LISTED_LETTERS:
            continue
        if key not in gallery.with_logos or shows_a_new_variant(mailroom, document):
            counts[key] += 1
            yield document


def _study(mailroom: Mailroom, filed: list[Document], routed: list[Document]) -> None:
    from logospot_ops.mailroom.learning.keeping import Letters, Student

    student, letters = Student(mailroom), Letters(mailroom.ledger)
    for document in filed + routed:
        with erasable(mailroom, document):
            found = _study_stored(mailroom, student, document)
            found = with_confirmed_variant(found, document, mailroom.enrolled, is_filed=document in filed)
            counts_unfiled = document in routed and bool(found.recognised)
            letters.add(document.sha256, document.name, found, counts_unfiled, document.id)


def _study_stored(mailroom: Mailroom, student: "Student", document: Document) -> "Study":
    from logospot_ops.learning.study import Study

    try:
        with sound_copy(mailroom, document) as path:
            found = student.study(
                path, mailroom.pages.shelf(document.id), enclosure_of(mailroom, document).message
            )
    except (UnreadableDocument, LostFile, EnclosureLost) as error:
        log.info("Nothing can be learned from document %s. %s", document.id, cause_of(error))
        return Study()
    gallery, key = mailroom.enrolled, document.sender or ""
    # A known sender's message may enclose a stranger's letter, whose letterhead then has another name.
    if key in gallery.active and found.kind and gallery.may_be_called(key, found.letterhead.name):
        return replace(found, recognised=found.recognised or key)
    return found

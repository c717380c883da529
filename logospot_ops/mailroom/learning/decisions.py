"""Learn from what happened to the mail since the last run."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING

from sqlalchemy import select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.errors import UnreadableDocument
from logospot_ops.languages.names import CompanyName
from logospot_ops.mailroom.batches import erasable
from logospot_ops.mailroom.learning.concluding import conclude_senders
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
    from logospot_ops.senders.sender import Sender

log = logging.getLogger(__name__)

FILED_PER_RUN, ROUTED_PER_RUN = 1000, 100
"""New mail waits for this task, so a backlog is worked off over several runs."""
LISTED_LETTERS, LISTED_PERIOD = 4, timedelta(days=180)
"""So many letters of a sender without a logo are studied in such a time."""
RECENT = timedelta(days=30)

_UNSTUDIED = Document.purged_at.is_(None) & Document.sha256.not_in(select(LetterRow.sha256))


def learn_from_decisions(mailroom: Mailroom, actor: Actor) -> bool:
    """Returns whether the learned senders changed."""
    filed = select(FilingRow.document_id).where(FilingRow.department.is_not(None))
    with mailroom.ledger.session() as session:
        query = select(Document).where(_UNSTUDIED, Document.id.in_(filed)).order_by(Document.received_at)
        documents = list(session.scalars(query.limit(FILED_PER_RUN + 1)))
    routed = list(islice(_of_listed_senders(mailroom), ROUTED_PER_RUN))
    if documents or routed:
        _study(mailroom, documents[:FILED_PER_RUN], routed)
    # Half of a sender's letters may agree where the whole do not.
    return len(documents) <= FILED_PER_RUN and conclude_senders(mailroom, actor)


def _of_listed_senders(mailroom: Mailroom) -> Iterator[Document]:
    """Recent mail that was routed as that of a sender who has no logo."""
    logo_free = mailroom.enrolled.active.keys() - {logo.sender for logo in mailroom.enrolled.logos}
    if not logo_free:
        return
    studied = select(LetterRow.recognised, LetterRow.key).where(LetterRow.studied_at > now() - LISTED_PERIOD)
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
        counts = Counter(recognised or key for recognised, key in session.execute(studied))
        documents = session.scalars(routed.order_by(Document.received_at.desc())).all()
    for document in documents:
        if document.sender in logo_free and counts[document.sender] < LISTED_LETTERS:
            counts[document.sender] += 1
            yield document


def _study(mailroom: Mailroom, filed: list[Document], routed: list[Document]) -> None:
    from logospot_ops.mailroom.learning.keeping import Letters, Student

    student, letters = Student(mailroom), Letters(mailroom.ledger)
    for document in filed + routed:
        with erasable(mailroom, document):
            found = _study_stored(mailroom, student, document)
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
    sender = mailroom.enrolled.active.get(document.sender or "")
    if sender and found.kind and not found.recognised and _may_be_from(found, sender):
        return replace(found, recognised=document.sender)
    return found


def _may_be_from(found: "Study", sender: "Sender") -> bool:
    """A known sender's message may enclose a stranger's letter, whose letterhead then has another name."""
    printed = CompanyName.of(found.letterhead.name)
    names = filter(None, [sender.name, *sender.phrases])
    return not printed.cores or any(CompanyName.of(name).is_related(printed) for name in names)

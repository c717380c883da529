"""The ledger's tables. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    Text,
    TypeDecorator,
)
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """Stored without a zone, since SQLite has none."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {str: Text, datetime: UtcTime, dict[str, Any]: JSON(none_as_null=True)}


class State(StrEnum):
    """What a document waits for."""

    RECEIVED = "received"
    RASTERIZED = "rasterized"
    NEEDS_CUTTING = "needs_cutting"
    NEEDS_TEXT = "needs_text"
    DECIDED = "decided"
    DONE = "done"
    UNPACKED = "unpacked"
    """A message, portfolio or stack, or a piece that was cut anew. Others hold its pages, and are counted."""


class Outcome(StrEnum):
    ROUTED = "routed"
    REVIEW = "review"
    QUARANTINED = "quarantined"
    DUPLICATE = "duplicate"
    ERASED = "erased"


class Document(Base):
    __tablename__ = "documents"
    __table_args__ = (
        Index("ix_documents_queue", "state", "outcome", "received_at"),
        Index("ix_documents_counts", "state", "outcome", "destination", "id"),
        Index("ix_documents_sender", "sender", "received_at", "state", "destination", "id"),
        Index(
            "ix_documents_days",
            "received_at",
            "state",
            "outcome",
            "destination",
            "decided_by",
            "corrected",
            "id",
        ),
        # With the outcome, SQLite would prefer it to ix_documents_counts, whose ids are in order.
        Index("ix_documents_delivered", "state", "finished_at", "to_do", "destination", "id"),
        Index("ix_documents_names", "folded_names", "state", "destination", "id"),
        Index("ix_documents_journaled", "journaled", "received_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_names: Mapped[str] = mapped_column(default="")
    """Its name and its container's, without case or accents."""
    source: Mapped[str]
    """The path within the inbox, or the mailbox and UID."""
    sha256: Mapped[str] = mapped_column(index=True)
    size: Mapped[int] = mapped_column(BigInteger)
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("documents.id"), index=True)
    """The message or portfolio that it came in."""
    message: Mapped[dict[str, Any] | None]
    """The Envelope of the message that it was attached to, or that it is."""
    message_digest: Mapped[str | None] = mapped_column(index=True)
    """If it is a message: a digest that is the same whichever way the message travelled."""
    companion: Mapped[str | None] = mapped_column(index=True)
    """Why it goes with another part of its container: see deciding.decision.Companion."""
    follows: Mapped[str | None]
    """The id of that part, once it is known."""
    stack_id: Mapped[str | None] = mapped_column(index=True)
    """The stack that it was cut from. Unlike a message, that is never delivered beside it."""
    piece: Mapped[dict[str, Any] | None]
    """A Piece: its pages in that stack, or all its own if it was found to be one letter."""
    cuts: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON(none_as_null=True))
    """Of a stack: the Pieces that a person has asked for, until they are made. Empty once it is cut."""
    received_at: Mapped[datetime] = mapped_column(default=now, index=True)

    state: Mapped[str] = mapped_column(default=State.RECEIVED)
    strikes: Mapped[int] = mapped_column(default=0)
    """How often its present step was begun and never ended."""
    revision: Mapped[int] = mapped_column(default=0)
    """Rises with each delivery and the like. A person's decision names the revision that they saw."""

    outcome: Mapped[str | None]
    destination: Mapped[str | None]
    """A department or one of the trays."""
    sender: Mapped[str | None]
    guess: Mapped[str | None]
    decided_by: Mapped[str | None]
    """See deciding.decision.DecidedBy."""
    reason: Mapped[str | None]
    evidence: Mapped[dict[str, Any] | None]
    kind: Mapped[str | None]
    """See languages.kinds.Kind. None until a run has decided it."""
    personal: Mapped[bool] = mapped_column(default=False, index=True)
    opened: Mapped[bool] = mapped_column(default=False)
    """Whether a person chose to open it, if it is personal."""
    held: Mapped[bool] = mapped_column(default=False)
    """Whether a doubt sent it to review, such as a changed IBAN."""
    diverted: Mapped[dict[str, Any] | None]
    """The decision for a department that was missing, while the document waits for it in review."""
    before_decision: Mapped[dict[str, Any] | None]
    """The values that a person's decision replaced, until it is delivered."""
    corrected: Mapped[bool] = mapped_column(default=False)
    """Whether a person changed a route."""
    fingerprint: Mapped[str | None]
    """Of the senders and settings under which it was decided."""
    spotted_with: Mapped[str | None]
    """The fingerprint of the logos for which its pages were searched."""
    again_from: Mapped[str | None]
    """While it waits for review and is to be decided again: the state whose step is next."""

    finished_at: Mapped[datetime | None]
    """When it was last delivered."""
    to_do: Mapped[bool] = mapped_column(default=False)
    """Whether its department has yet to mark that delivery as done."""
    purged_at: Mapped[datetime | None]
    erased_at: Mapped[datetime | None] = mapped_column(index=True)
    journal_files: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    """The numbers of the journal's files that name it."""
    journaled: Mapped[bool] = mapped_column(default=False)
    """Whether the archive's journal holds this revision, with its deliveries and acknowledgements."""

    @hybrid_property
    def is_sealed(self) -> bool:
        """Nothing of a personal letter's pages is shown or indexed until a person opens it."""
        return self.personal > self.opened


class PageRow(Base):
    __tablename__ = "pages"

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    width: Mapped[int]
    height: Mapped[int]
    unit_x: Mapped[float]
    unit_y: Mapped[float]
    """See Page.unit."""
    survey: Mapped[dict[str, Any] | None]
    """A SpottedPage, once the page was searched."""


class InvoiceRow(Base):
    """The invoice that a document is or holds. It is purged with the pages."""

    __tablename__ = "invoices"
    __table_args__ = (Index("ix_invoices_total", "total", "date"),)

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    content: Mapped[dict[str, Any]]
    number: Mapped[str | None] = mapped_column(index=True)
    total: Mapped[str | None]
    date: Mapped[str | None] = mapped_column(index=True)
    """These three find a second copy: see deciding/copies.py."""
    anchors: Mapped[dict[str, Any] | None]
    """For each value that a person corrected, its Anchor."""
    corrected_at: Mapped[datetime | None] = mapped_column(index=True)


class WordsRow(Base):
    """A document's entry in the word index. The migration adds each database's own full-text index."""

    __tablename__ = "words"
    __table_args__ = (Index("ix_words_whole", "document_id", "is_whole"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id"), unique=True)
    is_whole: Mapped[bool]
    """Whether all of the document was read."""
    wants_ocr: Mapped[bool] = mapped_column(index=True)
    words: Mapped[str]


class Event(Base):
    """A line of history."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    document_id: Mapped[str | None] = mapped_column(ForeignKey("documents.id"), index=True)
    """None for a change to the gallery."""
    at: Mapped[datetime] = mapped_column(default=now)
    what: Mapped[str]
    brief: Mapped[str | None]
    """What stays of the line when its document is erased, if not all of it."""
    sender: Mapped[str | None]
    """The learned sender that the line is about. The line goes when that sender is forgotten."""
    person: Mapped[str | None]
    dag_id: Mapped[str | None]
    run_id: Mapped[str | None] = mapped_column(index=True)


class DeliveryRow(Base):
    """A copy that is staged and, once `delivered_at` is set, under its final name."""

    __tablename__ = "deliveries"
    __table_args__ = (
        Index("ix_deliveries_run", "run_id", "destination"),
        Index("ix_deliveries_live", "document_id", "recalled_at", "delivered_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id"))
    destination: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    original_name: Mapped[str | None]
    """Of the copy of its message or portfolio beside it."""
    original_sha256: Mapped[str | None]
    """Of that copy as we last wrote it. None once this document is no longer a part of it."""
    details: Mapped[dict[str, Any]]
    """The Delivery that users' tasks get."""
    dag_id: Mapped[str | None]
    run_id: Mapped[str | None]
    delivered_at: Mapped[datetime | None]
    recalled_at: Mapped[datetime | None]


class Made(StrEnum):
    """The kinds of Trace, and what `key` is for each."""

    ARCHIVED = "archived"
    """Bytes in the archive, with all that is stored under their digest or under the document id `key`.
    Until a part or piece is a document of its own, it is recorded under its container."""
    TWIN = "twin"
    """The document `key` is the PDF that shows this XML invoice."""
    COPY = "copy"
    SIDECAR = "sidecar"
    MESSAGE = "message"
    MOVED = "moved"
    """The last four are files in a folder: the document, its .json, a copy of its message, and the document
    where a person has put it. All versions of one file share a `key`."""
    ERASURE = "erasure"
    """It holds some of the document `key`, which a person asked to have erased."""


class Fate(StrEnum):
    KEPT = "kept"
    DUE = "due"
    """The next run is to remove it, or to finish the erasure."""
    GONE = "gone"


class Trace(Base):
    """Something that was made from a document. See ledger/traces.py."""

    __tablename__ = "traces"

    document_id: Mapped[str] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True, index=True)
    sha256: Mapped[str] = mapped_column(primary_key=True, index=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    destination: Mapped[str | None]
    name: Mapped[str | None]
    """Of a file in that destination's folder: its path there."""
    size: Mapped[int | None] = mapped_column(BigInteger)
    fate: Mapped[str] = mapped_column(index=True)
    changed_at: Mapped[datetime]


class Acknowledgement(Base):
    """How far one action got with one delivery."""

    __tablename__ = "acknowledgements"

    delivery_id: Mapped[str] = mapped_column(ForeignKey("deliveries.id"), primary_key=True)
    action: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[str]
    """tried, done or recalled."""


class MailboxPosition(Base):
    """How far an IMAP folder has been read. Its UIDs hold only for as long as UIDVALIDITY does."""

    __tablename__ = "mailboxes"

    mailbox: Mapped[str] = mapped_column(primary_key=True)
    uidvalidity: Mapped[int] = mapped_column(BigInteger)
    last_uid: Mapped[int] = mapped_column(BigInteger)
    refused_uids: Mapped[list[int]] = mapped_column(JSON, default=list, server_default="[]")
    """Those up to `last_uid` that are to be tried again."""


class JournalPosition(Base):
    """Its one row holds the number of the last file of the archive's journal that this ledger knows."""

    __tablename__ = "journal"

    id: Mapped[int] = mapped_column(primary_key=True)
    last_file: Mapped[int] = mapped_column(BigInteger)


class MarkedFolder(Base):
    """A destination's folder in which we have put a marker."""

    __tablename__ = "marked_folders"

    location: Mapped[str] = mapped_column(primary_key=True)


LIBRARY_FORMAT = 1
"""Raise it when candidates or descriptors change, and the next runs describe every page anew."""


class LibraryRow(Base):
    """See retrieval.entries for what the bytes hold."""

    __tablename__ = "library"
    __table_args__ = (
        ForeignKeyConstraint(
            ["document_id", "number"], ["pages.document_id", "pages.number"], ondelete="CASCADE"
        ),
        Index("ix_library_format", "format", "document_id", "number"),
    )

    document_id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    tries: Mapped[int]
    """How often describing the page was begun and never ended."""
    format: Mapped[int]
    """0 until the page is described."""
    candidates: Mapped[bytes | None]
    shapes: Mapped[bytes | None]
    miniature: Mapped[bytes | None]


# All that learning took from a letter hangs on the SHA-256 of its file, which `documents` has too.


class FilingRow(Base):
    """Something that a person said about a letter. Rows are only added, unless a merge is undone."""

    __tablename__ = "filings"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    sha256: Mapped[str] = mapped_column(index=True)
    document_id: Mapped[str | None] = mapped_column(ForeignKey("documents.id"), index=True)
    """None for a file that `logospot learn` read."""
    how: Mapped[str]
    department: Mapped[str | None]
    sender: Mapped[str | None]
    """See learning.letters.Filing."""
    person: Mapped[str | None]


class LetterRow(Base):
    __tablename__ = "letters"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    studied_at: Mapped[datetime] = mapped_column(default=now)
    title: Mapped[str]
    letterhead: Mapped[dict[str, Any]]
    wording: Mapped[dict[str, Any]]
    recognised: Mapped[str | None]
    routed: Mapped[bool]
    """It was routed as a listed sender's, and so counts though nobody filed it."""
    key: Mapped[str | None] = mapped_column(index=True)
    kind: Mapped[str | None]
    runs: Mapped[bytes | None] = mapped_column(deferred=True)
    """See senders.classifier.runs_in."""


class MarkRow(Base):
    """See learning.letters.Mark and learning.marks.CutOut."""

    __tablename__ = "marks"

    name: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(ForeignKey("letters.sha256"), index=True)
    likes: Mapped[list[str]] = mapped_column(JSON)
    found: Mapped[bool]
    plain: Mapped[bool]
    enrolled: Mapped[str | None]
    gallery: Mapped[str | None]
    """The digest of the logos among which `enrolled` was looked for."""
    variant: Mapped[bool] = mapped_column(default=False)
    unrivalled: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool] = mapped_column(default=False)
    box: Mapped[list[int]] = mapped_column(JSON)
    thumbnail: Mapped[bytes]
    logo: Mapped[bytes] = mapped_column(deferred=True)
    surroundings: Mapped[bytes] = mapped_column(deferred=True)
    """Both are PNG files."""


class LearnedSenderRow(Base):
    """What filings, letters and marks amount to. It can be worked out again at any time."""

    __tablename__ = "learned_senders"

    key: Mapped[str] = mapped_column(primary_key=True)
    details: Mapped[dict[str, Any]]
    """A LearnedSender."""
    basis: Mapped[str]
    """Stands for the filings, letters and gallery that it came from."""


class HabitsRow(Base):
    """Its one row holds what the filing shows across senders. It too can be worked out again."""

    __tablename__ = "habits"

    id: Mapped[int] = mapped_column(primary_key=True)
    details: Mapped[dict[str, Any]]
    """Habits."""
    basis: Mapped[str]
    classifier: Mapped[bytes | None] = mapped_column(deferred=True)

"""The library's table in the ledger. A change here needs a migration in ledger/migrations/versions."""

from sqlalchemy import ForeignKeyConstraint, Index
from sqlalchemy.orm import Mapped, mapped_column

from logospot_ops.mailroom.ledger.tables import Base

FORMAT = 1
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

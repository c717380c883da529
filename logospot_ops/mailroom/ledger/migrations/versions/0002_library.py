"""The logo library."""

from alembic import op
from sqlalchemy import Column, ForeignKeyConstraint, Integer, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "library",
        Column("document_id", Text, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("tries", Integer, nullable=False),
        Column("format", Integer, nullable=False),
        Column("candidates", LargeBinary),
        Column("shapes", LargeBinary),
        Column("miniature", LargeBinary),
        ForeignKeyConstraint(
            ["document_id", "number"], ["pages.document_id", "pages.number"], ondelete="CASCADE"
        ),
    )
    op.create_index("ix_library_format", "library", ["format", "document_id", "number"])

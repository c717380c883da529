"""Indexes for finding a part of a file's name, and the personal letters."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_index("ix_documents_names", "documents", ["folded_names", "state", "destination", "id"])
    op.create_index("ix_documents_personal", "documents", ["personal"])

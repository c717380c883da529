"""Departments' inboxes. They start empty, since earlier mail was dealt with elsewhere."""

from alembic import op
from sqlalchemy import Boolean, Column, false

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("documents", Column("to_do", Boolean, nullable=False, server_default=false()))
    columns = ["state", "finished_at", "to_do", "destination", "id"]
    op.create_index("ix_documents_delivered", "documents", columns)

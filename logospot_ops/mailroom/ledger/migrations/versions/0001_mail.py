"""Documents, their pages and history, deliveries, acknowledgements and mailboxes."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "documents",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("source", Text, nullable=False),
        Column("sha256", Text, nullable=False, index=True),
        Column("size", BigInteger, nullable=False),
        Column("parent_id", Text, ForeignKey("documents.id"), index=True),
        Column("received_at", DateTime, nullable=False, index=True),
        Column("state", Text, nullable=False),
        Column("strikes", Integer, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("outcome", Text),
        Column("destination", Text),
        Column("sender", Text),
        Column("guess", Text),
        Column("decided_by", Text),
        Column("reason", Text),
        Column("evidence", JSON),
        Column("corrected", Boolean, nullable=False),
        Column("fingerprint", Text),
        Column("finished_at", DateTime),
        Column("purged_at", DateTime),
    )
    op.create_index("ix_documents_queue", "documents", ["state", "outcome", "received_at"])
    op.create_index("ix_documents_counts", "documents", ["state", "outcome", "destination", "id"])
    op.create_index("ix_documents_sender", "documents", ["sender", "received_at"])
    op.create_table(
        "pages",
        Column("document_id", Text, ForeignKey("documents.id"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("width", Integer, nullable=False),
        Column("height", Integer, nullable=False),
        Column("unit_x", Double, nullable=False),
        Column("unit_y", Double, nullable=False),
        Column("survey", JSON),
    )
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("document_id", Text, ForeignKey("documents.id"), index=True),
        Column("at", DateTime, nullable=False),
        Column("what", Text, nullable=False),
        Column("person", Text),
        Column("dag_id", Text),
        Column("run_id", Text, index=True),
    )
    op.create_table(
        "deliveries",
        Column("id", Text, primary_key=True),
        Column("document_id", Text, ForeignKey("documents.id"), nullable=False),
        Column("destination", Text, nullable=False, index=True),
        Column("name", Text, nullable=False),
        Column("original_name", Text),
        Column("details", JSON, nullable=False),
        Column("dag_id", Text),
        Column("run_id", Text),
        Column("delivered_at", DateTime),
        Column("recalled_at", DateTime),
    )
    op.create_index("ix_deliveries_run", "deliveries", ["run_id", "destination"])
    op.create_index("ix_deliveries_live", "deliveries", ["document_id", "recalled_at", "delivered_at"])
    op.create_table(
        "acknowledgements",
        Column("delivery_id", Text, ForeignKey("deliveries.id"), primary_key=True),
        Column("action", Text, primary_key=True),
        Column("state", Text, nullable=False),
    )
    op.create_table(
        "mailboxes",
        Column("mailbox", Text, primary_key=True),
        Column("uidvalidity", BigInteger, nullable=False),
        Column("last_uid", BigInteger, nullable=False),
    )

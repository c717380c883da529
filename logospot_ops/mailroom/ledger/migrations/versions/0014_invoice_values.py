"""What finds an invoice's second copy, and what a correction of its values teaches."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, MetaData, Table, Text, select

from logospot_ops.deciding.copies import number_key, total_key
from logospot_ops.documents.invoices.invoice import Invoice

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for name in "number", "total", "date":
        op.add_column("invoices", Column(name, Text))
    op.add_column("invoices", Column("anchors", JSON))
    op.add_column("invoices", Column("corrected_at", DateTime))
    for column in "number", "date", "corrected_at":
        op.create_index(f"ix_invoices_{column}", "invoices", [column])
    op.create_index("ix_invoices_total", "invoices", ["total", "date"])
    ledger = op.get_bind()
    invoices = Table("invoices", MetaData(), autoload_with=ledger)
    for document_id, content in ledger.execute(select(invoices.c.document_id, invoices.c.content)).all():
        stated = Invoice(None, number=content.get("number"), total=content.get("total"))
        keys = {"number": number_key(stated), "total": total_key(stated), "date": content.get("date")}
        ledger.execute(invoices.update().where(invoices.c.document_id == document_id).values(keys))

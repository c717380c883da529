"""The kind of each letter, personal mail, and what the filing shows of kinds."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, LargeBinary, Text, false

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("documents", Column("kind", Text))
    op.add_column("documents", Column("personal", Boolean, nullable=False, server_default=false()))
    op.add_column("documents", Column("opened", Boolean, nullable=False, server_default=false()))
    op.add_column("letters", Column("kind", Text))
    op.add_column("letters", Column("runs", LargeBinary))
    op.create_table(
        "habits",
        Column("id", Integer, primary_key=True),
        Column("details", JSON, nullable=False),
        Column("basis", Text, nullable=False),
        Column("classifier", LargeBinary),
    )

"""Marks that are variants of an enrolled logo, and marks that a person removed."""

from alembic import op
from sqlalchemy import Boolean, Column, false

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for name in "variant", "unrivalled", "removed":
        op.add_column("marks", Column(name, Boolean, nullable=False, server_default=false()))

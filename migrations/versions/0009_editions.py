"""Editions and supplements have names, and a bundle keeps what is doubtful about its dates."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("issue", sa.Column("edition", sa.String()))
    op.add_column("issue", sa.Column("supplement_names", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("bundle_split", sa.Column("date_doubts", sa.JSON()))
    op.execute("UPDATE bundle_split SET date_doubts = '[]'")

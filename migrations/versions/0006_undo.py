"""Decisions are grouped into acts and can be undone. What follows from one is noted in its transaction."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("decision", sa.Column("act", sa.String(), nullable=False, server_default=""))
    op.add_column("decision", sa.Column("restores", sa.Integer()))
    op.add_column("decision", sa.Column("undone_by", sa.Integer()))
    op.add_column("decision", sa.Column("before", sa.JSON()))
    op.add_column("decision", sa.Column("delivered", sa.JSON()))
    op.execute("UPDATE decision SET act = CAST(id AS VARCHAR)")
    op.create_index("ix_decision_act", "decision", ["act"])
    op.create_index("ix_decision_undone_by", "decision", ["undone_by"])
    op.create_index("ix_decision_who_id", "decision", ["who", "id"])
    op.add_column("batch", sa.Column("recalled", sa.JSON()))
    op.add_column("stamp_reference", sa.Column("seeks_lookalikes", sa.Boolean(), nullable=False, server_default="0"))
    op.create_index("ix_stamp_reference_seeks_lookalikes", "stamp_reference", ["seeks_lookalikes"])

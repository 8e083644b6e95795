"""What was seen in each scan, and the holds of a batch by the step that gave each."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "scan",
        sa.Column("page_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.Column("final", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.Column("look", sa.JSON(), nullable=False),
        sa.Column("sketch", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batch.id"], name="fk_scan_batch_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["page_id"], ["page.id"], name="fk_scan_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", name="pk_scan"),
    )
    op.create_index("ix_scan_batch_id", "scan", ["batch_id"])
    op.create_index("ix_scan_holds", "scan", ["holds"])
    op.add_column("batch", sa.Column("doubts", sa.JSON()))
    batch = sa.table("batch", sa.column("id"), sa.column("review"), sa.column("doubts", sa.JSON()))
    connection = op.get_bind()
    for key, reason in connection.execute(
        sa.select(batch.c.id, batch.c.review).where(batch.c.review.is_not(None))
    ).all():
        connection.execute(batch.update().where(batch.c.id == key).values(doubts={"split": reason}))

"""Catalogue records, minted identifiers and calendars."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("delivery", sa.Column("identity", sa.JSON()))
    op.create_table(
        "calendar_entry",
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("calendar", sa.String(), nullable=False),
        sa.Column("year", sa.String(), nullable=False),
        sa.Column("date", sa.String(), nullable=True),
        sa.Column("edition_order", sa.Integer(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("formats", sa.JSON(), nullable=False),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batch.id"], name=op.f("fk_calendar_entry_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("batch_id", "name", name=op.f("pk_calendar_entry")),
    )
    op.create_index("ix_calendar_entry_calendar_year", "calendar_entry", ["calendar", "year"])

    op.create_table(
        "item_identity",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("pages", sa.JSON(), nullable=False),
        sa.Column("occasion", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["batch_id"], ["batch.id"], name=op.f("fk_item_identity_batch_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_item_identity")),
    )
    op.create_index("ix_item_identity_batch_id", "item_identity", ["batch_id"])

    op.create_table(
        "kept_record",
        sa.Column("batch_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("query", sa.String(), nullable=True),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batch.id"], name=op.f("fk_kept_record_batch_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("batch_id", name=op.f("pk_kept_record")),
    )
    op.create_table(
        "minted_identifier",
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["key"], ["item_identity.key"], name=op.f("fk_minted_identifier_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("value", name=op.f("pk_minted_identifier")),
    )
    op.create_index("ix_minted_identifier_key", "minted_identifier", ["key"])

"""Trained files reach every host through the database, and webhook messages keep each batch's order."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "trained_file",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sha256", sa.String()),
        sa.Column("data", sa.LargeBinary()),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_trained_file"),
    )
    op.add_column("webhook_message", sa.Column("batch_id", sa.Integer()))
    messages = sa.table("webhook_message", sa.column("batch_id"), sa.column("data", sa.JSON()))
    op.execute(messages.update().values(batch_id=messages.c.data["batch_id"].as_integer()))
    op.create_index("ix_webhook_message_endpoint_batch_id_id", "webhook_message", ["endpoint", "batch_id", "id"])

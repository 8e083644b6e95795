"""Files are known by their content, and batches outside the database by a random id."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

COLUMNS: dict[str, list[tuple[str, Any, str | None]]] = {
    "batch": [
        ("uid", sa.String(), ""),
        ("question", sa.String(), None),
        ("awaits", sa.String(), None),
        ("published", sa.Integer(), "0"),
        ("inherited", sa.Boolean(), None),
    ],
    "file": [
        ("changed_ns", sa.BigInteger(), None),
        ("frames", sa.Integer(), None),
        ("listed", sa.String(), None),
        ("role", sa.String(), "master"),
        ("unfinished", sa.Boolean(), None),
        ("left_at", sa.DateTime(timezone=True), None),
        ("confirmed", sa.Boolean(), None),
    ],
    "delivery": [("line", sa.String(), ""), ("contents", sa.JSON(), None)],
}


def upgrade() -> None:
    for table, columns in COLUMNS.items():
        for name, kind, default in columns:
            op.add_column(table, sa.Column(name, kind, server_default=default, nullable=default is None))
    op.execute("UPDATE file SET frames = (SELECT count(*) FROM page WHERE file_id = file.id) WHERE sha256 IS NOT NULL")
    op.execute("UPDATE delivery SET line = (SELECT line FROM batch WHERE batch.id = delivery.batch_id)")
    # Folders that were delivered keep their names, which hold the row number.
    op.execute("UPDATE batch SET uid = CAST(id AS VARCHAR) WHERE id IN (SELECT batch_id FROM delivery)")
    connection = op.get_bind()
    others = connection.scalars(sa.text("SELECT id FROM batch WHERE uid = ''"))
    if uids := [{"id": key, "uid": str(10**14 + secrets.randbelow(9 * 10**14))} for key in others]:
        connection.execute(sa.text("UPDATE batch SET uid = :uid WHERE id = :id"), uids)
    op.create_index("ix_batch_uid", "batch", ["uid"])
    op.create_index("ix_file_sha256", "file", ["sha256"])

"""Each unfinished job names its line, and a counter holds how many there are. Lists of batches get indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

UNFINISHED = "state IN ('queued', 'running', 'waiting', 'failed')"


def upgrade() -> None:
    op.add_column("job", sa.Column("line", sa.String()))
    op.execute(f"UPDATE job SET line = (SELECT line FROM batch WHERE batch.id = job.batch_id) WHERE {UNFINISHED}")
    queued = sa.text("state = 'queued'")
    op.create_index(
        "ix_job_line_step_queued", "job", ["line", "step", "queued"], sqlite_where=queued, postgresql_where=queued
    )
    for column in ("kind", "line", "state"):
        op.create_index(f"ix_batch_{column}_id", "batch", [column, "id"])
    op.execute(
        "INSERT INTO counter (name, label, value) SELECT 'jobs_unfinished', step || ' ' || line, count(*)"
        f" FROM job WHERE {UNFINISHED} GROUP BY step, line"
    )

"""A renamed batch is found by its files' sizes and times together: uncompressed scans all have one size."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_index("ix_file_size_modified_ns", "file", ["size", "modified_ns"])
    op.drop_index("ix_file_size", "file")

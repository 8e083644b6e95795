"""A mark has a kind, dates of use and notes. Marks and owners are searched by a key without case or accents."""

import sqlalchemy as sa
from alembic import op

from folioline.store.stamps.search import search_key

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("mark", sa.Column("kind", sa.String()))
    op.add_column("mark", sa.Column("used_from", sa.Integer()))
    op.add_column("mark", sa.Column("used_until", sa.Integer()))
    op.add_column("mark", sa.Column("notes", sa.String(), nullable=False, server_default=""))
    for table, name in (("mark", "label"), ("owner", "name")):
        op.add_column(table, sa.Column("search_key", sa.String(), nullable=False, server_default=""))
        rows = op.get_bind().execute(sa.text(f"SELECT id, {name} FROM {table}"))
        if keys := [{"id": row_id, "key": search_key(text)} for row_id, text in rows]:
            op.get_bind().execute(sa.text(f"UPDATE {table} SET search_key = :key WHERE id = :id"), keys)

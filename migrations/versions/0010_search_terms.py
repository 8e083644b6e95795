"""Stored pages' search terms are made anew, so that a word with a hyphen of its own is found at a line's end."""

import sqlalchemy as sa
from alembic import op
from pydantic import TypeAdapter

from folioline.core.results.text import Reading
from folioline.store.text.terms import indexed

revision = "0010"
down_revision = "0009"

PAGES_AT_ONCE = 20  # a broadsheet's reading is over 1 MB
NEXT_PAGES = sa.text(
    "SELECT page_id, CAST(reading AS TEXT), terms FROM page_text WHERE page_id > :last ORDER BY page_id LIMIT :count"
)
STORE_TERMS = sa.text("UPDATE page_text SET terms = :terms, spans = :spans WHERE page_id = :page_id")


def upgrade() -> None:
    connection, readings, last = op.get_bind(), TypeAdapter(Reading), 0
    while pages := connection.execute(NEXT_PAGES, {"last": last, "count": PAGES_AT_ONCE}).all():
        for last, stored, old_terms in pages:
            terms, spans = indexed(readings.validate_json(stored))
            if terms != old_terms:
                connection.execute(STORE_TERMS, {"terms": terms, "spans": spans, "page_id": last})

"""The full-text index, which each database builds in its own way."""

from alembic import op

revision = "0002"
down_revision = "0001"

ADD = "INSERT INTO page_text_search (rowid, terms) VALUES (new.page_id, new.terms);"
REMOVE = "INSERT INTO page_text_search (page_text_search, rowid, terms) VALUES ('delete', old.page_id, old.terms);"
STATEMENTS = {
    "sqlite": (
        # The terms come normalised and spaced, so the plainest tokeniser will do.
        "CREATE VIRTUAL TABLE page_text_search USING fts5"
        "(terms, content='page_text', content_rowid='page_id', tokenize='ascii')",
        f"CREATE TRIGGER page_text_search_insert AFTER INSERT ON page_text BEGIN {ADD} END",
        f"CREATE TRIGGER page_text_search_delete AFTER DELETE ON page_text BEGIN {REMOVE} END",
        f"CREATE TRIGGER page_text_search_update AFTER UPDATE OF terms ON page_text BEGIN {REMOVE} {ADD} END",
    ),
    "postgresql": (
        "ALTER TABLE page_text ADD search tsvector GENERATED ALWAYS AS (strip(to_tsvector('simple', terms))) STORED",
        "CREATE INDEX ix_page_text_search ON page_text USING gin (search)",
    ),
}


def upgrade() -> None:
    for statement in STATEMENTS[op.get_bind().dialect.name]:
        op.execute(statement)

"""Books are known by several traits, labels by all their sightings, and holdings through an index."""

from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

COLUMNS: dict[str, list[tuple[str, Any, str]]] = {
    "book": [
        ("barcode", sa.String(), ""),
        ("location", sa.String(), ""),
        ("stretch", sa.Integer(), "0"),
        ("traits", sa.JSON(), "{}"),
        ("age", sa.String(), "unknown"),
    ],
    "holding": [("library", sa.String(), ""), ("copy_number", sa.String(), ""), ("status", sa.String(), "")],
    "not_seen": [("finding", sa.String(), "not seen")],
    "sighting": [
        ("evidence", sa.Float(), "0"),
        ("confirmed", sa.Boolean(), "0"),
        ("typed", sa.Boolean(), "0"),
        ("discrepancy", sa.String(), ""),
    ],
}
INDEXES = {
    "ix_book_barcode": ("book", ["barcode"]),
    "ix_book_location": ("book", ["location"]),
    "ix_book_stretch": ("book", ["stretch"]),
    "ix_holding_barcode": ("holding", ["barcode"]),
    "ix_filed_holding_key": ("filed_holding", ["scheme", "key"]),
    "ix_filed_holding_shape": ("filed_holding", ["scheme", "shape"]),
    "ix_retake_batch_id": ("retake", ["batch_id"]),
    "ix_sighting_history": ("sighting", ["book_id", "batch_id"]),
    "ix_sighting_confirmed": ("sighting", ["confirmed", "book_id"]),
    "ix_sighting_typed": ("sighting", ["typed", "book_id"]),
    "ix_sighting_location": ("sighting", ["location", "batch_id"]),
}
LOOKALIKES = str.maketrans("OQDILZSGCBA", "00011256684")
NEWEST_SIGHTINGS = """
    SELECT s.batch_id, s.shelf, s.book_id, b.number, s.barcode, s.location, s.age, s.misplaced, l.seen
    FROM book b JOIN sighting s ON s.id = b.sighting_id LEFT JOIN shelf_label l ON l.id = s.label_id
    ORDER BY s.batch_id, s.place
"""


def upgrade() -> None:
    _create_tables()
    for table, columns in COLUMNS.items():
        for name, kind, default in columns:
            op.add_column(table, sa.Column(name, kind, server_default=default, nullable=False))
    op.drop_index("ix_book_slot", "book")
    op.drop_index("ix_sighting_book_id", "sighting")
    op.drop_column("book", "slot")
    op.drop_column("sighting", "copy_number")
    _weigh_sightings()
    _describe_books()
    for name, (table, indexed) in INDEXES.items():
        op.create_index(name, table, indexed)


def _create_tables() -> None:
    op.create_table(
        "filing",
        sa.Column("scheme", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("scheme", name="pk_filing"),
    )
    op.create_table(
        "filed_holding",
        sa.Column("holding_id", sa.Integer(), nullable=False),
        sa.Column("scheme", sa.String(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("shape", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["holding_id"], ["holding.id"], name="fk_filed_holding_holding_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("holding_id", "scheme", name="pk_filed_holding"),
    )
    op.create_table(
        "retake",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("id", "batch_id", "page_id")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("cause", "after", "before")),
        sa.ForeignKeyConstraint(["batch_id"], ["batch.id"], name="fk_retake_batch_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_retake"),
    )


def _weigh_sightings() -> None:
    op.execute(
        "UPDATE sighting SET typed = (source = 'person'),"
        " evidence = CASE WHEN CAST(reasons AS TEXT) <> '[]' THEN 1 WHEN age = 'unknown' THEN 0 ELSE -1 END"
    )
    # Where a person gave the grade, the evidence is what the model had said.
    graded = "SELECT l.sighting_id, l.seen FROM shelf_label l JOIN graded_sample g ON g.subject = l.subject"
    confirm = sa.text("UPDATE sighting SET confirmed = TRUE, evidence = :evidence WHERE id = :id")
    for id_, seen in op.get_bind().execute(sa.text(graded).columns(seen=sa.JSON())).all():
        op.get_bind().execute(confirm, {"id": id_, "evidence": 1 if seen["age"] == "severe" or seen["defects"] else -1})


def _describe_books() -> None:
    rows = op.get_bind().execute(sa.text(NEWEST_SIGHTINGS).columns(seen=sa.JSON())).all()
    books = []
    for _, group in groupby(rows, key=lambda row: (row.batch_id, row.shelf)):
        shelf = list(group)
        ids = [row.book_id for row in shelf]
        for at, row in enumerate(shelf):
            traits = {
                "sure": [row.number.translate(LOOKALIKES)] if row.number else [],
                "barcode": row.barcode,
                "spine": row.seen["spine"] if row.seen and row.seen["whole"] else [],
                "misplaced": bool(row.misplaced),
                "before": ids[max(0, at - 3) : at][::-1],
                "after": ids[at + 1 : at + 4],
            }
            own = {"barcode": row.barcode, "location": row.location, "age": row.age}
            books.append({"book": row.book_id, "stretch": row.batch_id, "traits": traits, **own})
    book = sa.table("book", sa.column("id"), *(sa.column(name, kind) for name, kind, _ in COLUMNS["book"]))
    if books:
        op.get_bind().execute(sa.update(book).where(book.c.id == sa.bindparam("book")), books)

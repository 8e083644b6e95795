"""The issues that were found, one to a row."""

from collections.abc import Iterator, Sequence

from sqlmodel import Session, col, select

from ..store.newspapers.calendar import calendar_of
from ..store.newspapers.tables import BundleSplit, StoredIssue
from ..store.newspapers.titles import KnownTitle
from ..store.tables import Batch
from .sheets import Cell, Sheet

COLUMNS = ("position", "first_page", "last_page", "date", "date_source", "number", "number_source")


def issue_sheet(session: Session, batch_ids: Sequence[int] | None = None) -> Sheet:
    """Of these bundles, or of all."""
    header = ["line", "bundle", "title", *COLUMNS, "supplements", "confidence", "needs_review", "notes"]
    header += ["edition", "supplement_names"]
    return Sheet("Issues", header, list(_rows(session, batch_ids)))


def calendar_sheet(session: Session, title: KnownTitle) -> Sheet:
    header = ["date", "state", "number", "edition", "bundle", "front", "note"]
    rows = [
        [title.described.name_on(one.date), *(getattr(one, name) for name in header)]
        for one in calendar_of(session, title)
    ]
    return Sheet("Calendar", ["title", *header], rows)


def _rows(session: Session, batch_ids: Sequence[int] | None) -> Iterator[list[Cell]]:
    query = (
        select(StoredIssue, Batch, BundleSplit.confidence, BundleSplit.needs_review)
        .join(Batch, col(Batch.id) == StoredIssue.batch_id)
        .join(BundleSplit, col(BundleSplit.batch_id) == Batch.id)
        .order_by(col(Batch.id), col(StoredIssue.position))
    )
    for issue, batch, confidence, held in session.exec(
        query.where(col(Batch.id).in_(batch_ids)) if batch_ids else query
    ):
        found = [getattr(issue, column) for column in COLUMNS]
        supplements, notes = " ".join(map(str, issue.supplements)), " ".join(issue.notes)
        names = issue.edition, "; ".join(filter(None, issue.supplement_names))
        yield [
            batch.line,
            batch.name,
            batch.facts.title,
            *found,
            supplements,
            round(confidence, 4),
            held,
            notes,
            *names,
        ]

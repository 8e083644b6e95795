"""Finds bundles again, finished or not."""

from contextlib import suppress

from sqlalchemy import ColumnElement, and_, or_
from sqlmodel import Session, col, select

from ...core.dates import typed_date
from ...core.errors import BadInput
from ...core.settings import Settings
from ...core.settings.titles import comparable_name
from ..tables import Batch
from .tables import BundleSplit, StoredIssue
from .titles import known_titles

_MOST_WORDS = 12
_LONGEST_DATE = 3  # words, as in 22 November 1962


def search_bundles(session: Session, settings: Settings, text: str, *, before: int = 0, most: int = 50) -> list[Batch]:
    """Newest first. Each word must be in the bundle's name or its title's. The last may be an issue's date."""
    names = {
        comparable_name(" ".join([title.code, *title.described.names])): title.keys
        for title in known_titles(session, settings)
    }

    def named(words: list[str]) -> list[ColumnElement[bool]]:
        keys = (
            [key for name in names if comparable_name(word) in name and comparable_name(word) for key in names[name]]
            for word in words
        )
        return [
            or_(col(Batch.name).icontains(word, autoescape=True), col(BundleSplit.title).in_(titles))
            for word, titles in zip(words, keys, strict=True)
        ]

    words = text.split()[:_MOST_WORDS]
    ways = [and_(True, *named(words))]
    for start in range(max(0, len(words) - _LONGEST_DATE), len(words)):
        with suppress(BadInput):
            ways.append(and_(_has_issue_of(typed_date(" ".join(words[start:]))), *named(words[:start])))
    query = select(Batch).outerjoin(BundleSplit).where(Batch.kind == "newspapers", or_(*ways))
    query = query.where(Batch.id < before) if before else query
    return list(session.exec(query.order_by(col(Batch.id).desc()).limit(most)))


def _has_issue_of(date: str) -> ColumnElement[bool]:
    """A month finds the issues of its days, and a day the issue of its month."""
    within = or_(col(StoredIssue.date).startswith(date), col(StoredIssue.date) == date[: len("1962-11")])
    return col(Batch.id).in_(select(StoredIssue.batch_id).where(within))

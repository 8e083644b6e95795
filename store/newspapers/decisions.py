"""What decisions about newspapers change."""

from pydantic import TypeAdapter
from sqlmodel import Session

from ...core.results.newspapers import Issue
from ..decisions import DecisionChange, DecisionKind
from . import calendar, corrections
from .bundles import proposed, settle

_ISSUES = TypeAdapter(list[Issue])


def _settle_bundle(session: Session, change: DecisionChange) -> None:
    """An undo brings back the issues as they were before, unless the pages have changed since."""
    if not (change.batch_id and (row := proposed(session, change.batch_id))):
        return
    if change.before and change.before["contents"] == row.contents and change.before["doubts"] is not None:
        row.date_doubts = change.before["doubts"]
        settle(session, row, _ISSUES.validate_python(change.before["issues"]))
    else:
        settle(session, row)


KINDS = {corrections.KIND: DecisionKind(_settle_bundle, steps=("date",), releases=True), calendar.KIND: DecisionKind()}

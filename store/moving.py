"""A batch that has turned up on another line, or whose line was renamed."""

from sqlalchemy import delete
from sqlmodel import Session, col

from ..core.settings.lines import Line
from . import ledger, progress
from .newspapers.tables import BundleSplit, StoredIssue
from .tables import Batch, Job


def move_to_line(session: Session, batch: Batch, line: Line, former: Line | None) -> None:
    """It keeps its results, decisions and deliveries. Only what the new line does otherwise is done again."""
    again = [step for step in line.steps if step not in batch.steps]
    if former and former.language != line.language and not batch.facts.language:
        again += ["read", "labels"]
    if "split" in batch.steps and "split" not in line.steps:
        for table in (StoredIssue, BundleSplit):
            session.exec(delete(table).where(col(table.batch_id) == batch.id))
        again.append("deliver")
    for step in (batch.doubts or {}).keys() - set(line.steps):
        progress.ask_for_review(session, batch.id, None, step)
    batch.kind, batch.steps, batch.quiet = line.kind, line.steps, False
    ledger.drop(session, col(Job.batch_id) == batch.id, col(Job.step).not_in(batch.steps))
    ledger.move(session, batch)
    progress.redo(session, batch.id, *again)

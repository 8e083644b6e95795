"""A person's word that no more pages will come."""

from sqlmodel import Session

from .. import progress
from ..decisions import DecisionChange, DecisionKind, decide

KIND = "complete"


def declare_complete(session: Session, batch_id: int, *, who: str) -> None:
    before = {"complete": progress.lock(session, batch_id).complete}
    decide(session, KIND, str(batch_id), {"complete": True}, who=who, batch_id=batch_id, before=before)


def _apply(session: Session, change: DecisionChange) -> None:
    if change.batch_id:
        batch = progress.lock(session, change.batch_id)
        batch.complete = change.before["complete"] if change.before else change.standing is not None


KINDS = {KIND: DecisionKind(_apply, releases=True)}

"""A person's word that no more pages will come."""

from sqlmodel import Session

from .. import arrangement, progress
from ..decisions import DecisionChange, DecisionKind, decide

KIND = "complete"


def declare_complete(session: Session, batch_id: int, *, who: str) -> None:
    """It also answers what `arrange` has asked about the batch's files."""
    before = {"complete": progress.lock(session, batch_id).complete}
    value = {"complete": True, "files": arrangement.asked_about(session, batch_id)}
    decide(session, KIND, str(batch_id), value, who=who, batch_id=batch_id, before=before)


def _apply(session: Session, change: DecisionChange) -> None:
    if change.batch_id:
        batch = progress.lock(session, change.batch_id)
        batch.complete = change.before["complete"] if change.before else change.standing is not None
        if said := change.replaced if change.before else change.standing:
            arrangement.answer(session, batch, said.value.get("files", ()), confirmed=not change.before)


KINDS = {KIND: DecisionKind(_apply, releases=True)}

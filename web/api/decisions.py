"""Who decided what, and taking it back."""

import datetime as dt
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...store import undoing
from ...store.desk import queries
from ...store.tables import Decision
from ..access import Reviewer, TheStore
from .common import PAGE_SIZE, After, Id, Limit, Listing, listing

router = APIRouter(prefix="/decisions", tags=["Decisions"])


class DecisionView(BaseModel):
    id: int
    kind: str
    subject: str
    version: int
    value: dict[str, Any]
    batch_id: int | None
    who: str
    at: dt.datetime
    act: str = Field(description="Shared by decisions that were made together, and are undone together.")
    restores: int | None = Field(description="For an undo or a redo: the version that stands again, or 0 for none.")
    undone_by: int | None = Field(description="The id of the decision that took this one back.")


def _views(decisions: list[Decision]) -> list[DecisionView]:
    return [DecisionView.model_validate(decision, from_attributes=True) for decision in decisions]


@router.get("")
def list_decisions(
    store: TheStore, batch_id: Id | None = None, after: After = 0, limit: Limit = PAGE_SIZE
) -> Listing[DecisionView]:
    """Who decided what and when, newest first."""
    with store.read() as session:
        found = queries.latest_decisions(session, batch_id, before=after, most=limit + 1)
    return listing(_views(found), limit, lambda decision: decision.id)


@router.post("/undo")
def undo_decision(
    store: TheStore, person: Reviewer, batch_id: Id | None = None, decision_id: Id | None = None
) -> list[DecisionView]:
    """Take back a decision of your own: this one, or else your last. What it released is withdrawn."""
    with store.write() as session:
        return _views(undoing.undo(session, who=person.name, batch_id=batch_id, decision_id=decision_id))


@router.post("/redo")
def redo_decision(
    store: TheStore, person: Reviewer, batch_id: Id | None = None, decision_id: Id | None = None
) -> list[DecisionView]:
    """Make a decision that you have undone stand again: this one, or the one that you undid last."""
    with store.write() as session:
        return _views(undoing.redo(session, who=person.name, batch_id=batch_id, decision_id=decision_id))

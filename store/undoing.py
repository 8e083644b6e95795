"""Undo and redo, for every kind of decision. A person takes back only their own, and only while it still stands."""

from collections.abc import Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from ..core.errors import BadInput, Conflict, NotFound
from . import progress
from .decisions import DecisionChange, append, check_seen, history, standing_of, take_effect
from .delivery.recalls import recall
from .tables import Batch, Decision

IS_ORIGINAL = col(Decision.restores).is_(None)  # neither an undo nor a redo
DECISIONS_SEARCHED = 2000  # for a person's latest acts, so that a long history costs nothing


def last_decision(session: Session, who: str, batch_id: int | None = None) -> Decision | None:
    """The person's newest decision that they have not undone, anywhere or in one batch."""
    query = select(Decision).where(Decision.who == who, IS_ORIGINAL, col(Decision.undone_by).is_(None))
    query = query.where(Decision.batch_id == batch_id) if batch_id else query
    return session.exec(query.order_by(col(Decision.id).desc()).limit(1)).first()


def last_undone(session: Session, who: str, batch_id: int | None = None) -> Decision | None:
    """What the person undid last, unless they have decided something new since."""
    theirs = [col(Decision.who) == who, *([col(Decision.batch_id) == batch_id] if batch_id else [])]
    newest = select(func.max(Decision.id)).where(*theirs, IS_ORIGINAL).correlate(None).scalar_subquery()
    query = select(Decision).where(*theirs, col(Decision.undone_by) > newest)
    return session.exec(query.order_by(col(Decision.undone_by).desc()).limit(1)).first()


def latest_acts(session: Session, who: str, most: int) -> list[tuple[Decision, int, str | None]]:
    """Newest first: each act's first decision, how many it has, and the name of the first one's batch."""
    newest = select(Decision.id, Decision.act).where(Decision.who == who, IS_ORIGINAL).order_by(col(Decision.id).desc())
    some = newest.limit(DECISIONS_SEARCHED).subquery()
    acts = select(func.min(some.c.id).label("first"), func.count().label("size")).group_by(some.c.act).subquery()
    query = select(Decision, acts.c.size, col(Batch.name)).join(acts, acts.c.first == Decision.id).outerjoin(Batch)
    return list(session.exec(query.order_by(col(Decision.id).desc()).limit(most)))


def undo(session: Session, *, who: str, batch_id: int | None = None, decision_id: int | None = None) -> list[Decision]:
    """Take back the person's last act, or the one with this decision in it, and return its decisions."""
    last = _own(session, who, decision_id) if decision_id else last_decision(session, who, batch_id)
    if not last or last.undone_by:
        raise BadInput("You have nothing to undo.")
    return _undo(session, last)


def undo_on(session: Session, kind: str, subject: str, *, who: str, seen: int | None = None) -> list[Decision]:
    """Take back what stands about this subject, with all that was decided together with it."""
    rows = history(session, kind, subject)
    check_seen(rows, seen)
    if not (stands := standing_of(rows)):
        raise BadInput("There is nothing to undo here.")
    return _undo(session, _own(session, who, stands.id))


def redo(session: Session, *, who: str, batch_id: int | None = None, decision_id: int | None = None) -> list[Decision]:
    """Take back the person's last undo, or that of this decision, and return the decisions that stand again."""
    last = _own(session, who, decision_id) if decision_id else last_undone(session, who, batch_id)
    if not (last and last.undone_by):
        raise BadInput("You have nothing to redo.")
    act = _locked_act(session, last)
    for decision in act:
        rows = history(session, decision.kind, decision.subject)
        _restore(session, decision, rows, expected=_replaced_by(decision, rows), restored=decision)
        decision.undone_by = None
    return act


def _own(session: Session, who: str, decision_id: int) -> Decision:
    decision = session.get(Decision, decision_id)
    if decision is None or decision.restores is not None:
        raise NotFound(f"There is no decision {decision_id} to take back. `folioline decisions list` shows them.")
    if decision.who != who:
        raise Conflict(f"{decision.who} decided this, and only they can undo it. To change it, decide again.")
    return decision


def _undo(session: Session, last: Decision) -> list[Decision]:
    act = _locked_act(session, last)
    for decision in reversed(act):
        rows = history(session, decision.kind, decision.subject)
        decision.undone_by = _restore(session, decision, rows, expected=decision, restored=_replaced_by(decision, rows))
        if decision.batch_id and decision.delivered is not None:
            recall(session, decision.batch_id, keeping=decision.delivered)
    return act


def _locked_act(session: Session, one: Decision) -> list[Decision]:
    act = list(session.exec(select(Decision).where(Decision.act == one.act, IS_ORIGINAL).order_by(col(Decision.id))))
    # Always in one order, so that two people with overlapping acts cannot deadlock.
    for batch_id in sorted({decision.batch_id for decision in act if decision.batch_id}):
        progress.take_turn(session, batch_id)
    return act


def _replaced_by(decision: Decision, rows: Sequence[Decision]) -> Decision | None:
    return standing_of([row for row in rows if row.version < decision.version])


def _restore(
    session: Session, decision: Decision, rows: list[Decision], *, expected: Decision | None, restored: Decision | None
) -> int:
    """Make `restored` stand in place of `expected`, and return the id of the row that records it."""
    if standing_of(rows) is not expected:
        last = rows[-1]
        raise Conflict(f"{last.who} changed this at {last.at:%H:%M} UTC, so it stays. To change it, decide again.")
    record = Decision(
        **decision.model_dump(include={"kind", "subject", "batch_id", "who"}),
        value=restored.value if restored else {},
        restores=restored.version if restored else 0,
    )
    append(session, record, rows)
    before = None if restored is decision else decision.before
    take_effect(session, decision.kind, DecisionChange(decision.subject, decision.batch_id, restored, expected, before))
    return record.id

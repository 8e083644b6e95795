"""What people settled: who, when and what, kept apart from results so that reprocessing never touches it."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from ..core.errors import Conflict
from .tables import Decision


def decide(
    session: Session,
    kind: str,
    subject: str,
    value: dict[str, Any],
    *,
    who: str,
    seen: int | None = None,
    batch_id: int | None = None,
) -> Decision:
    """Record a decision. `seen` is the version that the person was looking at: 0 for none, None not to check."""
    last = standing(session, kind, subject)
    if last and seen is not None and seen != last.version:
        raise Conflict(f"{last.who} changed this at {last.at:%H:%M} UTC. Reload to see it, then decide again.")
    version = last.version + 1 if last else 1
    decision = Decision(
        kind=kind, subject=subject, version=version, value=to_jsonable_python(value), batch_id=batch_id, who=who
    )
    session.add(decision)
    try:
        session.flush()
    except IntegrityError as error:
        raise Conflict("Somebody else changed this a moment ago. Reload to see it, then decide again.") from error
    return decision


def history(session: Session, kind: str, subject: str) -> list[Decision]:
    """Oldest first."""
    query = select(Decision).where(Decision.kind == kind, Decision.subject == subject)
    return list(session.exec(query.order_by(col(Decision.version))))


def standing(session: Session, kind: str, subject: str) -> Decision | None:
    return standing_for(session, kind, [subject]).get(subject)


def standing_for(session: Session, kind: str, subjects: Iterable[str]) -> dict[str, Decision]:
    query = select(Decision).where(Decision.kind == kind, col(Decision.subject).in_(list(subjects)))
    return {decision.subject: decision for decision in session.exec(query.order_by(col(Decision.version)))}


def standing_in_batch(session: Session, kind: str, batch_id: int) -> dict[str, Decision]:
    query = select(Decision).where(Decision.kind == kind, Decision.batch_id == batch_id)
    return {decision.subject: decision for decision in session.exec(query.order_by(col(Decision.version)))}

"""What people settled: who, when and what, kept apart from results so that reprocessing never touches it.

A feature says what a decision is about (its kind and subject) and what it changes (a `DecisionKind`, listed under
`KINDS` in `store/<feature>/decisions.py`). Deciding, undoing and redoing all go through that one description.
What one person decides in one transaction is one act, which `store.undoing` takes back as a whole.
"""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import ColumnElement
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from ..core.errors import Conflict
from . import progress
from .delivery.recalls import delivered_while_held
from .tables import Decision


@dataclass(frozen=True)
class DecisionChange:
    """What stands about a subject has changed, by a decision, an undo or a redo."""

    subject: str
    batch_id: int | None
    standing: Decision | None  # None: as if nobody had ever decided
    replaced: Decision | None
    before: dict[str, Any] | None  # on an undo, what was given to `decide` under this name


@dataclass(frozen=True)
class DecisionKind:
    """What a kind of decision changes. It all happens in the decision's transaction, with its batch locked."""

    apply: Callable[[Session, DecisionChange], None] | None = None  # brings stored rows in line, or raises to refuse
    steps: tuple[str, ...] = ()  # batch steps that are run again, with those that build on them
    releases: bool = False  # it can lift a hold, so undoing it withdraws what has been delivered since


@cache
def kinds() -> dict[str, DecisionKind]:
    features = sorted(module.parent.name for module in Path(__file__).parent.glob("*/decisions.py"))
    modules = [import_module(f".{feature}.decisions", __package__) for feature in features]
    return {name: kind for module in modules for name, kind in module.KINDS.items()}


def decide(
    session: Session,
    kind: str,
    subject: str,
    value: dict[str, Any],
    *,
    who: str,
    seen: int | None = None,
    batch_id: int | None = None,
    before: dict[str, Any] | None = None,
) -> Decision:
    """Record and apply a decision. `seen` is the version that the person saw: 0 for none, None not to check.

    `before` is whatever `apply` overwrites that is no decision, such as a model's verdict. An undo hands it back.
    """
    batch = progress.lock(session, batch_id) if batch_id else None
    earlier = history(session, kind, subject)
    check_seen(earlier, seen)
    decision = Decision(
        kind=kind,
        subject=subject,
        value=to_jsonable_python(value),
        batch_id=batch_id,
        who=who,
        before=to_jsonable_python(before),
        delivered=delivered_while_held(session, batch) if batch and kinds()[kind].releases else None,
    )
    append(session, decision, earlier)
    take_effect(session, kind, DecisionChange(subject, batch_id, decision, standing_of(earlier), None))
    return decision


def check_seen(earlier: list[Decision], seen: int | None) -> None:
    """What was undone in between does not count: the person saw what stands."""
    stands = standing_of(earlier)
    if earlier and seen not in (None, earlier[-1].version, stands.version if stands else 0):
        last = earlier[-1]
        raise Conflict(f"{last.who} changed this at {last.at:%H:%M} UTC. Reload to see it, then decide again.")


def append(session: Session, decision: Decision, earlier: list[Decision]) -> None:
    decision.version = earlier[-1].version + 1 if earlier else 1
    decision.act = session.info.setdefault(("act", decision.who), uuid.uuid4().hex)
    session.add(decision)
    try:
        session.flush()
    except IntegrityError as error:
        raise Conflict("Somebody else changed this a moment ago. Reload to see it, then decide again.") from error


def take_effect(session: Session, kind: str, change: DecisionChange) -> None:
    effects = kinds()[kind]
    if change.batch_id and effects.steps:
        progress.forget(session, progress.lock(session, change.batch_id), *effects.steps)
    if effects.apply:
        effects.apply(session, change)
    if change.batch_id:
        progress.advance(session, progress.lock(session, change.batch_id))


def history(session: Session, kind: str, subject: str) -> list[Decision]:
    """Oldest first, with each undo and redo."""
    return _histories(session, kind, col(Decision.subject) == subject).get(subject, [])


def standing_of(rows: list[Decision]) -> Decision | None:
    """Of one subject's history. After an undo or a redo it is the very decision that stands again."""
    if not rows or rows[-1].restores is None:
        return rows[-1] if rows else None
    return next((row for row in rows if row.version == rows[-1].restores), None)


def standing(session: Session, kind: str, subject: str) -> Decision | None:
    return standing_of(history(session, kind, subject))


def standing_for(session: Session, kind: str, subjects: Iterable[str]) -> dict[str, Decision]:
    return _standing(session, kind, col(Decision.subject).in_(list(subjects)))


def standing_in_batch(session: Session, kind: str, batch_id: int) -> dict[str, Decision]:
    return _standing(session, kind, col(Decision.batch_id) == batch_id)


def _standing(session: Session, kind: str, which: ColumnElement[bool]) -> dict[str, Decision]:
    histories = _histories(session, kind, which).items()
    return {subject: stands for subject, rows in histories if (stands := standing_of(rows))}


def _histories(session: Session, kind: str, which: ColumnElement[bool]) -> dict[str, list[Decision]]:
    histories: dict[str, list[Decision]] = {}
    for decision in session.exec(select(Decision).where(Decision.kind == kind, which).order_by(col(Decision.version))):
        histories.setdefault(decision.subject, []).append(decision)
    return histories

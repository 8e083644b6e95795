"""Running totals for metrics, and revisions that tell a process when its cached references are stale."""

import secrets
from collections.abc import Mapping
from functools import cache

from sqlalchemy import TextClause, text
from sqlmodel import Session, select

from .database import upsert
from .tables import Counter


def add(session: Session, amounts: Mapping[tuple[str, str], float]) -> None:
    """Add to counters, each given by name and label, as the transaction ends."""
    pending = session.info.setdefault("counters", {})
    for key, amount in amounts.items():
        pending[key] = pending.get(key, 0) + amount


def flush(session: Session) -> None:
    """All at once and in one order, so that transactions neither deadlock on these rows nor hold them long."""
    if pending := session.info.pop("counters", None):
        session.flush()
        _write(session, pending)


def _write(session: Session, amounts: Mapping[tuple[str, str], float]) -> None:
    values = (value for key, amount in sorted(amounts.items()) for value in (*key, amount))
    session.connection().execute(_adding(len(amounts)), {f"v{place}": value for place, value in enumerate(values)})


@cache
def _adding(rows: int) -> TextClause:
    """One statement for all rows. SQLAlchemy would compile its own form of this anew each time."""
    values = ", ".join(f"(:v{first}, :v{first + 1}, :v{first + 2})" for first in range(0, 3 * rows, 3))
    return text(
        f"INSERT INTO counter (name, label, value) VALUES {values}"
        " ON CONFLICT (name, label) DO UPDATE SET value = counter.value + excluded.value"
    )


def totals(session: Session, name: str) -> dict[str, float]:
    return dict(session.exec(select(Counter.label, Counter.value).where(Counter.name == name)).all())


def revise(session: Session, subject: str) -> None:
    """Say that something which workers cache, such as the stamp catalogue, has changed.

    This is written at once, so transactions that revise one subject take turns from here on.
    """
    _write(session, {("revision", subject): 1})


def revision(session: Session, subject: str) -> int:
    return int(totals(session, "revision").get(subject, 0))


def observe_confidence(session: Session, step: str, confidence: float) -> None:
    """Feed the metric that shows whether a step's results are drifting."""
    add(session, {("confidence_sum", step): confidence, ("confidence_count", step): 1})


def installation(session: Session) -> str:
    """A random name for this database, which keeps its queues apart from others' on a shared broker."""
    drawn = {"name": "installation", "label": "", "value": secrets.randbits(48)}
    session.exec(upsert(session, Counter).values(drawn).on_conflict_do_nothing())
    return f"{int(totals(session, 'installation')['']):012x}"

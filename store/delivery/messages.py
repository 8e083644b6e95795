"""The outbox of webhook messages: addressing, claiming and retrying them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from .. import counters
from ..database import Clock
from .tables import Message

MINUTE = 60
HOUR = 3600
# Seconds between attempts, three days in all: the schedule that the Standard Webhooks specification suggests.
PAUSES = (5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
CLAIM_SECONDS = 60  # after this, a message whose sender died is sent again
ADDRESSED_AT_ONCE = 500


class MessageBacklog(NamedTuple):
    endpoint: str
    waiting: int
    given_up: int
    error: str | None  # of its newest message that failed


def has_unaddressed(session: Session) -> bool:
    return session.exec(select(Message.id).where(col(Message.endpoint).is_(None)).limit(1)).first() is not None


def address(session: Session, wishes: Mapping[str, Collection[str]]) -> None:
    """Replace new events by a message for each endpoint that wants their type."""
    new = select(Message).where(col(Message.endpoint).is_(None)).order_by(col(Message.id)).limit(ADDRESSED_AT_ONCE)
    time = session.exec(select(Clock())).one()
    for event in session.exec(new.with_for_update()).all():  # a second host waits, which keeps the order
        fields = event.model_dump(include={"key", "type", "batch_id", "data", "at"})
        session.add_all(Message(**fields, endpoint=name, due=time) for name in wishes if event.type in wishes[name])
        session.delete(event)


def next_due(session: Session, endpoint: str) -> Message | None:
    """A message waits for the earlier ones of its batch, until they are taken or given up."""
    earlier = aliased(Message)
    ahead = select(earlier.id).where(earlier.endpoint == endpoint, earlier.batch_id == Message.batch_id)
    ahead = ahead.where(earlier.id < Message.id, col(earlier.due).is_not(None))
    due = select(Message).where(Message.endpoint == endpoint, col(Message.due) <= Clock(), ~ahead.exists())
    return session.exec(due.order_by(col(Message.due), col(Message.id)).limit(1)).first()


def claim(session: Session, message: Message) -> bool:
    """False if another sender was quicker."""
    mine = update(Message).where(col(Message.id) == message.id, col(Message.due) == message.due)
    return bool(session.connection().execute(mine.values(due=Clock() + CLAIM_SECONDS)).rowcount)


def sent(session: Session, message: Message) -> None:
    session.exec(delete(Message).where(col(Message.id) == message.id))
    if path := message.data.get("path"):  # what was given up about this folder would mislead if it were retried now
        outdated = col(Message.id) < message.id, col(Message.data)["path"].as_string() == path
        session.exec(delete(Message).where(*_beside(message), *outdated))
    counters.add(session, {("webhooks", "sent"): 1})


def _beside(message: Message) -> tuple[ColumnElement[bool], ...]:
    return col(Message.endpoint) == message.endpoint, col(Message.batch_id) == message.batch_id


def failed(session: Session, message: Message, error: str, *, not_before: float = 0, hopeless: bool = False) -> None:
    """Count an attempt. The last one, or a hopeless one, gives the message up until `retry`."""
    final = hopeless or message.attempts >= len(PAUSES)
    due = None if final else Clock() + max(PAUSES[message.attempts], min(not_before, PAUSES[-1]))
    values = {"attempts": message.attempts + 1, "due": due, "error": error}
    session.exec(update(Message).where(col(Message.id) == message.id).values(values))
    if not final:  # so that the search for the next one need not pass over all that wait behind it
        session.exec(update(Message).where(*_beside(message), col(Message.id) > message.id).values(due=due))
    counters.add(session, {("webhooks", "given_up" if final else "refused"): 1})


def retry(session: Session, endpoint: str) -> int:
    """Make an endpoint's messages due now, and return how many there are."""
    afresh = update(Message).where(col(Message.endpoint) == endpoint).values(attempts=0, due=Clock())
    return session.connection().execute(afresh).rowcount


def discard(session: Session, endpoint: str) -> int:
    return session.connection().execute(delete(Message).where(col(Message.endpoint) == endpoint)).rowcount


def backlog(session: Session) -> list[MessageBacklog]:
    failure = func.max(Message.id).filter(col(Message.error).is_not(None))
    query = select(Message.endpoint, func.count(col(Message.due)), func.count(), failure)
    rows = session.exec(query.group_by(col(Message.endpoint))).all()
    # A message may be sent, and so gone, before its error is fetched.
    lasts = col(Message.id).in_([last for *_, last in rows])
    errors = dict(session.exec(select(Message.id, Message.error).where(lasts)).all())
    return [
        MessageBacklog(endpoint, waiting, total - waiting, errors.get(last))
        for endpoint, waiting, total, last in rows
        if endpoint is not None
    ]

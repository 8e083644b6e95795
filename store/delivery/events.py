"""Events for webhooks. Each is stored in the transaction that causes it, so it is sent if and only if that commits."""

import uuid

from sqlmodel import Session

from ...core.settings.delivery import EventType
from ..tables import Batch
from .tables import Message


def announce(session: Session, event: EventType, batch: Batch, **details: object) -> None:
    """One insert. The details may hold dates, boxes and dataclasses."""
    data = {"line": batch.line, "batch": batch.name, "batch_id": batch.id, "batch_uid": batch.uid, **details}
    session.add(Message(key=f"msg_{uuid.uuid4().hex}", type=event, batch_id=batch.id, data=data))

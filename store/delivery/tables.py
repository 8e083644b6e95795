"""Deliveries, and the outbox of webhook messages."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON, Double, Index, UniqueConstraint
from sqlmodel import Field

from ..tables import NEVER_REUSE_IDS, Row, now


class Delivery(Row, table=True):
    """An issue or volume that was put in the outbox. It stays on record when an ingest takes the folder away."""

    __table_args__ = (UniqueConstraint("batch_id", "name"),)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE")
    line: str = Field(sa_column_kwargs={"server_default": ""})  # the batch's at that time
    name: str  # of its folder in outbox/<line>
    fingerprint: str  # of everything that it was made from
    revision: int = 1
    pages: int
    contents: list[str] | None = Field(default=None, sa_type=JSON)  # of its pages in order; unknown for the oldest
    identity: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # key and identifiers, for the receipt
    formats: list[str] = Field(sa_type=JSON)
    delivered_at: dt.datetime = Field(default_factory=now)


class Message(Row, table=True):
    """An event on its way to one endpoint. The row goes when the endpoint has taken it."""

    __tablename__ = "webhook_message"
    __table_args__ = (Index(None, "endpoint", "due"), Index(None, "endpoint", "batch_id", "id"), NEVER_REUSE_IDS)

    key: str  # the webhook-id, by which a receiver knows a repeat
    type: str
    batch_id: int | None = None  # one batch's messages are sent in order
    data: dict[str, Any] = Field(sa_type=JSON)
    at: dt.datetime = Field(default_factory=now)
    endpoint: str | None = None  # None until a sender has addressed it
    due: float | None = Field(
        default=None, sa_type=Double
    )  # on the database's clock; None once addressed means given up
    attempts: int = 0
    error: str | None = None

"""One row for each scan that was looked at."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class StoredScan(SQLModel, table=True):
    __tablename__ = "scan"

    page_id: int = Field(
        primary_key=True, foreign_key="page.id", ondelete="CASCADE", sa_column_kwargs={"autoincrement": False}
    )
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    content: str  # the page's when it was looked at: after a rescan the row counts for nothing
    version: str
    holds: bool = Field(index=True)  # it has a fault that needs a person
    final: bool  # it was judged with the whole batch, and not just with the scans before it
    verdict: dict[str, Any] = Field(sa_type=JSON)  # a CheckedScan, with the correction that every step uses
    look: dict[str, Any] = Field(sa_type=JSON)  # a ScanLook, but for its sketch
    sketch: bytes

"""Catalogue records, minted identifiers, and the calendars of newspapers."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel


class KeptRecord(SQLModel, table=True):
    """A batch's catalogue record as it was last read, for when its folder or the catalogue is away."""

    __tablename__ = "kept_record"

    batch_id: int = Field(
        primary_key=True, foreign_key="batch.id", ondelete="CASCADE", sa_column_kwargs={"autoincrement": False}
    )
    query: str | None = None  # by which the catalogue gave it; None if it lay in the batch
    record: dict[str, Any] = Field(sa_type=JSON)


class ItemIdentity(SQLModel, table=True):
    """An issue or volume, whatever it is called. The row stays when a correction does away with the issue."""

    __tablename__ = "item_identity"

    key: str = Field(primary_key=True)
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    pages: list[str] = Field(sa_type=JSON)  # their contents when it was last delivered
    occasion: str | None = None  # its date and edition then, or `volume`


class MintedIdentifier(SQLModel, table=True):
    __tablename__ = "minted_identifier"

    value: str = Field(primary_key=True)
    kind: str
    key: str = Field(foreign_key="item_identity.key", ondelete="CASCADE", index=True)


class ListedIssue(SQLModel, table=True):
    """A delivered issue, as the files of its title and its year list it."""

    __tablename__ = "calendar_entry"
    __table_args__ = (Index(None, "calendar", "year"),)

    batch_id: int = Field(primary_key=True, foreign_key="batch.id", ondelete="CASCADE")
    name: str = Field(primary_key=True)  # the delivery's
    calendar: str  # the name of the title's folder
    year: str
    date: str | None = None
    edition_order: int
    label: str
    path: str  # from the outbox to the package's files, ending in a slash
    formats: list[str] = Field(sa_type=JSON)
    record: dict[str, Any] = Field(sa_type=JSON)  # of the title

"""One row for each page that was read. The search index over `terms` is built by its own migration."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class PageText(SQLModel, table=True):
    __tablename__ = "page_text"

    page_id: int = Field(
        primary_key=True, foreign_key="page.id", ondelete="CASCADE", sa_column_kwargs={"autoincrement": False}
    )
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    model: str  # the engine
    version: str
    confidence: float
    legible: bool = Field(index=True)
    terms: str  # the words as they are searched, with a space before and after each
    # These three let a search show its hits without parsing the reading, which is over 1 MB for a broadsheet.
    words: str  # as printed, one on each line
    boxes: bytes  # four integers for each word
    spans: bytes  # two for each term: the first word that it is made of, and the one after the last
    reading: dict[str, Any] = Field(sa_type=JSON)  # a Reading; last, since it is by far the largest

"""An owner has marks, a mark has reference images, and a page has impressions."""

import datetime as dt
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import AutoString, Field, SQLModel

from ...core.geometry import Box
from ...core.results.stamps import MarkKind
from ..tables import NEVER_REUSE_IDS, Row, now


class Owner(Row, table=True):
    name: str = Field(unique=True)
    search_key: str = ""


class Mark(Row, table=True):
    """One stamp, as a thing that somebody had cut."""

    __table_args__ = (NEVER_REUSE_IDS,)

    label: str = Field(unique=True)
    owner_id: int | None = Field(default=None, foreign_key="owner.id", index=True)
    search_key: str = ""
    kind: MarkKind | None = Field(default=None, sa_type=AutoString)  # None where nobody has said
    used_from: int | None = None  # years
    used_until: int | None = None
    notes: str = ""
    details: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # the catalogue's further columns
    created_at: dt.datetime = Field(default_factory=now)


class StampPicture(Row):
    """A kept crop, and what the models made of it."""

    crop: str  # the key of a derived file
    ink: bytes
    embedding: bytes
    version: str  # of the models that made the ink and the embedding

    @staticmethod
    def of_crop(crop: str) -> StampPicture:
        """Without ink and embedding, which are made from the crop when they are next needed."""
        return StampPicture(crop=crop, ink=b"", embedding=b"", version="")


PICTURE_COLUMNS = ("crop", "ink", "embedding", "version")


class Reference(StampPicture, table=True):
    __tablename__ = "stamp_reference"
    __table_args__ = (UniqueConstraint("mark_id", "source"), Index(None, "version"), NEVER_REUSE_IDS)

    mark_id: int = Field(foreign_key="mark.id", ondelete="CASCADE")
    source: str = Field(index=True)  # the SHA-256 of an imported file, or the subject of a confirmed impression
    seeks_lookalikes: bool = Field(default=False, index=True)  # until a `match` job has queued the books with some


class State(StrEnum):
    PENDING = "pending"  # not matched yet
    ACCEPTED = "accepted"  # this and the next two are the matcher's verdicts
    DOUBTFUL = "doubtful"
    UNKNOWN = "unknown"
    CONFIRMED = "confirmed"  # a person said which mark it is
    DISMISSED = "dismissed"  # a person said that it is no stamp


UNSETTLED = (State.PENDING, State.ACCEPTED, State.DOUBTFUL, State.UNKNOWN)
AWAITING_REVIEW = (State.DOUBTFUL, State.UNKNOWN)


class Impression(StampPicture, table=True):
    """A stamp on a page."""

    __table_args__ = (
        UniqueConstraint("page_id", "subject"),
        Index(None, "state", "id"),
        Index(None, "group_id", "batch_id"),
        Index(None, "mark_id", "batch_id"),
        NEVER_REUSE_IDS,
    )

    page_id: int = Field(foreign_key="page.id", ondelete="CASCADE")
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    subject: str = Field(index=True)  # what decisions call it: its batch, its page's content and its box
    x: int
    y: int
    width: int
    height: int
    confidence: float | None = None  # the finder's; None where a person's word put it there
    state: State = Field(default=State.PENDING, sa_type=AutoString)
    mark_id: int | None = Field(default=None, foreign_key="mark.id")  # when accepted or confirmed
    candidates: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)  # as core.results.stamps.Candidate
    rejected: list[int] = Field(default_factory=list, sa_type=JSON)  # marks that a person has ruled out
    group_id: int | None = None  # when unknown: shared by those that look alike
    matcher: str | None = None  # the version that gave the candidates
    decision: int = 0  # the version of the standing decision, to pass as `seen`

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class StampSearch(SQLModel, table=True):
    """That a page has been searched, which a page without stamps could not otherwise show."""

    __tablename__ = "stamp_search"

    page_id: int = Field(primary_key=True, foreign_key="page.id", ondelete="CASCADE")
    version: str = Field(index=True)  # of the finder

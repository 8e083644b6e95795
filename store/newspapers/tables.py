"""What is stored about newspaper bundles."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import AutoString, Field

from ...core.results.newspapers import PageMark, ValueSource
from ..tables import Row, now


class PageEvidence(Row, table=True):
    """What the network saw on a page: all that splitting needs once the master is gone."""

    __tablename__ = "page_evidence"

    page_id: int = Field(foreign_key="page.id", ondelete="CASCADE", unique=True)
    model: str
    version: str = Field(index=True)
    data: bytes


class MastheadReading(Row, table=True):
    """What the top of a page says, kept so that a correction does not have every front read again."""

    __tablename__ = "masthead_reading"

    page_id: int = Field(foreign_key="page.id", ondelete="CASCADE", unique=True)
    content: str  # the page's, when it was read
    model: str
    version: str
    found: dict[str, Any] = Field(sa_type=JSON)


class BundleSplit(Row, table=True):
    """The split that the model proposed. `Issue` rows hold the one that stands."""

    __tablename__ = "bundle_split"
    __table_args__ = (Index(None, "title", "confirmed_at"),)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", unique=True)
    model: str
    version: str
    title: str  # bundles that share it learn from each other
    contents: str  # a hash of the pages that were split
    page_ids: list[int] = Field(sa_type=JSON)
    fronts: list[int] = Field(sa_type=JSON)  # this and the next three go by page number
    chances: list[float] = Field(sa_type=JSON)
    marks: list[PageMark | None] = Field(sa_type=JSON)
    doubtful: list[int] = Field(sa_type=JSON)
    confidence: float
    reasons: list[str] = Field(sa_type=JSON)
    date_doubts: list[dict[str, Any]] | None = Field(default=None, sa_type=JSON)  # None until it has been dated
    needs_review: bool = Field(default=False, index=True)  # after people's decisions
    confirmed_at: dt.datetime | None = None


class StoredIssue(Row, table=True):
    """An issue as it stands, people's decisions included."""

    __tablename__ = "issue"
    __table_args__ = (UniqueConstraint("batch_id", "position"),)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE")
    position: int  # within the bundle, from 1
    front_id: int  # the id of its front page, which outlasts renumbering
    front: int
    first_page: int
    last_page: int
    date: str | None = Field(default=None, index=True)
    date_source: ValueSource | None = Field(default=None, sa_type=AutoString)
    number: str | None = None
    number_source: ValueSource | None = Field(default=None, sa_type=AutoString)
    supplements: list[int] = Field(sa_type=JSON)
    supplement_names: list[str | None] = Field(default_factory=list, sa_type=JSON)
    edition: str | None = None
    duplicate: bool = False
    notes: list[str] = Field(sa_type=JSON)


class TrainedSplitter(Row, table=True):
    """Weights from `train pages`. They are kept here so that every host's workers get them."""

    __tablename__ = "trained_splitter"

    version: str  # of the model that they were trained from
    data: bytes
    who: str
    at: dt.datetime = Field(default_factory=now)


class TaughtPage(Row, table=True):
    """The evidence of a front, or of an inner page that passes for one, from `train pages`."""

    __tablename__ = "taught_page"

    version: str
    front: bool
    data: bytes

"""A label is seen on one photo, a sighting is one book in one pass, and a book lasts from pass to pass."""

import datetime as dt
from dataclasses import fields
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, Index
from sqlmodel import AutoString, Field, SQLModel

from ...core.results.shelves import Age, CallNumberSource, Grade, Label, LabelVerdict
from ..tables import NEVER_REUSE_IDS, Row, now

_LABEL = TypeAdapter(Label)


class ShelfPhoto(SQLModel, table=True):
    """What a photo was analysed with."""

    __tablename__ = "shelf_photo"

    page_id: int = Field(foreign_key="page.id", ondelete="CASCADE", primary_key=True)
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    model: str
    version: str
    engine: str | None  # None: no text engine could be had, so the labels are graded but not read
    engine_version: str | None


class ShelfLabel(Row, table=True):
    __tablename__ = "shelf_label"
    __table_args__ = (NEVER_REUSE_IDS,)

    page_id: int = Field(foreign_key="page.id", ondelete="CASCADE", index=True)
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    subject: str  # under which decisions about it are kept; a label found again in the same place has the same
    seen: dict[str, Any] = Field(sa_type=JSON)  # read it through `found`
    crop: str
    sighting_id: int | None = Field(default=None, foreign_key="sighting.id", ondelete="SET NULL", index=True)

    @property
    def found(self) -> Label:
        """As the models saw it, without people's corrections."""
        return _LABEL.validate_python(self.seen)


class Book(Row, table=True):
    """One copy. Beside its newest sighting stands what it is recognised by in the next pass."""

    __table_args__ = (NEVER_REUSE_IDS,)

    line: str
    number: str = Field(default="", index=True)  # its call number, compacted; empty until it has been read surely
    slot: str = Field(default="", index=True)  # its place among the nearest books that have
    sighting_id: int | None = Field(default=None, index=True)


class Sighting(Row, table=True):
    """A book in one pass, however many frames show it. Rows are made anew whenever the pass is put in order."""

    __table_args__ = (NEVER_REUSE_IDS,)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    book_id: int = Field(foreign_key="book.id", ondelete="CASCADE", index=True)
    location: str
    shelf: int  # the run of overlapping frames, from 1
    place: int  # in the pass's walking order, from 1
    walk: bytes  # sorts the sightings of all passes into walking order
    copy_number: int  # how many books with the same call number stand before it
    page_id: int  # this and the next two are of the best view of its label
    label_id: int
    crop: str
    subjects: list[str] = Field(sa_type=JSON)  # of all its labels
    call_number: str
    source: CallNumberSource = Field(sa_type=AutoString)
    confidence: float
    sure: bool
    title: str = ""
    barcode: str = ""
    age: Age = Field(sa_type=AutoString)
    defects: list[str] = Field(sa_type=JSON)
    reasons: list[str] = Field(sa_type=JSON)  # why it needs a new label, if it does
    left: str = ""  # the call numbers of the books beside it
    right: str = ""
    misplaced: bool = False
    belongs_after: str | None = None
    belongs_before: str | None = None

    @property
    def verdict(self) -> LabelVerdict:
        return LabelVerdict(**{field.name: getattr(self, field.name) for field in fields(LabelVerdict)})


class FlagState(StrEnum):
    OPEN = "open"
    REPLACED = "replaced"  # a person says that it has a new label
    DISMISSED = "dismissed"  # a person says that the label will do
    RENEWED = "renewed"  # a later pass saw a fresh label
    WITHDRAWN = "withdrawn"  # the pass that raised it was corrected


class Flag(Row, table=True):
    """A book that needs a new label."""

    __table_args__ = (Index(None, "state", "location", "walk"), Index(None, "state", "walk"), NEVER_REUSE_IDS)

    book_id: int = Field(foreign_key="book.id", ondelete="CASCADE", index=True)
    state: FlagState = Field(default=FlagState.OPEN, sa_type=AutoString)
    reasons: list[str] = Field(sa_type=JSON)
    batch_id: int  # this and the next two are of the newest sighting that called for it
    location: str
    walk: bytes
    version: int = 0  # of the standing decision about it
    raised_at: dt.datetime = Field(default_factory=now)
    closed_at: dt.datetime | None = None
    closed_by: str | None = None


class HoldingRow(Row, table=True):
    __tablename__ = "holding"

    call_number: str
    barcode: str
    title: str
    location: str
    source: str = Field(index=True)  # the name under which it was imported


class NotSeen(Row, table=True):
    """A holding that belongs among the books of a pass and was not recognised. It may be on loan, or just illegible."""

    __tablename__ = "not_seen"

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    call_number: str
    barcode: str  # empty if some other copy of it was seen, since a label does not say which
    title: str
    location: str


class GradedSample(SQLModel, table=True):
    """A confirmed grade. It goes on teaching the grader after its photo is gone."""

    __tablename__ = "graded_sample"

    subject: str = Field(primary_key=True)
    grade: Grade = Field(sa_type=AutoString)
    features: list[float] = Field(sa_type=JSON)
    version: str  # of the features
    crop: str


class Camera(SQLModel, table=True):
    """How fresh paper looks to a camera with a fixed white balance under its lamp."""

    name: str = Field(primary_key=True)
    yellowness: float
    redness: float
    labels: int  # how many it was measured on
    calibrated_at: dt.datetime = Field(default_factory=now)

"""A label is seen on one photo, a sighting is one book in one pass, and a book lasts from pass to pass."""

import datetime as dt
from dataclasses import fields
from enum import StrEnum
from typing import Any, Self

from pydantic import TypeAdapter
from sqlalchemy import JSON, Index
from sqlmodel import AutoString, Field, SQLModel

from ...core.results.shelves import (
    Absence,
    Age,
    CallNumberSource,
    Grade,
    Holding,
    Label,
    LabelVerdict,
    LoanStatus,
    Traits,
)
from ..tables import NEVER_REUSE_IDS, Row, now

VALUES_PER_QUERY = 500  # well under either database's limit
VERDICT_COLUMNS = [field.name for field in fields(LabelVerdict) if field.name not in ("barcode_read", "copies")]
_LABEL = TypeAdapter(Label)
_TRAITS = TypeAdapter(Traits)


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
    number: str = Field(default="", index=True)  # its call number, compacted; until that is sure, the likeliest
    barcode: str = Field(default="", index=True)
    location: str = Field(default="", index=True)  # where it was last seen
    stretch: int = Field(default=0, index=True)  # shared by books that stand together: the first pass that saw them
    traits: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # read it through `known_by`
    age: Age = Field(default="unknown", sa_type=AutoString)  # by all its sightings
    sighting_id: int | None = Field(default=None, index=True)

    @property
    def known_by(self) -> Traits:
        return _TRAITS.validate_python(self.traits)


class Sighting(Row, table=True):
    """A book in one pass, however many frames show it. Rows are made anew whenever the pass is put in order."""

    __table_args__ = (
        Index("ix_sighting_history", "book_id", "batch_id"),
        Index("ix_sighting_confirmed", "confirmed", "book_id"),
        Index("ix_sighting_typed", "typed", "book_id"),
        Index("ix_sighting_location", "location", "batch_id"),
        NEVER_REUSE_IDS,
    )

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    book_id: int = Field(foreign_key="book.id", ondelete="CASCADE")
    location: str
    shelf: int  # the run of overlapping frames, from 1
    place: int  # in the pass's walking order, from 1
    walk: bytes  # sorts the sightings of all passes into walking order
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
    evidence: float = 0.0  # for a new label, or below 0 against: see `evidence.py`
    confirmed: bool = False  # a person gave its age in this pass
    typed: bool = False  # and its call number
    left: str = ""  # the call numbers of the books beside it
    right: str = ""
    misplaced: bool = False
    belongs_after: str | None = None
    belongs_before: str | None = None
    discrepancy: str = ""

    @property
    def verdict(self) -> LabelVerdict:
        return LabelVerdict(**{name: getattr(self, name) for name in VERDICT_COLUMNS})


class FlagState(StrEnum):
    OPEN = "open"
    REPLACED = "replaced"  # a person says that it has a new label
    DISMISSED = "dismissed"  # a person says that the label will do
    RENEWED = "renewed"  # later passes saw a fresh label
    WITHDRAWN = "withdrawn"  # the pass that raised it was corrected, or later ones speak against it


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
    barcode: str = Field(index=True)
    title: str
    location: str
    library: str = ""
    copy_number: str = ""
    status: LoanStatus = Field(default="", sa_type=AutoString)
    source: str = Field(index=True)  # the name under which it was imported


class Filing(SQLModel, table=True):
    """How far the holdings have been filed by a scheme."""

    scheme: str = Field(primary_key=True)
    version: int  # of the rules
    last_id: int = 0


class FiledHolding(SQLModel, table=True):
    """A holding's entry in the index of one scheme."""

    __tablename__ = "filed_holding"
    __table_args__ = (
        Index("ix_filed_holding_key", "scheme", "key"),
        Index("ix_filed_holding_shape", "scheme", "shape"),
    )

    holding_id: int = Field(foreign_key="holding.id", ondelete="CASCADE", primary_key=True)
    scheme: str = Field(primary_key=True)
    key: bytes  # sorts into shelf order
    shape: str  # its call number, compacted, with the characters that look alike made one


class NotSeen(Row, table=True):
    """A holding that belongs among the books of a pass and was not recognised."""

    __tablename__ = "not_seen"

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    call_number: str
    barcode: str  # empty if some other copy of it was seen, since a label does not say which
    title: str
    location: str
    finding: Absence = Field(default="not seen", sa_type=AutoString)

    @classmethod
    def of(cls, batch_id: int, copy: Holding, finding: Absence) -> Self:
        details = {name: getattr(copy, name) for name in ("call_number", "barcode", "title", "location")}
        return cls(batch_id=batch_id, finding=finding, **details)


class Retake(Row, table=True):
    """A stretch of a pass that must be photographed again."""

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", index=True)
    page_id: int  # the blurred frame, or the one after the break
    cause: str  # "blurred" or "no overlap"
    after: str  # the call numbers between which it lies, where they were read
    before: str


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

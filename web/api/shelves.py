"""Shelf photos, their labels, and the list of labels to replace."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from ...core.folders import natural_key
from ...core.geometry import Box
from ...core.results.shelves import Age, CallNumberSource, Defect, Grade, Obstacle
from ...store import undoing
from ...store.shelves import flags, labels, report
from ...store.shelves.tables import Book, Flag, FlagState, Sighting
from ...store.tables import Page
from ..access import Reviewer, TheStore
from .common import PAGE_SIZE, After, AfterName, Deciding, Id, Limit, Line, Listing, Signature, fetch, listing
from .images import PICTURE, Tag, address, kept_file

router = APIRouter(tags=["Shelves"])

FLAG_DECISIONS = {"replaced": flags.mark_replaced, "dismissed": flags.dismiss, "open": flags.reopen}


@dataclass(frozen=True)
class Location:
    name: str
    flagged: int


@dataclass(frozen=True)
class FlagView:
    id: int
    state: FlagState
    reasons: list[str]
    location: str
    call_number: str
    sure: bool  # of the call number; if not, it is the likeliest reading or catalogue entry
    title: str
    left: str  # the call numbers of the books beside it
    right: str
    page_id: int  # the photo that shows it best
    label_id: int
    picture: str
    version: int
    decided: Signature | None


class LabelView(BaseModel):
    id: int
    box: Box
    picture: str
    age: Age
    age_confirmed: bool
    obstacle: Obstacle | None = Field(description="Why the age is unknown.")
    defects: list[Defect]
    text: str = Field(description="The best that is known of the call number.")
    read: str = Field(description="What this photo says.")
    source: CallNumberSource
    confidence: float
    title: str
    misplaced: bool
    belongs_after: str | None
    belongs_before: str | None
    flag_id: int | None = Field(description="Its book's open flag.")
    version: int
    decided_by: str | None
    decided_at: dt.datetime | None


class Grading(Deciding):
    grade: Grade | None = Field(description="Null takes a person's grade back.")


class LabelReading(Deciding):
    text: Line | None = Field(description="Empty takes a person's reading back.")


class Closing(Deciding):
    state: Literal["replaced", "dismissed", "open"]


def label_address(label_id: int, crop: str) -> str:
    return address(f"shelves/labels/{label_id}/crop", crop)


def _flag_view(flag: Flag, book: Sighting) -> FlagView:
    return FlagView(
        **flag.model_dump(include={"id", "reasons", "location", "version"}),
        **book.model_dump(include={"call_number", "sure", "title", "left", "right", "page_id", "label_id"}),
        state=FlagState(flag.state),
        picture=label_address(book.label_id, book.crop),
        decided=Signature(flag.closed_by, flag.closed_at) if flag.closed_by and flag.closed_at else None,
    )


@router.get("/shelves/locations")
def list_locations(store: TheStore, after: AfterName = "", limit: Limit = PAGE_SIZE) -> Listing[Location]:
    """The locations with labels to replace, in walking order."""
    with store.read() as session:
        counts = flags.open_flags_by_location(session)
    later = [name for name in counts if not after or natural_key(name) > natural_key(after)]
    return listing([Location(name, counts[name]) for name in later], limit, lambda location: location.name)


@router.get("/shelves/flags")
def replacement_list(
    store: TheStore,
    location: str | None = None,
    state: FlagState = FlagState.OPEN,
    after: After = 0,
    limit: Limit = PAGE_SIZE,
    closed_since: dt.datetime | None = None,
) -> Listing[FlagView]:
    """The labels to replace, in walking order. `closed_since` adds those that people have dealt with since then."""
    with store.read() as session:
        found = flags.replacement_list(
            session, location=location, state=state, after=after, most=limit + 1, closed_since=closed_since
        )
    return listing([_flag_view(each.flag, each.sighting) for each in found], limit, lambda flag: flag.id)


@router.get("/shelves/flags/{flag_id}")
def get_flag(store: TheStore, flag_id: Id) -> FlagView:
    """One flag, with its book as last seen."""
    with store.read() as session:
        flag = fetch(session, Flag, flag_id)
        return _flag_view(flag, fetch(session, Sighting, session.get_one(Book, flag.book_id).sighting_id or 0))


@router.put("/shelves/flags/{flag_id}/state")
def decide_flag(store: TheStore, flag_id: Id, given: Closing, person: Reviewer) -> FlagView:
    """Mark a label as replaced, say that it will do (`dismissed`), or take that back (`open`)."""
    with store.write() as session:
        FLAG_DECISIONS[given.state](session, flag_id, who=person.name, seen=given.seen)
    return get_flag(store, flag_id)


@router.post("/shelves/flags/{flag_id}/undo")
def undo_on_flag(store: TheStore, flag_id: Id, given: Deciding, person: Reviewer) -> FlagView:
    """Take back the decision that stands, if it is your own. The flag is again as it was before."""
    with store.write() as session:
        undoing.undo_on(session, flags.KIND, str(flag_id), who=person.name, seen=given.seen)
    return get_flag(store, flag_id)


@router.get("/pages/{page_id}/labels")
def labels_of_photo(store: TheStore, page_id: Id) -> list[LabelView]:
    """A photo's labels in shelf order, with the spines that have none."""
    with store.read() as session:
        found = report.labels_of_photo(session, fetch(session, Page, page_id).id)
    return [LabelView(**fields, picture=label_address(fields["id"], fields["crop"])) for fields in found]


@router.put("/shelves/labels/{label_id}/grade", status_code=204)
def correct_grade(store: TheStore, label_id: Id, given: Grading, person: Reviewer) -> None:
    """Confirm or correct a label's grade. The grader learns from it at once, and the list follows."""
    with store.write() as session:
        labels.correct_grade(session, label_id, given.grade, who=person.name, seen=given.seen)


@router.put("/shelves/labels/{label_id}/reading", status_code=204)
def correct_reading(store: TheStore, label_id: Id, given: LabelReading, person: Reviewer) -> None:
    """Give a book's call number. The shelf's order is checked again."""
    with store.write() as session:
        labels.correct_reading(session, label_id, given.text, who=person.name, seen=given.seen)


@router.get("/shelves/labels/{label_id}/crop.png", **PICTURE)
def label_picture(store: TheStore, label_id: Id, v: Tag = "") -> Response:
    """The label, cut from its photo."""
    with store.read() as session:
        return kept_file(store, labels.get_label(session, label_id).crop, v)

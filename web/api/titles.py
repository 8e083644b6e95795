"""Newspaper titles: each one's calendar across its bundles."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from ...core.settings.titles import NewspaperTitle
from ...exports.issues import calendar_sheet
from ...exports.sheets import rendered
from ...store.newspapers import calendar, titles
from ..access import Reviewer, TheStore
from .common import Deciding, Line

router = APIRouter(prefix="/titles", tags=["Bundles"])

TABLE_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


@dataclass(frozen=True)
class TitleView:
    code: str
    described: NewspaperTitle


@dataclass(frozen=True)
class CalendarView:
    title: TitleView
    entries: list[calendar.CalendarEntry]


class GapMark(Deciding):
    title: Line
    date: Line
    reason: calendar.GapReason | None = Field(description="With null, the issue counts as missing again.")


@router.get("")
def list_titles(store: TheStore) -> list[TitleView]:
    """The newspapers in the settings, and those that only their bundles name."""
    with store.read() as session:
        return [TitleView(title.code, title.described) for title in titles.known_titles(session, store.settings)]


@router.get("/calendar")
def get_calendar(store: TheStore, title: Line) -> CalendarView:
    """A title's delivered, held, doubled and missing issues, by date. `title` is its code or any of its names."""
    with store.read() as session:
        found = titles.find_title(session, store.settings, title)
        return CalendarView(TitleView(found.code, found.described), calendar.calendar_of(session, found))


@router.get("/calendar.{extension}", response_class=Response)
def calendar_table(store: TheStore, title: Line, extension: Literal["csv", "xlsx"]) -> Response:
    """The same as a table."""
    with store.read() as session:
        sheet = calendar_sheet(session, titles.find_title(session, store.settings, title))
    headers = {"Content-Disposition": f'attachment; filename="calendar.{extension}"'}
    return Response(rendered(sheet, f".{extension}"), media_type=TABLE_TYPES[extension], headers=headers)


@router.put("/gap", status_code=204)
def mark_gap(store: TheStore, given: GapMark, person: Reviewer) -> None:
    """Say that a missing issue was never published, or that the library does not hold it."""
    with store.write() as session:
        title = titles.find_title(session, store.settings, given.title)
        calendar.mark_gap(session, title, given.date, given.reason, who=person.name, seen=given.seen)

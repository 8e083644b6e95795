"""Gives each issue its date and number, and says what does not fit."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....core.results.newspapers import Issue, ValueSource
from .calendar import Publication, date_run
from .fronts import Masthead

_REGULAR = 0.6  # the share of steps that must be the usual one before a longer step counts as a gap
_WEEKS_OF_HABIT = 2  # a weekday on which this many issues appeared is one of the title's


def dated(issues: Sequence[Issue], mastheads: Sequence[Masthead], publication: Publication) -> list[Issue]:
    """What a person has said of an issue stands, and guides its neighbours."""
    said = {place: issue.date for place, issue in enumerate(issues) if issue.date and issue.date_source == "person"}
    dates = date_run([masthead.dateline for masthead in mastheads], replace(publication, dates=said))
    numbers = _numbered([_number(issue, masthead) for issue, masthead in zip(issues, mastheads, strict=True)])
    filled = []
    for issue, date, (number, source) in zip(issues, dates, numbers, strict=True):
        notes = []
        if issue.date_source == "person":
            date = replace(date, date=issue.date, source="person")
        elif date.printed and not (date.date and date.printed.startswith(date.date)):
            notes.append(f"The masthead seems to say {date.printed}, which does not fit the rest of the bundle.")
        notes += _against_publication(date.date, publication)
        if issue.number_source != "person":
            issue = replace(issue, number=str(number) if number else None, number_source=source)
        filled.append(replace(issue, date=date.date, date_source=date.source, notes=tuple(notes)))
    return _compared(filled, publication)


def _number(issue: Issue, masthead: Masthead) -> int | None:
    return _whole(issue.number) if issue.number_source == "person" else masthead.number


def _whole(number: str | None) -> int | None:
    """People also write numbers such as 12a or 7/8."""
    return int(number) if number and number.isdecimal() else None


def _numbered(read: Sequence[int | None]) -> list[tuple[int | None, ValueSource | None]]:
    """Where two numbers that were read leave exactly room for the issues between them, those are counted in."""
    numbers: list[tuple[int | None, ValueSource | None]] = [(number, "read" if number else None) for number in read]
    offsets = [(place, number - place) for place, number in enumerate(read) if number]
    for (start, offset), *following in (offsets[at : at + 3] for at in range(len(offsets))):
        end = next((place for place, other in following if other == offset), start)
        for place in range(start + 1, end):
            numbers[place] = (place + offset, "inferred")
    return numbers


def _against_publication(date: str | None, publication: Publication) -> list[str]:
    if not date:
        return []
    first, last = (str(end or date)[: len(date)] for end in (publication.first, publication.last))
    notes = [] if first <= date <= last else [f"{date} lies outside the bundle's dates."]
    if publication.weekdays and (day := _day(date)) and day.weekday() not in publication.weekdays:
        notes.append(f"{date} is a {day:%A}, when the title did not appear.")
    return notes


def _compared(issues: list[Issue], publication: Publication) -> list[Issue]:
    """Each with notes on how it follows the one before."""
    dates = [issue.date for issue in issues]
    weekdays, step = publication.weekdays or _usual_weekdays(dates), _usual_step(dates)
    compared = issues[:1]
    for before, issue in pairwise(issues):
        duplicate = _is_duplicate(before, issue)
        note = "It repeats the issue before it." if duplicate else _gap(before, issue, weekdays, step)
        compared.append(replace(issue, duplicate=duplicate, notes=(*issue.notes, note) if note else issue.notes))
    return compared


def _is_duplicate(before: Issue, issue: Issue) -> bool:
    """Two editions of a day differ in number, and a weekly that prints only its month is told apart by nothing else."""
    if not issue.date or issue.date != before.date:
        return False
    return issue.number == before.number if issue.number and before.number else bool(_day(issue.date))


def _gap(before: Issue, issue: Issue, weekdays: Sequence[int], usual: int | None) -> str | None:
    if before.date and issue.date and issue.date < before.date:
        return f"It is dated before the issue that precedes it ({before.date})."
    if (last := _whole(before.number)) and (missing := (_whole(issue.number) or 0) - last - 1) >= 0:
        return f"{_issues(missing)} missing between numbers {before.number} and {issue.number}." if missing else None
    if not before.date or not issue.date or len(before.date) != len(issue.date):
        return None
    if weekdays and (start := _day(before.date)):
        mask = [day in weekdays for day in range(7)]
        missing = int(np.busday_count(start + dt.timedelta(1), np.datetime64(issue.date), mask))
    else:
        missing = round(_step(before.date, issue.date) / usual) - 1 if usual else 0
    return f"{_issues(missing)} missing between {before.date} and {issue.date}." if missing > 0 else None


def _issues(count: int) -> str:
    return "An issue seems to be" if count == 1 else f"{count} issues seem to be"


def _day(date: str) -> dt.date | None:
    return dt.date.fromisoformat(date) if date.count("-") == 2 else None


def _step(earlier: str, later: str) -> int:
    return int((np.datetime64(later) - np.datetime64(earlier)).astype(int))


def _steps(dates: Sequence[str | None]) -> list[int]:
    return [_step(a, b) for a, b in pairwise(dates) if a and b and len(a) == len(b)]


def _usual_step(dates: Sequence[str | None]) -> int | None:
    steps = _steps(dates)
    usual = min(steps, key=lambda step: (-steps.count(step), step), default=0)
    return usual if usual > 0 and steps.count(usual) >= max(2, _REGULAR * len(steps)) else None


def _usual_weekdays(dates: Sequence[str | None]) -> list[int]:
    """Those of a title that appears more than once a week, where the bundle is long enough to show them."""
    days = [day.weekday() for date in dates if date and (day := _day(date))]
    usual = [day for day in range(7) if days.count(day) >= _WEEKS_OF_HABIT]
    return usual if len(usual) > 1 and np.median(_steps(dates) or [7]) < 7 else []

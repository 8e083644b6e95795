"""Gives each issue its date and number, and says what does not fit."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from ....core.dates import Rhythm, day_of, precedes
from ....core.results.newspapers import Issue, ValueSource, missing_numbers, repeats, whole_number
from .calendar import Publication, date_run
from .fronts import Masthead
from .names import edition_in


def dated(
    issues: Sequence[Issue], mastheads: Sequence[Masthead], publication: Publication, accepted: Collection[int] = ()
) -> list[Issue]:
    """What a person has said of an issue stands, and guides its neighbours. So does all of the `accepted` fronts."""
    settled = [issue.date_source == "person" or issue.front in accepted for issue in issues]
    said = {place: issue.date for place, issue in enumerate(issues) if issue.date and settled[place]}
    dates = date_run([masthead.dateline for masthead in mastheads], replace(publication, dates=said))
    numbers = _numbered([_number(issue, masthead) for issue, masthead in zip(issues, mastheads, strict=True)])
    filled = []
    for place, issue in enumerate(issues):
        date, (number, source), notes = dates[place], numbers[place], []
        if not settled[place]:
            issue = replace(issue, date=date.date, date_source=date.source)
            if date.may_be_julian:
                notes.append("The masthead's date may be Julian. Enter the Gregorian one.")
            elif date.printed and not (date.date and date.printed.startswith(date.date)):
                notes.append(f"The masthead seems to say {date.printed}, which does not fit the rest of the bundle.")
        if issue.front not in accepted:
            issue = replace(issue, edition=edition_in(mastheads[place].lines, publication.editions))
            if issue.number_source != "person":
                issue = replace(issue, number=str(number) if number else None, number_source=source)
        filled.append(replace(issue, notes=(*notes, *_against_publication(issue.date, publication))))
    return _compared(filled, publication)


def _number(issue: Issue, masthead: Masthead) -> int | None:
    return whole_number(issue.number) if issue.number_source == "person" else masthead.number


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
    if publication.weekdays and (day := day_of(date)) and day.weekday() not in publication.weekdays:
        notes.append(f"{date} is a {day:%A}, when the title did not appear.")
    return notes


def _compared(issues: list[Issue], publication: Publication) -> list[Issue]:
    """Each with notes on how it follows the one before."""
    rhythm, compared = Rhythm.of([issue.date for issue in issues], publication.weekdays), issues[:1]
    for before, issue in pairwise(issues):
        duplicate = repeats(before, issue)
        note = "It repeats the issue before it." if duplicate else _gap(before, issue, rhythm)
        compared.append(replace(issue, duplicate=duplicate, notes=(*issue.notes, note) if note else issue.notes))
    return compared


def _gap(before: Issue, issue: Issue, rhythm: Rhythm) -> str | None:
    if before.date and issue.date and precedes(issue.date, before.date):
        return f"It is dated before the issue that precedes it ({before.date})."
    if (missing := missing_numbers(before, issue)) is not None:
        return f"{_issues(missing)} missing between numbers {before.number} and {issue.number}." if missing else None
    missing = len(rhythm.between(before.date, issue.date)) if before.date and issue.date else 0
    return f"{_issues(missing)} missing between {before.date} and {issue.date}." if missing else None


def _issues(count: int) -> str:
    return "An issue seems to be" if count == 1 else f"{count} issues seem to be"

"""A title's issues across all its bundles: which are delivered, held, doubled and missing."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, groupby, pairwise
from typing import Literal

from sqlmodel import Session, col, select

from ...core.dates import Rhythm, typed_date
from ...core.editions import edition_order
from ...core.results.newspapers import Issue, missing_numbers, repeats
from ...core.settings.titles import NewspaperTitle, comparable_name, weekday_numbers
from ..decisions import decide, standing_for
from ..tables import Batch, BatchState, Decision
from . import corrections
from .bundles import as_issue, split_row
from .tables import BundleSplit, StoredIssue
from .titles import KnownTitle

KIND = "gap"
GapReason = Literal["never_published", "not_held"]
EntryState = Literal["delivered", "held", "in_work", "doubled", "missing", "never_published", "not_held"]

_STATES: dict[BatchState, EntryState] = {BatchState.DONE: "delivered", BatchState.HELD: "held"}
_SUBJECTS_AT_ONCE = 10_000  # SQLite takes 32,766 values in one query


@dataclass(frozen=True)
class CalendarEntry:
    date: str | None
    state: EntryState
    number: str | None = None
    edition: str | None = None
    batch_id: int | None = None  # this and the next two are None for a gap
    bundle: str | None = None
    front: int | None = None
    note: str | None = None
    version: int = 0  # of a gap: pass it as `seen` with a decision


def calendar_of(session: Session, title: KnownTitle) -> list[CalendarEntry]:
    """By date, with the undated issues last."""
    issues = sorted(_issues(session, title), key=lambda pair: _place(pair[0], title.described))
    entries = []
    for _, group in groupby(issues, lambda pair: pair[0].date):
        day = list(group)
        for issue, batch in day:
            is_doubled = any(other is not issue and repeats(other, issue) for other, _ in day)
            state = "doubled" if is_doubled else _STATES.get(batch.state, "in_work")
            entries.append(
                CalendarEntry(issue.date, state, issue.number, issue.edition, batch.id, batch.name, issue.front)
            )
    dated, gaps = [issue for issue, _ in issues if issue.date], []
    rhythm = Rhythm.of([issue.date for issue in dated], weekday_numbers(title.described.weekdays))
    for place, (before, issue) in enumerate(pairwise(dated), 1):
        if (missing := missing_numbers(before, issue)) != 0:
            gaps += (due := rhythm.between(before.date or "", issue.date or ""))
            if missing and missing != len(due):
                entries[place] = replace(entries[place], note=f"The number before it is {before.number}.")
    gaps += _before_and_after(dated, rhythm, title.described)
    return sorted([*entries, *_gaps(session, title, gaps)], key=lambda entry: (not entry.date, entry.date or ""))


def mark_gap(
    session: Session, title: KnownTitle, date: str, reason: GapReason | None, *, who: str, seen: int | None
) -> None:
    """Say why there is no issue of that date. With None it counts as missing again."""
    decide(session, KIND, _subject(title.code, typed_date(date)), {"reason": reason}, who=who, seen=seen)


def _place(issue: Issue, title: NewspaperTitle) -> tuple[bool, str, int, str]:
    return (
        not issue.date,
        issue.date or "",
        edition_order(issue.edition, title.editions, 0),
        (issue.number or "").zfill(9),
    )


def _issues(session: Session, title: KnownTitle) -> Iterator[tuple[Issue, Batch]]:
    """Without those that a person left out whole."""
    query = select(StoredIssue, Batch).join(Batch, col(Batch.id) == StoredIssue.batch_id).join(BundleSplit)
    rows = session.exec(query.where(col(BundleSplit.title).in_(title.keys)).order_by(col(StoredIssue.id))).all()
    said = _standing(session, corrections.KIND, list({str(batch.id) for _, batch in rows}))
    for row, batch in rows:
        left_out = set(said[str(batch.id)].value["left_out"] if str(batch.id) in said else ())
        if (
            row.front_id not in left_out
            or set(split_row(session, batch.id).page_ids[row.front - 1 : row.last_page]) - left_out
        ):
            yield as_issue(row), batch


def _before_and_after(dated: Sequence[Issue], rhythm: Rhythm, title: NewspaperTitle) -> list[str]:
    """The issues that were due between the title's first and last day and those that are there."""
    first, last, day = title.first_date, title.last_date, dt.timedelta(1)
    dates = [issue.date for issue in dated if issue.date]
    if not rhythm.weekdays or not dates:
        return rhythm.between(str(first - day), str(last + day)) if first and last else []
    return [
        *rhythm.between(str(first - day) if first else "", dates[0]),
        *rhythm.between(dates[-1], str(last + day) if last else ""),
    ]


def _gaps(session: Session, title: KnownTitle, dates: Sequence[str]) -> Iterator[CalendarEntry]:
    # What was marked before the title was in the settings stands under the name that its bundles give.
    codes = list(dict.fromkeys([title.code, *map(comparable_name, title.keys), *title.keys]))
    said = _standing(session, KIND, [_subject(code, date) for code in codes for date in dates])
    for date in dates:
        marks = [said.get(_subject(code, date)) for code in codes]
        reason = next((mark.value["reason"] for mark in marks if mark), None)
        yield CalendarEntry(date, reason or "missing", version=marks[0].version if marks[0] else 0)


def _standing(session: Session, kind: str, subjects: Sequence[str]) -> dict[str, Decision]:
    parts = batched(subjects, _SUBJECTS_AT_ONCE, strict=False)
    return {subject: decision for part in parts for subject, decision in standing_for(session, kind, part).items()}


def _subject(code: str, date: str) -> str:
    return f"{code} {date}"

"""Which delivered issues the files of each title and year list."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlmodel import Session, col, func, select

from ..database import is_sqlite
from .tables import ListedIssue

IN_ORDER = (col(ListedIssue.date), col(ListedIssue.edition_order), col(ListedIssue.name))


def enter(
    session: Session, batch_id: int, entries: Sequence[ListedIssue], kept: Collection[str]
) -> dict[str, set[str]]:
    """Put these in place of the batch's entries, but for those whose names are `kept`.

    Returns the years that this touches, by calendar. Those calendars stay locked until the transaction ends.
    """
    old = session.exec(select(ListedIssue).where(ListedIssue.batch_id == batch_id))
    gone = [entry for entry in old if entry.name not in kept]
    touched = defaultdict(set)
    for entry in (*gone, *entries):
        touched[entry.calendar].add(entry.year)
    if not is_sqlite(session):  # two bundles of one title must each see the other's issues
        for lock in sorted(zlib.crc32(calendar.encode()) for calendar in touched):
            session.exec(select(func.pg_advisory_xact_lock(lock)))
    for entry in gone:
        session.delete(entry)
    session.flush()
    session.add_all(entries)
    return touched


def entries_of(session: Session, calendar: str, year: str) -> list[ListedIssue]:
    query = select(ListedIssue).where(ListedIssue.calendar == calendar, ListedIssue.year == year)
    return list(session.exec(query.order_by(*IN_ORDER)))


def years_of(session: Session, calendar: str) -> list[str]:
    return sorted(session.exec(select(ListedIssue.year).where(ListedIssue.calendar == calendar).distinct()))

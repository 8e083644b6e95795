"""The replacement list and the other tables about passes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from sqlmodel import Session

from ...store.derived import Derived
from ...store.shelves import report
from ...store.shelves.flags import Replacement
from ...store.shelves.tables import Sighting
from ..sheets import Cell, Sheet

PassList = Literal["books", "misplaced", "not-seen", "discrepancies", "retakes"]

WHERE = ("location", "shelf", "place")
COPY = ("title", "barcode")
REPLACEMENTS = (*WHERE, "crop", "call_number", "source", "sure", "reason", "left", "right", *COPY, "flag", "raised")
BOOKS = (*WHERE, "call_number", "source", "confidence", "age", "defects", "misplaced", *COPY, "book_id", "overall_age")
MISPLACED = (*WHERE, "crop", "call_number", "left", "right", "belongs_after", "belongs_before", *COPY)
DISCREPANCIES = (*WHERE, "crop", "call_number", "discrepancy", "left", "right", *COPY)
NOT_SEEN = ("call_number", *COPY, "location", "finding")
RETAKES = ("location", "photo", "cause", "after", "before")


def replacement_sheet(replacements: Sequence[Replacement], derived: Derived) -> Sheet:
    def cells(each: Replacement) -> dict[str, Cell]:
        flag: dict[str, Cell] = {"reason": each.reason, "flag": each.flag.id, "raised": each.flag.raised_at.date()}
        return {**_cells(each.sighting, derived), **flag}

    return _sheet("Replacements", REPLACEMENTS, map(cells, replacements))


def pass_sheet(session: Session, name: PassList, batch_ids: Sequence[int], derived: Derived) -> Sheet:
    if name == "not-seen":
        return _sheet("Not seen", NOT_SEEN, (each.model_dump() for each in report.not_seen_in(session, batch_ids)))
    if name == "retakes":
        return _sheet("Retakes", RETAKES, report.retakes_in(session, batch_ids))
    if name == "books":
        ages = report.overall_ages(session, batch_ids)
        books = report.sightings_of(session, batch_ids)
        return _sheet("Books", BOOKS, (_cells(each, derived) | {"overall_age": ages[each.book_id]} for each in books))
    found = (report.misplaced_in if name == "misplaced" else report.discrepancies_in)(session, batch_ids)
    header = MISPLACED if name == "misplaced" else DISCREPANCIES
    return _sheet(name.capitalize(), header, (_cells(each, derived) for each in found))


def _cells(sighting: Sighting, derived: Derived) -> dict[str, Cell]:
    shown: dict[str, Cell] = {
        "crop": derived.path(sighting.crop),
        "defects": ", ".join(sighting.defects),
        "confidence": round(sighting.confidence, 2),
    }
    return sighting.model_dump() | shown


def _sheet(title: str, header: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> Sheet:
    return Sheet(title, header, [[row[column] for column in header] for row in rows])

"""The replacement list and the other tables about passes."""

from collections.abc import Iterable, Mapping, Sequence

from ...store.derived import Derived
from ...store.shelves.flags import Replacement
from ...store.shelves.tables import NotSeen, Sighting
from ..sheets import Cell, Sheet

REPLACEMENTS = (
    "location",
    "shelf",
    "place",
    "crop",
    "call_number",
    "source",
    "sure",
    "reason",
    "left",
    "right",
    "title",
    "barcode",
    "flag",
    "raised",
)
BOOKS = (
    "location",
    "shelf",
    "place",
    "call_number",
    "source",
    "confidence",
    "age",
    "defects",
    "misplaced",
    "title",
    "barcode",
)
MISPLACED = (
    "location",
    "shelf",
    "place",
    "crop",
    "call_number",
    "left",
    "right",
    "belongs_after",
    "belongs_before",
    "title",
    "barcode",
)
NOT_SEEN = ("call_number", "title", "barcode", "location")


def replacement_sheet(replacements: Sequence[Replacement], derived: Derived) -> Sheet:
    def cells(each: Replacement) -> dict[str, Cell]:
        flag: dict[str, Cell] = {"reason": each.reason, "flag": each.flag.id, "raised": each.flag.raised_at.date()}
        return {**_cells(each.sighting, derived), **flag}

    return _sheet("Replacements", REPLACEMENTS, map(cells, replacements))


def books_sheet(sightings: Sequence[Sighting], derived: Derived) -> Sheet:
    return _sheet("Books", BOOKS, (_cells(sighting, derived) for sighting in sightings))


def misplaced_sheet(sightings: Sequence[Sighting], derived: Derived) -> Sheet:
    return _sheet("Misplaced", MISPLACED, (_cells(sighting, derived) for sighting in sightings if sighting.misplaced))


def not_seen_sheet(holdings: Sequence[NotSeen]) -> Sheet:
    return _sheet("Not seen", NOT_SEEN, (holding.model_dump() for holding in holdings))


def _cells(sighting: Sighting, derived: Derived) -> dict[str, Cell]:
    shown: dict[str, Cell] = {
        "crop": derived.path(sighting.crop),
        "defects": ", ".join(sighting.defects),
        "confidence": round(sighting.confidence, 2),
    }
    return sighting.model_dump() | shown


def _sheet(title: str, header: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> Sheet:
    return Sheet(title, header, [[row[column] for column in header] for row in rows])

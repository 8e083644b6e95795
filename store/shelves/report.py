"""What is stored about shelves, for `show`, the desk, the API and the metrics."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, get_args

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from ...core.results.shelves import Age, label_fields, photo_fields
from ..counters import totals
from ..reports import Report
from ..tables import Batch, Page
from .labels import GRADED_COUNTER, Reviewed, with_decisions
from .locations import location_of, newest_pass
from .tables import Book, Flag, FlagState, NotSeen, Retake, ShelfLabel, ShelfPhoto, Sighting

type LabelFields = dict[str, Any]


def stored_pages(session: Session, batch: Batch) -> dict[int, dict[str, Any]]:
    labels = _labels(session, col(ShelfLabel.batch_id) == batch.id)
    photos = session.exec(select(ShelfPhoto).where(ShelfPhoto.batch_id == batch.id))
    return {photo.page_id: photo_fields(labels[photo.page_id], photo.engine) for photo in photos}


def labels_of_photo(session: Session, page_id: int) -> list[LabelFields]:
    """In shelf order, bare spines among them. `version` is what to pass as `seen` with a correction."""
    return _labels(session, col(ShelfLabel.page_id) == page_id)[page_id]


def stored(session: Session, batch: Batch) -> dict[str, Any]:
    books = sightings_of(session, [batch.id])
    hidden = {"id", "batch_id", "walk", "subjects", "evidence", "confirmed", "typed"}
    unseen = not_seen_in(session, [batch.id])
    return {
        "books": [sighting.model_dump(exclude=hidden) for sighting in books],
        "not_seen": [holding.model_dump(exclude={"id", "batch_id"}) for holding in unseen],
        "retakes": retakes_in(session, [batch.id]),
    }


def sightings_of(session: Session, batch_ids: Sequence[int], *which: ColumnElement[bool]) -> list[Sighting]:
    """In walking order."""
    query = select(Sighting).where(col(Sighting.batch_id).in_(batch_ids), *which)
    return list(session.exec(query.order_by(col(Sighting.walk))))


def misplaced_in(session: Session, batch_ids: Sequence[int]) -> list[Sighting]:
    return sightings_of(session, batch_ids, col(Sighting.misplaced).is_(True))


def discrepancies_in(session: Session, batch_ids: Sequence[int]) -> list[Sighting]:
    return sightings_of(session, batch_ids, col(Sighting.discrepancy) != "")


def overall_ages(session: Session, batch_ids: Sequence[int]) -> dict[int, str]:
    """By book."""
    return dict(
        session.exec(select(Book.id, Book.age).join(Sighting).where(col(Sighting.batch_id).in_(batch_ids))).all()
    )


def not_seen_in(session: Session, batch_ids: Sequence[int]) -> list[NotSeen]:
    return list(session.exec(select(NotSeen).where(col(NotSeen.batch_id).in_(batch_ids)).order_by(col(NotSeen.id))))


def retakes_in(session: Session, batch_ids: Sequence[int]) -> list[dict[str, Any]]:
    query = (
        select(Retake, Batch, Page.number).select_from(Retake).join(Batch).join(Page, col(Page.id) == Retake.page_id)
    )
    return [
        {"location": location_of(batch), "photo": number, **retake.model_dump(exclude={"id", "batch_id"})}
        for retake, batch, number in session.exec(query.where(col(Batch.id).in_(batch_ids)).order_by(col(Retake.id)))
    ]


def newest_passes(session: Session) -> dict[str, int]:
    """The id of the last pass along each location."""
    return dict(session.exec(select(Sighting.location, func.max(Sighting.batch_id)).group_by(Sighting.location)).all())


def chosen_passes(session: Session, batch_ids: Sequence[int] | None, location: str | None) -> list[int]:
    """Of the given passes, or else of each location's newest, those along this location."""
    if location is None:
        return list(batch_ids or newest_passes(session).values())
    newest = newest_pass(session, location)
    return [id_ for id_ in batch_ids or [newest] if location_of(session.get_one(Batch, id_)) == location]


def gauges(session: Session) -> dict[str, int]:
    flagged = select(func.count()).select_from(Flag).where(Flag.state == FlagState.OPEN)
    grades = totals(session, GRADED_COUNTER)
    return {"labels_flagged": session.exec(flagged).one()} | {
        f"labels_{age}": int(grades.get(age, 0)) for age in get_args(Age)
    }


def _labels(session: Session, which: ColumnElement[bool]) -> dict[int, list[LabelFields]]:
    is_open = (col(Flag.book_id) == Sighting.book_id) & (col(Flag.state) == FlagState.OPEN)
    joined = select(ShelfLabel, Sighting, Flag.id).outerjoin(Sighting).outerjoin(Flag, is_open)
    rows = session.exec(joined.where(which).order_by(col(ShelfLabel.id))).all()
    labels = defaultdict(list)
    for reviewed, (row, sighting, flag_id) in zip(with_decisions(session, [row[0] for row in rows]), rows, strict=True):
        labels[row.page_id].append(_fields(reviewed, sighting) | {"flag_id": flag_id})
    return labels


def _fields(reviewed: Reviewed, sighting: Sighting | None) -> LabelFields:
    """Until its pass has been put in order, a label has only its own reading."""
    decision, fields = reviewed.decision, label_fields(reviewed.label, sighting.verdict if sighting else None)
    return fields | {
        **({"text": reviewed.typed, "source": "person", "confidence": 1.0} if reviewed.typed else {}),
        "id": reviewed.row.id,
        "crop": reviewed.row.crop,
        "book_id": sighting.book_id if sighting else None,
        "age_confirmed": bool(reviewed.confirmed),
        "version": decision.version if decision else 0,
        "decided_by": decision.who if decision else None,
        "decided_at": decision.at if decision else None,
    }


REPORT = Report(gauges, of_batch=stored, of_pages=stored_pages)

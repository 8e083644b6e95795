"""A pass beside the one before it."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from ..tables import Page
from .report import sightings_of
from .tables import Flag, FlagState, ShelfLabel, Sighting


@dataclass(frozen=True)
class ShelvedBook:
    sighting: Sighting
    label: ShelfLabel
    page: Page
    flagged: bool
    change: str  # since the pass before, if there was one


def shelved(session: Session, batch_id: int, after: int, most: int) -> list[ShelvedBook]:
    """In walking order, from the place after this one."""
    former = {each.book_id: each for each in sightings_of(session, _pass_before(session, batch_id))}
    is_open = (col(Flag.book_id) == Sighting.book_id) & (col(Flag.state) == FlagState.OPEN)
    query = select(Sighting, ShelfLabel, Page, Flag.id).join(ShelfLabel, col(ShelfLabel.id) == Sighting.label_id)
    query = query.join(Page, col(Page.id) == Sighting.page_id).outerjoin(Flag, is_open)
    rows = query.where(Sighting.batch_id == batch_id, Sighting.place > after).order_by(col(Sighting.place)).limit(most)
    return [
        ShelvedBook(
            seen, label, page, bool(flag), _change(former.get(seen.book_id), seen, bool(flag)) if former else ""
        )
        for seen, label, page, flag in session.exec(rows)
    ]


def gone_since(session: Session, batch_id: int) -> list[Sighting]:
    """The books that the pass before saw, and this one did not."""
    here = select(Sighting.book_id).where(Sighting.batch_id == batch_id)
    return sightings_of(session, _pass_before(session, batch_id), col(Sighting.book_id).not_in(here))


def _pass_before(session: Session, batch_id: int) -> list[int]:
    """The one in which most of its books were last seen, whatever that was named. Empty if there is none."""
    earlier = aliased(Sighting)
    last = select(func.max(earlier.batch_id)).where(earlier.book_id == Sighting.book_id, earlier.batch_id < batch_id)
    lasts = select(last.scalar_subquery().label("batch_id")).where(Sighting.batch_id == batch_id).subquery()
    commonest = select(lasts.c.batch_id).where(lasts.c.batch_id.is_not(None)).group_by(lasts.c.batch_id)
    return list(session.exec(commonest.order_by(func.count().desc()).limit(1)))


def _change(former: Sighting | None, seen: Sighting, flagged: bool) -> str:
    if former is None:
        return "new here"
    if former.misplaced != seen.misplaced:
        return "now misplaced" if seen.misplaced else "put back"
    if flagged and seen.reasons and not former.reasons:
        return "label worse"
    return "label better" if former.reasons and not (seen.reasons or flagged) else ""

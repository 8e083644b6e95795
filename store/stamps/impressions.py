"""Named queries on the stamps found on pages."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, or_, select
from sqlmodel.sql.expression import Select

from ...core.errors import NotFound
from ...core.geometry import Box
from ...core.results.stamps import Candidate, Identification, MarkKind, StampInBook
from .. import progress
from ..tables import Batch, Page
from .tables import (
    AWAITING_REVIEW,
    PICTURE_COLUMNS,
    UNSETTLED,
    Impression,
    Mark,
    Owner,
    StampPicture,
    StampSearch,
    State,
)

SAME_STAMP = 0.3  # overlap from which two boxes on a page are taken for one stamp
WITHIN_A_BOX = 0.8  # the share of a found stamp from which a box that a person drew is round it


class Placed(NamedTuple):
    """An impression with its page and book, and its mark and owner if they are known."""

    impression: Impression
    page: Page
    batch: Batch
    mark: Mark | None
    owner: Owner | None

    @property
    def result(self) -> StampInBook:
        impression, mark = self.impression, self.mark
        return StampInBook(
            id=impression.id,
            box=impression.box,
            confidence=impression.confidence,
            state=str(impression.state),
            candidates=tuple(Candidate(**candidate) for candidate in impression.candidates),
            group_id=impression.group_id,
            mark_id=impression.mark_id,
            label=mark.label if mark else None,
            owner=self.owner.name if self.owner else None,
            authority=mark.details.get("authority") if mark else None,
            kind=MarkKind(mark.kind) if mark and mark.kind else None,
            used_from=mark.used_from if mark else None,
            used_until=mark.used_until if mark else None,
        )


@dataclass(frozen=True)
class ImpressionGroup:
    """Unknown impressions that look alike."""

    id: int
    first: int  # the id of its first impression
    impressions: int
    books: int


def new_impression(page: Page, box: Box, picture: StampPicture, confidence: float | None) -> Impression:
    return Impression(
        page_id=page.id,
        batch_id=page.batch_id,
        subject=subject_prefix(page) + ",".join(map(str, box)),
        confidence=confidence,
        **box._asdict(),
        **picture.model_dump(exclude={"id"}),
    )


def subject_prefix(page: Page) -> str:
    return f"{page.batch_id}/{page.content}/"


def get_impression(session: Session, impression_id: int) -> Impression:
    return get_impressions(session, [impression_id])[0]


def get_impressions(session: Session, ids: Collection[int]) -> list[Impression]:
    query = select(Impression).where(col(Impression.id).in_(list(ids))).execution_options(populate_existing=True)
    return _in_order({impression.id: impression for impression in session.exec(query)}, ids)


def _in_order[T](found: Mapping[int, T], ids: Collection[int]) -> list[T]:
    if found.keys() != set(ids):
        raise NotFound("That impression is gone: its page was searched again or removed. Reload the list.")
    return [found[one] for one in ids]


def on_page(session: Session, page_id: int) -> list[Impression]:
    return list(session.exec(select(Impression).where(Impression.page_id == page_id).order_by(col(Impression.id))))


def is_round(boxed: Box, found: Box) -> bool:
    """Whether the box that a person drew, perhaps loosely, means the stamp that was found."""
    return boxed.overlap(found) >= SAME_STAMP or boxed.intersection(found).area >= WITHIN_A_BOX * found.area


def replace_on_page(session: Session, page: Page, found: Sequence[Impression], version: str) -> None:
    """Store a page's impressions. Those that people have decided on stay, and keep their place against new boxes."""
    progress.lock(session, page.batch_id)
    kept, again = [], {impression.subject: impression for impression in found}
    for old in on_page(session, page.id):
        of_this_scan = old.subject.startswith(subject_prefix(page))
        if old.subject in again and not of_this_scan:  # its decision has been carried over to a rescan
            old.sqlmodel_update(again[old.subject].model_dump(include={*Box._fields, *PICTURE_COLUMNS}))
        if old.subject in again or (old.decision and of_this_scan):
            kept.append(old)
        else:
            session.delete(old)
    decided = [impression.box for impression in (*kept, *found) if impression.decision]
    for new in found:
        if new.subject not in {old.subject for old in kept} and (
            new.decision or all(new.box.overlap(box) < SAME_STAMP for box in decided)
        ):
            session.add(new)
    session.merge(StampSearch(page_id=page.id, version=version))


def unsettled_in(session: Session, batch_id: int) -> list[Impression]:
    query = select(Impression).where(Impression.batch_id == batch_id).order_by(col(Impression.id))
    return [impression for impression in session.exec(query) if impression.state in UNSETTLED]


def record_match(session: Session, seen: Impression, found: Identification, group_id: int | None, version: str) -> None:
    """Store the matcher's verdict, unless a person has spoken since the impression was read."""
    row = session.get(Impression, seen.id, populate_existing=True)
    if row and row.decision == seen.decision:
        row.state, row.group_id, row.matcher = State(found.verdict), group_id, version
        row.candidates = [asdict(candidate) for candidate in found.candidates]
        row.mark_id = found.candidates[0].mark_id if found.accepted else None
        row.ink, row.embedding, row.version = seen.ink, seen.embedding, seen.version


def grouped_embeddings(session: Session, version: str) -> Sequence[tuple[int, int | None, bytes]]:
    """The id, group and embedding of every unknown impression."""
    query = select(Impression.id, Impression.group_id, Impression.embedding).where(Impression.version == version)
    return session.exec(query.where(Impression.state == State.UNKNOWN)).all()


def open_embeddings(
    session: Session, version: str, mark_id: int, *, at_once: int
) -> Iterator[Sequence[tuple[int, bytes]]]:
    """The batch and embedding of each impression that awaits a match, or was accepted as another mark."""
    query = select(Impression.batch_id, Impression.embedding).where(col(Impression.state).in_(UNSETTLED))
    query = query.where(Impression.version == version, col(Impression.mark_id).is_distinct_from(mark_id))
    return session.exec(query.execution_options(yield_per=at_once)).partitions()


def unsettled_batches(session: Session) -> list[int]:
    """Batches with impressions that no person has settled."""
    return sorted(session.exec(select(Impression.batch_id).where(col(Impression.state).in_(UNSETTLED)).distinct()))


def batches_matched_to(session: Session, mark_id: int) -> list[int]:
    """Those with an impression that was accepted as this mark, or that is in doubt with it as the best candidate."""
    accepted = select(Impression.batch_id).where(Impression.mark_id == mark_id, Impression.state != State.CONFIRMED)
    best = col(Impression.candidates)[0, "mark_id"].as_integer()
    doubtful = select(Impression.batch_id).where(Impression.state == State.DOUBTFUL, best == mark_id)
    return sorted({*session.exec(accepted), *session.exec(doubtful)})


def batches_offered(session: Session, mark_id: int) -> list[int]:
    """Those with an impression that awaits review and has this mark as its best or second candidate."""
    best, second = (col(Impression.candidates)[place, "mark_id"].as_integer() for place in (0, 1))
    waiting = select(Impression.batch_id).where(col(Impression.state).in_(AWAITING_REVIEW))
    return sorted(set(session.exec(waiting.where(or_(best == mark_id, second == mark_id)))))


def _placed(*conditions: ColumnElement[bool] | bool) -> Select[Impression, Page, Batch, Mark, Owner]:
    query = select(Impression, Page, Batch, Mark, Owner).select_from(Impression)  # type: ignore[call-overload]
    query = query.join(Page).join(Batch, Batch.id == Impression.batch_id).outerjoin(Mark).outerjoin(Owner)
    return query.where(*conditions)  # type: ignore[no-any-return]


def placed(session: Session, ids: Collection[int]) -> list[Placed]:
    return _in_order({row[0].id: Placed(*row) for row in session.exec(_placed(col(Impression.id).in_(list(ids))))}, ids)


def stamps_of(session: Session, batch_id: int) -> list[Placed]:
    """Which stamps a book carries, in page order. What a person dismissed is left out."""
    query = _placed(Impression.batch_id == batch_id, Impression.state != State.DISMISSED)
    rows = session.exec(query.order_by(col(Page.number), col(Impression.y), col(Impression.x)))
    return [Placed(*row) for row in rows]


def list_impressions(
    session: Session,
    *,
    state: State | None = None,
    mark_id: int | None = None,
    group_id: int | None = None,
    after: int = 0,
    most: int | None = 50,
) -> list[Placed]:
    """Oldest first; the review queue is the state DOUBTFUL. For the next page, pass the last id as `after`."""
    wanted = {"state": state, "mark_id": mark_id, "group_id": group_id}
    conditions = [getattr(Impression, name) == value for name, value in wanted.items() if value is not None]
    query = _placed(Impression.id > after, *conditions).order_by(col(Impression.id)).limit(most)
    return [Placed(*row) for row in session.exec(query)]


def books_with(
    session: Session, mark_ids: Iterable[int], *, after: int = 0, most: int | None = 50
) -> list[tuple[Batch, int, int]]:
    """Which books carry these marks, with how many impressions and how many of those a person has confirmed."""
    confirmed = func.count().filter(col(Impression.state) == State.CONFIRMED)
    query = select(Batch, func.count(), confirmed).join(Impression).where(col(Impression.mark_id).in_(list(mark_ids)))
    return list(session.exec(query.where(Batch.id > after).group_by(col(Batch.id)).order_by(col(Batch.id)).limit(most)))


def list_groups(session: Session, *, skip: int = 0, most: int | None = 50) -> list[ImpressionGroup]:
    """The largest first: naming those settles the most."""
    books = func.count(col(Impression.batch_id).distinct())
    query = select(Impression.group_id, func.min(Impression.id), func.count(), books).where(
        col(Impression.group_id) > 0
    )
    query = query.group_by(col(Impression.group_id)).order_by(func.count().desc(), col(Impression.group_id))
    return [ImpressionGroup(group or 0, *counts) for group, *counts in session.exec(query.offset(skip).limit(most))]


def count_in(session: Session, *states: State) -> int:
    return session.exec(select(func.count()).where(col(Impression.state).in_(states))).one()


def stamped_batches(session: Session) -> list[int]:
    return sorted(session.exec(select(Impression.batch_id).distinct()))


def searched_pages(session: Session, batch_id: int) -> list[int]:
    return list(session.exec(select(StampSearch.page_id).join(Page).where(Page.batch_id == batch_id)))


def searched_by_others(session: Session, version: str) -> list[tuple[int, int | None]]:
    other = or_(StampSearch.version < version, StampSearch.version > version)
    return [*session.exec(select(Page.batch_id, Page.id).join(StampSearch).where(other))]


def matched_by_others(session: Session, version: str) -> list[tuple[int, int | None]]:
    query = select(Impression.batch_id).where(col(Impression.state).in_(UNSETTLED), Impression.matcher != version)
    return [(batch_id, None) for batch_id in session.exec(query.distinct())]

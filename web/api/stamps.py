"""The stamps found on pages, and what a person says about them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from ...analysis.stamps import review
from ...core.geometry import Box
from ...core.results.stamps import Candidate, MarkKind
from ...store.decisions import standing
from ...store.stamps import catalogue, decisions, impressions
from ...store.stamps.history import MarkInBook, book_history
from ...store.stamps.tables import AWAITING_REVIEW, Impression, State
from ...store.store import Store
from ...store.tables import Batch, Page
from ..access import Reviewer, TheStore
from .catalogue import CandidateView, candidate_views
from .common import PAGE_SIZE, After, Body, Deciding, Id, Limit, Line, Listing, Signature, fetch, listing, signature
from .images import PICTURE, PageView, Tag, address, kept_file, page_view
from .stamp_curation import EMPTY_IS_NONE

router = APIRouter(tags=["Stamps"])

MOST_AT_ONCE = 100  # look-alikes in one decision; the matcher then accepts the rest on its own


@dataclass(frozen=True)
class ImpressionView:
    id: int
    picture: str
    box: Box
    page: PageView
    book: str
    state: State
    mark_id: int | None  # when accepted or confirmed
    label: str | None
    owner: str | None
    best: Candidate | None
    group_id: int | None
    version: int
    boxed: bool  # a person drew its box


@dataclass(frozen=True)
class ImpressionDetail:
    impression: ImpressionView
    candidates: list[CandidateView]
    lookalikes: list[ImpressionView]  # other unknown impressions of its group
    decided: Signature | None


@dataclass(frozen=True)
class Settled:
    ids: list[int]


class ForGroup(Deciding):
    also: dict[Id, int] = Field({}, max_length=MOST_AT_ONCE, description="Further impressions, each with its `seen`.")

    def chosen(self, impression_id: int) -> dict[int, int]:
        return {impression_id: self.seen} | self.also


class ForLookalikes(ForGroup):
    shown: list[Id] = Field(
        [], max_length=MOST_AT_ONCE, description="The look-alikes offered. Those not in `also` are not of this mark."
    )


class Confirmation(ForLookalikes):
    mark: Id | Line = Field(description="A mark's id as a number, or its label as a string.")


class Naming(ForLookalikes):
    label: Line
    owner: Line | None = None
    kind: Annotated[MarkKind | None, EMPTY_IS_NONE] = None


class Rejection(Deciding):
    mark_id: Id | list[Id] | None = Field(None, description="What to rule out. Without it, all present candidates.")


class MissedStamp(Body):
    box: Box


def _view(placed: impressions.Placed) -> ImpressionView:
    stamp = placed.result
    return ImpressionView(
        id=stamp.id,
        picture=address(f"stamps/impressions/{stamp.id}/crop", placed.impression.crop),
        box=stamp.box,
        page=page_view(placed.page),
        book=placed.batch.name,
        state=State(stamp.state),
        mark_id=stamp.mark_id,
        label=stamp.label,
        owner=stamp.owner,
        best=stamp.best,
        group_id=stamp.group_id,
        version=placed.impression.decision,
        boxed=stamp.confidence is None,
    )


def impression_views(store: Store, ids: list[int]) -> list[ImpressionView]:
    with store.read() as session:
        return [_view(placed) for placed in impressions.placed(session, ids)]


@router.get("/stamps/impressions")
def list_impressions(
    store: TheStore,
    state: State | Literal["awaiting"] | None = None,
    mark_id: Id | None = None,
    group_id: Id | None = None,
    after: After = 0,
    limit: Limit = PAGE_SIZE,
) -> Listing[ImpressionView]:
    """Impressions, oldest first. The state `awaiting` is the review queue: doubtful and unknown together."""
    with store.read() as session:
        found = [
            _view(placed)
            for one in (AWAITING_REVIEW if state == "awaiting" else [state])
            for placed in impressions.list_impressions(
                session, state=one, mark_id=mark_id, group_id=group_id, after=after, most=limit + 1
            )
        ]
    return listing(sorted(found, key=lambda view: view.id), limit, lambda view: view.id)


@router.get("/stamps/impressions/{impression_id}")
def get_impression(store: TheStore, impression_id: Id) -> ImpressionDetail:
    """An impression with its ten candidates and its look-alikes."""
    with store.read() as session:
        [placed] = impressions.placed(session, [impression_id])
        impression, group_id = placed.impression, placed.impression.group_id
        group = impressions.list_impressions(session, group_id=group_id, most=MOST_AT_ONCE) if group_id else []
        still_possible = [one for one in placed.result.candidates if one.mark_id not in impression.rejected]
        return ImpressionDetail(
            _view(placed),
            candidate_views(session, still_possible),
            [_view(other) for other in group if other.impression.id != impression_id],
            signature(standing(session, decisions.KIND, impression.subject)),
        )


@router.get("/stamps/impressions/{impression_id}/crop.png", **PICTURE)
def impression_picture(store: TheStore, impression_id: Id, v: Tag = "") -> Response:
    """The impression, cut from its page."""
    with store.read() as session:
        return kept_file(store, fetch(session, Impression, impression_id).crop, v)


@router.post("/stamps/impressions/{impression_id}/confirm")
def confirm_impression(store: TheStore, impression_id: Id, given: Confirmation, person: Reviewer) -> Settled:
    """It is this mark. It becomes a further reference, and books with others like it are matched again."""
    with store.read() as session:
        mark = catalogue.find_mark(session, given.mark)
    review.confirm(store, given.chosen(impression_id), mark.id, who=person.name, apart=given.shown)
    return Settled(list(given.chosen(impression_id)))


@router.post("/stamps/impressions/{impression_id}/name")
def name_impression(store: TheStore, impression_id: Id, given: Naming, person: Reviewer) -> Settled:
    """It is a stamp that the catalogue lacks: add it under this label."""
    review.name(
        store,
        given.chosen(impression_id),
        given.label,
        given.owner,
        who=person.name,
        kind=given.kind,
        apart=given.shown,
    )
    return Settled(list(given.chosen(impression_id)))


@router.post("/stamps/impressions/{impression_id}/reject")
def reject_candidates(store: TheStore, impression_id: Id, given: Rejection, person: Reviewer) -> Settled:
    """It is not this candidate, or none of these. It is matched again without them."""
    marks = [given.mark_id] if isinstance(given.mark_id, int) else given.mark_id or []
    review.reject(store, impression_id, *marks, who=person.name, seen=given.seen)
    return Settled([impression_id])


@router.post("/stamps/impressions/{impression_id}/dismiss")
def dismiss_impression(store: TheStore, impression_id: Id, given: ForGroup, person: Reviewer) -> Settled:
    """It is not a stamp."""
    review.dismiss(store, impression_id, who=person.name, seen=given.seen, also=given.also)
    return Settled(list(given.chosen(impression_id)))


@router.post("/stamps/impressions/{impression_id}/reopen")
def reopen_impression(store: TheStore, impression_id: Id, given: ForGroup, person: Reviewer) -> Settled:
    """Take back what was said about it."""
    review.reopen(store, given.chosen(impression_id), who=person.name)
    return Settled(list(given.chosen(impression_id)))


@router.post("/stamps/impressions/{impression_id}/undo", status_code=204)
def undo_on_impression(store: TheStore, impression_id: Id, given: Deciding, person: Reviewer) -> None:
    """Take back the decision that stands, if it is your own, for its look-alikes too. All is as it was before."""
    review.undo(store, impression_id, who=person.name, seen=given.seen)


@router.get("/batches/{batch_id}/stamps")
def stamps_of_book(store: TheStore, batch_id: Id) -> list[ImpressionView]:
    """Which stamps a book carries, in page order."""
    with store.read() as session:
        return [_view(placed) for placed in impressions.stamps_of(session, fetch(session, Batch, batch_id).id)]


@router.get("/batches/{batch_id}/stamp-history")
def history_of_book(store: TheStore, batch_id: Id) -> list[MarkInBook]:
    """The marks that a book carries, by their years of use. Undated ones follow."""
    with store.read() as session:
        return book_history(session, store.settings, fetch(session, Batch, batch_id).id)


@router.get("/pages/{page_id}/stamps")
def stamps_on_page(store: TheStore, page_id: Id) -> list[ImpressionView]:
    """The stamps on a page."""
    with store.read() as session:
        found = impressions.on_page(session, fetch(session, Page, page_id).id)
    return impression_views(store, [one.id for one in found if one.state != State.DISMISSED])


@router.post("/pages/{page_id}/stamps", status_code=201)
def add_missed_stamp(store: TheStore, page_id: Id, given: MissedStamp, person: Reviewer) -> ImpressionView:
    """There is a stamp in this box that was not found. It is kept through reprocessing, and matched like any other."""
    added = review.add_box(store, page_id, given.box, who=person.name)
    return impression_views(store, [added.id])[0]

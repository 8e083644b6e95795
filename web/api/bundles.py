"""Newspaper bundles: their split, and a person's word on it."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import Field

from ...core.results.newspapers import Issue, PageMark
from ...store.batches import pages_of
from ...store.newspapers import bundles, review
from ...store.tables import Batch
from ..access import Reviewer, TheStore
from .batches import BatchView, batch_view
from .common import PAGE_SIZE, After, Deciding, Id, Limit, Line, Listing, Signature, fetch, listing
from .images import PageView, page_view

router = APIRouter(prefix="/bundles", tags=["Bundles"])


@dataclass(frozen=True)
class BundlePage:
    number: int
    page: PageView | None  # None for one that was taken out since the split
    chance: float  # of being a front
    mark: PageMark | None


@dataclass(frozen=True)
class BundleView:
    batch: BatchView
    leaves: list[BundlePage]
    issues: tuple[Issue, ...]
    doubtful: tuple[int, ...]
    left_out: tuple[int, ...]
    confidence: float
    reasons: tuple[str, ...]  # why it is held
    contents: str
    accepted: bool
    can_undo: bool
    version: int
    decided: Signature | None


class Acceptance(Deciding):
    """Pages go by number. What is not given stays as it is."""

    contents: Line | None = Field(None, description="As shown. If a page has come or changed since: 409.")
    fronts: list[int] | None = None
    left_out: list[int] | None = Field(None, description="Pages to keep out of deliveries.")
    supplements: list[int] | None = Field(None, description="The page on which each begins.")
    dates: dict[int, Line | None] = Field({}, description="By front: 1946-09-02, 1946-09, 1946, or empty for none.")
    numbers: dict[int, Line | None] = Field({}, description="By front.")


@router.get("")
def bundles_awaiting_review(store: TheStore, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[BatchView]:
    """The bundles that are held for a person, oldest first."""
    with store.read() as session:
        held = bundles.awaiting_review(session, after=after, most=limit + 1)
    return listing([batch_view(batch) for batch in held], limit, lambda batch: batch.id)


@router.get("/{batch_id}")
def get_bundle(store: TheStore, batch_id: Id) -> BundleView:
    """A bundle's pages and issues as they stand."""
    with store.read() as session:
        batch, bundle = fetch(session, Batch, batch_id), bundles.bundle_of(session, batch_id)
        pages = {page.id: page_view(page) for page in pages_of(session, batch_id)}
    split = bundle.split
    return BundleView(
        batch=batch_view(batch),
        leaves=[
            BundlePage(number, pages.get(page_id), chance, split.marks.get(number))
            for number, (page_id, chance) in enumerate(zip(bundle.page_ids, split.chances, strict=True), 1)
        ],
        issues=bundle.issues,
        doubtful=split.doubtful,
        left_out=bundle.left_out,
        confidence=split.confidence,
        reasons=split.reasons,
        contents=bundle.contents,
        accepted=bundle.accepted,
        can_undo=bundle.can_undo,
        version=bundle.version,
        decided=Signature(bundle.decided_by, bundle.decided_at) if bundle.decided_by and bundle.decided_at else None,
    )


@router.post("/{batch_id}/accept")
def accept_bundle(store: TheStore, batch_id: Id, given: Acceptance, person: Reviewer) -> BundleView:
    """Confirm the split, with any corrections. The bundle is delivered, and later ones of its title learn from it."""
    changes = review.SplitChanges(**given.model_dump(exclude={"seen"}))
    with store.write() as session:
        review.accept(session, fetch(session, Batch, batch_id).id, changes, who=person.name, seen=given.seen)
    return get_bundle(store, batch_id)


@router.post("/{batch_id}/undo")
def undo_on_bundle(store: TheStore, batch_id: Id, given: Deciding, person: Reviewer) -> BundleView:
    """Take back the acceptance that stands, if it is your own. A delivery that it released is withdrawn."""
    with store.write() as session:
        review.undo(session, fetch(session, Batch, batch_id).id, who=person.name, seen=given.seen)
    return get_bundle(store, batch_id)

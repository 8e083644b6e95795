"""Newspaper bundles: their split, and a person's word on it."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import Field

from ...core.errors import NotFound
from ...core.results.newspapers import Issue, MastheadValues, PageMark
from ...exports.newspapers import issue_folder
from ...store.batches import pages_of
from ...store.newspapers import bundles, review, search
from ...store.tables import Batch
from ..access import REVIEWERS, Reviewer, TheStore
from .batches import BatchView, batch_view
from .common import PAGE_SIZE, After, Body, Deciding, Id, Limit, Line, Listing, Signature, fetch, listing
from .images import PageView, page_view

router = APIRouter(prefix="/bundles", tags=["Bundles"])


@dataclass(frozen=True)
class BundlePage:
    id: int
    number: int
    page: PageView | None  # None for one that was taken out since the split
    chance: float  # of being a front
    mark: PageMark | None


@dataclass(frozen=True)
class BundleView:
    batch: BatchView
    uid: str
    leaves: list[BundlePage]
    issues: tuple[Issue, ...]
    folders: dict[int, str]  # by front: the folder in the outbox of each issue that is not left out
    dated: bool  # until then it is not offered for review
    doubtful: tuple[int, ...]
    left_out: tuple[int, ...]
    confidence: float
    reasons: tuple[str, ...]  # why it is held
    contents: str
    outline: str
    accepted: bool
    can_undo: bool
    version: int
    decided: Signature | None


class BundleChanges(Body):
    """Pages go by number. What is not given stays as it is."""

    contents: Line | None = Field(None, description="As shown. If a page has come or changed since: 409.")
    outline: Line | None = Field(None, description="As shown. If a date or a front was found anew since: 409.")
    fronts: list[int] | None = None
    left_out: list[int] | None = Field(None, description="Pages to keep out of deliveries.")
    supplements: list[int] | None = Field(None, description="The page on which each begins.")
    dates: dict[int, Line | None] = Field({}, description="By front: 1946-09-02, 2.9.1946, 1946-09, or empty.")
    numbers: dict[int, Line | None] = Field({}, description="By front.")
    editions: dict[int, Line | None] = Field({}, description="By front.")
    supplement_names: dict[int, Line | None] = Field({}, description="By the page on which each begins.")


class Acceptance(BundleChanges, Deciding):
    """Pages go by number. What is not given stays as it is."""


@dataclass(frozen=True)
class IssueFolder:
    front: int
    date: str | None
    folder: str


@router.get("")
def bundles_awaiting_review(store: TheStore, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[BatchView]:
    """The bundles that are held for a person, oldest first."""
    with store.read() as session:
        held = bundles.awaiting_review(session, after=after, most=limit + 1)
    return listing([batch_view(batch) for batch in held], limit, lambda batch: batch.id)


@router.get("/search")
def search_bundles(store: TheStore, q: Line, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[BatchView]:
    """Bundles by words of their name or title, by the date of one of their issues, or by both. Newest first."""
    with store.read() as session:
        found = search.search_bundles(session, store.settings, q, before=after, most=limit + 1)
    return listing([batch_view(batch) for batch in found], limit, lambda batch: batch.id)


@router.get("/{batch_id}")
def get_bundle(store: TheStore, batch_id: Id) -> BundleView:
    """A bundle's pages and issues as they stand."""
    with store.read() as session:
        batch, bundle = fetch(session, Batch, batch_id), bundles.bundle_of(session, batch_id)
        pages = {page.id: page_view(page) for page in pages_of(session, batch_id)}
    split, left_out = bundle.split, set(bundle.left_out)
    kept = [issue for issue in bundle.issues if not left_out.issuperset(range(issue.first_page, issue.last_page + 1))]
    return BundleView(
        batch=batch_view(batch),
        uid=batch.uid,
        leaves=[
            BundlePage(page_id, number, pages.get(page_id), chance, split.marks.get(number))
            for number, (page_id, chance) in enumerate(zip(bundle.page_ids, split.chances, strict=True), 1)
        ],
        issues=bundle.issues,
        folders={issue.front: issue_folder(store.settings, batch, issue) for issue in kept},
        dated=bundle.dated,
        doubtful=split.doubtful,
        left_out=bundle.left_out,
        confidence=split.confidence,
        reasons=split.reasons,
        contents=bundle.contents,
        outline=bundle.outline,
        accepted=bundle.accepted,
        can_undo=bundle.can_undo,
        version=bundle.version,
        decided=Signature(bundle.decided_by, bundle.decided_at) if bundle.decided_by and bundle.decided_at else None,
    )


@router.get("/{batch_id}/pages/{number}/masthead", dependencies=[REVIEWERS])
def read_masthead(store: TheStore, batch_id: Id, number: Id) -> MastheadValues:
    """What a page's masthead says by itself, for a front or a supplement that a person has marked."""
    from ...analysis.newspapers.dating import masthead_values  # the models would slow the desk's start

    with store.read() as session:
        batch, pages = fetch(session, Batch, batch_id), pages_of(session, batch_id)
    if number > len(pages):
        raise NotFound(f"There is no page {number}: the bundle has {len(pages)}.")
    return masthead_values(store, batch, pages, number - 1)


@router.post("/{batch_id}/preview", dependencies=[REVIEWERS])
def preview_bundle(store: TheStore, batch_id: Id, given: BundleChanges) -> list[IssueFolder]:
    """The folders that accepting with these changes would make. Nothing is stored."""
    with store.read() as session:
        batch = fetch(session, Batch, batch_id)
        issues = review.drafted(session, batch_id, review.SplitChanges(**given.model_dump()))
    return [IssueFolder(issue.front, issue.date, issue_folder(store.settings, batch, issue)) for issue in issues]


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

"""The stamp catalogue: owners, their marks, and the books that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Response
from sqlmodel import Session

from ...core.results.stamps import Candidate, MarkKind, years_of_use
from ...store.decisions import standing
from ...store.stamps import catalogue, impressions
from ...store.stamps.catalogue_changes import MARK_KIND
from ...store.stamps.tables import Mark, Owner, Reference
from ..access import TheStore
from . import stamp_curation
from .batches import BatchView, batch_view
from .common import PAGE_SIZE, After, AfterName, Id, Limit, Line, Listing, fetch, listing
from .images import PICTURE, Tag, address, kept_file

router = APIRouter(prefix="/stamps", tags=["Stamp catalogue"])
router.include_router(stamp_curation.router)


@dataclass(frozen=True)
class OwnerView:
    id: int
    name: str
    marks: int


@dataclass(frozen=True)
class MarkView:
    id: int
    label: str
    owner_id: int | None
    owner: str | None
    details: dict[str, str]
    kind: MarkKind | None
    used_from: int | None
    used_until: int | None
    in_use: str  # those years in words
    notes: str
    picture: str | None
    books: int


@dataclass(frozen=True)
class MarkDetail:
    mark: MarkView
    references: list[str]  # the addresses of its pictures
    reference_ids: list[int]
    version: int  # to pass as `seen` when changing it


@dataclass(frozen=True)
class MarkedBook:
    batch: BatchView
    impressions: int
    confirmed: int  # of those, by a person


@dataclass(frozen=True)
class CandidateView:
    label: str
    owner: str | None
    score: float
    mark_id: int
    reference_id: int
    picture: str


def candidate_views(session: Session, candidates: Sequence[Candidate]) -> list[CandidateView]:
    """Without those that have left the catalogue since they were matched."""
    pictured, views = catalogue.pictures_of(session, [candidate.mark_id for candidate in candidates]), []
    for candidate in (candidate for candidate in candidates if candidate.mark_id in pictured):
        label, owner, crops = pictured[candidate.mark_id]
        # The one that fitted best may have been a confirmation that was taken back.
        best = candidate.reference_id if candidate.reference_id in crops else min(crops)
        views.append(CandidateView(label, owner, candidate.score, candidate.mark_id, best, _picture(best, crops[best])))
    return views


def _picture(reference_id: int, crop: str) -> str:
    return address(f"stamps/references/{reference_id}", crop)


def _mark_view(entry: catalogue.CatalogueEntry) -> MarkView:
    picture = _picture(entry.reference_id, entry.crop) if entry.reference_id and entry.crop else None
    named = (
        entry.id,
        entry.label,
        entry.owner_id,
        entry.owner,
        entry.details,
        MarkKind(entry.kind) if entry.kind else None,
    )
    years = entry.used_from, entry.used_until, years_of_use(entry.used_from, entry.used_until)
    return MarkView(*named, *years, entry.notes, picture, entry.books)


@router.get("/owners")
def list_owners(store: TheStore, after: AfterName = "", limit: Limit = PAGE_SIZE, q: Line = "") -> Listing[OwnerView]:
    """Owners by name: all, or those with `q` in it."""
    with store.read() as session:
        owners = catalogue.list_owners(session, text=q, after=after, most=limit + 1)
    return listing([OwnerView(owner.id, owner.name, marks) for owner, marks in owners], limit, lambda o: o.name)


@router.get("/marks")
def list_marks(
    store: TheStore, owner_id: Id | None = None, q: Line = "", after: AfterName = "", limit: Limit = PAGE_SIZE
) -> Listing[MarkView]:
    """Marks by label: all, one owner's, or those with `q` in their label or owner."""
    with store.read() as session:
        entries = catalogue.list_marks(session, owner_id=owner_id, text=q, after=after, most=limit + 1)
    return listing([_mark_view(entry) for entry in entries], limit, lambda mark: mark.label)


@router.get("/marks/{mark_id}")
def get_mark(store: TheStore, mark_id: Id) -> MarkDetail:
    """A mark with all its reference pictures."""
    with store.read() as session:
        [entry] = catalogue.list_marks(session, mark_id=fetch(session, Mark, mark_id).id)
        references, said = catalogue.references_of(session, mark_id), standing(session, MARK_KIND, str(mark_id))
    pictures, ids = [_picture(one.id, one.crop) for one in references], [one.id for one in references]
    return MarkDetail(_mark_view(entry), pictures, ids, said.version if said else 0)


@router.get("/marks/{mark_id}/books")
def books_of_mark(store: TheStore, mark_id: Id, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[MarkedBook]:
    """Which books carry this stamp."""
    with store.read() as session:
        return _books(session, [fetch(session, Mark, mark_id).id], after, limit)


@router.get("/owners/{owner_id}/books")
def books_of_owner(store: TheStore, owner_id: Id, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[MarkedBook]:
    """Which books carry any of this owner's stamps."""
    with store.read() as session:
        marks = catalogue.list_marks(session, owner_id=fetch(session, Owner, owner_id).id, most=None)
        return _books(session, [mark.id for mark in marks], after, limit)


def _books(session: Session, mark_ids: list[int], after: int, limit: int) -> Listing[MarkedBook]:
    found = impressions.books_with(session, mark_ids, after=after, most=limit + 1)
    return listing(
        [MarkedBook(batch_view(batch), *counts) for batch, *counts in found], limit, lambda book: book.batch.id
    )


@router.get("/references/{reference_id}.png", **PICTURE)
def reference_picture(store: TheStore, reference_id: Id, v: Tag = "") -> Response:
    """One of a mark's reference pictures."""
    with store.read() as session:
        return kept_file(store, fetch(session, Reference, reference_id).crop, v)

"""Batches of every kind, and their pages."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from ...core.batches import BatchFacts
from ...store import batches as stored
from ...store import outcomes, reports, status
from ...store.desk import decisions, queries
from ...store.tables import Batch, BatchState, File, Page
from ..access import REVIEWERS, Reviewer, TheStore
from .common import PAGE_SIZE, After, Id, Limit, Listing, fetch, listing
from .images import PageView, page_view

router = APIRouter(tags=["Batches"])


@dataclass(frozen=True)
class BatchView:
    id: int
    uid: str  # its id in the names of deliveries and in events
    line: str
    kind: str
    name: str
    state: BatchState
    pages: int
    steps: list[str]
    facts: BatchFacts
    complete: bool
    review: str | None  # why a person must look before it is delivered
    question: str | None  # about its files; saying that it is complete answers it
    awaits: str | None
    created_at: dt.datetime


@dataclass(frozen=True)
class PlacedPage:
    page: PageView
    batch: BatchView
    file: str
    previous: int | None  # ids of pages
    next: int | None


@dataclass(frozen=True)
class Retried:
    jobs: int


def batch_view(batch: Batch) -> BatchView:
    plain = batch.model_dump(
        include={"id", "uid", "line", "kind", "name", "pages", "steps", "complete", "review", "question", "awaits"}
    )
    return BatchView(**plain, state=BatchState(batch.state), facts=batch.facts, created_at=batch.created_at)


@router.get("/batches")
def list_batches(
    store: TheStore,
    line: str | None = None,
    kind: str | None = None,
    name: str | None = None,
    state: BatchState | None = None,
    after: After = 0,
    limit: Limit = PAGE_SIZE,
) -> Listing[BatchView]:
    """Batches, newest first."""
    with store.read() as session:
        found = stored.list_batches(session, before=after, most=limit + 1, line=line, kind=kind, name=name, state=state)
    return listing([batch_view(batch) for batch in found], limit, lambda batch: batch.id)


@router.get("/batches/{batch_id}")
def get_batch(store: TheStore, batch_id: Id) -> BatchView:
    """One batch and its state."""
    with store.read() as session:
        return batch_view(fetch(session, Batch, batch_id))


@router.get("/batches/{batch_id}/results", response_model=dict[str, Any])
def batch_results(store: TheStore, batch_id: Id) -> StreamingResponse:
    """All that is stored for a batch, as `folioline show --json` prints it."""
    with store.read() as session:
        batch = fetch(session, Batch, batch_id)
    return StreamingResponse(reports.as_json(store, reports.batch_report(store, batch)), media_type="application/json")


@router.get("/batches/{batch_id}/problems")
def batch_problems(store: TheStore, batch_id: Id) -> list[status.Problem]:
    """What a person must put right in a batch."""
    with store.read() as session:
        return status.problems(session, fetch(session, Batch, batch_id).id)


@router.get("/batches/{batch_id}/pages")
def batch_pages(store: TheStore, batch_id: Id, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[PageView]:
    """A batch's pages in order."""
    with store.read() as session:
        pages = queries.numbered_pages(session, fetch(session, Batch, batch_id).id, after=after, most=limit + 1)
    return listing([page_view(page) for page in pages], limit, lambda page: page.number or 0)


@router.post("/batches/{batch_id}/retry", dependencies=[REVIEWERS])
def retry(store: TheStore, batch_id: Id) -> Retried:
    """Queue a batch's failed and waiting jobs again."""
    with store.write() as session:
        return Retried(outcomes.retry(session, fetch(session, Batch, batch_id).id))


@router.post("/batches/{batch_id}/complete", status_code=204)
def declare_complete(store: TheStore, batch_id: Id, person: Reviewer) -> None:
    """Say that no more pages will come, so that the batch can be delivered."""
    with store.write() as session:
        decisions.declare_complete(session, fetch(session, Batch, batch_id).id, who=person.name)


@router.get("/pages/{page_id}")
def get_page(store: TheStore, page_id: Id) -> PlacedPage:
    """A page with its batch, its file and its neighbours."""
    with store.read() as session:
        page = fetch(session, Page, page_id)
        batch, file = session.get_one(Batch, page.batch_id), session.get_one(File, page.file_id)
        return PlacedPage(page_view(page), batch_view(batch), file.name, *queries.neighbours(session, page))

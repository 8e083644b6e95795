"""The pages. Each asks the API's own functions, so the API has all that they show."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from ..core.errors import NotFound
from ..store.stamps.tables import State
from ..store.store import Store
from ..store.tables import Batch, BatchState
from ..store.undoing import latest_acts
from . import bundle_pages, scan_pages, shelf_pages
from .access import TheStore
from .api import batches, catalogue, decisions, lookup, overview, stamps, text
from .api.common import PAGE_SIZE, After, AfterName, Id, Line, fetch
from .api.uploads import TAKES_PICTURE
from .rendering import render

LATEST = 8  # batches under a page's own list
THUMBNAILS = 200
UNSURE = 0.5  # the confidence under which a word is underlined
# Browsers take //host and /\host for other sites, and desk.js would make the first out of /{field}/host.
OWN_PAGE = re.compile(r"/(?![/\\{])[!-~]*")

Last = Annotated[list[Id], Query(default_factory=list, max_length=stamps.MOST_AT_ONCE + 1)]


def _count_waiting(request: Request, store: TheStore) -> None:
    request.state.waiting = overview.waiting(store)


router = APIRouter(dependencies=[Depends(_count_waiting)])
router.include_router(bundle_pages.router)
router.include_router(scan_pages.router)
router.include_router(shelf_pages.router)
door = APIRouter()  # needs no login


@door.get("/login")
def login_page(request: Request, next: str = "/") -> Response:
    return render(request, "login.html", next=next if OWN_PAGE.fullmatch(next) else "/")


@router.get("/")
def overview_page(request: Request, store: TheStore) -> Response:
    return render(
        request, "overview.html", now=overview.overview(store), latest=batches.list_batches(store, limit=LATEST)
    )


@router.get("/api")
def api_page(request: Request) -> Response:
    groups = defaultdict(list)
    for path, operations in request.app.openapi()["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append((method, path, operation))
    return render(request, "api.html", about=request.app.description, groups=groups)


@router.get("/batches")
def batches_page(
    request: Request, store: TheStore, line: str | None = None, state: BatchState | None = None, after: After = 0
) -> Response:
    return render(request, "batches.html", batches=batches.list_batches(store, line, state=state, after=after))


@router.get("/batches/{batch_id}")
def batch_page(request: Request, store: TheStore, batch_id: Id, after: After = 0) -> Response:
    return render(
        request,
        "batch.html",
        batch=batches.get_batch(store, batch_id),
        problems=batches.batch_problems(store, batch_id),
        stamps=stamps.stamps_of_book(store, batch_id),
        history=stamps.history_of_book(store, batch_id),
        pages=batches.batch_pages(store, batch_id, after, THUMBNAILS),
        decisions=decisions.list_decisions(store, batch_id, limit=LATEST),
    )


@router.get("/decisions")
def decisions_page(request: Request, store: TheStore) -> Response:
    with store.read() as session:
        return render(request, "decisions.html", acts=latest_acts(session, request.state.person.name, PAGE_SIZE))


@router.get("/batches/{batch_id}/open")
def where_a_batch_waits(store: TheStore, batch_id: Id) -> Response:
    with store.read() as session:
        doubts = fetch(session, Batch, batch_id).doubts or {}
    return RedirectResponse(f"/{'scans' if 'check' in doubts else 'bundles' if doubts else 'batches'}/{batch_id}")


@router.get("/stamps")
def stamps_page(
    request: Request, store: TheStore, last: Last, state: State | Literal["awaiting"] = "awaiting", after: After = 0
) -> Response:
    listed = stamps.list_impressions(store, state, after=after)
    return render(request, "stamps.html", impressions=listed, last=_settled(store, last))


@router.get("/stamps/next")
def next_impression(store: TheStore, last: Last, after: After = 0) -> Response:
    queue = (stamps.list_impressions(store, "awaiting", after=start, limit=1).items for start in (after, 0))
    following = next((items[0].id for items in queue if items and items[0].id != after), None)
    query = "&".join(f"last={one}" for one in last)
    return RedirectResponse(f"/stamps/impressions/{following}?{query}" if following else f"/stamps?{query}")


@router.get("/stamps/impressions/{impression_id}")
def impression_page(request: Request, store: TheStore, impression_id: Id, last: Last, candidate: int = 1) -> Response:
    detail = stamps.get_impression(store, impression_id)
    place = candidate - 1 if 1 <= candidate <= len(detail.candidates) else 0
    return render(request, "impression.html", detail=detail, place=place, last=_settled(store, last))


def _settled(store: Store, ids: list[int]) -> list[stamps.ImpressionView]:
    """What the person has just decided on, so that they can take it back."""
    with suppress(NotFound):
        return stamps.impression_views(store, ids)
    return []


@router.get("/stamps/lookup")
def lookup_page(request: Request, store: TheStore) -> Response:
    return render(request, "lookup.html", found=None, most_bytes=store.settings.web.max_upload_bytes)


@router.post("/stamps/lookup", **TAKES_PICTURE)
async def looked_up_page(request: Request, store: TheStore, whole_page: bool = False) -> Response:
    found = await lookup.look_up(store, request, whole_page)
    return render(request, "lookup.html", found=found, most_bytes=store.settings.web.max_upload_bytes)


@router.get("/stamps/catalogue")
def catalogue_page(
    request: Request,
    store: TheStore,
    owner_id: Id | None = None,
    q: Line = "",
    after: AfterName = "",
    owners_after: AfterName = "",
    books_after: After = 0,
) -> Response:
    return render(
        request,
        "catalogue.html",
        owners=catalogue.list_owners(store, owners_after),
        marks=catalogue.list_marks(store, owner_id, q, after),
        books=catalogue.books_of_owner(store, owner_id, books_after) if owner_id else None,
    )


@router.get("/stamps/marks/{mark_id}")
def mark_page(
    request: Request, store: TheStore, mark_id: Id, after: After = 0, impressions_after: After = 0
) -> Response:
    return render(
        request,
        "mark.html",
        detail=catalogue.get_mark(store, mark_id),
        books=catalogue.books_of_mark(store, mark_id, after),
        impressions=stamps.list_impressions(store, mark_id=mark_id, after=impressions_after),
    )


@router.get("/text")
def search_page(
    request: Request,
    store: TheStore,
    q: text.Words = "",
    line: str | None = None,
    batch_id: Id | None = None,
    after: After = 0,
) -> Response:
    return render(request, "search.html", q=q, hits=text.search_text(store, q, line, batch_id, after))


@router.get("/pages/{page_id}")
def page_page(request: Request, store: TheStore, page_id: Id, q: text.Words = "") -> Response:
    placed, read = batches.get_page(store, page_id), text.page_text(store, page_id, q)
    found = stamps.stamps_on_page(store, page_id)
    return render(request, "page.html", placed=placed, text=read, hits=set(read.hits), stamps=found, unsure=UNSURE)

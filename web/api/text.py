"""The text that was read, and searching it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from ...core.geometry import Box
from ...core.results.text import Reading
from ...store.desk.queries import pages_by_id
from ...store.tables import Page
from ...store.text import search
from ...store.text.readings import reading_of
from ..access import TheStore
from .common import After, Id, Limit, Listing, fetch, listing
from .images import PageView, page_view

router = APIRouter(tags=["Text"])

HITS = 10  # to a page of results; each shows a part of its access copy
Words = Annotated[str, Query(max_length=1000, description='All the words must occur. "A phrase", and prefix*.')]


@dataclass(frozen=True)
class HitView:
    page: PageView
    line: str
    batch: str
    before: str  # the snippet round the first match, in three parts
    match: str
    after: str
    boxes: tuple[Box, ...]  # of every word that matched
    legible: bool


@dataclass(frozen=True)
class PageReading:
    reading: Reading | None  # None until the page has been read
    legible: bool
    hits: tuple[Box, ...]


@router.get("/search")
def search_text(
    store: TheStore,
    q: Words,
    line: str | None = None,
    batch_id: Id | None = None,
    after: After = 0,
    limit: Limit = HITS,
) -> Listing[HitView]:
    """The pages that hold these words, newest first."""
    with store.read() as session:
        hits = search.search(session, q, line=line, batch_id=batch_id, before=after, most=limit + 1)
        pages = pages_by_id(session, [hit.page_id for hit in hits])
    views = [
        HitView(page_view(page), hit.line, hit.batch, hit.before, hit.match, hit.after, hit.boxes, hit.legible)
        for hit in hits
        if (page := pages.get(hit.page_id))
    ]
    return listing(views, limit, lambda view: view.page.id)


@router.get("/pages/{page_id}/text")
def page_text(store: TheStore, page_id: Id, q: Words = "") -> PageReading:
    """A page's lines and words with their boxes, and where the words of `q` stand."""
    with store.read() as session:
        reading = reading_of(session, fetch(session, Page, page_id).id)
        hits = search.hit_boxes(session, page_id, q) if q else ()
    return PageReading(reading, bool(reading and reading.legible), hits)

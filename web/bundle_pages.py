"""The pages for newspapers: the bundles, and each title's calendar."""

from collections import defaultdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ..core.errors import NotFound
from .access import TheStore
from .api import batches, bundles, titles
from .api.common import After, Id, Line
from .rendering import render

LATEST_BUNDLES = 8
NO_YEAR = "undated"

router = APIRouter()


@router.get("/bundles")
def bundles_page(request: Request, store: TheStore, q: Line = "", after: After = 0) -> Response:
    if q.strip():
        return render(request, "bundle_search.html", q=q, found=bundles.search_bundles(store, q, after))
    held, latest = (
        bundles.bundles_awaiting_review(store, after),
        batches.list_batches(store, kind="newspapers", limit=LATEST_BUNDLES),
    )
    return render(request, "bundles.html", q="", held=held, latest=latest, titles=titles.list_titles(store))


@router.get("/bundles/next")
def next_bundle(store: TheStore, after: After = 0) -> Response:
    held = [batch.id for start in (after, 0) for batch in bundles.bundles_awaiting_review(store, start, 1).items]
    return RedirectResponse(f"/bundles/{held[0]}" if held and held[0] != after else "/bundles")


@router.get("/bundles/calendar")
def calendar_page(request: Request, store: TheStore, title: Line, year: Line = "") -> Response:
    calendar = titles.get_calendar(store, title)
    years = list(dict.fromkeys((entry.date or "")[:4] or NO_YEAR for entry in calendar.entries))
    year = year if year in years else next(iter(years), "")
    months = defaultdict(list)
    for entry in calendar.entries:
        if (entry.date or NO_YEAR).startswith(year):
            months[(entry.date or NO_YEAR)[: len("1962-11")]].append(entry)
    return render(request, "calendar.html", calendar=calendar, years=years, year=year, months=months)


@router.get("/bundles/{batch_id}")
def bundle_page(request: Request, store: TheStore, batch_id: Id) -> Response:
    try:
        bundle = bundles.get_bundle(store, batch_id)
    except NotFound:  # it has not been split, and the batch's own page says why
        return RedirectResponse(f"/batches/{batch_id}")
    return render(request, "bundle.html", bundle=bundle, problems=batches.batch_problems(store, batch_id))

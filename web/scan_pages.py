"""The desk's pages about scans."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from .access import TheStore
from .api import batches, scans
from .api.common import After, Id
from .rendering import render

LATEST_VOLUMES = 8
THUMBNAILS = 60  # shown at once

router = APIRouter(prefix="/scans")


@router.get("")
def scans_page(request: Request, store: TheStore, after: After = 0) -> Response:
    latest = batches.list_batches(store, kind="books", limit=LATEST_VOLUMES)
    return render(request, "scans.html", watched=scans.batches_to_watch(store, after), latest=latest)


@router.get("/{batch_id}")
def volume_page(request: Request, store: TheStore, batch_id: Id, scan: After = 0) -> Response:
    """`scan` is a page's id, so that the choice stays with a scan that is moved."""
    volume = scans.get_scans(store, batch_id)
    if not volume.scans:
        return RedirectResponse(f"/batches/{batch_id}")
    chosen = min(volume.scans, key=lambda one: (one.page.id != scan, not one.holding))
    if chosen.page.id != scan:  # or the choice would move on by itself when the page is refreshed
        return RedirectResponse(f"/scans/{batch_id}?scan={chosen.page.id}")
    start = (chosen.place - 1) // THUMBNAILS * THUMBNAILS
    return render(request, "volume.html", volume=volume, scan=chosen, shown=volume.scans[start : start + THUMBNAILS])


@router.get("/{batch_id}/rescans")
def rescans_page(request: Request, store: TheStore, batch_id: Id) -> Response:
    return render(request, "rescans.html", volume=scans.get_scans(store, batch_id))

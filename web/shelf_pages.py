"""The pages for someone in the stacks."""

import datetime as dt
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from ..core.errors import NotFound
from ..store.shelves.tables import FlagState
from ..store.store import Store
from ..store.tables import now
from .access import TheStore
from .api import batches, shelf_lists, shelves
from .api.common import After, AfterName, Id, Line
from .rendering import render

LATEST_PASSES = 8

router = APIRouter(prefix="/shelves")


@router.get("")
def shelves_page(request: Request, store: TheStore, after: AfterName = "") -> Response:
    passes = batches.list_batches(store, kind="shelves", limit=LATEST_PASSES)
    locations, catalogues = shelf_lists.newest_passes(store, after), shelf_lists.imported_catalogues(store)
    return render(request, "shelves.html", locations=locations, passes=passes, catalogues=catalogues)


@router.get("/list")
def replacements_page(
    request: Request,
    store: TheStore,
    location: str | None = None,
    state: FlagState = FlagState.OPEN,
    after: After = 0,
    last: Id | None = None,
    since: dt.datetime | None = None,
) -> Response:
    """Books that were dealt with since the page was opened keep their rows, so that no other slides under a finger."""
    flags = shelves.replacement_list(store, location, state, after, closed_since=since)
    return render(
        request, "replacements.html", flags=flags, last=_flag(store, last), since=(since or now()).isoformat()
    )


@router.get("/findings")
def findings_page(request: Request, store: TheStore, location: Line | None = None, after: After = 0) -> Response:
    spines = None if location is None else shelf_lists.spines(store, location, after)
    return render(request, "shelf_findings.html", findings=shelf_lists.findings(store, location), spines=spines)


@router.get("/photos/{page_id}")
def photo_page(request: Request, store: TheStore, page_id: Id, label: int = 0, last: Id | None = None) -> Response:
    placed, labels = batches.get_page(store, page_id), shelves.labels_of_photo(store, page_id)
    if label and label not in {one.id for one in labels}:  # whatever is in its place may be another book's
        raise NotFound("That label is no longer on this photo, which was analysed again. Open the photo from its pass.")
    chosen = min(labels, key=lambda one: (one.id != label, one.flag_id is None), default=None)
    flags = {"flag": _flag(store, chosen.flag_id if chosen else None), "last": _flag(store, last)}
    taught = shelf_lists.regradings(store, chosen.id) if chosen and chosen.age_confirmed else []
    return render(request, "photo.html", 200, placed=placed, labels=labels, label=chosen, regradings=taught, **flags)


def _flag(store: Store, flag_id: int | None) -> shelves.FlagView | None:
    with suppress(NotFound):
        return shelves.get_flag(store, flag_id) if flag_id else None
    return None

"""Comparing stamps on request: overlays, and pictures that are looked up without being stored."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from PIL import Image

from ...analysis.stamps import lookup
from ...analysis.stamps.overlay import overlay
from ...core.errors import BadInput
from ...core.geometry import Box
from ...core.images import Pixels, pages_of
from ...core.results.stamps import StampVerdict
from ...store.derived import JPEG_QUALITY
from ...store.store import Store
from ..access import TheStore
from .catalogue import CandidateView, candidate_views
from .common import Id
from .images import PICTURE
from .uploads import TAKES_PICTURE, as_upload, receive

router = APIRouter(prefix="/stamps", tags=["Stamps"])

MOST_PAGES = 200  # of one file, which take about half a minute
BRIEFLY = {"Cache-Control": "private, max-age=600"}


@dataclass(frozen=True)
class Found:
    page: int  # of the file, from 1
    box: Box | None  # where a whole page was searched
    picture: str  # a data URL
    verdict: StampVerdict
    candidates: list[CandidateView]
    overlay: str | None  # with the first candidate, as a data URL


@router.get("/impressions/{impression_id}/overlays/{reference_id}.jpg", **PICTURE)
def overlay_picture(store: TheStore, impression_id: Id, reference_id: Id) -> Response:
    """Three squares in a row: the impression turned to lie as the reference does, the reference, and both inks."""
    return Response(_as_jpeg(_in_a_row(store, impression_id, reference_id)), media_type="image/jpeg", headers=BRIEFLY)


@router.post("/lookup", **TAKES_PICTURE)
async def look_up(store: TheStore, request: Request, whole_page: bool = False, overlays: bool = True) -> list[Found]:
    """Identify a picture of one stamp, or with `whole_page` every stamp on each page of a file. Nothing is stored."""
    with TemporaryDirectory() as folder, as_upload():
        await receive(store, request, path := Path(folder, "The picture"))
        crops = await run_in_threadpool(_crops, store, path, whole_page)
    return [await run_in_threadpool(_found, store, *crop, overlays) for crop in crops]


def _crops(store: Store, path: Path, whole_page: bool) -> list[tuple[int, Box | None, Pixels]]:
    pages = pages_of(path)
    if len(pages) > MOST_PAGES:
        raise BadInput(f"The file has more than {MOST_PAGES} pages. Search it with `folioline stamps find`.")
    if whole_page or len(pages) != 1:  # several pages are no picture of one stamp
        return [(page.index + 1, one.box, one.crop) for page in pages for one in lookup.stamps_on(store, page)]
    return [(1, None, lookup.read_crop(pages[0]))]


def _found(store: Store, page: int, box: Box | None, crop: Pixels, overlaid: bool) -> Found:
    named = lookup.identify(store, crop)
    with store.read() as session:
        candidates = candidate_views(session, named.candidates)
    compared = _data_url(_in_a_row(store, crop, candidates[0].reference_id)) if overlaid and candidates else None
    return Found(page, box, _data_url(crop), named.verdict, candidates, compared)


def _in_a_row(store: Store, impression: int | Pixels, reference_id: int) -> Pixels:
    squares = overlay(store, impression, reference_id)
    return np.hstack([squares.impression, squares.reference, squares.both])


def _as_jpeg(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=JPEG_QUALITY)
    return data.getvalue()


def _data_url(pixels: Pixels) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(_as_jpeg(pixels)).decode()}"

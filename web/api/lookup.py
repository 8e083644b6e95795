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
from ...core.geometry import Box
from ...core.images import PageFile, Pixels, shrunk
from ...core.results.stamps import StampVerdict
from ...store.derived import JPEG_QUALITY
from ...store.store import Store
from ..access import TheStore
from .catalogue import CandidateView, candidate_views
from .common import Id
from .images import PICTURE
from .uploads import TAKES_PICTURE, as_upload, receive

router = APIRouter(prefix="/stamps", tags=["Stamps"])

BRIEFLY = {"Cache-Control": "private, max-age=600"}


@dataclass(frozen=True)
class Found:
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
    """Identify a picture of one stamp, or with `whole_page` every stamp on a page. Nothing is stored."""
    with TemporaryDirectory() as folder, as_upload():
        await receive(store, request, path := Path(folder, "The picture"))
        crops = await run_in_threadpool(_on_page if whole_page else _of_crop, store, PageFile(path))
    return [await run_in_threadpool(_found, store, box, crop, overlays) for box, crop in crops]


def _of_crop(_: Store, file: PageFile) -> list[tuple[Box | None, Pixels]]:
    return [(None, shrunk(file.decode(at_least=lookup.KEPT_SIDE).pixels, lookup.KEPT_SIDE))]


def _on_page(store: Store, file: PageFile) -> list[tuple[Box | None, Pixels]]:
    return [(stamp.box, stamp.crop) for stamp in lookup.stamps_on(store, file)]


def _found(store: Store, box: Box | None, crop: Pixels, overlaid: bool) -> Found:
    named = lookup.identify(store, crop)
    with store.read() as session:
        candidates = candidate_views(session, named.candidates)
    compared = _data_url(_in_a_row(store, crop, candidates[0].reference_id)) if overlaid and candidates else None
    return Found(box, _data_url(crop), named.verdict, candidates, compared)


def _in_a_row(store: Store, impression: int | Pixels, reference_id: int) -> Pixels:
    squares = overlay(store, impression, reference_id)
    return np.hstack([squares.impression, squares.reference, squares.both])


def _as_jpeg(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=JPEG_QUALITY)
    return data.getvalue()


def _data_url(pixels: Pixels) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(_as_jpeg(pixels)).decode()}"

"""Captures sent by a robot or scanner. Every call is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from ...core.batches import BatchFacts
from ...core.errors import BadInput, DamagedFile
from ...core.images import COPY_AGAIN
from ...store.store import Store
from .. import inbox
from ..access import REVIEWERS, TheStore
from .overview import find_line

router = APIRouter(prefix="/lines/{line}", tags=["Uploads"], dependencies=[REVIEWERS])

# For a route whose body is one picture. `receive` holds it to web.max_upload_bytes, with a message that says so.
TAKES_PICTURE: dict[str, Any] = {
    "max_body_size": 2**63,
    "openapi_extra": {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}},
}


class TooLarge(BadInput):
    """An upload is past the limit."""


@dataclass(frozen=True)
class Received:
    line: str
    batch: str
    file: str
    new: bool  # false if it had been sent before


async def receive(store: Store, request: Request, target: Path) -> None:
    most, size = store.settings.web.max_upload_bytes, 0
    too_large = TooLarge(f"The picture is over the limit of {most:,} bytes. Send a smaller one.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise BadInput("Send the picture itself as the body, not a form: `curl -T FILE` does that.")
    async with await anyio.open_file(target, "wb") as file:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise too_large
            await file.write(chunk)


@contextmanager
def as_upload() -> Iterator[None]:
    """The decoder's advice is for files in an inbox."""
    try:
        yield
    except DamagedFile as error:
        raise BadInput(str(error).replace(COPY_AGAIN, "Send a whole picture.")) from error


async def _take(
    store: Store, line: str, batch: str | None, name: str, request: Request, response: Response
) -> Received:
    find_line(store, line)
    name = inbox.checked_image_name(name)
    with inbox.draft_in(store, line, name) as draft, as_upload():
        await receive(store, request, draft)
        new = await run_in_threadpool(inbox.place_capture, store, line, batch, draft)
    response.status_code = 201 if new else 200
    return Received(line, batch or name, name, new)


@router.put("/captures/{name}", status_code=201, **TAKES_PICTURE)
async def upload_capture(store: TheStore, line: str, name: str, request: Request, response: Response) -> Received:
    """Send a picture as a batch of its own. 201 at first, 200 for the same again, 409 for another by that name."""
    return await _take(store, line, None, name, request, response)


@router.put("/batches/{batch}/captures/{name}", status_code=201, **TAKES_PICTURE)
async def upload_page(
    store: TheStore, line: str, batch: str, name: str, request: Request, response: Response
) -> Received:
    """Send one picture of a batch, such as a photo of a shelf pass. It answers as for a single capture."""
    return await _take(store, line, inbox.checked_name(batch), name, request, response)


@router.put("/batches/{batch}/facts", status_code=204)
def state_facts(store: TheStore, line: str, batch: str, facts: BatchFacts) -> None:
    """Write the batch's `batch.toml`: the location of a pass, say, or a bundle's count of issues."""
    find_line(store, line)
    inbox.write_facts(store, line, inbox.checked_name(batch), facts)


@router.put("/batches/{batch}/complete", status_code=204)
def finish_upload(store: TheStore, line: str, batch: str) -> None:
    """Say that all of the batch has been sent, so that the line need not wait for more."""
    find_line(store, line)
    inbox.mark_complete(store, line, inbox.checked_name(batch))

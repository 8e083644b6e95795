"""Pictures, always by the id of what they show."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from ...core.errors import NotFound
from ...store.derived import PREVIEW_PIXELS
from ...store.page_pictures import page_sources
from ...store.store import Store
from ...store.tables import Page
from ..access import TheStore
from .common import Id, fetch

router = APIRouter(tags=["Pictures"])

KEEP = "private, max-age=31536000, immutable"
PICTURE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/*": {}}}}}

Tag = Annotated[str, Query(description="Changes with the picture, so that browsers may keep it.")]


@dataclass(frozen=True)
class PageView:
    id: int
    batch_id: int
    number: int | None
    width: int | None
    height: int | None
    thumbnail: str | None  # addresses; null until the page has been decoded
    preview: str | None


def page_view(page: Page) -> PageView:
    pictures = (
        key and address(f"pages/{page.id}/{size}", key)
        for size, key in (("thumbnail", page.thumbnail), ("preview", page.preview))
    )
    return PageView(page.id, page.batch_id, page.number, page.width, page.height, *pictures)


def address(path: str, key: str) -> str:
    return f"/api/{path}.{key.rpartition('.')[2]}?v={_tag(key)}"


def _tag(key: str) -> str:
    return key.rpartition("/")[2][:12]


def kept_file(store: Store, key: str, tag: str) -> Response:
    path = store.derived.path(key)
    if not path.is_file():
        raise NotFound("The picture is not in the folder of derived files. Check that this host mounts it.")
    return FileResponse(path, headers={"Cache-Control": KEEP} if tag == _tag(key) else {})


@router.get("/pages/{page_id}/{size}.jpg", **PICTURE)
def page_picture(store: TheStore, page_id: Id, size: Literal["thumbnail", "preview"], v: Tag = "") -> Response:
    """A page's thumbnail or access copy. One that was evicted is made again from the master."""
    with store.read() as session:
        page = fetch(session, Page, page_id)
    if (key := getattr(page, size)) and store.derived.path(key).is_file():
        return kept_file(store, key, v)
    master, _ = page_sources(store, page)
    if not master:
        raise NotFound("The page's access copy was evicted, and its master has left the inbox. Put the batch back.")
    preview, thumbnail = store.derived.put_previews(master.decode(at_least=PREVIEW_PIXELS))
    return kept_file(store, preview if size == "preview" else thumbnail, v)

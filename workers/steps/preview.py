"""Keep an access copy and a thumbnail, so that review goes on after the masters are moved away."""

from sqlmodel import Session

from ...core.images import shrunk
from ...store.store import Save, Store
from ...store.tables import Batch, Page

PREVIEW_PIXELS = 1600, 3200  # the longer side: at the upper end a broadsheet's body text is legible
THUMBNAIL_PIXELS = 320


def run(store: Store, batch: Batch, page: Page) -> Save:
    picture = store.master(batch, page).decode(at_least=PREVIEW_PIXELS[0])
    preview = store.derived.put_image(shrunk(picture.pixels, PREVIEW_PIXELS[1]), "previews")
    thumbnail = store.derived.put_image(shrunk(picture.pixels, THUMBNAIL_PIXELS), "previews")

    def save(session: Session) -> None:
        row = session.get_one(Page, page.id)
        row.width, row.height, row.dpi = picture.width, picture.height, picture.dpi
        row.preview, row.thumbnail = preview, thumbnail

    return save

"""Keep an access copy and a thumbnail, so that review goes on after the masters are moved away."""

from sqlmodel import Session

from ...store.derived import PREVIEW_PIXELS
from ...store.store import Save, Store
from ...store.tables import Batch, Page


def run(store: Store, batch: Batch, page: Page) -> Save:
    picture = store.master(batch, page).decode(at_least=PREVIEW_PIXELS)
    preview, thumbnail = store.derived.put_previews(picture)

    def save(session: Session) -> None:
        row = session.get_one(Page, page.id)
        row.width, row.height, row.dpi = picture.width, picture.height, picture.dpi
        row.preview, row.thumbnail = preview, thumbnail

    return save

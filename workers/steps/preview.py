"""Decode a page once: look at it for the check, and keep an access copy and a thumbnail, as they are corrected."""

from dataclasses import replace

from sqlmodel import Session

from ...core.corrections import Correction
from ...core.images import Picture
from ...store.derived import PREVIEW_PIXELS
from ...store.scans.looks import looks_of, save_look
from ...store.store import Save, Store
from ...store.tables import Batch, Page


def run(store: Store, batch: Batch, page: Page) -> Save:
    master = store.master(batch, page)
    scan = replace(master, correction=Correction()).decode(at_least=PREVIEW_PIXELS)
    looked = _look(store, batch, page, scan) if "check" in batch.steps else None
    picture = scan.corrected(looked[0] if looked else master.correction)
    preview, thumbnail = store.derived.put_previews(picture)

    def save(session: Session) -> None:
        row = session.get_one(Page, page.id)
        row.width, row.height, row.dpi = picture.width, picture.height, picture.dpi
        row.preview, row.thumbnail = preview, thumbnail
        if looked:
            looked[1](session)

    return save


def _look(store: Store, batch: Batch, page: Page, scan: Picture) -> tuple[Correction, Save] | None:
    """None where this version has looked at the scan before. Lines without a check need not load its models."""
    from ...analysis.scans.checking import look
    from ...analysis.scans.line import first_verdicts
    from ...models.scans.looking import version

    with store.read() as session:
        known = looks_of(session, batch.id, [page.id]).get(page.id)
    if known and known[1] == version():
        return None
    seen = look(scan)
    verdicts = first_verdicts(store, batch, page, seen)
    return verdicts[page.id].correction, lambda session: save_look(session, batch, page, seen, version(), verdicts)

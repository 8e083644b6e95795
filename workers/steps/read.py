"""Read a page's text."""

from contextlib import suppress

from sqlmodel import Session

from ...analysis.text import first_engine, read_page, subject_of
from ...core.errors import BadSettings, Unavailable
from ...store import counters
from ...store.store import Save, Store
from ...store.tables import Batch, Page
from ...store.text import readings


def run(store: Store, batch: Batch, page: Page) -> Save:
    reading = read_page(store.settings, store.master(batch, page), store.language(batch), of=subject_of(batch.kind))
    row = readings.row_for(page, reading)

    def save(session: Session) -> None:
        readings.save(session, row)
        counters.observe_confidence(session, "read", reading.confidence)

    return save


def outdated(store: Store) -> list[tuple[int, int | None]]:
    """The pages that another engine or version would read today."""
    found: list[tuple[int, int | None]] = []
    with store.read() as session:
        for batch in readings.batches_read(session):
            with suppress(BadSettings, Unavailable):  # its line or its engine is gone, so it cannot be read again
                engine = first_engine(store.settings, store.language(batch), subject_of(batch.kind))
                pages = readings.read_otherwise(session, batch.id, engine.name, engine.version)
                found += [(batch.id, page_id) for page_id in pages]
    return found

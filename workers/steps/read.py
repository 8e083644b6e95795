"""Read a page's text."""

from contextlib import suppress
from dataclasses import replace

from sqlmodel import Session

from ...analysis.provenance import refuse_stand_in, with_vocabulary, would_stand_in
from ...analysis.text import first_engine, read_page, subject_of
from ...core.errors import BadSettings, Unavailable
from ...store import counters
from ...store.store import Save, Store
from ...store.tables import Batch, Page
from ...store.text import readings


def run(store: Store, batch: Batch, page: Page) -> Save:
    reading = read_page(store.settings, store.master(batch, page), store.language(batch), of=subject_of(batch.kind))
    with store.read() as session:
        refuse_stand_in(store.settings, readings.version_of(session, page.id), reading.engine, reading.version)
    reading = replace(reading, version=with_vocabulary(reading.version, store.settings, store.language(batch)))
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
                version = with_vocabulary(engine.version, store.settings, store.language(batch))
                for page_id, earlier in readings.read_otherwise(session, batch.id, engine.name, version).items():
                    if not would_stand_in(store.settings, earlier, engine.name, version):
                        found.append((batch.id, page_id))
    return found

"""Join a pass's frames into books, check their order, and raise and close flags."""

from ...analysis.shelves.passes import analyse_pass
from ...store.shelves.books import save_pass
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    sightings, not_seen = analyse_pass(store, batch)
    return lambda session: save_pass(session, batch, sightings, not_seen)

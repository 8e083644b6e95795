"""Join a pass's frames into books, check their order, and raise and close flags."""

from ...analysis.shelves.passes import analyse_pass
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    return analyse_pass(store, batch)

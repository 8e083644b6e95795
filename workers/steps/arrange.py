"""Number a batch's pages once all of them are in."""

from ...store.masters import number_pages
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    return lambda session: number_pages(session, batch.id)

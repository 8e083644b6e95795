"""Choose a batch's masters and number its pages, once all files are in."""

from ...analysis.arranging import arrange
from ...store.arrangement import save_arrangement
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    plan = arrange(store, batch)
    return lambda session: save_arrangement(session, batch.id, plan)

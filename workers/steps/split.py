"""Choose the fronts once every page of the bundle has been seen."""

from sqlmodel import Session

from ...analysis.newspapers.issues import find_issues
from ...analysis.newspapers.seen import SeenBundle
from ...analysis.newspapers.splitting import splitter_of
from ...models.newspapers import evidence
from ...store import counters
from ...store.batches import pages_of
from ...store.newspapers.bundles import save_split
from ...store.newspapers.evidence import outdated_splits
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    with store.read() as session:
        pages = pages_of(session, batch.id)
    splitter = splitter_of(store)
    split, _ = find_issues(store, SeenBundle.of_batch(store, batch, pages), dates=False)

    def save(session: Session) -> None:
        save_split(session, batch, pages, split, evidence.MODEL, splitter.version)
        counters.observe_confidence(session, "split", split.confidence)

    return save


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        return outdated_splits(session, splitter_of(store).version)

"""Choose the fronts once every page of the bundle has been seen."""

from sqlmodel import Session

from ...analysis.newspapers.issues import SeenBundle, find_issues
from ...analysis.newspapers.pictures import BundlePictures
from ...analysis.newspapers.splitting import splitter_of
from ...core.errors import Unavailable
from ...models.newspapers import evidence
from ...models.newspapers.evidence import Evidence
from ...store import counters
from ...store.batches import pages_of
from ...store.newspapers.bundles import save_split
from ...store.newspapers.corrections import corrections_of
from ...store.newspapers.evidence import evidence_in_batch, outdated_splits
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    with store.read() as session:
        pages, said = pages_of(session, batch.id), corrections_of(session, batch.id)[0]
        stored = evidence_in_batch(session, batch.id, evidence.version())
    pictures, splitter = BundlePictures.of_batch(store, batch, pages), splitter_of(store)
    seen = [
        Evidence.from_bytes(stored.pop(p.id)) if p.id in stored else _anew(pictures, i) for i, p in enumerate(pages)
    ]
    decided = {index: page.id in said.fronts for index, page in enumerate(pages) if page.id in said.settled}
    split, _ = find_issues(store, SeenBundle(seen, pictures, batch.facts, batch.line, decided), dates=False)

    def save(session: Session) -> None:
        save_split(session, batch, pages, split, evidence.MODEL, splitter.version)
        counters.observe_confidence(session, "split", split.confidence)

    return save


def _anew(pictures: BundlePictures, index: int) -> Evidence:
    """For a page that an earlier version of the network saw."""
    if files := pictures.files(index):
        return evidence.examine(files[0])
    raise Unavailable(f"Page {index + 1} must be looked at again, but its master is gone. Put the bundle back.")


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        return outdated_splits(session, splitter_of(store).version)

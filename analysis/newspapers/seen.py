"""A bundle whose pages have all been looked at, whether it lies in a folder or in the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...core.batches import BatchFacts
from ...core.errors import Unavailable
from ...models.newspapers import evidence
from ...models.newspapers.evidence import Evidence
from ...store.newspapers.corrections import corrections_of
from ...store.newspapers.evidence import evidence_in_batch
from ...store.store import Store
from ...store.tables import Batch, Page
from .pictures import BundlePictures


@dataclass(frozen=True)
class SeenBundle:
    """Pages count from 0."""

    pages: Sequence[Evidence]
    pictures: BundlePictures
    facts: BatchFacts
    line: str = ""
    batch_id: int | None = None
    decided: Mapping[int, bool] = field(default_factory=dict)  # whether a page is a front, by a person's word

    @classmethod
    def of_batch(cls, store: Store, batch: Batch, pages: Sequence[Page]) -> SeenBundle:
        with store.read() as session:
            said, stored = (
                corrections_of(session, batch.id)[0],
                evidence_in_batch(session, batch.id, evidence.version()),
            )
        pictures = BundlePictures.of_batch(store, batch, pages)
        seen = [
            Evidence.from_bytes(stored.pop(page.id)) if page.id in stored else _anew(pictures, index)
            for index, page in enumerate(pages)
        ]
        decided = {index: page.id in said.fronts for index, page in enumerate(pages) if page.id in said.settled}
        return cls(seen, pictures, batch.facts, batch.line, batch.id, decided)


def _anew(pictures: BundlePictures, index: int) -> Evidence:
    """For a page that an earlier version of the network saw."""
    if files := pictures.files(index):
        return evidence.examine(files[0])
    raise Unavailable(f"Page {index + 1} must be looked at again, but its master is gone. Put the bundle back.")

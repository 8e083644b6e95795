"""Splits a bundle with the library's own weights and its title's confirmed fronts."""

from collections.abc import Mapping, Sequence

from ...core.batches import BatchFacts
from ...core.results.newspapers import Split
from ...models.newspapers import evidence, weighing
from ...models.newspapers.evidence import Evidence
from ...models.newspapers.memory import Memory
from ...models.newspapers.splitting import BundleEvidence, split
from ...models.newspapers.weighing import Splitter
from ...store.newspapers.bundles import title_key
from ...store.newspapers.evidence import confirmed_evidence, taught_evidence, trained_splitter
from ...store.store import Store
from .pictures import BundlePictures


def splitter_of(store: Store) -> Splitter:
    with store.read() as session:
        trained = trained_splitter(session, weighing.shipped().version)
    return Splitter.from_bytes(trained) if trained else weighing.shipped()


def memory_of(store: Store, title: str | None, line: str) -> Memory:
    with store.read() as session:
        confirmed = confirmed_evidence(session, title_key(title, line), evidence.version())
    return _memory(confirmed) + taught_memory(store)


def taught_memory(store: Store) -> Memory:
    with store.read() as session:
        return _memory(taught_evidence(session, evidence.version()))


def _memory(groups: tuple[list[bytes], list[bytes]]) -> Memory:
    return Memory(*([Evidence.from_bytes(data) for data in group] for group in groups))


def split_bundle(
    pages: Sequence[Evidence],
    pictures: BundlePictures,
    facts: BatchFacts,
    splitter: Splitter,
    memory: Memory,
    decided: Mapping[int, bool] | None = None,
) -> Split:
    """`decided` says of pages, from 0, whether a person took them for fronts."""
    settings = pictures.settings.pages
    read = pictures.heading if settings.read_doubtful else None
    bundle = BundleEvidence(pages, pictures.view, read, facts.issues, facts.title, decided or {}, memory)
    return split(bundle, splitter, settings.least_confidence)

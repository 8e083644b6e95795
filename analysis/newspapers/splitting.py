"""Splits a bundle with the library's own weights and its title's confirmed fronts."""

from ...core.results.newspapers import Split
from ...models.newspapers import evidence, weighing
from ...models.newspapers.evidence import Evidence
from ...models.newspapers.memory import Memory
from ...models.newspapers.splitting import BundleEvidence, split
from ...models.newspapers.weighing import Splitter
from ...store.newspapers.evidence import confirmed_evidence, taught_evidence, trained_splitter
from ...store.newspapers.titles import keys_of
from ...store.store import Store
from .seen import SeenBundle


def splitter_of(store: Store) -> Splitter:
    with store.read() as session:
        trained = trained_splitter(session, weighing.shipped().version)
    return Splitter.from_bytes(trained) if trained else weighing.shipped()


def memory_of(store: Store, title: str | None, line: str) -> Memory:
    with store.read() as session:
        confirmed = confirmed_evidence(session, keys_of(session, store.settings, title, line), evidence.version())
    return _memory(confirmed) + taught_memory(store)


def taught_memory(store: Store) -> Memory:
    with store.read() as session:
        return _memory(taught_evidence(session, evidence.version()))


def _memory(groups: tuple[list[bytes], list[bytes]]) -> Memory:
    return Memory(*([Evidence.from_bytes(data) for data in group] for group in groups))


def split_bundle(bundle: SeenBundle, splitter: Splitter, memory: Memory) -> Split:
    pictures, facts, settings = bundle.pictures, bundle.facts, bundle.pictures.settings.pages
    read, closely = (pictures.heading, pictures.close_heading) if settings.read_doubtful else (None, None)
    title = pictures.settings.title(facts.title, bundle.line)
    names = title.names if title else [facts.title] if facts.title else []
    known = BundleEvidence(bundle.pages, pictures.view, read, facts.issues, names, bundle.decided, memory, closely)
    return split(known, splitter, settings.least_confidence)

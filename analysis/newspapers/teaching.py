"""Training and measuring on a library's own issues."""

from collections.abc import Sequence
from typing import Any

from ...core.batches import BatchFacts
from ...core.results.newspapers import Split
from ...models.newspapers import evidence, weighing
from ...models.newspapers.teaching.classes import adapted, remembered
from ...models.newspapers.teaching.corpus import CorpusTitle, IssueRun, consecutive_runs
from ...models.newspapers.teaching.measuring import measure
from ...store.newspapers.evidence import forget_training
from ...store.newspapers.tables import TaughtPage, TrainedSplitter
from ...store.store import Store
from .pictures import BundlePictures
from .seen import SeenBundle
from .splitting import split_bundle, splitter_of, taught_memory


def train(store: Store, titles: Sequence[CorpusTitle], who: str) -> None:
    """From the shipped weights, so that training again replaces what was learnt before."""
    splitter, memory = adapted(weighing.shipped(), titles), remembered(titles)
    with store.write() as session:
        forget_training(session)
        session.add(TrainedSplitter(version=weighing.shipped().version, data=splitter.to_bytes(), who=who))
        for front, pages in ((True, memory.fronts), (False, memory.others)):
            session.add_all(TaughtPage(version=evidence.version(), front=front, data=p.to_bytes()) for p in pages)


def evaluate(store: Store, titles: Sequence[CorpusTitle], language: str | None) -> dict[str, Any]:
    splitter, memory = splitter_of(store), taught_memory(store)

    def split(run: IssueRun, count: int | None) -> Split:
        pictures = BundlePictures.of_files(
            store.settings, language, [page.file for page in run.corpus_pages if page.file]
        )
        return split_bundle(SeenBundle(run.pages, pictures, BatchFacts(issues=count)), splitter, memory)

    return measure([run for title in titles for run in consecutive_runs(title)], split)

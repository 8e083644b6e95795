"""Training and measuring on a library's own issues."""

from collections.abc import Sequence
from typing import Any

from ...core.batches import BatchFacts
from ...core.results.pages import Split
from ...core.settings import Settings
from ...models.pages import weighing
from ...models.pages.memory import Memory
from ...models.pages.training.classes import adapted
from ...models.pages.training.corpus import Run, Title, consecutive_runs
from ...models.pages.training.measuring import measure
from ...models.pages.weighing import Splitter
from ...store.pages.evidence import save_splitter
from ...store.store import Store
from .scans import Scans
from .splitting import split_bundle, splitter_of

NOTHING_CONFIRMED = Memory()


def train(store: Store, titles: Sequence[Title], who: str) -> None:
    """From the shipped weights, so that training again replaces what was learnt before."""
    splitter = adapted(weighing.shipped(), titles)
    with store.write() as session:
        save_splitter(session, splitter.to_bytes(), weighing.shipped().version, who)


def evaluate(store: Store, titles: Sequence[Title], language: str | None) -> dict[str, Any]:
    splitter = splitter_of(store)
    runs = [run for title in titles for run in consecutive_runs(title)]
    return measure(runs, lambda run, count: split_run(store.settings, run, count, splitter, language=language))


def split_run(
    settings: Settings,
    run: Run,
    count: int | None,
    splitter: Splitter,
    memory: Memory = NOTHING_CONFIRMED,
    language: str | None = None,
) -> Split:
    files = [[sheet.file] if sheet.file else [] for sheet in run.sheets]
    scans = Scans(settings, language, files.__getitem__)
    return split_bundle(run.pages, scans, BatchFacts(issues=count), splitter, memory)

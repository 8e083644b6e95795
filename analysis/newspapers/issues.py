"""From a bundle's pages to its issues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...core.batches import BatchFacts
from ...core.results.newspapers import Issue, Split, undated
from ...models.newspapers.evidence import Evidence
from ...store.store import Store
from .dating import date_issues, with_supplements
from .pictures import BundlePictures
from .splitting import memory_of, split_bundle, splitter_of


@dataclass(frozen=True)
class SeenBundle:
    """A bundle whose pages have all been looked at. Pages count from 0."""

    pages: Sequence[Evidence]
    pictures: BundlePictures
    facts: BatchFacts
    line: str
    decided: Mapping[int, bool] = field(default_factory=dict)  # whether a page is a front, by a person's word


def find_issues(store: Store, bundle: SeenBundle, *, dates: bool) -> tuple[Split, list[Issue]]:
    """Choose the fronts, then date each issue and find its supplements."""
    memory = memory_of(store, bundle.facts.title, bundle.line)
    split = split_bundle(bundle.pages, bundle.pictures, bundle.facts, splitter_of(store), memory, bundle.decided)
    issues = undated(split.fronts, len(bundle.pages))
    if dates:
        mastheads = [bundle.pictures.masthead(front - 1) for front in split.fronts]
        issues = date_issues(issues, mastheads, bundle.facts, store.settings, bundle.line)
        issues = [with_supplements(issue, dict(enumerate(bundle.pages)), bundle.pictures) for issue in issues]
    return split, issues

"""From a bundle's pages to its issues."""

from ...core.results.newspapers import Issue, Split, duplicates, undated
from ...store.store import Store
from .dating import date_issues, doubts_about, with_supplements
from .seen import SeenBundle
from .splitting import memory_of, split_bundle, splitter_of


def find_issues(store: Store, bundle: SeenBundle, *, dates: bool) -> tuple[Split, list[Issue]]:
    """Choose the fronts, date each issue, find its supplements, and doubt what does not fit."""
    split = split_bundle(bundle, splitter_of(store), memory_of(store, bundle.facts.title, bundle.line))
    issues = undated(split.fronts, len(bundle.pages))
    if not dates:
        return split, issues
    issues = [with_supplements(issue, bundle) for issue in date_issues(issues, bundle)]
    return split.doubted([*duplicates(issues), *doubts_about(store, issues, bundle)]), issues

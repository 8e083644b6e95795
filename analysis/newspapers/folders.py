"""Splits a bundle where it lies, without taking it into a line."""

from pathlib import Path

from ...core.batches import NAME_PATTERN, batch_facts, batch_pages
from ...core.results.newspapers import Issue, Split, undated
from ...models.newspapers.evidence import Progress, examine
from ...store.store import Store
from .dating import date_issues, with_supplements
from .scans import Scans
from .splitting import memory_of, split_bundle, splitter_of


def split_folder(
    store: Store,
    path: Path,
    progress: Progress = iter,
    count: int | None = None,
    line_name: str | None = None,
    language: str | None = None,
    *,
    dates: bool = False,
) -> tuple[Split, list[Issue]]:
    """The default line is the first for newspapers. `count` and `language` override what the bundle says."""
    lines = store.settings.lines
    line_name = line_name or next((name for name in lines if lines[name].kind == "newspapers"), "")
    line = lines.get(line_name)
    files, facts = batch_pages(path), batch_facts(path, line.name_pattern if line else NAME_PATTERN)
    facts = facts.model_copy(update={"issues": count or facts.issues})
    scans = Scans.of_files(store.settings, language or facts.language or (line.language if line else None), files)
    pages = [examine(file) for file in progress(files)]
    split = split_bundle(pages, scans, facts, splitter_of(store), memory_of(store, facts.title, line_name))
    issues = undated(split.fronts, len(pages))
    if dates:
        seen, mastheads = dict(enumerate(pages)), [scans.masthead(front - 1) for front in split.fronts]
        issues = [with_supplements(issue, seen, scans) for issue in date_issues(issues, mastheads, facts, line)]
    return split, issues

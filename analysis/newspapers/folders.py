"""Splits a bundle where it lies, without taking it into a line."""

from pathlib import Path

from ...core.batches import NAME_PATTERN, batch_facts, batch_pages
from ...core.results.newspapers import Issue, Split
from ...models.newspapers.evidence import Progress, examine
from ...store.store import Store
from .issues import find_issues
from .pictures import BundlePictures
from .seen import SeenBundle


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
    pictures = BundlePictures.of_files(store.settings, language or store.settings.language(facts, line_name), files)
    pages = [examine(file) for file in progress(files)]
    return find_issues(store, SeenBundle(pages, pictures, facts, line_name), dates=dates)

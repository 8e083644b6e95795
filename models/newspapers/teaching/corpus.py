"""Issues that are already split, and the bundles that can be made of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random

from ....core.batches import batch_pages
from ....core.errors import BadInput
from ....core.folders import is_hidden, is_image, natural_key
from ....core.images import PageFile
from ..evidence import Evidence, Progress, examine


@dataclass(frozen=True)
class CorpusPage:
    evidence: Evidence
    file: PageFile | None = None  # None where it is synthetic


@dataclass(frozen=True)
class CorpusTitle:
    name: str
    issues: Sequence[Sequence[CorpusPage]]


@dataclass(frozen=True)
class IssueRun:
    """A bundle whose split is known."""

    title: str
    issues: Sequence[Sequence[CorpusPage]]

    @property
    def corpus_pages(self) -> list[CorpusPage]:
        return [page for issue in self.issues for page in issue]

    @property
    def pages(self) -> list[Evidence]:
        return [page.evidence for page in self.corpus_pages]

    @property
    def fronts(self) -> tuple[int, ...]:
        """From 0."""
        return (0, *accumulate(len(issue) for issue in self.issues[:-1]))


def load_titles(folder: Path, progress: Progress = iter) -> list[CorpusTitle]:
    """From `folder/title/issue/pages` or `folder/issue/pages`. A PDF or TIFF may stand for an issue's folder."""
    found = {title.name: [batch_pages(issue) for issue in _entries(title)] for title in _title_folders(folder)}
    if not any(len(issues) > 1 for issues in found.values()):
        raise BadInput(f"{folder} holds no title with two issues. Give each issue a folder or a PDF of its own.")
    pages = [page for issues in found.values() for issue in issues for page in issue]
    examined = {page: CorpusPage(examine(page), page) for page in progress(pages)}
    return [
        CorpusTitle(name, [[examined[page] for page in issue] for issue in issues])
        for name, issues in found.items()
        if issues
    ]


def _entries(folder: Path) -> list[Path]:
    try:
        entries = [e for e in folder.iterdir() if not is_hidden(e.name) and (e.is_dir() or is_image(e.name))]
    except OSError as error:
        raise BadInput(f"{folder} cannot be read: {error.strerror}. Name a folder of issues.") from error
    return sorted(entries, key=lambda entry: natural_key(entry.name))


def _title_folders(folder: Path) -> list[Path]:
    below = [entry for entry in _entries(folder) if entry.is_dir()]
    inner = [_entries(entry) for entry in below]
    holds_folders = any(entry.is_dir() for entries in inner for entry in entries)
    holds_documents = any(entries and len(batch_pages(entries[0])) > 1 for entries in inner)
    if not below and (files := _entries(folder)) and all(len(batch_pages(file)) == 1 for file in files):
        return []  # loose pages, not issues
    return below if holds_folders or holds_documents else [folder]


def consecutive_runs(title: CorpusTitle) -> Iterator[IssueRun]:
    """From each issue but the last, a run of two to eight."""
    lengths = Random(title.name)
    for start in range(len(title.issues) - 1):
        yield IssueRun(title.name, title.issues[start : start + lengths.randint(2, 8)])

"""Whole bundles exactly right, and how many of them pass unreviewed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ....core.results.newspapers import Split
from .corpus import IssueRun


@dataclass(frozen=True)
class SplitTrial:
    run: IssueRun
    split: Split

    @property
    def exact(self) -> bool:
        return self.split.fronts == tuple(front + 1 for front in self.run.fronts)


def measure(runs: Sequence[IssueRun], split: Callable[[IssueRun, int | None], Split]) -> dict[str, Any]:
    """`split` is called with each run's count, and without."""
    given = [SplitTrial(run, split(run, len(run.issues))) for run in runs]
    withheld = [SplitTrial(run, split(run, None)) for run in runs]
    return {"bundles": len(runs), "count_given": figures(given), "count_withheld": figures(withheld)}


def figures(trials: Sequence[SplitTrial]) -> dict[str, Any]:
    passed = [trial for trial in trials if not trial.split.needs_review]
    titles = dict.fromkeys(trial.run.title for trial in trials)
    return {
        "exact": _share([trial.exact for trial in trials]),
        "passed_unreviewed": _share([not trial.split.needs_review for trial in trials]),
        "exact_among_passed": _share([trial.exact for trial in passed]),
        "mean_confidence": _share([trial.split.confidence for trial in trials]),
        "by_title": {title: _share([t.exact for t in trials if t.run.title == title]) for title in titles},
    }


def _share(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 4) if values else None

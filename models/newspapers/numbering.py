"""What the page numbers and dates in running heads say of where issues begin. Pages count from 0."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from ...core.dates import day_of, precedes
from ..runtime import Array
from ..scans.runs import find_runs
from .running_heads import RunningHead

# Log-odds, set by judgement and checked on the bundles of bench/newspapers.
WITHIN_RUN_ODDS = -5.0  # of a front between two pages of one run of numbers
SAME_DAY_ODDS = -2.0  # of a front between two pages of one day; that day may have had two editions
BROKEN_ISSUE_ODDS = -4.0  # of an issue in which the numbers start again or the date changes

UNCOUNTED_PAGES = 2  # a cover may precede page 1
_LOST_PAGES = 4  # the most that may be missing before a run that still counts as starting again
_LEAST_READ = 3  # numbers that make a run, unless it begins with one of an issue's first pages
_UNREAD_END = 0.25  # the share of an issue that may follow its last page number while the run still vouches for it
_SURE_FRONT = 0.99


@dataclass(frozen=True)
class NumberRun:
    origin: int  # where its page 1 is, or would be
    first: int  # the first and the last page that show their number
    last: int


@dataclass(frozen=True)
class DateRun:
    date: str
    first: int
    last: int


@dataclass(frozen=True)
class Numbering:
    pages: int
    runs: Sequence[NumberRun]
    dates: Sequence[DateRun]

    @classmethod
    def of(cls, heads: Sequence[RunningHead]) -> Self:
        runs = [
            NumberRun(1 - run.offset, run.start, run.end)
            for run in find_runs([head.numerals for head in heads])
            if not run.series.by_leaf and (len(run.read) >= _LEAST_READ or run.start + run.offset <= _LEAST_READ)
        ]
        dated = groupby(((head.date, page) for page, head in enumerate(heads) if head.date), lambda pair: pair[0])
        stretches = [(date, [page for _, page in group]) for date, group in dated]
        return cls(
            len(heads), runs, [DateRun(date, pages[0], pages[-1]) for date, pages in stretches if len(pages) > 1]
        )

    @property
    def restarts(self) -> list[NumberRun]:
        """The runs that begin afresh. The others go on after pages that are missing or not counted."""
        ends = [0, *(run.last for run in self.runs)]
        return [run for run, end in zip(self.runs, ends, strict=False) if run.origin >= end - _LOST_PAGES]

    @property
    def changes(self) -> list[tuple[int, int]]:
        """The last page of one running date, and the first of the next."""
        pairs = pairwise(self.dates)
        return [(a.last, b.first) for a, b in pairs if precedes(a.date, b.date) or precedes(b.date, a.date)]

    def nudges(self, chances: Array) -> Array:
        """Log-odds for each page. `chances` are those of a front by looks, which show a title that numbers on."""
        within, nudges = np.zeros(self.pages, bool), np.zeros(self.pages)
        for run in self.restarts:
            within[max(0, run.origin + 1) : run.last + 1] = True
        if not any((chances[run.first + 1 : run.last + 1] > _SURE_FRONT).any() for run in self.runs):
            nudges[within] = WITHIN_RUN_ODDS
        for stretch in (stretch for stretch in self.dates if day_of(stretch.date)):
            nudges[stretch.first + 1 : stretch.last + 1] += SAME_DAY_ODDS
        return nudges

    def scores(self, shape: tuple[int, ...]) -> Array:
        """For the decoder: against each issue that would reach across a break."""
        scores, lengths = np.zeros(shape), np.arange(1, shape[1] + 1)
        for before, after in self._breaks():
            ends = np.arange(after + 1, shape[0])
            scores[after + 1 :][ends[:, None] - lengths <= before] = BROKEN_ISSUE_ODDS
        return scores

    def vouches_for(self, front: int, end: int) -> bool:
        """Whether one run of numbers leads from this issue's front to near its end."""
        reach = end - 1 - max(1, _UNREAD_END * (end - front))
        return any(0 <= run.origin - front <= UNCOUNTED_PAGES and run.last >= reach for run in self.runs)

    def runs_through(self, page: int) -> bool:
        return any(max(run.origin, run.first - _LOST_PAGES) < page <= run.last for run in self.runs)

    def _breaks(self) -> Iterator[tuple[int, int]]:
        """Pairs of pages that belong to different issues."""
        yield from ((run.origin - UNCOUNTED_PAGES - 1, run.first) for run in self.restarts)
        yield from self.changes

"""Finds the runs of page numbers among all the numerals that were read in a volume."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from ...core.results.scans import Numeral
from .numerals import roman

# A numeral that fits its run earns its certainty, about 1.
NEW_RUN_COST = 1.15  # so one numeral is never a run
UNREAD_COST = 0.2  # for each page within a run that does not show its number
SURE_CERTAINTY = 2.3  # of all the numbers of a run together
BACKED_CERTAINTY = 1.45  # of two numbers together
LONGEST_PAUSE = 40  # pages
ROW_TOLERANCE = 0.05  # shares of the page by which a number's place may wander
COLUMN_TOLERANCE = 0.14


class Series(NamedTuple):
    """A way of numbering. Pages are counted by ordinals: a page's number, or twice its leaf's, and one for a verso."""

    is_roman: bool
    by_leaf: bool = False

    def ordinal(self, numeral: Numeral) -> int | None:
        return numeral.value * (1 + self.by_leaf) if (numeral.style != "arabic") == self.is_roman else None

    @property
    def first(self) -> int:
        return 1 + self.by_leaf

    def label(self, ordinal: int, *, capitals: bool = False) -> str:
        value = ordinal // 2 if self.by_leaf else ordinal
        text = (roman(value).upper() if capitals else roman(value)) if self.is_roman else str(value)
        return text + (" " * self.is_roman + "rv"[ordinal % 2]) * self.by_leaf


@dataclass(frozen=True)
class Run:
    series: Series
    offset: int  # a page's ordinal less its place
    read: dict[int, Numeral]  # by place, in order: the pages that show their number

    @property
    def start(self) -> int:
        return next(iter(self.read))

    @property
    def end(self) -> int:
        return next(reversed(self.read))

    @property
    def capitals(self) -> bool:
        return Counter(numeral.style for numeral in self.read.values())["ROMAN"] > len(self.read) / 2

    @property
    def certainty(self) -> float:
        return fmean(numeral.certainty for numeral in self.read.values())

    def usual(self, numeral: Numeral) -> int:
        """How many of its numbers stand where this one does, or opposite. A few suffice to tell."""
        return sum(_is_placed_like(numeral, other) for other in islice(self.read.values(), 12))


class _Link(NamedTuple):
    score: float
    place: int
    key: tuple[Series, int]
    numeral: Numeral
    before: _Link | None


def find_runs(pages: Sequence[Sequence[Numeral]]) -> list[Run]:
    """The likeliest chain of numerals, in time that grows with their count alone."""
    best: _Link | None = None
    latest: dict[tuple[Series, int], _Link] = {}
    for place, numerals in enumerate(pages):
        links = [
            _linked(place, (series, ordinal - place), numeral, latest, best)
            for numeral in numerals
            for series in (Series(numeral.style != "arabic"), Series(numeral.style != "arabic", by_leaf=True))
            if (ordinal := series.ordinal(numeral))
        ]
        for link in sorted(links, key=lambda link: link.score):
            latest[link.key] = link
            if link.score > (best.score if best else 0):
                best = link
    chain: list[_Link] = []
    while best:
        chain.append(best)
        best = best.before
    return _believed(_joined([Run(*link.key, {link.place: link.numeral}) for link in reversed(chain)]))


def _linked(
    place: int, key: tuple[Series, int], numeral: Numeral, latest: dict[tuple[Series, int], _Link], best: _Link | None
) -> _Link:
    link = _Link((best.score if best else 0) - NEW_RUN_COST + numeral.certainty, place, key, numeral, best)
    if (last := latest.get(key)) and place - last.place <= LONGEST_PAUSE:
        unread = (place - last.place - 1) // (1 + key[0].by_leaf)
        earned = numeral.certainty * (1 if _is_placed_like(numeral, last.numeral) else 0.5)
        if (score := last.score + earned - UNREAD_COST * unread) >= link.score:
            return _Link(score, place, key, numeral, last)
    return link


def _is_placed_like(one: Numeral, other: Numeral) -> bool:
    across = min(abs(one.x - other.x), abs(1 - one.x - other.x))
    return abs(one.y - other.y) < ROW_TOLERANCE and across < COLUMN_TOLERANCE


def _joined(runs: Sequence[Run]) -> list[Run]:
    """Runs that continue each other become one. A short one between them is outvoted."""
    joined: list[Run] = []
    for run in runs:
        keys = [(earlier.series, earlier.offset) for earlier in joined[-2:]]
        if len(keys) == 2 and keys[0] == (run.series, run.offset):
            joined.pop()
        elif keys[-1:] != [(run.series, run.offset)]:
            joined.append(Run(run.series, run.offset, {}))
        joined[-1].read.update(run.read)
    return joined


def _believed(runs: Sequence[Run]) -> list[Run]:
    """Three numbers in one place make a run. Two do, where they stand like those of the next run or the last."""

    def is_sure(run: Run) -> bool:
        is_placed = max(map(run.usual, islice(run.read.values(), 12))) >= 3 + run.series.by_leaf
        return is_placed and run.certainty * len(run.read) >= SURE_CERTAINTY + run.series.by_leaf

    def is_backed(run: Run, other: Run) -> bool:
        fits = other is not run and other.series == run.series and not run.series.by_leaf
        return fits and sum(n.certainty for n in run.read.values() if other.usual(n)) >= BACKED_CERTAINTY

    kept = _joined(
        [
            run
            for place, run in enumerate(runs)
            if is_sure(run) or any(is_backed(run, other) for other in runs[max(0, place - 1) : place + 2])
        ]
    )
    misread = [_misread(*pair) for pair in pairwise(kept)]
    return _joined([run for run in kept if not any(run is other for other in misread)])


def _misread(one: Run, other: Run) -> Run | None:
    """A worn figure in the tens is misread on page after page, which looks like a leap by whole tens."""
    begins_anew = other.start + other.offset < 6 and other.offset < one.offset
    if one.series != other.series or one.series.is_roman or (one.offset - other.offset) % 10 or begins_anew:
        return None
    within_tens = [run for run in (other, one) if len({numeral.value // 10 for numeral in run.read.values()}) == 1]
    return min(within_tens, key=lambda run: run.certainty, default=None)

"""The figures by which matching is judged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class Outcome:
    """What became of one query."""

    stamp: str
    place: int | None  # of the right mark among the candidates, from 1
    accepted: bool
    accepted_when_absent: bool  # matched again with its own mark left out


@dataclass(frozen=True)
class Figures:
    queries: int
    top1: float | None  # this and top10 are averaged per stamp, so that a common stamp counts no more than a rare one
    top10: float | None
    accepted: float | None
    right_among_accepted: float | None
    unknown_accepted: float | None


def figures(outcomes: Sequence[Outcome]) -> Figures:
    by_stamp = defaultdict(list)
    for outcome in outcomes:
        by_stamp[outcome.stamp].append(outcome.place)
    return Figures(
        len(outcomes),
        _mean(fmean(place == 1 for place in places) for places in by_stamp.values()),
        _mean(fmean(place is not None for place in places) for places in by_stamp.values()),
        _mean(outcome.accepted for outcome in outcomes),
        _mean(outcome.place == 1 for outcome in outcomes if outcome.accepted),
        _mean(outcome.accepted_when_absent for outcome in outcomes),
    )


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(listed), 4) if (listed := list(values)) else None

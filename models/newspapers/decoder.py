"""The distribution over all the ways to divide a bundle, given a score for every possible issue.

A split is a path from page 0 to the end, through its fronts. Its probability is proportional to the exponential of
the summed scores of its steps. Pages count from 0 here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..runtime import Array

LONGEST_ISSUE = 512  # pages
# The weight of a split that disagrees with the stated count, beside 1 for one that agrees: about one count in a
# hundred is taken to be mistyped or spoilt by a missing front, spread over the few counts that are then likely.
MISCOUNT = 0.002


@dataclass(frozen=True)
class Decoded:
    fronts: tuple[int, ...]
    probability: float  # that exactly these are the fronts
    chances: Array  # of each page being one
    unprompted: Array  # the same, were no count stated
    support: float = 1.0  # the probability of the stated count, judged from the pages alone


def decode(scores: Array, count: int | None = None) -> Decoded:
    """The likeliest split.

    `scores[j, d]` is for an issue of `d + 1` pages that ends just before page `j`, so there is a row more than there
    are pages. The last column also stands for every longer issue. A count is evidence, and may be overruled.
    """
    chain = _Chain(scores)
    fronts, chances = chain.best(), chain.chances()
    if count is None:
        return Decoded(fronts, chain.probability(fronts), chances, chances)
    joint = chain.chances_with_count(count)
    support = float(joint[0])
    total = support + MISCOUNT * (1 - support)

    def probability(split: tuple[int, ...]) -> float:
        return min(1.0, chain.probability(split) * (1 if len(split) == count else MISCOUNT) / total)

    if len(fronts) != count and support > 0:
        likely = np.flatnonzero(joint > 1e-9 * support)  # no page below that can be on a path that matters
        fronts = max(fronts, chain.best_with_count(count, likely), key=probability)
    prompted = ((1 - MISCOUNT) * joint + MISCOUNT * chances) / total
    return Decoded(fronts, probability(fronts), prompted, chances, support)


def front_chances(scores: Array) -> Array:
    return _Chain(scores).chances()


class _Chain:
    """The same distribution as a walk back from the end, whose steps have plain probabilities."""

    def __init__(self, scores: Array) -> None:
        self.end = len(scores) - 1
        self._scores = scores.astype(np.float64)
        self._log_mass = np.zeros(self.end + 1)
        self._lengths = np.zeros((self.end + 1, min(self.end, LONGEST_ISSUE)))  # of the issue before each front
        for page in range(1, self.end + 1):
            arriving = self._log_mass[self._earlier(page)] + self._into(page)
            weights = np.exp(arriving - arriving.max())
            self._log_mass[page] = arriving.max() + np.log(weights.sum())
            self._step(page)[:] = weights / weights.sum()

    def _earlier(self, page: int) -> slice:
        return slice(max(0, page - LONGEST_ISSUE), page)

    def _step(self, page: int) -> Array:
        """The probability of each of the earlier pages being the front before this one."""
        return self._lengths[page, :page][::-1]

    def _score(self, page: int, lengths: NDArray[np.intp] | int) -> Array:
        return np.asarray(self._scores[page, np.minimum(lengths, self._scores.shape[1]) - 1])

    def _into(self, page: int) -> Array:
        return self._score(page, np.arange(min(page, LONGEST_ISSUE), 0, -1))

    def probability(self, fronts: Sequence[int]) -> float:
        score = sum(self._score(end, end - start) for start, end in pairwise([*fronts, self.end]))
        return min(1.0, float(np.exp(score - self._log_mass[-1])))

    def chances(self) -> Array:
        visited = np.zeros(self.end + 1)
        visited[-1] = 1
        for page in range(self.end, 0, -1):
            visited[self._earlier(page)] += visited[page] * self._step(page)
        return visited[:-1].clip(0, 1)

    def chances_with_count(self, count: int) -> Array:
        """The probability that a page is a front and that there are `count` issues."""
        if count > self.end:
            return np.zeros(self.end)
        before = np.zeros((self.end + 1, count + 1))  # [j, c]: that c issues precede j, if j is a front
        before[0, 0] = 1
        for page in range(1, self.end + 1):
            before[page, 1:] = self._step(page) @ before[self._earlier(page), :-1]
        after = np.zeros_like(before)  # [j, c]: that j is a front, and that `count - c` issues begin at it or later
        after[-1, count] = 1
        for page in range(self.end - 1, -1, -1):
            ahead = np.arange(min(self.end - page, LONGEST_ISSUE))
            after[page, :-1] = self._lengths[page + 1 + ahead, ahead] @ after[page + 1 : page + 1 + len(ahead), 1:]
        return np.asarray((before * after).sum(1)[:-1].clip(0, 1))

    def best(self) -> tuple[int, ...]:
        totals, previous = np.zeros(self.end + 1), np.zeros(self.end + 1, int)
        for page in range(1, self.end + 1):
            arriving = totals[self._earlier(page)] + self._into(page)
            totals[page], previous[page] = arriving.max(), self._earlier(page).start + arriving.argmax()
        fronts = [int(previous[-1])]
        while fronts[-1]:
            fronts.append(int(previous[fronts[-1]]))
        return tuple(reversed(fronts))

    def best_with_count(self, count: int, candidates: NDArray[np.intp]) -> tuple[int, ...]:
        pages = np.append(candidates, self.end)
        totals, previous = np.full((len(pages), count + 1), -np.inf), np.zeros((len(pages), count + 1), np.int32)
        totals[0, 0] = 0
        for place, page in enumerate(pages[1:], 1):
            first = int(np.searchsorted(pages, page - LONGEST_ISSUE))
            arriving = totals[first:place, :-1] + self._score(page, page - pages[first:place])[:, None]
            totals[place, 1:], previous[place, 1:] = arriving.max(0), first + arriving.argmax(0)
        places = [len(pages) - 1]
        for left in range(count, 0, -1):
            places.append(int(previous[places[-1], left]))
        return tuple(int(pages[place]) for place in reversed(places[1:]))

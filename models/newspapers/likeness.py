"""How alike the pages of a bundle look. Each is compared with its neighbours only, so the cost grows in step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..runtime import Array
from .evidence import PLAIN_STEP, SIGNATURE_STEP, Evidence

REACH = 96  # pages to either side
# Rows and columns of patches by which a masthead may sit elsewhere; each is also tried the other way round.
SHIFTS = ((0, 0), (0, 1), *((down, across) for down in (1, 2) for across in (-1, 0, 1)))
FAINT = 1.0  # in patches: a signature of less than this says little, however well it matches
_BOTH_WAYS = sorted({*SHIFTS, *((-down, -across) for down, across in SHIFTS)})
_LEAST_SPREAD = 0.04  # of a page's likenesses; keeps a bundle of few pages from making much of little

type Measure = Callable[[Array, Array], Array]  # two stacks of grids in, the likeness of each pair out


@dataclass(frozen=True)
class Likeness:
    """`values[k, c]` is the likeness of page `k` to page `others[k, c]`."""

    values: Array
    others: Array  # the first page and the last, whose classes are known, then a run of neighbours

    @cached_property
    def counted(self) -> Array:
        """Which values belong in a page's statistics: not its own, and the first and last page only once."""
        counted = self.others != np.arange(len(self.others))[:, None]
        counted[:, :2] &= self.others[:, :2] != self.others[:, [2, -1]]
        return np.asarray(counted)

    def between(self, pages: Array, others: Array) -> Array:
        """0 for pages that were not compared, do not exist or are one and the same."""
        last = len(self.values) - 1
        rows = pages.clip(0, last)
        near = (others >= self.others[rows, 2]) & (others <= self.others[rows, -1])
        columns = np.where(near, others - self.others[rows, 2] + 2, others == last)
        valid = (rows == pages) & (pages != others) & (near | (others == 0) | (others == last))
        return np.where(valid, self.values[rows, columns], 0)

    def mean(self, weights: Array, doubt: float = 1e-6) -> Array:
        """Each page's mean likeness to the others, by their weights. `doubt` is the weight of an imagined 0."""
        shares = weights[self.others] * self.counted
        return np.asarray((shares * self.values).sum(1) / (shares.sum(1) + doubt))

    def best(self, weights: Array) -> Array:
        return np.asarray((weights[self.others] * self.counted * self.values).max(1))

    def mapped(self, change: Callable[[Array], Array]) -> Likeness:
        return Likeness(change(self.values), self.others)

    def standing_out(self) -> Likeness:
        """In deviations above what is usual for the two pages, so that being like every page counts for nothing."""
        everyone = np.ones(len(self.values))
        usual = self.mean(everyone)
        spread = np.sqrt(Likeness((self.values - usual[:, None]) ** 2, self.others).mean(everyone) + _LEAST_SPREAD**2)
        above = 2 * self.values - usual[:, None] - usual[self.others]
        return Likeness((above / (spread[:, None] + spread[self.others])).astype(np.float32), self.others)


def compare(pages: Sequence[Evidence]) -> dict[str, Likeness]:
    """Centring takes out what the whole bundle shares, such as running heads and borders."""
    tops = np.stack([page.top for page in pages])
    return {
        "masthead": _banded(np.stack([page.signature for page in pages]), masthead_likeness),
        "top": _banded(tops, top_likeness, centred=True),
        "corner": _banded(tops, _corner_likeness, centred=True),
        "layout": _banded(np.stack([page.layout for page in pages]), _cosines, centred=True),
    }


def _banded(grids: Array, measure: Measure, centred: bool = False) -> Likeness:
    count = len(grids)
    width = min(count, 2 * REACH + 1)
    starts = (np.arange(count) - REACH).clip(0, count - width)
    others = np.column_stack([np.zeros(count, int), np.full(count, count - 1), starts[:, None] + np.arange(width)])
    values = np.zeros(others.shape, np.float32)
    for first in range(0, count, width):
        rows = slice(first, first + width)
        wanted, columns = np.unique(others[rows], return_inverse=True)
        stack = grids[wanted].astype(np.float32)
        centre = stack.mean(0) if centred else 0
        values[rows] = np.take_along_axis(measure(grids[rows].astype(np.float32) - centre, stack - centre), columns, 1)
    return Likeness(values, others)


def masthead_likeness(these: Array, those: Array) -> Array:
    return _shifted(*(_unit(grids * np.float32(SIGNATURE_STEP), FAINT) for grids in (these, those)))


def top_likeness(these: Array, those: Array) -> Array:
    weights = np.array([1, 1, 1, 1, 0.8, 0.5, 0.3], np.float32)[:, None, None]  # the news begins in the lower rows
    return _shifted(_unit(these * weights), _unit(those * weights))


def _corner_likeness(these: Array, those: Array) -> Array:
    """That of the best-matching part of the tops, which finds a mere logo."""
    rows, columns = 3, 6
    best = np.full((len(these), len(those)), -1, np.float32)
    for left in (0, 3, 7, 11, 14):
        window = these[:, :rows, left : left + columns]
        for down, across in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)):
            moved = np.roll(those[:, : rows + 1], (down, across), (1, 2))[:, :rows, left : left + columns]
            best = np.maximum(best, _cosines(window, moved))
    return best


def _cosines(these: Array, those: Array) -> Array:
    return np.asarray(_flat(_unit(these)) @ _flat(_unit(those)).T)


def _shifted(these: Array, those: Array) -> Array:
    products = [_flat(np.roll(these, shift, (1, 2))) @ _flat(those).T for shift in _BOTH_WAYS]
    return np.asarray(np.max(products, 0))


def _unit(grids: Array, faint: float = 1 / PLAIN_STEP) -> Array:
    return np.asarray(grids / np.sqrt(np.einsum("prcd,prcd->p", grids, grids) + np.float32(faint))[:, None, None, None])


def _flat(grids: Array) -> Array:
    return grids.reshape(len(grids), -1)

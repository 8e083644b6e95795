"""Connected pieces of ink, as arrays, and how they follow each other in rows."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

type Numbers = NDArray[np.float64]
type Places = NDArray[np.intp]
type Flags = NDArray[np.bool_]

FOLLOWERS = 3  # of a blot in its row that are tried as its neighbour, since accents and dirt may stand between
SMALLEST_LETTER_PIXELS = 4
LETTER_GAP = 0.5  # of the smaller one's height: the most between two letters of a word
LETTER_HEIGHT_RATIO = 2.3  # a Fraktur ſ is twice as high as an n


class Blots:
    """Boxes with the amount and the mean position of their ink. Words and lines are blots made of blots."""

    def __init__(self, table: Numbers) -> None:
        self.table = table
        self.left, self.top, self.right, self.bottom, self.area, self.x, self.y, self.size = table
        self.width, self.height = self.right - self.left, self.bottom - self.top

    @classmethod
    def of(cls, stats: NDArray[np.generic], centroids: NDArray[np.generic]) -> Self:
        """From rows of OpenCV's connected components. A single blot's `size` is its height."""
        left, top, width, height, area = np.asarray(stats, np.float64).T
        x, y = np.asarray(centroids, np.float64).T + 0.5
        return cls(np.array([left, top, left + width, top + height, area, x, y, height]))

    @classmethod
    def together(cls, parts: Sequence[Blots]) -> Self:
        return cls(np.hstack([part.table for part in parts]))

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: Flags | Places) -> Blots:
        return Blots(self.table[:, chosen])

    def moved(self, across: float, down: float) -> Blots:
        return Blots(self.table + np.array([across, down, across, down, 0, across, down, 0])[:, None])

    def transposed(self) -> Blots:
        return Blots(np.array([self.top, self.left, self.bottom, self.right, self.area, self.y, self.x, self.width]))

    def merged(self, groups: Places) -> Blots:
        """One blot for each group. Its `size` is the mean of its members', by their ink."""
        if not len(self):
            return self
        order = groups.argsort()
        starts, table = np.flatnonzero(np.diff(groups[order], prepend=-1)), self.table[:, order]
        area = np.add.reduceat(table[4], starts)
        lows, highs = np.minimum.reduceat(table[:2], starts, 1), np.maximum.reduceat(table[2:4], starts, 1)
        return Blots(np.vstack([lows, highs, area, np.add.reduceat(table[5:] * table[4], starts, 1) / area]))

    def neighbours(self, pitch: float, reach: float = 0.25) -> tuple[Places, Places]:
        """Pairs, left one first, that follow each other in a row `pitch` high. `reach` is a share of the size."""
        first, last = ((self.y + side * reach * self.size) // pitch for side in (-1, 1))
        counts = (last - first + 1).astype(np.intp)
        owners = np.repeat(np.arange(len(self)), counts)
        rows = first[owners] + np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        order = (rows * 1e6 + self.left[owners]).argsort()
        owners, rows = owners[order], rows[order]
        steps = range(1, FOLLOWERS + 1)
        pairs = np.hstack([np.array([owners[:-n], owners[n:]])[:, rows[:-n] == rows[n:]] for n in steps])
        return pairs[0], pairs[1]

    def letter_pairs(self, pitch: float) -> tuple[Places, Places]:
        """The neighbours that stand as two letters of one word do."""
        a, b = self.neighbours(pitch)
        smaller = np.minimum(self.height[a], self.height[b])
        close = self.left[b] - self.right[a] <= LETTER_GAP * smaller
        a, b, smaller = a[close], b[close], smaller[close]
        shared = np.minimum(self.bottom[a], self.bottom[b]) - np.maximum(self.top[a], self.top[b])
        alike = self.height[a] + self.height[b] <= (1 + LETTER_HEIGHT_RATIO) * smaller
        level = (shared >= 0.6 * smaller) & (abs(self.y[a] - self.y[b]) <= 0.5 * smaller)
        return a[alike & level], b[alike & level]

    def in_words(self) -> Blots:
        """Those that have a letter beside them."""
        blots = self[(self.height >= SMALLEST_LETTER_PIXELS) & (self.width < 12 * self.height)]
        is_linked = np.zeros(len(blots), bool)
        is_linked[np.concatenate(blots.letter_pairs(SMALLEST_LETTER_PIXELS + 1))] = True
        return blots[is_linked]


def grouped(count: int, firsts: Places, seconds: Places) -> Places:
    """The connected component of each node, numbered from 0. Importing SciPy's takes as long as reading a page."""
    roots = np.arange(count)
    while (apart := roots[firsts] != roots[seconds]).any():
        firsts, seconds = firsts[apart], seconds[apart]
        ends = roots[firsts], roots[seconds]
        roots[np.maximum(*ends)] = np.minimum(*ends)
        while ((higher := roots[roots]) != roots).any():
            roots = higher
    return np.asarray((np.cumsum(roots == np.arange(count)) - 1)[roots])


def quantiles(values: Numbers, groups: Places, share: float) -> Numbers:
    """Of the values in each group. No group may be empty."""
    counts = np.bincount(groups)
    places = counts.cumsum() - counts + (share * (counts - 1)).round().astype(np.intp)
    return np.asarray(values[np.lexsort((values, groups))[places]])

"""What confirmed splits of a title say about the pages of its later bundles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime import Array
from .evidence import Evidence
from .likeness import masthead_likeness, top_likeness

# Likeness and the log-odds that it is worth. Pages that share no masthead stay under the first; from the second on,
# the head is the very same and a person's word on it should prevail.
_WORTH = ((0.25, 0.6, 1.0), (0.0, 3.5, 22.0))
_BLOCK = 256  # pages compared at a time


@dataclass(frozen=True)
class Memory:
    fronts: Sequence[Evidence] = ()
    others: Sequence[Evidence] = ()  # the inner pages that came closest to passing for fronts

    def __add__(self, other: Memory) -> Memory:
        return Memory([*self.fronts, *other.fronts], [*self.others, *other.others])

    def nudges(self, pages: Sequence[Evidence]) -> Array:
        """Log-odds for pages that look like a confirmed front, and against those like a confirmed inner page."""
        if not self.fronts:
            return np.zeros(len(pages))
        usual = np.asarray(np.mean([page.top for page in pages], 0, np.float32))
        blocks = [pages[start : start + _BLOCK] for start in range(0, len(pages), _BLOCK)]
        front, other, first = (
            np.concatenate([_closest(block, known, usual) for block in blocks])
            for known in (self.fronts, self.others, pages[:1])
        )
        # Likeness to the bundle's own first page is a cue already, so only what goes beyond it is news.
        return np.asarray(np.minimum(front - other, (front - first).clip(0)))


def _closest(pages: Sequence[Evidence], known: Sequence[Evidence], usual: Array) -> Array:
    if not known:
        return np.zeros(len(pages))
    signatures = (np.array([page.signature for page in group], np.float32) for group in (pages, known))
    tops = (np.array([page.top for page in group]) - usual for group in (pages, known))
    likeness = (masthead_likeness(*signatures) + top_likeness(*tops)) / 2
    return np.asarray(np.interp(likeness.max(1), *_WORTH))

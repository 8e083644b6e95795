"""Joins the overlapping frames of a pass into shelves on which each book stands once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...core.call_numbers import compact
from ...core.results.shelves import Label

type Shot = tuple[int, int]  # a frame, and a label's place in it
type Shots = list[Shot]

LEGIBLE_PROBABILITY = 0.8  # the probability from which two readings that differ are two books
SAME_SPINE_DISTANCE = 0.15  # the mean difference in log colour up to which two spines may be one
SKIPPED_BOOK_SCORE = -1.5  # the score for a book that only one of two frames shows, inside their overlap
LEAST_OVERLAP_SCORE = 2.5  # the least score of a true overlap: one book read alike, or three that look alike


@dataclass
class _Run:
    books: list[Shots]
    window: slice  # the stretch that the last frame showed

    def join(self, merged: list[Shots], frame: int) -> None:
        """Put the window's books, merged with a frame's, in its place."""
        self.books[self.window] = merged
        places = [place for place, book in enumerate(merged, self.window.start) if book[-1][0] == frame]
        self.window = slice(places[0], places[-1] + 1)


def stitch(frames: Sequence[Sequence[Label]]) -> list[list[Shots]]:
    """Runs of books from left to right, in the order first seen. The camera may move either way."""
    runs: list[_Run] = []
    last: list[_Run] = []
    for frame, labels in enumerate(frames):
        open_runs, last = last, []
        for _, places in groupby(range(len(labels)), key=lambda place: labels[place].row):
            row = [[(frame, place)] for place in places]
            joins = [_aligned(run.books[run.window], row, frames) for run in open_runs]
            best = max(range(len(joins)), key=lambda which: joins[which][0], default=None)
            if best is not None and joins[best][0] >= LEAST_OVERLAP_SCORE:
                run = open_runs.pop(best)
                run.join(joins[best][1], frame)
            else:
                runs.append(run := _Run(row, slice(0, len(row))))
            last.append(run)
    return [run.books for run in runs]


def _aligned(old: list[Shots], new: list[Shots], frames: Sequence[Sequence[Label]]) -> tuple[float, list[Shots]]:
    """The best alignment in which either row may overhang at either end: its score, and the books merged."""
    ours, theirs = ([frames[book[-1][0]][book[-1][1]] for book in books] for books in (old, new))
    scores, steps = np.zeros((len(old) + 1, len(new) + 1)), {}
    for i, one in enumerate(ours, 1):
        for j, other in enumerate(theirs, 1):
            ways = {(1, 1): _likeness(one, other), (1, 0): SKIPPED_BOOK_SCORE, (0, 1): SKIPPED_BOOK_SCORE}
            scores[i, j], steps[i, j] = max((scores[i - a, j - b] + gain, (a, b)) for (a, b), gain in ways.items())
    ends = [(len(old), j) for j in range(len(new) + 1)] + [(i, len(new)) for i in range(len(old))]
    i, j = max(ends, key=scores.__getitem__)
    score, merged = float(scores[i, j]), old[i:] + new[j:]
    while i and j:
        a, b = steps[i, j]
        merged.insert(0, old[i - 1] * a + new[j - 1] * b)
        i, j = i - a, j - b
    return score, old[:i] + new[:j] + merged


def _likeness(one: Label, other: Label) -> float:
    if not (one.whole and other.whole):  # too little of it shows to tell, but it is there
        return 0.2
    looks = 0.9 if np.abs(np.subtract(one.spine, other.spine)).mean() < SAME_SPINE_DISTANCE else -1.5
    if one.bare != other.bare:
        return looks - 2
    if not (one.guesses and other.guesses):
        return looks
    similarity = Levenshtein.normalized_similarity(compact(one.text), compact(other.text))
    if min(one.confidence, other.confidence) >= LEGIBLE_PROBABILITY:
        return looks + (3 if similarity == 1 else -3)
    return looks + (similarity == 1) - (similarity < 0.5)

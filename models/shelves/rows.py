"""Sorts a photo's labels into shelves."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from .finder import Spot

SHELF_GAP = 1.9  # label heights; labels on one shelf stand closer in height than this, and a book is at least 3.5
SAME_SPINE_OVERLAP = 0.6  # the share of the narrower box's width that two boxes on one spine have in common
CLEAR_LABEL_SCORE = 0.78  # the score from which a label is believed with nothing to back it


def shelf_rows(spots: Sequence[Spot]) -> list[list[Spot]]:
    """From the top down, each from left to right, with one spot to a spine."""
    labels = [spot for spot in spots if not spot.bare]
    if not labels:
        return []
    centres = np.array([spot.box.centre for spot in spots])
    height = median(label.box.height for label in labels)
    levels = centres[:, 1] - _slope(centres, height) * centres[:, 0]
    order = np.argsort(levels)
    groups = np.split(order, np.flatnonzero(np.diff(levels[order]) > SHELF_GAP * height) + 1)
    rows = [_one_to_a_spine([spots[place] for place in group]) for group in groups]
    return [row for row in map(_believed, rows) if row]


def _slope(centres: np.ndarray, height: float) -> float:
    """Of the shelves, in a photo taken askew."""
    across, down = (centres[:, None] - centres).reshape(-1, 2).T
    near = (across > 0.2 * height) & (across < 4 * height) & (np.abs(down) < SHELF_GAP * height)
    return float(np.median(down[near] / across[near])) if near.sum() >= 5 else 0.0


def _one_to_a_spine(spots: Sequence[Spot]) -> list[Spot]:
    """Books that lie flat are stacked in one column, so a clear label is kept whatever is above it."""
    kept: list[Spot] = []
    for spot in sorted(spots, key=lambda spot: (spot.bare, -spot.score)):
        if (spot.score >= CLEAR_LABEL_SCORE and not spot.bare) or not any(_same_spine(spot, other) for other in kept):
            kept.append(spot)
    return sorted(kept, key=lambda spot: spot.box.centre)


def _same_spine(one: Spot, other: Spot) -> bool:
    common = min(one.box.right, other.box.right) - max(one.box.x, other.box.x)
    return common > SAME_SPINE_OVERLAP * min(one.box.width, other.box.width)


def _believed(row: list[Spot]) -> list[Spot]:
    """A faint find needs a clear one on its shelf, and a bare spine two, or every title would count as one."""
    clear = sum(spot.score >= CLEAR_LABEL_SCORE and not spot.bare for spot in row)
    return [spot for spot in row if clear >= (2 if spot.bare else 1)]

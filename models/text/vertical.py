"""Chinese and Japanese in columns. The recogniser knows rows, so each column is set again as one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from ...core.images import Pixels
from .lattice import Lattice
from .orientation import Scan, merit
from .pixels import grey, resized

FIRST_KANA = "\u3001"
CELL_PIXELS = 40  # to which the width of a column's ink is scaled
PITCHES = np.arange(0.95, 1.5, 0.005)  # from one character to the next, in that width
SMALL_KANA_SHRINK = 0.8  # in Mincho type they are nearly as large as the others
EVEN_MERIT = 0.9  # of the reading as it lay, from which the row is preferred: it has all the punctuation


def as_rows(found: Scan, score: Callable[[Sequence[Pixels]], list[Lattice]]) -> Scan:
    """With the scores of every line that runs down the page replaced, if it reads as well when set as a row."""
    places = [
        place
        for place, (region, lattice) in enumerate(zip(found.regions, found.lattices, strict=True))
        if abs(region.angle - 90) < 15 and sum(c >= FIRST_KANA for c in lattice.greedy) > len(lattice.greedy) / 2
    ]
    rows = [_as_row(np.ascontiguousarray(np.rot90(grey(found.crops[place]), -1))) for place in places]
    lattices, upright = list(found.lattices), 0
    for place, lattice in zip(places, score(rows), strict=True):
        if merit([lattice]) >= EVEN_MERIT * merit([lattices[place]]):
            lattices[place], upright = lattice, upright + 1
    return replace(found, lattices=lattices, is_in_columns=upright > len(lattices) / 2)


def _as_row(column: Pixels) -> Pixels:
    marks = cv2.threshold(column, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    paper, inked = int(np.median(column)), np.flatnonzero(marks.sum(0) > 0.01 * len(marks))
    if not len(inked):
        return np.rot90(column)
    band = np.s_[:, inked[0] : inked[-1] + 1]
    length = len(column) * CELL_PIXELS / (inked[-1] + 1 - inked[0])
    column = resized(column[band], CELL_PIXELS, length)
    is_ink = resized(np.asarray(255 * marks[band], np.uint8), CELL_PIXELS, length) > 127
    cuts = _cuts(is_ink.sum(1))
    cells = [_cell(column[top:bottom], is_ink[top:bottom], paper) for top, bottom in pairwise(cuts)]
    return np.pad(np.hstack(cells), CELL_PIXELS // 8, constant_values=paper)


def _cuts(profile: np.ndarray) -> list[int]:
    """Type has one pitch. The grid that crosses the least ink is taken, and each cut then moves to clear paper."""
    inked = np.flatnonzero(profile)
    first, last = (inked[0], inked[-1]) if len(inked) else (0, len(profile))
    padded = np.pad(np.convolve(profile, (0.25, 0.5, 0.25), "same"), 2 * CELL_PIXELS)
    grids = (
        np.arange(first - lead, last + pitch, pitch)
        for pitch in PITCHES * CELL_PIXELS
        for lead in range(1, int(0.75 * pitch), 2)
    )
    grid = min(grids, key=lambda cuts: padded[cuts.astype(int) + 2 * CELL_PIXELS].mean()).astype(int)
    shifts = np.array(sorted(range(-4, 5), key=abs))
    moved = grid + shifts[padded[(grid[:, None] + shifts + 2 * CELL_PIXELS).clip(max=len(padded) - 1)].argmin(1)]
    return sorted(set(moved.clip(0, len(profile)).tolist()))


def _cell(pixels: Pixels, is_ink: np.ndarray, paper: int) -> Pixels:
    """One character as it stands in a row: dashes and brackets turned, stops and small kana on the baseline."""
    side = CELL_PIXELS + 4
    cell = np.full((side, side), paper, np.uint8)
    if is_ink.sum() < 4:
        return cell[:, : side // 2]
    left, top, width, height = cv2.boundingRect(is_ink.view(np.uint8))
    glyph = pixels[top : top + height, left : left + width][:side, :side]
    across, down = (left + width / 2) / CELL_PIXELS, (top + height / 2) / len(pixels)
    wide, high = width / CELL_PIXELS, height / CELL_PIXELS
    is_dash = wide < 0.25 and high > 0.6
    is_bracket = high < 0.45 and wide > 0.5 and (abs(down - 0.5) > 0.17 or high > 0.24 > is_ink.mean() * 3)
    x, y = 0.5, 0.5
    if is_dash or is_bracket:
        glyph, x, y = np.rot90(glyph), down, 1 - across
    elif max(wide, high) < 0.42 and abs(across - 0.5) > 0.12:  # a stop or a comma
        x, y = 0.22, 0.82
    elif max(wide, high) < 0.8 and across > 0.53:  # a small kana
        glyph, y = resized(glyph, SMALL_KANA_SHRINK * width, SMALL_KANA_SHRINK * height), 0.93 - 0.4 * high
    top, left = (
        int(np.clip(share * side - size / 2, 0, side - size)) for share, size in zip((y, x), glyph.shape, strict=True)
    )
    cell[top : top + glyph.shape[0], left : left + glyph.shape[1]] = glyph
    return cell

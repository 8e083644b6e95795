"""Scores the characters of line crops with the project's own network."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from ....core.images import Pixels
from ...runtime import Network, load, spread
from ..lattice import BLANK, Floats, Lattice
from ..pixels import grey
from .alphabet import ALPHABET, COLUMNS
from .recipe import recipe
from .strips import LINE_HEIGHT, LINE_MARGIN, SLICE_WIDTH, levelled, slices_for, strip_of

SLICES_PER_CALL = 1024  # about seven lines; more would not fit in the processor's cache
SLICES_STEP = 128  # strips come in few widths, since each new one costs the runtime a warm-up
CONTEXT_SLICES = 12  # between two lines. With their margins that is as far as the network sees
NEGLIGIBLE_CHANCE = 1e-4  # a character that never reaches this on a line is left out of its lattice
WIDE_SPACE_PIXELS = 13  # about the height of a small letter
WAVERING_CHANCE = 0.05
TAILLESS_COMMA = 0.6  # of its probability, which goes to the stop
COLON_SPACE_PIXELS = 4
FAINTEST_INK = 70  # of 255

_SPACE = COLUMNS[" "]
_COMMA = COLUMNS[","]
_COLON = COLUMNS[":"]
_STOP = COLUMNS["."]
_CHARACTERS = np.array(ALPHABET, dtype=object)


class PrintRecogniser:
    def __init__(self, file: Path, version: str) -> None:
        self._file, self._version = file, version

    @cached_property
    def _network(self) -> Network:
        return load(recipe(self._file, self._version))

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        if not crops:
            return []
        lines, network = [levelled(dark_on_light(grey(crop))) for crop in crops], self._network

        def run(placed: list[tuple[Pixels, int]]) -> list[Lattice]:
            own, starts = zip(*placed, strict=True)
            slices = -(-(starts[-1] + slices_for(own[-1]) + CONTEXT_SLICES) // SLICES_STEP) * SLICES_STEP
            chances = network(strip_of(own, starts, slices * SLICE_WIDTH)[None, None] * np.float32(1 / 255))[0][0]
            return [_lattice(chances[start : start + slices_for(line)], line) for line, start in placed]

        return list(chain.from_iterable(spread(run, list(_strips(lines)))))


def dark_on_light(crop: Pixels) -> Pixels:
    """The paper is what lies along the top and the bottom, and what there is most of."""
    sample = np.concatenate([crop[0], crop[-1], crop[2::5, ::3].ravel()])
    sample.sort()
    dark, usual, light = sample[[len(sample) // 50, len(sample) // 2, -1 - len(sample) // 50]].tolist()
    return 255 - crop if usual - dark < 0.4 * (light - usual) else crop


def _strips(lines: Sequence[Pixels]) -> Iterator[list[tuple[Pixels, int]]]:
    """Lines with the slice at which each starts."""
    placed: list[tuple[Pixels, int]] = []
    start = CONTEXT_SLICES
    for line in lines:
        if placed and start + slices_for(line) + CONTEXT_SLICES > SLICES_PER_CALL:
            yield placed
            placed, start = [], CONTEXT_SLICES
        placed.append((line, start))
        start += slices_for(line) + CONTEXT_SLICES
    yield placed


def _with_wide_spaces(chances: Floats, line: Pixels) -> Floats:
    """The network may miss a space that is wider than it can see across."""
    edges = np.flatnonzero(np.diff(line.max(0) < FAINTEST_INK, prepend=False, append=False)).reshape(-1, 2)
    gaps = [(start, end) for start, end in edges.tolist() if start and end < line.shape[1]]
    least = max(WIDE_SPACE_PIXELS, 2.5 * sorted(end - start for start, end in gaps)[len(gaps) // 2]) if gaps else 0
    for start, end in gaps:
        first, last = (start + LINE_MARGIN) // SLICE_WIDTH, (end + LINE_MARGIN) // SLICE_WIDTH
        # French sets a space before a colon, which the network has learnt to pass over.
        before_colon = end - start >= COLON_SPACE_PIXELS and chances[last : last + 2, _COLON].max() > 0.5
        if (end - start >= least or before_colon) and chances[max(0, first - 2) : last + 3, _SPACE].max() < 0.95:
            middle = (
                last - 1 - int(chances[first:last, BLANK][::-1].argmax())
                if before_colon
                else first + 1 + int(chances[first + 1 : last, _SPACE].argmax())
            )
            chances[middle, _SPACE] += chances[middle, BLANK]
            chances[middle, BLANK] = 0
    return chances


def _with_full_stops(chances: Floats, line: Pixels) -> Floats:
    """Where the network wavers between a stop and a comma, a mark with nothing below the baseline is a stop."""
    for place in np.flatnonzero(np.minimum(chances[:, _COMMA], chances[:, _STOP]) > WAVERING_CHANCE).tolist():
        x = min(max(0, place * SLICE_WIDTH - LINE_MARGIN), line.shape[1] - 1)
        rows = line[:, max(0, x - 3 * LINE_HEIGHT) : x + 1].sum(1)
        baseline = np.flatnonzero(rows >= 0.45 * rows.max())[-1]
        if line[baseline + 2 : baseline + 5, max(0, x - 6) : x + 10].max(initial=0) < FAINTEST_INK:
            moved = TAILLESS_COMMA * chances[place, _COMMA]
            chances[place, [_COMMA, _STOP]] += (-moved, moved)
    return chances


def _lattice(chances: Floats, line: Pixels) -> Lattice:
    chances = _with_full_stops(_with_wide_spaces(chances, line), line)
    kept = chances.max(0) > NEGLIGIBLE_CHANCE
    kept[BLANK] = True
    places = ((np.arange(len(chances), dtype=np.float32) + 0.5) * SLICE_WIDTH - LINE_MARGIN) / line.shape[1]
    frames = chances[:, kept]
    return Lattice(_CHARACTERS[kept].tolist(), frames / frames.sum(1, keepdims=True), places.clip(0, 1))

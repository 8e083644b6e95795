"""The likeliest strings in a lattice, by CTC prefix beam search."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .lattice import BLANK, Lattice


class Beam(NamedTuple):
    width: int
    floor: float


def likeliest(
    lattice: Lattice, width: int, floor: float, allowed: Callable[[str], bool] | None = None
) -> dict[str, float]:
    """Up to `width` strings and their likelihoods. Paths below `floor` times the best so far are dropped.

    `allowed` says whether a string may begin with a prefix.
    """
    beam = {"": [1.0, 0.0]}  # a prefix's likelihood by paths that end in a blank, and in its last character
    for blank, options in zip(lattice.frames[:, BLANK].tolist(), _options(lattice, width, floor), strict=True):
        grown: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        least = floor * max(map(sum, beam.values()))
        for prefix, (closed, running) in beam.items():
            total = closed + running
            if total >= least:
                grown[prefix][0] += total * max(blank, floor / 10)
            for chance, character in options:
                if total * chance < least:
                    break
                repeats = prefix.endswith(character)
                if repeats:
                    grown[prefix][1] += running * chance
                if allowed is None or allowed(prefix + character):
                    grown[prefix + character][1] += (closed if repeats else total) * chance
        beam = grown if len(grown) <= width else dict(sorted(grown.items(), key=_cost)[:width])
    return {text: sum(parts) for text, parts in beam.items() if sum(parts) > 0}


def _cost(entry: tuple[str, list[float]]) -> float:
    return -entry[1][0] - entry[1][1]


def _options(lattice: Lattice, width: int, floor: float) -> list[list[tuple[float, str]]]:
    """The characters of each slice, likeliest first."""
    rows, columns = np.nonzero(lattice.frames[:, 1:] >= floor)
    chances = lattice.frames[rows, columns + 1].tolist()
    options: list[list[tuple[float, str]]] = [[] for _ in range(len(lattice.frames))]
    for chance, row, column in sorted(zip(chances, rows.tolist(), columns.tolist(), strict=True), reverse=True):
        if len(options[row]) < width:
            options[row].append((chance, lattice.alphabet[column + 1]))
    return options

"""The likeliest strings in a lattice, by CTC prefix beam search."""

import heapq
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from .lattice import BLANK, Lattice


def likeliest(
    lattice: Lattice, width: int, floor: float, allowed: Callable[[str], bool] | None = None
) -> dict[str, float]:
    """Up to `width` strings and their likelihoods. Characters below `floor` are not tried.

    `allowed` says whether a string may begin with a prefix.
    """
    rows, columns = np.nonzero(lattice.frames[:, 1:] >= floor)
    choices: list[list[tuple[str, float]]] = [[] for _ in lattice.frames]
    for row, column, chance in zip(
        rows.tolist(), columns.tolist(), lattice.frames[rows, columns + 1].tolist(), strict=True
    ):
        choices[row].append((lattice.alphabet[column + 1], chance))

    beam = {"": [1.0, 0.0]}  # a prefix's likelihood by paths that end in a blank, and in its last character
    for blank, options in zip(lattice.frames[:, BLANK].tolist(), choices, strict=True):
        grown: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (closed, running) in beam.items():
            grown[prefix][0] += (closed + running) * max(blank, floor / 10)
            for character, chance in options:
                repeats = prefix.endswith(character)
                if repeats:
                    grown[prefix][1] += running * chance
                if allowed is None or allowed(prefix + character):
                    grown[prefix + character][1] += (closed if repeats else closed + running) * chance
        beam = grown if len(grown) <= width else dict(heapq.nlargest(width, grown.items(), lambda item: sum(item[1])))
    return {text: sum(parts) for text, parts in beam.items() if sum(parts) > 0}

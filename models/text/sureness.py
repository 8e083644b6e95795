"""Picks out the words of a line that leave no doubt, which spares nine words in ten a search."""

import math
from typing import NamedTuple

import numpy as np

from .lattice import BLANK, Lattice


class Stretch(NamedTuple):
    """A word as the likeliest path spells it."""

    slices: slice  # between the spaces on either side
    text: str
    likelihood: float  # a little less than that of all paths which spell it so
    first: int  # the first and the last slice that hold a letter
    last: int


def stretches(line: Lattice, sure_space: float) -> list[Stretch]:
    """A slice counts against a word where it favours anything but a blank or the letters that stand there.

    So a letter that is spread over two slices costs nothing, as it would not in the sum over all paths.
    """
    frames, path, starts, letters = line.frames, line.path, line.starts, line.letters
    if not letters:
        return []
    each = np.arange(len(path))
    before, after = np.append(BLANK, path[:-1]), np.append(path[1:], BLANK)
    is_blank = path == BLANK
    early, late = frames[each, after] * (after != path), frames[each, before] * (before != path)
    early *= (after != BLANK) & (after != before)
    late *= (before != BLANK) & (after != before)
    own = frames[each, path]
    benign = own + early + late + frames[:, BLANK] * ~is_blank
    # A letter is missing only if it is missing from its own slices and from the two beside them.
    absent = (1 - own * ~is_blank) * np.append(1, 1 - early[:-1]) * np.append(1 - late[1:], 1)
    present = 1 - np.multiply.reduceat(np.where(is_blank, 1, absent), starts)
    doubts = np.log(benign.clip(1e-9, 1))
    doubts[starts] += np.log(present.clip(1e-9, 1))
    sums = np.append(0, doubts.cumsum()).tolist()
    written = np.flatnonzero(~is_blank)
    ends = written[written.searchsorted(np.append(starts[1:], len(path))) - 1].tolist()
    begins, found = starts.tolist(), []
    cuts = [
        n
        for n, (letter, chance) in enumerate(zip(letters, present.tolist(), strict=True))
        if letter == " " and chance >= sure_space
    ]
    for left, right in zip([-1, *cuts], [*cuts, len(letters)], strict=True):
        if right > left + 1:
            start, stop = ends[left] + 1 if left >= 0 else 0, begins[right] if right < len(letters) else len(path)
            text, likelihood = "".join(letters[left + 1 : right]), math.exp(sums[stop] - sums[start])
            found.append(Stretch(slice(start, stop), text, likelihood, begins[left + 1], ends[right - 1]))
    return found

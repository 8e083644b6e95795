"""Character scores along a line: what every engine produces and the decoder consumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]

BLANK = 0  # the column of "no new character here"
UNSEEN_CHANCE = 1e-7


@lru_cache(4096)  # mostly called on the same few letters
def folded(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return "".join(filter(str.isalnum, text.lower().replace("ſ", "s")))


@dataclass(frozen=True, eq=False)
class Lattice:
    """One distribution over the alphabet for each thin slice of a line, read as in CTC.

    A string's likelihood is the sum over all paths that spell it once repeats are merged and blanks dropped.
    """

    alphabet: Sequence[str]  # the first entry is "", the blank
    frames: Floats  # slices × alphabet
    places: Floats  # the middle of each slice, as a share of the line's length from the left
    unseen: float = UNSEEN_CHANCE  # the probability of a character that the engine did not propose

    @classmethod
    def even(cls, alphabet: Sequence[str], frames: Floats, reach: float = 1.0) -> Lattice:
        """Equal slices that cover `reach` times the line."""
        middles = (np.arange(len(frames)) + 0.5) * reach / max(1, len(frames))
        return cls(alphabet, frames, middles.astype(np.float32))

    @cached_property
    def path(self) -> NDArray[np.intp]:
        return np.asarray(self.frames.argmax(1))

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The slice in which each character on the likeliest path begins."""
        return np.flatnonzero((np.diff(self.path, prepend=BLANK) != 0) & (self.path != BLANK))

    @cached_property
    def letters(self) -> list[str]:
        return [self.alphabet[column] for column in self.path[self.starts].tolist()]

    @cached_property
    def peaks(self) -> Floats:
        """The highest probability that each of those reaches."""
        return np.maximum.reduceat(self.frames.max(1) * (self.path != BLANK), self.starts)

    @property
    def greedy(self) -> str:
        return "".join(self.letters)

    @property
    def clarity(self) -> float:
        """The geometric mean of the peaks. Print that is not understood scores low."""
        return float(np.exp(np.log(self.peaks).mean())) if self.greedy.strip() else 0.0

    def only(self, slices: slice | NDArray[np.bool_]) -> Lattice:
        return replace(self, frames=self.frames[slices], places=self.places[slices])

    def mapped(self, change: Callable[[str], str]) -> Lattice:
        """Characters that `change` makes equal are pooled; those that it turns into "" become blanks."""
        changed = [change(character) for character in self.alphabet]
        columns = {character: column for column, character in enumerate(dict.fromkeys(["", *changed]))}
        pooling = np.zeros((len(changed), len(columns)), np.float32)
        pooling[np.arange(len(changed)), [columns[character] for character in changed]] = 1
        return replace(self, alphabet=tuple(columns), frames=self.frames @ pooling)

    def log_likelihoods(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Of each text, by the forward algorithm, run on all of them at once."""
        if not texts:
            return np.zeros(0)
        columns = {character: column for column, character in enumerate(self.alphabet)}
        lengths = np.array([len(text) for text in texts])
        # A column for each text, so that every step works on whole rows.
        states = np.full((2 * lengths.max() + 1, len(texts)), BLANK)
        spelt = np.arange(lengths.max()) < lengths[:, None]
        states[1::2].T[spelt] = [columns.get(character, -1) for character in "".join(texts)]
        may_skip = (states[2:] != states[:-2]).astype(np.float64)
        frames = np.full((len(self.frames), len(self.alphabet) + 1), self.unseen)
        frames[:, :-1] += self.frames
        forward = np.zeros(states.shape)
        forward[0] = 1
        scale = np.zeros(len(texts))
        for step, frame in enumerate(frames, 1):
            reached = forward.copy()
            reached[1:] += forward[:-1]
            reached[2:] += forward[:-2] * may_skip
            forward = reached * frame[states]
            if step % 16 == 0:  # often enough that nothing underflows
                peak = forward.max(0)
                forward /= peak
                scale += np.log(peak)
        each = np.arange(len(texts))
        ends = forward[2 * lengths, each] + forward[2 * lengths - 1, each] * (lengths > 0)
        return np.asarray(np.log(ends + 1e-300) + scale)

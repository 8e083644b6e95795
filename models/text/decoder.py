"""Character scores and what is known of the language, combined into a posterior over readings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import regex

from ...core.results.text import Alternative
from .beam import likeliest
from .lattice import Lattice

ALTERNATIVES = 5


@dataclass(frozen=True)
class Expected:
    """What is known of a text before it is seen. Everything is optional."""

    pattern: str | None = None  # a regular expression that a whole line should match
    characters: str | None = None  # the only ones that occur, besides the space


ANYTHING = Expected()


@dataclass(frozen=True)
class Span:
    """A word, and where it lies as shares of the line's length."""

    text: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Recognition:
    """One line as read."""

    text: str
    confidence: float  # the probability that all of `text` is right
    words: tuple[Span, ...]
    alternatives: tuple[Alternative, ...]  # other readings, likeliest first
    lattice: Lattice = field(repr=False, compare=False)

    def score(self, candidates: Sequence[str], *, loosely: bool = False) -> list[float]:
        """The log-likelihood of each string given the pixels. `loosely` ignores case, spaces and punctuation."""
        if loosely:
            return [*map(float, self.lattice.mapped(folded).log_likelihoods([folded(text) for text in candidates]))]
        return [*map(float, self.lattice.log_likelihoods(candidates))]


def folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def decode(lattice: Lattice, expected: Expected = ANYTHING) -> Recognition:
    if expected.characters:
        keep = np.array([c in expected.characters or c in " " for c in lattice.alphabet])
        lattice = Lattice(lattice.alphabet, lattice.frames * keep, lattice.edges)
    found = likeliest(lattice, 8, 1e-3)
    if expected.pattern:
        pattern = regex.compile(expected.pattern)
        fitting = likeliest(lattice, 24, 1e-5, cache(lambda text: bool(pattern.fullmatch(text, partial=True))))
        found = {text: chance for text, chance in fitting.items() if pattern.fullmatch(text)} or found
    ranked = sorted((Alternative(" ".join(t.split()), p) for t, p in found.items()), key=lambda a: -a.probability)
    best = ranked[0]
    words, start = [], 0
    for word in best.text.split():
        share = best.probability ** (len(word) / len(best.text))
        words.append(Span(word, start / len(best.text), (start + len(word)) / len(best.text), share))
        start += len(word) + 1
    confidence = math.prod(word.confidence for word in words) if words else 0.0
    return Recognition(best.text, confidence, tuple(words), tuple(ranked[1:ALTERNATIVES]), lattice)

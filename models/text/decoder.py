"""From a line's character scores to its words, with alternatives and confidences."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from ...core.errors import BadInput
from ...core.results.text import Alternative
from .beam import likeliest
from .language import LanguageModel
from .lattice import Lattice
from .lexicon import Lexicon
from .posterior import weigh

ALTERNATIVES = 4
SURE_SPACE = 0.9  # a line is cut into words at spaces this likely; the others are weighed with their neighbours
PATTERN_SEARCH = 24, 1e-5  # beam width and floor
# Platt scaling of a word's posterior, fitted by bench/text/calibration.py.
CALIBRATION_SLOPE = 0.77
CALIBRATION_SHIFT = 0.33


@dataclass(frozen=True)
class Expected:
    """What is known of a text before it is seen. Everything is optional."""

    pattern: str | None = None  # a regular expression that a whole line should match
    languages: tuple[LanguageModel, ...] = ()  # the text is in one of these
    lexicon: Lexicon | None = None
    one_word: bool = False  # a line is one word or name, even where it seems to have gaps

    def __post_init__(self) -> None:
        try:
            regex.compile(self.pattern or "")
        except regex.error as error:
            raise BadInput(f"The pattern {self.pattern} is not a regular expression: {error}.") from error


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


def decode(views: Sequence[Lattice], expected: Expected = ANYTHING) -> Recognition:
    """Read one line from one or more looks at it. The first look decides where the words are."""
    line = views[0]
    if expected.pattern and (fitting := _fitting(views, expected.pattern)):
        stretches = [(line, fitting)]
    elif expected.one_word:
        stretches = [(line, weigh(views, expected.languages, expected.lexicon, alone=True))]
    else:
        stretches = [(looks[0], weigh(looks, expected.languages, expected.lexicon)) for looks in _by_word(views)]
    stretches = [(stretch, ranked) for stretch, ranked in stretches if ranked[0].text]
    if not stretches:
        return Recognition("", 0.0, (), ())
    words = tuple(span for stretch, ranked in stretches for span in _spans(stretch, ranked[0]))
    confidence = math.prod(calibrated(ranked[0].probability) for _, ranked in stretches)
    alternatives = _alternatives([ranked for _, ranked in stretches], confidence)
    return Recognition(" ".join(word.text for word in words), confidence, words, alternatives)


def calibrated(posterior: float) -> float:
    bounded = min(max(posterior, 1e-6), 1 - 1e-4)
    return 1 / (1 + math.exp(-CALIBRATION_SLOPE * math.log(bounded / (1 - bounded)) - CALIBRATION_SHIFT))


def _fitting(views: Sequence[Lattice], pattern: str) -> list[Alternative]:
    """The readings that match, if there are any."""
    compiled = regex.compile(pattern)
    may_start = cache(lambda text: bool(compiled.fullmatch(text, partial=True)))
    found = {text for view in views for text in likeliest(view, *PATTERN_SEARCH, may_start)}
    texts = sorted(filter(compiled.fullmatch, found))
    chances = np.exp(np.mean([view.log_likelihoods(texts) for view in views], axis=0))
    # As for words: matches that explain little of what was seen earn little confidence.
    chances /= math.sqrt(chances.sum() + 1e-300)
    return [Alternative(texts[place], float(chances[place])) for place in np.argsort(-chances)]


def _by_word(views: Sequence[Lattice]) -> list[list[Lattice]]:
    """Cut at the spaces that every view sees."""
    line = views[0]
    cuts = {n: [int(line.starts[n])] for n, c in enumerate(line.letters) if c == " " and line.peaks[n] >= SURE_SPACE}
    for view in views[1:]:
        blocks = Levenshtein.opcodes(line.letters, view.letters).as_matching_blocks()
        same = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
        cuts = {n: [*starts, int(view.starts[same[n]])] for n, starts in cuts.items() if n in same}
    borders = [[-1] * len(views), *cuts.values(), [len(view.frames) for view in views]]
    return [
        [view.only(slice(start + 1, end)) for view, start, end in zip(views, starts, ends, strict=True)]
        for starts, ends in pairwise(borders)
        if ends[0] > starts[0] + 1
    ]


def _spans(stretch: Lattice, reading: Alternative) -> list[Span]:
    """The words of a reading. Several share the stretch by their lengths."""
    written = [place for place, column in enumerate(stretch.path.tolist()) if stretch.alphabet[column].strip()]
    places = stretch.places[written] if written else stretch.places
    step = float(np.ptp(stretch.places)) / max(1, len(stretch.places) - 1)
    half = max(step, float(np.ptp(places)) / max(1, len(reading.text) - 1) / 2)
    start, end = max(0.0, float(places.min()) - half), min(1.0, float(places.max()) + half)
    pitch = (end - start) / len(reading.text)
    return [
        Span(
            word[0],
            start + word.start() * pitch,
            start + word.end() * pitch,
            calibrated(reading.probability ** (1 / (1 + reading.text.count(" ")))),
        )
        for word in regex.finditer(r"\S+", reading.text)
    ]


def _alternatives(ranked: Sequence[Sequence[Alternative]], confidence: float) -> tuple[Alternative, ...]:
    """The likeliest lines that differ from the best in one word."""
    swaps = [
        (other.probability / (best.probability + 1e-300), place, other.text)
        for place, (best, *others) in enumerate(ranked)
        for other in others
    ]
    swaps = heapq.nlargest(ALTERNATIVES, swaps)
    scale = min(confidence, (1 - confidence) / (sum(odds for odds, *_ in swaps) + 1e-300))
    words = [best.text for best, *_ in ranked]
    return tuple(
        Alternative(" ".join(filter(None, [*words[:place], text, *words[place + 1 :]])), min(1.0, odds) * scale)
        for odds, place, text in swaps
    )

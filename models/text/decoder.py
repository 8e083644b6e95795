"""From a line's character scores to its words, with alternatives and confidences."""

import heapq
import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from ...core.errors import BadInput
from ...core.results.text import Alternative
from .beam import Beam, likeliest
from .language import LanguageModel
from .lattice import Lattice
from .lexicon import Lexicon
from .posterior import CLEAR_LIKELIHOOD, familiar, weigh
from .sureness import Stretch, stretches

type Extent = tuple[float, float]  # the middles of a word's first and last letter, as shares of the line's length

MOST_ALTERNATIVES = 4
SURE_SPACE = 0.9  # a line is cut into words at spaces this likely; the others are weighed with their neighbours
LIKELY_WORD = 0.75  # a likelihood at which a word of the language is not searched further
PATTERN_SEARCH = Beam(width=24, floor=1e-5)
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
        return _recognition(line, [(_extent(line), fitting)])
    if expected.one_word:
        return _recognition(line, [(_extent(line), weigh(views, expected.languages, expected.lexicon, alone=True))])
    read = [(_extent(looks[0]), weigh(looks, expected.languages, expected.lexicon)) for looks in _by_word(views)]
    return _recognition(line, read)


def decode_page(lines: Sequence[Lattice], expected: Expected = ANYTHING) -> list[Recognition]:
    """Read many lines of running text. Only the words that leave some doubt are searched."""
    if expected.pattern or expected.one_word or expected.lexicon:
        return [decode([line], expected) for line in lines]
    split = [stretches(line, SURE_SPACE) for line in lines]
    likely = {word.text for words in split for word in words if LIKELY_WORD <= word.likelihood < CLEAR_LIKELIHOOD}
    known = familiar(likely, expected.languages)
    return [_word_by_word(line, words, known, expected) for line, words in zip(lines, split, strict=True)]


def _word_by_word(line: Lattice, words: Sequence[Stretch], known: Set[str], expected: Expected) -> Recognition:
    read, places = [], line.places.tolist()
    for word in words:
        if word.likelihood >= (LIKELY_WORD if word.text in known else CLEAR_LIKELIHOOD):
            first, last = sorted((places[word.first], places[word.last]))
            read.append(((first, last), [Alternative(word.text, word.likelihood)]))
        else:
            stretch = line.only(word.slices)
            read.append((_extent(stretch), weigh([stretch], expected.languages, None)))
    return _recognition(line, read)


def _recognition(line: Lattice, read: Sequence[tuple[Extent, list[Alternative]]]) -> Recognition:
    read = [(extent, ranked) for extent, ranked in read if ranked[0].text]
    if not read:
        return Recognition("", 0.0, (), ())
    step = float(np.ptp(line.places)) / max(1, len(line.places) - 1)
    words = tuple(span for extent, ranked in read for span in _spans(extent, step, ranked[0]))
    confidence = math.prod(calibrated(ranked[0].probability) for _, ranked in read)
    alternatives = _alternatives([ranked for _, ranked in read], confidence)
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


def _extent(stretch: Lattice) -> Extent:
    written = [place for place, column in enumerate(stretch.path.tolist()) if stretch.alphabet[column].strip()]
    places = (stretch.places[written] if written else stretch.places).tolist()
    return min(places, default=0.0), max(places, default=1.0)


def _spans(extent: Extent, step: float, reading: Alternative) -> list[Span]:
    """The words of a reading. Several share the stretch by their lengths. `step` is the width of a slice."""
    half = max(step, (extent[1] - extent[0]) / max(1, len(reading.text) - 1) / 2)
    start, end = max(0.0, extent[0] - half), min(1.0, extent[1] + half)
    if " " not in reading.text:
        return [Span(reading.text, start, end, calibrated(reading.probability))]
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
    swaps = heapq.nlargest(MOST_ALTERNATIVES, swaps)
    scale = min(confidence, (1 - confidence) / (sum(odds for odds, *_ in swaps) + 1e-300))
    words = [best.text for best, *_ in ranked]
    return tuple(
        Alternative(" ".join(filter(None, [*words[:place], text, *words[place + 1 :]])), min(1.0, odds) * scale)
        for odds, place, text in swaps
    )

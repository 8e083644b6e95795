"""From the character scores of each label's lines to call numbers.

The pixels have the first word. The scheme's form tells O from 0, and where the pixels leave doubt a reading that
starts like its neighbours' is preferred, but never so strongly that a clearly printed stranger is made to fit.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from ...core.call_numbers import SCHEMES, Scheme, compact, is_well_formed, without_prefix
from ...core.results.shelves import Guess
from ..text.decoder import decode
from ..text.lattice import BLANK, Floats, Lattice
from .twins import with_twins

# Costs are in nats, set on the labelled photos.
SWAP_COSTS = {"0O": 3.5, "1I": 3.8, "l1": 2.0, "7/": 4.5, "5S": 6.0, "8B": 6.0, "2Z": 6.0, "6G": 6.0, "4A": 6.0}
LOOKALIKES = {pair[side]: (pair[1 - side], cost) for pair, cost in reversed(SWAP_COSTS.items()) for side in (0, 1)}
MALFORMED_COST = 8.0
PREFIX_COST = 2.0
ODDITY_COST = 4.5  # for each thing that call numbers seldom hold
SHARED_CHARACTER_GAIN = 1.2
MOST_FROM_NEIGHBOURS = 6.0
UNTRIED_COST = 3.0  # for a string that the engine allowed and that was not tried, since most such are no call numbers
SMUDGE_COSTS = (0.2, 0.6), (-2.0, 8.0)  # strengths, and at each the cost of taking the line for a smudge
NEIGHBOURS_EACH_SIDE = 3  # on each side
BEAM_WIDTH = 20
MOST_GUESSES = 8
REMEMBERED_STRINGS = 16_384  # strings; each of a photo's candidates is weighed several times

PLAIN_SIGNS = str.maketrans(",·•。．，／–—_’", "....../---'")
END_MARKS = ".:-"
# Signs that no call number has, stray marks at the ends, and the space that a wide point seems to bring.
CLUTTER = re.compile(r"[^\w ./:()=+<>&'-]|^['.:-]+(?=\.)|^[':-]+|[':-]+$|(?<=\d)\.$|(?<=\d\.) (?=\d)|(?<=^\.) ")
# A character that starts a word, ends a line, or stands where letters and digits meet.
AT_AN_EDGE = re.compile(r"(?<![^\W_])[^\W_]|[7/]$|(?<=[A-Z])\d|\d(?=[A-Za-z])|(?<=\d)[A-Za-z]|[A-Za-z](?=\d)")
ODDITIES = re.compile(
    r"\d[A-Za-z]+\d|[a-z][A-Z]|[A-Za-z]{2}[01][A-Za-z]"  # letters amid digits, and the reverse
    r"|^\.\d| \.\d+$|\.[A-Z]\d+[a-z]*(?= \.\d| \d{1,3} )"  # a Cutter with no letter
    r"|\bI[89]\d\d\b(?![./])|[ .][A-Z]{2}\d"  # a year or a Cutter with a letter too many
    r"|[./-]{2}|(?:^| )[-/]|(?<!\d)[ /]\d{5}|-(?: |$)"
    r"|(?<=\d) [13-9]0[0-2]\d$|[\u4e00-\u9fff][a-z]|\d [一丨二]$|\((?!.*\))"  # misread years and specks
)
CLOSING_STROKE = re.compile(r"\d/ ")  # it ends the class in the Chinese scheme, and no line of any other
ODDITIES_BY_SCHEME = {
    "clc": re.compile(r"^[^/ ]+ \d"),  # a running number with no stroke before it
    "lc": re.compile(r"\d/ |^[A-Z ]+[\d. ]+\.[01][\d ]+$"),  # no Cutter, where one with I or O could be
}


_compact = lru_cache(REMEMBERED_STRINGS)(compact)


class LabelLine:
    """One line of print, after one or more looks by the engine."""

    def __init__(self, looks: Sequence[Lattice], strength: float) -> None:
        """`strength` is the line's contrast as a share of that of the label's strongest."""
        self.strength = strength
        self._folded: list[Lattice] = []
        self._read: list[str] = []
        self.add(looks)

    def add(self, looks: Sequence[Lattice]) -> None:
        """Take further looks into account."""
        self._folded += [_without_end_marks(look.mapped(_plain)) for look in looks]
        self._scores: dict[str, float] = {}
        for read in (decode([look]) for look in looks):
            self._read += map(_tidied, [read.text, *(other.text for other in read.alternatives)])
        tidy = list(dict.fromkeys(self._read))
        scores = self.scores(tidy)
        self.texts = sorted(tidy, key=lambda text: -scores[_folded(text)])
        self.sureness = math.exp(scores[_folded(self.texts[0])])

    @property
    def places(self) -> Floats:
        """Where the first look saw characters, as shares of its length."""
        return np.compress(self._folded[0].path != BLANK, self._folded[0].places)

    def scores(self, texts: Sequence[str]) -> dict[str, float]:
        """Log-likelihoods by folded text, averaged over the looks."""
        if new := [text for text in dict.fromkeys(map(_folded, texts)) if text not in self._scores]:
            means = np.mean([look.log_likelihoods(new) for look in self._folded], axis=0)
            self._scores |= zip(new, means.tolist(), strict=True)
        return self._scores


class Option(NamedTuple):
    log_likelihood: float
    lines: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.lines))


def spell(labels: Sequence[Sequence[LabelLine]], scheme: Scheme | None = None) -> list[tuple[Guess, ...]]:
    """For each label in shelf order, its likeliest readings."""
    alone = [_options(lines, []) for lines in labels]
    scheme = scheme or max(SCHEMES, key=lambda name: _fit(alone, name))
    ranked = [_ranked(options, scheme, []) for options in alone]
    for places in (range(len(labels)), reversed(range(len(labels)))):
        for place in places:
            around = [
                *ranked[max(0, place - NEIGHBOURS_EACH_SIDE) : place],
                *ranked[place + 1 : place + 1 + NEIGHBOURS_EACH_SIDE],
            ]
            neighbours = [other[0] for other in around if other]
            sure = ranked[place] and ranked[place][0][0] > 0.99
            options = alone[place] if sure else _options(labels[place], [option for _, option in neighbours])
            ranked[place] = _ranked(options, scheme, neighbours)
    readings = [pooled(Guess(option.text, chance) for chance, option in options) for options in ranked]
    return [pooled(guesses)[:MOST_GUESSES] for guesses in with_twins(readings, scheme)]


def pooled(guesses: Iterable[Guess]) -> tuple[Guess, ...]:
    """Likeliest first. Readings that differ only in marks which do not count become one, spelt as the first."""
    pools: dict[str, Guess] = {}
    for guess in guesses:
        first = pools.get(_compact(guess.text), Guess(guess.text, 0.0))
        pools[_compact(guess.text)] = Guess(first.text, first.probability + guess.probability)
    return tuple(sorted(pools.values(), key=lambda guess: -guess.probability))


def _fit(labels: Sequence[Sequence[Option]], scheme: Scheme) -> float:
    return sum(max((o.log_likelihood + _form(o.text, scheme) for o in options[:8]), default=0) for options in labels)


@lru_cache(REMEMBERED_STRINGS)
def _oddities(text: str) -> int:
    return len(ODDITIES.findall(text))


@lru_cache(REMEMBERED_STRINGS)
def _form(text: str, scheme: Scheme) -> float:
    prefixed = _compact(without_prefix(text, scheme)) != _compact(text)
    oddities = _oddities(text) + bool(ODDITIES_BY_SCHEME.get(scheme, CLOSING_STROKE).search(text))
    return -MALFORMED_COST * (not is_well_formed(text, scheme)) - PREFIX_COST * prefixed - ODDITY_COST * oddities


def _ranked(
    options: Sequence[Option], scheme: Scheme, neighbours: Sequence[tuple[float, Option]]
) -> list[tuple[float, Option]]:
    """Each option with its probability, likeliest first."""
    if not options:
        return []
    starts = [(min(1.0, 0.5 + chance), _folded(option.text)) for chance, option in neighbours]
    kinship = [
        SHARED_CHARACTER_GAIN
        * max((trust * Prefix.similarity(_folded(o.text), start) for trust, start in starts), default=0)
        for o in options
    ]
    priors = [
        _form(o.text, scheme) + max(kin - max(kinship), -MOST_FROM_NEIGHBOURS)
        for o, kin in zip(options, kinship, strict=True)
    ]
    masses = [math.exp(option.log_likelihood + prior) for option, prior in zip(options, priors, strict=True)]
    # What the engine gave to strings that were not tried stands for all the ways of being wrong.
    untried = max(1e-4, 1 - sum(math.exp(option.log_likelihood) for option in options)) * math.exp(-UNTRIED_COST)
    total = sum(masses) + untried
    return sorted(((mass / total, option) for mass, option in zip(masses, options, strict=True)), reverse=True)


def _options(lines: Sequence[LabelLine], neighbours: Sequence[Option]) -> list[Option]:
    beam = [Option(0.0, ())]
    for number, line in enumerate(lines):
        hints = {option.lines[number] for option in neighbours if number < len(option.lines)}
        spellings = _spellings(line, hints).items()
        steps = sorted(((score + more, start, text) for score, start in beam for text, more in spellings), reverse=True)
        beam = [Option(score, (*start, text)) for score, start, text in steps[: 8 * BEAM_WIDTH]]
        beam = sorted(beam, key=lambda o: o.log_likelihood - ODDITY_COST * _oddities(o.text), reverse=True)[
            : 4 * BEAM_WIDTH
        ]
    return list({_folded(option.text): option for option in reversed(beam) if option.text}.values())[::-1]


def _spellings(line: LabelLine, hints: set[str]) -> dict[str, float]:
    """The ways to read one line, with their log-likelihoods."""
    texts = [*line.texts, *(graft for hint in sorted(hints) for graft in _grafts(hint, line.texts[0]))]
    texts = list({_folded(text): text.strip() for text in reversed(texts) if _folded(text)}.values())
    swaps = [(text, other, cost) for text in texts for other, cost in _swapped(text, 1 + (text in line.texts[:2]))]
    scores = line.scores([other for _, other, _ in swaps])
    found = {"": -float(np.interp(line.strength, *SMUDGE_COSTS))}
    for text, other, cost in swaps:  # either of two lookalikes may be what is printed
        for printed, seen in ((text, other), (other, text)):
            found[printed] = max(found.get(printed, -math.inf), scores[_folded(seen)] - cost)
    doubt = float(np.logaddexp(0, found[""]))  # so that print and no print together are certain
    return {text: score - doubt for text, score in sorted(found.items(), key=lambda item: -item[1])[:BEAM_WIDTH]}


def _swapped(text: str, most: int) -> Iterator[tuple[str, float]]:
    """The text itself, and with up to `most` of its lookalikes changed."""
    places = [found.start() for found in AT_AN_EDGE.finditer(text) if found[0] in LOOKALIKES]
    for count in range(most + 1):
        for chosen in combinations(places, count):
            letters = (LOOKALIKES[c][0] if place in chosen else c for place, c in enumerate(text))
            yield "".join(letters), sum(LOOKALIKES[text[place]][1] for place in chosen)


def _grafts(hint: str, own: str) -> Iterator[str]:
    """A neighbour's line, and its start with this line's end."""
    yield hint
    for hinted, kept, _ in SequenceMatcher(None, hint, own).get_matching_blocks()[:-1]:
        yield hint[:hinted] + own[kept:]


def _tidied(text: str) -> str:
    """A comma after a name stays. Any other is a point."""
    return ",".join(CLUTTER.sub("", part.translate(PLAIN_SIGNS)) for part in re.split(r"(?<=[a-z]{2}),", text))


@lru_cache(4096)  # mostly called on single characters
def _plain(text: str) -> str:
    return re.sub(r"[^\w./:()=+<>-]", "", text.translate(PLAIN_SIGNS).upper())


@lru_cache(REMEMBERED_STRINGS)
def _folded(text: str) -> str:
    """What is compared with the pixels. Marks at a line's ends mean nothing, and engines see them in specks."""
    return _plain(text).strip(END_MARKS)


def _without_end_marks(lattice: Lattice) -> Lattice:
    marks = np.array([character in END_MARKS for character in lattice.alphabet])  # the blank is among them
    printed = lattice.frames[:, ~marks].sum(1) > 0.5
    outside = (printed.cumsum() == 0) | (printed[::-1].cumsum()[::-1] == 0)
    frames = np.where(outside[:, None] & marks, 0, lattice.frames)
    frames[outside, BLANK] = lattice.frames[outside][:, marks].sum(1)
    return replace(lattice, frames=frames)

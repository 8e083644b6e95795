"""From the character scores of each label's lines to call numbers.

The pixels have the first word. The scheme's form tells O from 0, and where the pixels leave doubt a reading that
starts like its neighbours' is preferred, but never so strongly that a clearly printed stranger is made to fit.
"""

import math
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from ...core.call_numbers import SCHEMES, Scheme, is_well_formed
from ...core.results.shelves import Guess
from ..text.decoder import decode
from ..text.lattice import Lattice

# Costs are in nats, set on the labelled photos.
SWAP_COSTS = {"0O": 2.0, "1I": 2.5, "l1": 1.0, "5S": 5.0, "8B": 5.0, "2Z": 5.0, "6G": 5.0, "4A": 5.0}
LOOKALIKES = {one: (other, cost) for pair, cost in reversed(SWAP_COSTS.items()) for one, other in (pair, pair[::-1])}
MALFORMED = 6.0
ODDITY = 3.0  # for each thing that call numbers seldom hold
SHARED_CHARACTER, MOST_FROM_NEIGHBOURS = 1.2, 6.0
NOT_PRINT = 7.0  # for taking a line to be a smudge
NEIGHBOURS = 3  # on each side
BEAM, GUESSES = 24, 6

SIGNS = str.maketrans(",·•。．，／–—_", "....../---")
# A character that starts a word, or stands where letters and digits meet.
AT_AN_EDGE = re.compile(r"(?<![^\W_])[^\W_]|(?<=[A-Z])\d|\d(?=[A-Za-z])|(?<=\d)[A-Za-z]|[A-Za-z](?=\d)")
ODD = re.compile(
    r"[^\w ./:()=+<>\"',&-]"  # other signs
    r"|\d[A-Za-z]+\d|[a-z][A-Z]|[A-Za-z]{2}[01][A-Za-z]"  # letters amid digits, and the reverse
    r"|(?<![\w.] )(?<![\w.])\.\d|[A-Z]\d+[a-z]* \.\d+(?!\d* ?\.?[A-Z])"  # a Cutter with no letter
    r"|[./-]{2}|(?:^| )[-/]|(?<!\d)[ /]\d{5}|-(?: |$)"
)


class Line:
    """One line of print, after one or more looks by the engine."""

    def __init__(self, looks: Sequence[Lattice]) -> None:
        self.looks = looks
        self._folded = [look.mapped(_folded) for look in looks]
        self._scores: dict[str, float] = {}
        read = (decode([look]) for look in looks)
        texts = (text for each in read for text in (each.text, *(other.text for other in each.alternatives)))
        tidy = list(dict.fromkeys(re.sub(r"(?<=\d\.) (?=\d)|(?<=^\.) ", "", text.translate(SIGNS)) for text in texts))
        scores = self.scores(tidy)
        self.texts = sorted(tidy, key=lambda text: -scores[_folded(text)])
        self.sureness = math.exp(scores[_folded(self.texts[0])])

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


def spell(labels: Sequence[Sequence[Line]], scheme: Scheme | None = None) -> list[tuple[Guess, ...]]:
    """For each label in shelf order, its likeliest readings."""
    alone = [_options(lines, []) for lines in labels]
    scheme = scheme or max(SCHEMES, key=lambda name: _fit(alone, name))
    ranked = [_ranked(options, scheme, []) for options in alone]
    for _ in range(2):
        for place, lines in enumerate(labels):
            around = [*ranked[max(0, place - NEIGHBOURS) : place], *ranked[place + 1 : place + 1 + NEIGHBOURS]]
            neighbours = [other[0] for other in around if other]
            sure = ranked[place] and ranked[place][0][0] > 0.99
            options = alone[place] if sure else _options(lines, [option for _, option in neighbours])
            ranked[place] = _ranked(options, scheme, neighbours)
    return [tuple(Guess(option.text, chance) for chance, option in best[:GUESSES]) for best in ranked]


def _fit(labels: Sequence[Sequence[Option]], scheme: Scheme) -> float:
    return sum(max((o.log_likelihood + _form(o.text, scheme) for o in options[:8]), default=0) for options in labels)


def _form(text: str, scheme: Scheme) -> float:
    return -MALFORMED * (not is_well_formed(text, scheme)) - ODDITY * len(ODD.findall(text))


def _ranked(
    options: Sequence[Option], scheme: Scheme, neighbours: Sequence[tuple[float, Option]]
) -> list[tuple[float, Option]]:
    """Each option with its probability, likeliest first."""
    if not options:
        return []
    starts = [(min(1.0, 0.5 + chance), _folded(option.text)) for chance, option in neighbours]
    kinship = [
        SHARED_CHARACTER
        * max((trust * Prefix.similarity(_folded(o.text), start) for trust, start in starts), default=0)
        for o in options
    ]
    priors = [
        _form(o.text, scheme) + max(kin - max(kinship), -MOST_FROM_NEIGHBOURS)
        for o, kin in zip(options, kinship, strict=True)
    ]
    masses = [math.exp(option.log_likelihood + prior) for option, prior in zip(options, priors, strict=True)]
    # What the engine gave to strings that were not tried stands for all the ways of being wrong.
    untried = max(1e-4, 1 - sum(math.exp(option.log_likelihood) for option in options)) * math.exp(-ODDITY)
    total = sum(masses) + untried
    return sorted(((mass / total, option) for mass, option in zip(masses, options, strict=True)), reverse=True)


def _options(lines: Sequence[Line], neighbours: Sequence[Option]) -> list[Option]:
    beam = [Option(0.0, ())]
    for number, line in enumerate(lines):
        hints = {option.lines[number] for option in neighbours if number < len(option.lines)}
        spellings = _spellings(line, hints).items()
        beam = [Option(score + more, (*start, text)) for score, start in beam for text, more in spellings]
        beam = sorted(beam, key=lambda o: o.log_likelihood - ODDITY * len(ODD.findall(o.text)), reverse=True)[
            : 4 * BEAM
        ]
    return list({_folded(option.text): option for option in reversed(beam) if option.text}.values())[::-1]


def _spellings(line: Line, hints: set[str]) -> dict[str, float]:
    """The ways to read one line, with their log-likelihoods."""
    texts = [*line.texts, *(graft for hint in sorted(hints) for graft in _grafts(hint, line.texts[0]))]
    texts = list({_folded(text): text.strip() for text in reversed(texts) if _folded(text)}.values())
    swaps = [(text, other, cost) for text in texts for other, cost in _swapped(text, 1 + (text in line.texts[:2]))]
    scores = line.scores([other for _, other, _ in swaps])
    found = {"": -NOT_PRINT}
    for text, other, cost in swaps:  # either of two lookalikes may be what is printed
        for printed, seen in ((text, other), (other, text)):
            found[printed] = max(found.get(printed, -math.inf), scores[_folded(seen)] - cost)
    return dict(sorted(found.items(), key=lambda item: -item[1])[:BEAM])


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


def _folded(text: str) -> str:
    return text.translate(SIGNS).upper().replace(" ", "")

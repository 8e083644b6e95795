"""Matches the readings along a shelf to a catalogue's call numbers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist

from ...core.call_numbers import Scheme, compact, guess_scheme, shape_of, shelf_key, with_noughts, without_prefix
from ...core.results.shelves import Guess, Holding
from ..runtime import Array

CANDIDATES_BY_SPELLING = 60  # the nearest call numbers in spelling
CANDIDATES_BY_PLACE = 12  # call numbers on either side of a neighbour's
CLEAR_READING = 0.97  # the probability from which a reading that is listed needs no search
NEIGHBOUR_STEPS = (-3, -2, -1, 1, 2, 3)
# Costs are in nats, set on the labelled photos.
EDIT_COSTS = (1.5, 9.0)  # of one wrong character, in a reading of no confidence and in one of full
UNLISTED_COSTS = (
    22.0,
    8.0,
)  # of a book that the catalogue does not have, likewise: junk is no likelier to come from one
GUESS_POWERS = (0.2, 1.0)  # the power to which the guesses' probabilities are taken, likewise
SMUDGED_MATCH_CAPS = (-3, -1), (0.6, 1.0)  # log10 of a reading's probability, and the most that its match can have
UNSPELT_MATCH_CAP = 0.85  # the most that a match can have which none of the guesses spells
LEAST_IN_COMMON = 0.6  # the least share of some guess's characters that its match has; junk fits a small catalogue too
LOOKALIKE_COST_SHARE = 0.4  # the share of an edit's cost that taking one of LOOKALIKE_SHAPES for another has
UNSEEN_CHARACTER_COST = (
    0.4  # of each character after the first that a reading lacks, as when a line runs round the spine
)
SURPLUS_CHARACTER_COST = 0.4  # of each that it has after a whole call number, as from lettering below the label
ELSEWHERE_COST = 7.0  # of a book that belongs nowhere near its neighbours
LABEL_TAIL = re.compile(
    r"\s(?:(?:C|COP|COPY)\.? ?\d+|[A-Z]{4,})$", re.IGNORECASE
)  # a copy number, or a word off the spine


@dataclass(frozen=True)
class CatalogueMatch:
    holdings: tuple[Holding, ...]
    probability: float


class Catalogue:
    """Holdings in shelf order, with the copies of one call number together."""

    def __init__(self, holdings: Iterable[Holding], scheme: Scheme | None = None) -> None:
        listed = list(holdings)
        self.scheme: Scheme = scheme or guess_scheme(each.call_number for each in listed)
        copies: dict[str, list[Holding]] = {}
        for holding in listed:
            number = with_noughts(holding.call_number, self.scheme)
            copies.setdefault(compact(number), []).append(replace(holding, call_number=number))
        self._by_barcode = {holding.barcode: number for number, group in copies.items() for holding in group}
        keys = {number: shelf_key(group[0].call_number, self.scheme) for number, group in copies.items()}
        self._numbers = sorted(copies, key=keys.__getitem__)
        self._copies = [tuple(copies[number]) for number in self._numbers]
        self._ranks = {number: rank for rank, number in enumerate(self._numbers)}
        self._keys = [keys[number] for number in self._numbers]

    def __len__(self) -> int:
        return len(self._numbers)

    def with_barcode(self, barcode: str) -> tuple[Holding, ...]:
        """All copies of the call number that this barcode's copy has."""
        return self._copies[self._ranks[self._by_barcode[barcode]]] if barcode and barcode in self._by_barcode else ()

    def between(self, first: str, last: str) -> list[tuple[Holding, ...]]:
        """The copies of each call number from the first to the last, both included."""
        start, end = (shelf_key(number, self.scheme) for number in (first, last))
        return self._copies[bisect_left(self._keys, start) : bisect_right(self._keys, end)]

    def match(self, readings: Sequence[Sequence[Guess]]) -> list[CatalogueMatch | None]:
        """For each book of a shelf, its likeliest call number, unless it is likelier to be none of them."""
        spellings = [spellings_of(guesses, self.scheme) for guesses in readings]
        ranks = [self._nearest(spelt) for spelt in spellings]
        beliefs = [_belief(self._likelihoods(*pair)) for pair in zip(spellings, ranks, strict=True)]
        for _ in range(2):
            for place, spelt in enumerate(spellings):
                around = {
                    step: (ranks[place + step], beliefs[place + step])
                    for step in NEIGHBOUR_STEPS
                    if 0 <= place + step < len(ranks)
                }
                if spelt:
                    ranks[place] = np.union1d(ranks[place], self._beside(around.values()))
                    beliefs[place] = _belief(self._likelihoods(spelt, ranks[place]), _fit(ranks[place], around))
        return list(map(self._best, spellings, ranks, beliefs, strict=False))

    def _best(self, spellings: dict[str, float], ranks: Array, belief: Array) -> CatalogueMatch | None:
        """A smudge may fit one call number far better than any other and still not be it, so doubt caps a match."""
        if not len(ranks) or belief.max() <= 1 - belief.sum():
            return None
        rank = ranks[belief.argmax()]
        number, shapes = shape_of(self._numbers[rank]), list(map(shape_of, spellings))
        if all(LCSseq.similarity(shape, number) < LEAST_IN_COMMON * min(len(shape), len(number)) for shape in shapes):
            return None
        most = np.interp(np.log10(max(spellings.values())), *SMUDGED_MATCH_CAPS) * (
            1 if number in shapes else UNSPELT_MATCH_CAP
        )
        return CatalogueMatch(self._copies[rank], float(belief.max() * most))

    def _nearest(self, spellings: dict[str, float]) -> Array:
        if not spellings or not self._numbers:
            return np.zeros(0, int)
        first, chance = next(iter(spellings.items()))
        if (
            chance >= CLEAR_READING and first in self._ranks
        ):  # which spares most books the search through the whole catalogue
            return np.unique([self._ranks[text] for text in spellings if text in self._ranks])
        distances = cdist(list(spellings)[:3], self._numbers, scorer=Levenshtein.distance, dtype=np.uint8).min(0)
        return np.sort(np.argsort(distances, kind="stable")[:CANDIDATES_BY_SPELLING])

    def _beside(self, neighbours: Iterable[tuple[Array, Array]]) -> Array:
        likeliest = np.array([ranks[belief.argmax()] for ranks, belief in neighbours if len(ranks)], int)
        return np.unique(
            (likeliest[:, None] + np.arange(-CANDIDATES_BY_PLACE, CANDIDATES_BY_PLACE + 1)).clip(0, len(self) - 1)
        )

    def _likelihoods(self, spellings: dict[str, float], ranks: Array) -> Array:
        """Of each rank, as a multiple of the likelihood that the book is not listed."""
        if not len(ranks):
            return np.zeros(0)
        numbers, chances = [self._numbers[rank] for rank in ranks], np.array(list(spellings.values()))
        edit, unlisted = (np.interp(chances.max() ** 2, (0, 1), costs) for costs in (EDIT_COSTS, UNLISTED_COSTS))
        plain, alike = (
            cdist(list(spellings), numbers, scorer=Levenshtein.distance, processor=fold) for fold in (None, shape_of)
        )
        costs = edit * (LOOKALIKE_COST_SHARE * plain + (1 - LOOKALIKE_COST_SHARE) * alike)
        unseen = np.array([[len(number) - len(text) for number in numbers] for text in spellings])
        costs = np.where(
            (unseen > 0) & (plain == unseen), np.minimum(costs, edit + UNSEEN_CHARACTER_COST * unseen), costs
        )
        runs_on = np.array([[text.startswith(number) for number in numbers] for text in spellings])
        costs = np.where(runs_on, np.minimum(costs, edit - SURPLUS_CHARACTER_COST * unseen), costs)
        weights = chances ** np.interp(chances.max(), (0, 1), GUESS_POWERS)
        return np.asarray(weights / weights.sum() @ np.exp(unlisted - costs))


def spellings_of(guesses: Sequence[Guess], scheme: Scheme) -> dict[str, float]:
    """Compacted, with their probabilities. A label may add a prefix or a copy number to what the catalogue has."""
    spellings: dict[str, float] = {}
    for guess in guesses:
        shorter = LABEL_TAIL.sub("", guess.text), without_prefix(guess.text, scheme)
        for text, share in ((guess.text, 1.0), *((text, 0.1) for text in shorter)):
            spellings.setdefault(compact(text), max(guess.probability, 1e-20) * share)
    return {text: chance for text, chance in spellings.items() if text}


def _belief(likelihoods: Array, fit: Array | float = 1.0) -> Array:
    """The place tells which call number it is, not whether it is listed: a misplaced book is listed too."""
    masses, listed = likelihoods * fit, likelihoods.sum() / (likelihoods.sum() + 1)
    return np.asarray(listed * masses / (masses.sum() + 1e-300))


def _fit(ranks: Array, neighbours: dict[int, tuple[Array, Array]]) -> Array:
    """How well each rank follows the books on its left and leads to those on its right: at best 1."""
    fit = np.ones(len(ranks))
    for side in (-1, 1):
        support = np.zeros(len(ranks))
        for step, (theirs, belief) in neighbours.items():
            if step * side > 0:
                ahead = (theirs - ranks[:, None]) * side
                support += (ahead >= 0) / np.sqrt(np.abs(ahead).clip(1)) @ belief / step**2
        fit *= np.maximum(support / max(support.max(initial=0), 0.02), np.exp(-ELSEWHERE_COST / 2))
    return fit

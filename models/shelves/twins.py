"""Readings that no picture tells apart: on many labels l and 1, and o and 0, are printed alike.

Where the scheme allows both, a reading shares its probability with its twin. The style of the neighbours' marks may
settle it here; their order and the catalogue may do so later.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from ...core.call_numbers import Scheme
from ...core.results.shelves import Guess

WITH_AUTHOR_MARKS: tuple[Scheme, ...] = ("dewey", "kdc", "ndc", "udc", "alpha")
OTHER_KIND = {"1": "l", "0": "o", "l": "1", "o": "0"}
# The odds of the other kind, for each character as read. Cutter's tables have no nought, and engines lean to digits.
TWIN_ODDS = {"1": 0.5, "0": 1.5, "l": 0.25, "o": 0.05}
LC_WORK_MARK_ODDS = 0.3  # work marks are rarer there, and a Cutter's last digit is still never a nought
SECOND_LETTER = re.compile(r"[AEIOUS]([10lo])\d{1,3}[a-z]*")  # the tables give vowels and S two letters: Sl55a
WORK_MARK = re.compile(r"\.?[A-Z][a-z]?\d{2,}([10lo])")  # R444o
NAME = re.compile(r"(?=.*[01])[A-Z][A-Za-z01]{2,7}")  # A11 for Ali
STYLE_NEIGHBOURS = 4  # on each side
ODDS_PER_NEIGHBOUR = 4.0  # for each more whose mark ends in the same kind of character
MOST_STYLE_ODDS = 5.0  # so that a reading which the engine did not give is never sure on style alone


def with_twins(readings: Sequence[tuple[Guess, ...]], scheme: Scheme) -> list[tuple[Guess, ...]]:
    """For the labels of a photo, in shelf order."""
    words = [guesses[0].text.split() if guesses else [] for guesses in readings]
    shared = []
    for at, guesses in enumerate(readings):
        around = [other for other in words[max(0, at - STYLE_NEIGHBOURS) : at + STYLE_NEIGHBOURS + 1] if other]
        odds = dict(_twins(words[at], around, scheme))
        if odds:
            own = guesses[0].probability / (1 + sum(odds.values()))
            twins = (Guess(text, own * each) for text, each in odds.items())
            guesses = (Guess(guesses[0].text, own), *twins, *guesses[1:])
        shared.append(guesses)
    return shared


def _twins(words: list[str], around: list[list[str]], scheme: Scheme) -> Iterator[tuple[str, float]]:
    for place, word in enumerate(words):
        marks = [other[place] for other in around if place < len(other) and other[place][-1] not in OTHER_KIND]
        for twin, odds in _other_spellings(word, scheme):
            lead = sum(_ends_alike(mark, twin) - _ends_alike(mark, word) for mark in marks)
            yield (
                " ".join([*words[:place], twin, *words[place + 1 :]]),
                odds * min(MOST_STYLE_ODDS, ODDS_PER_NEIGHBOUR**lead),
            )


def _ends_alike(one: str, other: str) -> bool:
    return one[-1].isdigit() == other[-1].isdigit()


def _other_spellings(word: str, scheme: Scheme) -> Iterator[tuple[str, float]]:
    if scheme == "lc" and WORK_MARK.fullmatch(word) and word[-1] == "0":
        yield word[:-1] + "o", LC_WORK_MARK_ODDS
    if scheme not in WITH_AUTHOR_MARKS:
        return
    if NAME.fullmatch(word):
        letters = {"1": "IL", "0": "O"} if re.search("[A-Z]", word[1:]) else {"1": "li", "0": "o"}
        names = ["".join(name) for name in product(*(letters.get(character, character) for character in word))]
        yield from ((name, 1 / len(names)) for name in names[:4])
        return
    for pattern in (SECOND_LETTER, WORK_MARK):
        if found := pattern.fullmatch(word):
            yield word[: found.start(1)] + OTHER_KIND[found[1]] + word[found.end(1) :], TWIN_ODDS[found[1]]

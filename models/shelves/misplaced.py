"""Which books of a shelf are misplaced, and where they belong."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from ...core.call_numbers import Scheme, compact, is_well_formed, shelf_key
from ...core.call_numbers.order import belongs_between, in_order
from ...core.results.shelves import Guess, LabelVerdict

type Filer = Callable[[str], str]  # from a call number to its shelf key

PLAUSIBLE_PROBABILITY = 0.03  # a book is not accused while a reading this likely would put it in order
LEAST_IN_ORDER = 0.6  # with fewer of its books in order, a shelf is taken to follow other rules
GENRE_MARK = re.compile(r"^[A-Z]{1,5} (?=[A-Z][a-z]|[A-Z]{3})")  # as in MYS Coyle, which many libraries file under C
PREFIX_WORDS = re.compile(r"(?:[^\W\d_]+[ .:/-]+|[+*#] ?){1,3}")


def with_misplaced(
    verdicts: list[LabelVerdict], readings: Sequence[Sequence[Guess]], scheme: Scheme
) -> list[LabelVerdict]:
    sure = [place for place, verdict in enumerate(verdicts) if verdict.sure]
    numbers = [verdicts[place].call_number for place in sure]
    key = _filer(numbers, scheme)
    kept = in_order(list(map(key, numbers)))
    if len(kept) < LEAST_IN_ORDER * len(sure):
        return verdicts
    # Doubtful readings accuse nobody, but they can speak for a book: most of a shelf may be hard to read.
    formed = [at for at, verdict in enumerate(verdicts) if verdict.sure or is_well_formed(verdict.call_number, scheme)]
    standing = [formed[at] for at in in_order([key(verdicts[at].call_number) for at in formed])]
    for out in sorted(set(range(len(sure))) - set(kept)):
        gap, verdict = bisect_left(kept, out), verdicts[sure[out]]
        left, right = (numbers[kept[at]] if 0 <= at < len(kept) else None for at in (gap - 1, gap))
        others = _other_readings(verdict, readings[sure[out]], [side for side in (left, right) if side])
        if sure[out] not in standing and not any(_might_fit(text, left, right, key) for text in others):
            ends = belongs_between(key(verdict.call_number), [key(each.call_number) for each in verdicts], standing)
            after, before = (None if end is None else verdicts[end].call_number for end in ends)
            verdicts[sure[out]] = replace(verdict, misplaced=True, belongs_after=after, belongs_before=before)
    return verdicts


def _filer(numbers: Sequence[str], scheme: Scheme) -> Filer:
    """A prefix starts a sequence of its own, unless this shelf shows that the library files without it."""
    apart = cache(lambda number: shelf_key(number, scheme))
    mixed = cache(lambda n: shelf_key(GENRE_MARK.sub("", n) if scheme == "alpha" else n, scheme, prefixes=False))
    gain = len(in_order(list(map(mixed, numbers)))) - len(in_order(list(map(apart, numbers))))
    return mixed if gain > (scheme != "alpha") else apart  # one REF among the rest is a shelver's usual slip


def _other_readings(verdict: LabelVerdict, guesses: Sequence[Guess], neighbours: Sequence[str]) -> Iterator[str]:
    """What else the label may say. The curve of a spine hides a prefix, or a character at either end of each line."""
    if verdict.source == "person" or verdict.barcode_read:
        return
    yield from (guess.text for guess in guesses if guess.probability >= PLAUSIBLE_PROBABILITY)
    own = verdict.call_number
    for neighbour in neighbours:
        start = PREFIX_WORDS.match(neighbour)
        for end in re.finditer(r"[ .:/+*#-]+", start[0] if start else ""):
            if own[:2] == neighbour[end.end() :][:2]:
                yield neighbour[: end.end()] + own
        if verdict.source == "reading":
            words = own.split()
            yield " ".join([*map(_completed, words, neighbour.split(), strict=False), *words[len(neighbour.split()) :]])


def _completed(word: str, theirs: str) -> str:
    return theirs if word in (theirs[1:], theirs[:-1]) else word


def _might_fit(text: str, left: str | None, right: str | None, key: Filer) -> bool:
    """A reading that is the start of a neighbour's, or the reverse, may only have lost its last line."""
    own = compact(text)
    follows = left is None or key(left) <= key(text) or compact(left).startswith(own)
    return follows and (right is None or key(text) <= key(right) or own.startswith(compact(right)))

"""Tells which books of a pass are ones that earlier passes saw.

A pair of a book seen and a book known scores for its barcode, readings and spine, and for neighbours that pair up too.
The best pair is settled first, and then speaks for the pairs beside it. Scores are in nats, set on repeated passes of
the real photos.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from ...core.results.shelves import Traits

type ShelfPlace = tuple[int, int]  # a shelf of the pass, and a place on it

SAME_BOOK_SCORE = 3.0
READ_BARCODE_SCORE = 20.0  # for or against
LISTED_BARCODE_SCORE = 1.0  # it follows from the call number, and adds only that the catalogue has one such copy
SURE_READING_SCORE = 4.0
DOUBTFUL_READING_SCORE = 2.5
OTHER_READING_SCORE = -5.0  # both are sure, and differ
SHORTER_READING_SCORE = -1.0  # both are sure, and one may have lost some print round the spine
SPINE_SCORES = (0.04, 0.1, 0.2, 0.4), (2.0, 1.0, -1.0, -3.0)  # differences in log colour, and the score at each
UNSEEN_SPINE_SCORE = 1.2  # a book that the frame cuts has neighbours on one side only, and that must do
NEIGHBOUR_SCORE = 2.5  # on each side
PER_SKIPPED_BOOK = 0.75  # what is left of that for each book that stands between them in only one of the passes
UNSETTLED_SHARE = 0.6  # of it, for neighbours that look alike and are not yet settled
KEPT_ORDER_SCORE = 6.0  # for two neighbours that have not changed places
REACH = 3  # neighbours on each side
LIKELY_SPINES = 3  # that are tried for a book with no reading and no known neighbour


def recognise(
    shelves: Sequence[Sequence[Traits]],
    known: Mapping[int, Traits],
    here: Collection[int],
    settled: Mapping[ShelfPlace, int],
) -> dict[ShelfPlace, int]:
    """The known book at each place that has one. `here` were last seen in this location, and `settled` stand."""
    pairing = _Pairing(shelves, known, here)
    for place, book in settled.items():
        pairing.settle(place, book)
    for seeds in (pairing.read_alike, pairing.looking_alike):
        for place, book, rivals in list(seeds()):
            pairing.propose(place, book, rivals)
        pairing.grow()
    pairing.untangle(settled)
    return pairing.books


class _Pairing:
    def __init__(self, shelves: Sequence[Sequence[Traits]], known: Mapping[int, Traits], here: Collection[int]) -> None:
        self._seen = {(shelf, at): book for shelf, books in enumerate(shelves) for at, book in enumerate(books)}
        self._known, self._here = known, here
        self.books: dict[ShelfPlace, int] = {}
        self._taken: set[int] = set()
        self._queue: list[tuple[float, ShelfPlace, int]] = []
        self._likeness = cache(lambda place, book: likeness(self._seen[place], known[book]))
        # By book and side, how far off each neighbour stood. A book that the last pass missed still names its own.
        self._beside: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for book, traits in known.items():
            for side, others in ((-1, traits.before), (1, traits.after)):
                for distance, other in enumerate(others, 1):
                    if other in known:
                        self._beside[book, side][other] = distance
                        self._beside[other, -side].setdefault(book, distance)

    def read_alike(self) -> Iterator[tuple[ShelfPlace, int, int]]:
        by_mark = defaultdict(list)
        for book, traits in self._known.items():
            for mark in traits.marks:
                by_mark[mark].append(book)
        for place, traits in self._seen.items():
            books = {book for mark in traits.marks for book in by_mark.get(mark, ())}
            yield from ((place, book, len(books)) for book in books)

    def looking_alike(self) -> Iterator[tuple[ShelfPlace, int, int]]:
        free = [book for book in self._here if book not in self._taken and self._known[book].spine]
        spines = np.array([self._known[book].spine for book in free])
        for place, traits in self._seen.items():
            if free and traits.spine and place not in self.books:
                nearest = np.argsort(np.abs(spines - traits.spine).sum(1))[:LIKELY_SPINES]
                yield from ((place, free[at], 1) for at in nearest)

    def propose(self, place: ShelfPlace, book: int, rivals: int = 1) -> None:
        """Among identical copies any pair scores well, so those wait until their neighbours have told them apart."""
        is_free = place in self._seen and place not in self.books and book not in self._taken
        if is_free and (score := self._score(place, book)) >= SAME_BOOK_SCORE:
            heapq.heappush(self._queue, (2 * math.log(rivals) - score, place, book))

    def grow(self) -> None:
        while self._queue:
            _, place, book = heapq.heappop(self._queue)
            if place not in self.books and book not in self._taken and self._score(place, book) >= SAME_BOOK_SCORE:
                self.settle(place, book)

    def settle(self, place: ShelfPlace, book: int) -> None:
        self.books[place] = book
        self._taken.add(book)
        for side in (-1, 1):
            for step in range(1, REACH + 1):
                for other in self._beside[book, side]:
                    self.propose((place[0], place[1] + side * step), other)

    def untangle(self, settled: Collection[ShelfPlace]) -> None:
        """Neighbours that are hard to tell apart are taken to have kept their order."""
        for _ in range(REACH):
            for place in sorted(self.books.keys() - set(settled)):
                for near in ((place[0], place[1] + step) for step in range(1, REACH + 1)):
                    own, other = self.books[place], self.books.get(near, 0)
                    if near not in settled and other in self._beside[own, -1]:
                        as_paired = self._likeness(place, own) + self._likeness(near, other)
                        if self._likeness(place, other) + self._likeness(near, own) + KEPT_ORDER_SCORE > as_paired:
                            self.books[place], self.books[near] = other, own

    def _score(self, place: ShelfPlace, book: int) -> float:
        seen, known = self._seen[place], self._known[book]
        own, support = self._likeness(place, book), sum(self._support(place, book, side) for side in (-1, 1))
        # Another branch may hold the same edition. A book from elsewhere needs a sign that it has been moved.
        moved = seen.misplaced or known.misplaced or (seen.barcode and seen.barcode == known.barcode)
        return own + support if book in self._here or moved or support else -math.inf

    def _support(self, place: ShelfPlace, book: int, side: int) -> float:
        best = 0.0
        for step in range(1, REACH + 1):
            if (near := (place[0], place[1] + side * step)) not in self._seen:
                break
            for other, distance in self._beside[book, side].items():
                if near in self.books or other in self._taken:
                    support = NEIGHBOUR_SCORE * (self.books.get(near) == other)
                else:
                    support = UNSETTLED_SHARE * min(NEIGHBOUR_SCORE, self._likeness(near, other)) * (step == distance)
                best = max(best, support * PER_SKIPPED_BOOK ** (step + distance - 2))
        return best


def likeness(seen: Traits, known: Traits) -> float:
    """Without the neighbours."""
    if seen.barcode_read and known.barcode_read:
        return READ_BARCODE_SCORE if seen.barcode == known.barcode else -READ_BARCODE_SCORE
    listed = LISTED_BARCODE_SCORE * bool(seen.barcode and seen.barcode == known.barcode)
    return listed + _reading_score(seen, known) + _spine_score(seen, known)


def _reading_score(seen: Traits, known: Traits) -> float:
    if set(seen.sure) & set(known.sure):
        return SURE_READING_SCORE
    if seen.sure and known.sure:
        shorter = any(LCSseq.similarity(a, b) == min(len(a), len(b)) for a in seen.sure for b in known.sure)
        return SHORTER_READING_SCORE if shorter or set(seen.doubtful) & set(known.sure) else OTHER_READING_SCORE
    pairs = [(ours, theirs) for ours in (*seen.sure, *seen.doubtful) for theirs in (*known.sure, *known.doubtful)]
    nearest = max((Levenshtein.normalized_similarity(*pair) for pair in pairs), default=0)
    return DOUBTFUL_READING_SCORE if nearest == 1 else max(0, nearest - 0.6)


def _spine_score(seen: Traits, known: Traits) -> float:
    if not (seen.spine and known.spine):
        return UNSEEN_SPINE_SCORE
    difference = sum(abs(a - b) for a, b in zip(seen.spine, known.spine, strict=True)) / len(seen.spine)
    return float(np.interp(difference, *SPINE_SCORES))

"""Splits a bundle, and says whether a person must look."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ...core.images import Pixels
from ...core.results.newspapers import PageMark, Split
from .contradictions import ProposedSplit, contradictions
from .cues import Looks
from .dating.fronts import Heading
from .decoder import decode
from .doubts import Doubt, doubtful_pages, find_doubts, merged
from .evidence import Evidence
from .marks import PageViewer, find_marks, same_print
from .memory import Memory
from .numbering import Numbering
from .reading import weigh_heading
from .turned import turned_fronts
from .weighing import Splitter

type HeadingReader = Callable[[int], Heading | None]  # the top of a page, from 0; None where it cannot be read

_DECIDED = 60.0  # log-odds that nothing else outweighs
_TAUGHT = 1.0  # log-odds from confirmed or trained fronts
_READ_BELOW = 0.99  # the confidence under which doubtful pages are read
_FEWEST_PAGES_READ = 4
_SHARE_OF_PAGES_READ = 0.03  # reading one costs as much as looking at ten


@dataclass(frozen=True)
class BundleEvidence:
    """A bundle's pages and all else that is known of it. Pages count from 0."""

    pages: Sequence[Evidence]
    view: PageViewer
    read: HeadingReader | None = None
    count: int | None = None
    names: Sequence[str] = ()  # those of its title
    decided: Mapping[int, bool] = field(default_factory=dict)  # whether a page is a front, by a person's word
    memory: Memory = field(default_factory=Memory)
    read_closely: HeadingReader | None = None  # ten times slower, so only where the bundle would otherwise be held


def split(bundle: BundleEvidence, splitter: Splitter, least_confidence: float) -> Split:
    marks = find_marks(bundle.pages, bundle.view)
    kept = _in_sequence(bundle, marks)
    pages = _PrintedPages(bundle, kept, marks, splitter)
    pages.weigh_running_heads()
    turned = pages.turn_fronts_upright()
    named = pages.read_doubtful(pages.heading, _READ_BELOW)
    if pages.decoded.probability < least_confidence < 1:
        named = pages.read_doubtful(pages.close_heading, least_confidence) or named
    decoded, chances, numbers = pages.decoded, np.zeros(len(bundle.pages)), np.array(kept) + 1
    chances[kept] = decoded.chances
    doubts = [
        *find_doubts(decoded, pages.looks, bundle.count, named, least_confidence),
        *contradictions(pages.proposed()),
    ]
    if turned := [place for place in turned if place in decoded.fronts]:
        doubts.insert(0, Doubt("A front is upside down or sideways.", turned))
    if kept[0] in marks and not bundle.decided.get(kept[0]):  # there was no printed page to begin with
        doubts = [Doubt("Every page is blank or a target.")]
    return Split(
        fronts=tuple(numbers[list(decoded.fronts)].tolist()),
        chances=tuple(chances.tolist()),
        confidence=decoded.probability,
        marks={index + 1: mark for index, mark in marks.items()},
        doubtful=tuple(sorted({int(numbers[page]) for doubt in doubts for page in doubt.pages})),
        reasons=tuple(doubt.told(numbers) for doubt in merged(doubts)),
    )


class _PrintedPages:
    """The pages that were kept, by their place among those. Each further cue decodes them anew."""

    def __init__(
        self, bundle: BundleEvidence, kept: Sequence[int], marks: Mapping[int, PageMark], splitter: Splitter
    ) -> None:
        self._bundle, self._kept, self._splitter = bundle, kept, splitter
        self._pages = [bundle.pages[index] for index in kept]
        self._remembered = bundle.memory.nudges(self._pages)
        for place, index in enumerate(kept):
            if (known := bundle.decided.get(index, False if index in marks else None)) is not None:
                self._remembered[place] = _DECIDED if known else -_DECIDED
        self._nudges = self._remembered.copy()
        self._numbering = Numbering.of([page.head for page in self._pages])
        self._read_odds = np.zeros(len(kept))
        self.heading = cache(lambda place: bundle.read(kept[place]) if bundle.read else None)
        self.close_heading = cache(lambda place: bundle.read_closely(kept[place]) if bundle.read_closely else None)
        self.looks = Looks.of(self._pages)
        self._decode()

    def weigh_running_heads(self) -> None:
        """They do not count against a page that is like one which people took for a front."""
        if (nudges := self._numbering.nudges(self.decoded.unprompted) * (self._remembered <= _TAUGHT)).any():
            self._nudges += nudges
            self._decode()

    def turn_fronts_upright(self) -> list[int]:
        """Returns the pages that were turned. Only an issue longer than the shortest can hide a front."""
        proposed = self.proposed()
        shortest = min(map(len, proposed.issues)) if len(proposed.issues) > 1 else 0
        is_settled = proposed.counted and self.decoded.probability >= _READ_BELOW
        suspect = [one for one in proposed.issues if len(one) > shortest and proposed.unvouched(one) and not is_settled]
        if turned := turned_fronts(self._pages, proposed.fronts, suspect, self._view):
            self._pages = [turned.get(place, page) for place, page in enumerate(self._pages)]
            self.looks = Looks.of(self._pages)
            self._decode()
        return list(turned)

    def read_doubtful(self, heading: HeadingReader, below: float) -> list[int]:
        """Unless the split is at least so sure. Returns the pages that bear the title's name."""
        doubtful, verdicts = doubtful_pages(self.decoded) if self.decoded.probability < below else [], {}
        sure = [front for front in self.decoded.fronts if front not in doubtful]
        for place in doubtful[: max(_FEWEST_PAGES_READ, int(_SHARE_OF_PAGES_READ * len(self._pages)))]:
            before = max(front for front in sure if front < place)
            if (page := heading(place)) and (front := heading(before)):
                verdicts[place] = weigh_heading(page, [front, heading(0) or front], self._bundle.names)
        if verdicts:
            self._read_odds[list(verdicts)] = [verdict.odds for verdict in verdicts.values()]
            self._decode()
        return [place for place, verdict in verdicts.items() if verdict.named]

    def proposed(self) -> ProposedSplit:
        fronts, same = self.decoded.fronts, same_print(self._pages, self._view)
        counted, names = len(fronts) == self._bundle.count, self._bundle.names
        return ProposedSplit(
            fronts,
            self.looks,
            self._numbering,
            self.heading,
            self.close_heading,
            same,
            self._remembered,
            counted,
            names,
        )

    def _decode(self) -> None:
        scores = self._splitter.scores(self.looks, self._nudges + self._read_odds)
        self.decoded = decode(scores + self._numbering.scores(scores.shape), self._bundle.count)

    def _view(self, place: int, at_least: int) -> Pixels | None:
        return self._bundle.view(self._kept[place], at_least)


def _in_sequence(bundle: BundleEvidence, marks: Mapping[int, PageMark]) -> list[int]:
    """The pages as they were printed: from the first front on, without targets and repeats. Blank pages count."""
    indices = range(len(bundle.pages))
    first = next((index for index in indices if bundle.decided.get(index, index not in marks)), 0)
    return [first, *(i for i in indices[first + 1 :] if marks.get(i, "blank") == "blank" or bundle.decided.get(i))]

"""Splits a bundle, and says whether a person must look."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ...core.results.newspapers import PageMark, Split
from .cues import Looks
from .dating.fronts import Heading
from .decoder import Decoded, decode
from .doubts import Doubt, doubtful_pages, find_doubts
from .evidence import Evidence
from .marks import PageViewer, find_marks
from .memory import Memory
from .reading import ReadingVerdict, weigh_heading
from .weighing import Splitter

type HeadingReader = Callable[[int], Heading | None]  # the top of a page, from 0; None where it cannot be read

_DECIDED = 60.0  # log-odds that nothing else outweighs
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
    title: str | None = None
    decided: Mapping[int, bool] = field(default_factory=dict)  # whether a page is a front, by a person's word
    memory: Memory = field(default_factory=Memory)


def split(bundle: BundleEvidence, splitter: Splitter, least_confidence: float) -> Split:
    marks = find_marks(bundle.pages, bundle.view)
    kept = _in_sequence(bundle, marks)
    pages = [bundle.pages[index] for index in kept]
    looks, nudges = Looks.of(pages), bundle.memory.nudges(pages)
    for place, index in enumerate(kept):
        if (known := bundle.decided.get(index, False if index in marks else None)) is not None:
            nudges[place] = _DECIDED if known else -_DECIDED
    decoded = decode(splitter.scores(looks, nudges), bundle.count)
    unsure = decoded.probability < _READ_BELOW
    verdicts = _read_doubtful(bundle.read, bundle.title, kept, decoded) if bundle.read and unsure else {}
    if verdicts:
        nudges[list(verdicts)] += [verdict.odds for verdict in verdicts.values()]
        decoded = decode(splitter.scores(looks, nudges), bundle.count)
    chances, numbers = np.zeros(len(bundle.pages)), np.array(kept) + 1
    chances[kept] = decoded.chances
    named = [place for place, verdict in verdicts.items() if verdict.named]
    doubts = list(find_doubts(decoded, looks, bundle.count, named, least_confidence))
    if kept[0] in marks and not bundle.decided.get(kept[0]):  # there was no printed page to begin with
        doubts = [Doubt("Every page is blank or a target.")]
    return Split(
        fronts=tuple(numbers[list(decoded.fronts)].tolist()),
        chances=tuple(chances.tolist()),
        confidence=decoded.probability,
        marks={index + 1: mark for index, mark in marks.items()},
        doubtful=tuple(sorted({int(numbers[page]) for doubt in doubts for page in doubt.pages})),
        reasons=tuple(doubt.told(numbers) for doubt in doubts),
    )


def _in_sequence(bundle: BundleEvidence, marks: Mapping[int, PageMark]) -> list[int]:
    """The pages as they were printed: from the first front on, without targets and repeats. Blank pages count."""
    indices = range(len(bundle.pages))
    first = next((index for index in indices if bundle.decided.get(index, index not in marks)), 0)
    return [first, *(i for i in indices[first + 1 :] if marks.get(i, "blank") == "blank" or bundle.decided.get(i))]


def _read_doubtful(
    read: HeadingReader, title: str | None, kept: Sequence[int], decoded: Decoded
) -> dict[int, ReadingVerdict]:
    heading = cache(lambda place: read(kept[place]))
    doubtful, verdicts = doubtful_pages(decoded), {}
    sure = [front for front in decoded.fronts if front not in doubtful]
    for place in doubtful[: max(_FEWEST_PAGES_READ, int(_SHARE_OF_PAGES_READ * len(kept)))]:
        before = max(front for front in sure if front < place)
        if (page := heading(place)) and (front := heading(before)):
            verdicts[place] = weigh_heading(page, [front, heading(0) or front], title)
    return verdicts

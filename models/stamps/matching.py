"""Matches an impression against a gallery: shortlist by embedding, align, compare, and say how sure that is."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from ...core.images import Pixels
from ...core.results.stamps import CANDIDATES
from ..runtime import Array
from ..weights import fingerprint
from .alignment import Aligner, turned
from .comparison import evidence
from .embedding import ANGLES, at_every_angle

CALIBRATION = Path(__file__).with_name("calibration.json")
SHORTLIST = 30  # marks that are aligned roughly
REFERENCES_PER_MARK = 2
FINALISTS = 12  # marks that are aligned finely and compared
ROUGH_SIDE = 40  # pixels, at which ink is first aligned
FINE_SIDE = 80  # pixels, at which the finalists are aligned again
ALIGNING_BLUR = 0.8  # pixels, at either side
ROUGH_STEPS = 7
FINE_STEPS = 4
ROUGH_WEIGHT = 0.3  # of the rough fit beside the cosine, in choosing finalists: a clear frame alone fits well
SECOND_ANGLE_WITHIN = 0.1  # in cosine; a second angle this near the best is tried too
# Real stamps that differ in one word are too few to fit a weight on. Beyond this discord a person is asked, which
# catches half of the invented ones that would be accepted, and costs one in twenty-five real acceptances.
MOST_DISCORD = 6.7
RELATED_COSINE = 0.38  # the cosine that 97% of real impressions reach with their own stamp, and about 3% with another


@dataclass(frozen=True)
class StampPrint:
    """An impression or reference as the matcher sees it."""

    ink: Pixels
    embedding: Array


@dataclass(frozen=True)
class StampMatch:
    mark: int
    reference: int
    score: float


@dataclass(frozen=True)
class Finalists:
    """The marks that fit an impression best, each by its best reference."""

    marks: Array
    references: Array
    inks: list[Pixels]
    poses: Array
    cosines: Array


@dataclass(frozen=True)
class Calibration:
    weights: Sequence[float]
    bias: float

    def scores(self, evidence: Array) -> Array:
        """The finalists compete with each other, so two that fit equally well are both in doubt."""
        logits, discord = evidence[:, :-1] @ self.weights + self.bias, evidence[:, -1]
        doubted = np.minimum(logits, np.tanh(logits / 10))  # at most about 0.7, in the same order
        return np.asarray(softmax([*np.where(discord > MOST_DISCORD, doubted, logits), 0])[:-1])


class Gallery:
    """References, each with an id and a mark. Ink is fetched only for those that are shortlisted."""

    def __init__(
        self,
        ids: Sequence[int],
        marks: Sequence[int],
        embeddings: Array,
        inks: Callable[[Iterable[int]], Mapping[int, Pixels]],
    ) -> None:
        self.ids, self.inks = np.array(ids, int), inks
        self.marks, self.mark_places = np.unique(np.array(marks, int), return_inverse=True)
        self.embeddings = np.ascontiguousarray(embeddings.transpose(1, 0, 2))

    @classmethod
    def of(cls, prints: Sequence[StampPrint], marks: Sequence[int]) -> Gallery:
        """Of prints in memory; their places are their ids."""
        embeddings = np.stack([one.embedding for one in prints])
        return cls(range(len(prints)), marks, embeddings, lambda ids: {place: prints[place].ink for place in ids})

    def shortlist(self, embedding: Array, excluded: Sequence[int]) -> tuple[Array, Array]:
        """The places of the nearest marks' nearest references, and their cosines at every angle."""
        cosines = at_every_angle(self.embeddings, embedding)
        nearness, by_mark = cosines.max(0), np.full(len(self.marks), -np.inf, np.float32)
        np.maximum.at(by_mark, self.mark_places, nearness)
        by_mark[np.isin(self.marks, excluded)] = -np.inf
        chosen = np.zeros(len(by_mark), bool)
        chosen[np.argpartition(-by_mark, min(SHORTLIST, len(by_mark)) - 1)[:SHORTLIST]] = True
        places = np.flatnonzero((chosen & np.isfinite(by_mark))[self.mark_places])
        places = places[_best_of_each(self.mark_places[places], nearness[places], REFERENCES_PER_MARK)]
        return places, cosines[:, places].T


def _best_of_each(marks: Array, scores: Array, most: int = 1) -> Array:
    """The places of each mark's `most` highest scores, highest first."""
    order = np.argsort(-scores, kind="stable")
    seen: dict[int, int] = {}
    kept = []
    for place in order:
        seen[marks[place]] = seen.get(marks[place], 0) + 1
        if seen[marks[place]] <= most:
            kept.append(place)
    return np.array(kept, int)


def aligned(query: StampPrint, gallery: Gallery, excluded: Sequence[int] = ()) -> Finalists | None:
    """None if the gallery has nothing to offer."""
    if not len(gallery.ids):
        return None
    places, cosines = gallery.shortlist(query.embedding, excluded)
    inks = gallery.inks(gallery.ids[places].tolist())
    present = np.flatnonzero(np.isin(gallery.ids[places], list(inks)))  # one may have been removed a moment ago
    if not len(present):
        return None
    rows, angles = np.array([(row, angle) for row in present for angle in _angles(cosines[row])]).T
    ids, marks = gallery.ids[places[rows]], gallery.marks[gallery.mark_places[places[rows]]]
    poses, nearness = turned(angles * 2 * np.pi / ANGLES), cosines[rows, angles]
    poses, fit = Aligner(query.ink, ROUGH_SIDE, ALIGNING_BLUR).refine([inks[i] for i in ids], poses, ROUGH_STEPS)
    best = _best_of_each(marks, ROUGH_WEIGHT * fit + nearness)[:FINALISTS]
    chosen = [inks[i] for i in ids[best]]
    poses, _ = Aligner(query.ink, FINE_SIDE, ALIGNING_BLUR).refine(chosen, poses[best], FINE_STEPS)
    return Finalists(marks[best], ids[best], chosen, poses, nearness[best])


def weighed(query: StampPrint, found: Finalists) -> Array:
    """A row of evidence for each finalist."""
    return np.column_stack([found.cosines, evidence(query.ink, found.inks, found.poses)])


def _angles(cosines: Array) -> Array:
    """The best angle, and the next best if it comes close: frames look alike when upside down."""
    summits = np.flatnonzero((cosines >= np.roll(cosines, 1)) & (cosines >= np.roll(cosines, -1)))
    best = summits[np.argsort(-cosines[summits])[:2]]
    return np.asarray(best[cosines[best] >= cosines[best[0]] - SECOND_ANGLE_WITHIN])


def version() -> str:
    return fingerprint(CALIBRATION)


@cache
def _calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))


def rank(query: StampPrint, gallery: Gallery, excluded: Sequence[int] = ()) -> list[StampMatch]:
    """The likeliest marks. Their scores and the chance that it is none of them add up to 1."""
    if not (found := aligned(query, gallery, excluded)):
        return []
    scores = _calibration().scores(weighed(query, found))
    order = np.argsort(-scores, kind="stable")[:CANDIDATES]
    return [StampMatch(int(found.marks[i]), int(found.references[i]), float(scores[i])) for i in order]


def best_pose(query: StampPrint, reference: StampPrint) -> Array:
    found = aligned(query, Gallery.of([reference], [0]))
    assert found
    return np.asarray(found.poses[0])


def related(embeddings: Array, others: Array) -> Array:
    """For each embedding, whether any of the others is near enough for a match to be worth trying."""
    by_harmonic, near = np.ascontiguousarray(embeddings.transpose(1, 0, 2)), np.zeros(len(embeddings), bool)
    for other in others:
        near |= at_every_angle(by_harmonic, other).max(0) >= RELATED_COSINE
    return near


def group(new: Mapping[int, StampPrint], grouped: Gallery, least: float) -> dict[int, int]:
    """A group for each new print: that of a look-alike in the gallery or before it here, or else its own id."""
    groups: dict[int, int] = {}
    for key, query in new.items():
        matches = rank(query, grouped)
        if groups:
            matches += rank(query, Gallery.of([new[earlier] for earlier in groups], list(groups.values())))
        best = max(matches, key=lambda match: match.score, default=None)
        groups[key] = best.mark if best and best.score >= least else key
    return groups

"""Matches an impression against a gallery: shortlist by embedding, align, compare, and check the lettering."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from ...core.results.stamps import CANDIDATES
from ..runtime import Array
from ..weights import fingerprint
from .alignment import Aligner, laid_over, turned
from .comparison import evidence
from .embedding import ANGLES, nearness
from .gallery import Gallery, GalleryPicture, StampPrint, best_of_each
from .lettering import compare_lettering
from .trained import PROOFREADER

CALIBRATION = Path(__file__).with_name("calibration.json")
ROUGH_SIDE = 40  # pixels, at which ink is first aligned
FINE_SIDE = 80  # pixels, at which each mark's best reference is aligned again
ALIGNING_BLUR = 0.8  # pixels, at either side
ROUGH_STEPS = 7
FINE_STEPS = 4
ROUGH_WEIGHT = 0.3  # of the rough fit beside the cosine, in choosing a mark's best reference and angle
SECOND_ANGLE_WITHIN = 0.1  # in cosine; a second angle this near the best is tried too
RELATED_COSINE = 0.38  # the cosine that 97% of real impressions reach with their own stamp, and about 3% with another
OTHER_VIEW_HANDICAP = 0.05  # in cosine; about what a stranger gains from the best of several views
LIKELY_LOGIT = 0.0  # a quick search whose best finalist stays below this is followed by a thorough one
CHANCE_LOGIT = -2.5  # some stranger of a thorough search reaches this; then that search has only added noise
LIKENESS_OF_NOTE = -1.0  # a logit; a finalist below it is no candidate for acceptance, and its lettering is not read
RIVAL_LOGITS = 6.0  # a finalist within this of the best may be its sibling, and has its lettering read too


@dataclass(frozen=True)
class SearchDepth:
    views: Array  # the poses in which the impression is embedded
    shortlist: int  # marks that are aligned and compared


def _view(scale: float = 1, x: float = 0, y: float = 0) -> Array:
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


QUICK_SEARCH = SearchDepth(_view()[None], shortlist=12)
# A partial or worn impression is misjudged in size and centre, by about as much as these views differ.
THOROUGH_SEARCH = SearchDepth(
    np.stack([_view(), _view(0.88), _view(1.14), _view(x=4), _view(x=-4), _view(y=4), _view(y=-4)]),
    shortlist=64,
)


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
    pictures: list[GalleryPicture]
    poses: Array
    evidence: Array  # a row for each: the embeddings' cosine, and the comparison of the inks


@dataclass(frozen=True)
class Calibration:
    """Two logits for a finalist: that it has the impression's design, and that it has its lettering."""

    weights: Sequence[float]
    bias: float
    lettering_weights: Sequence[float] = (0, 0, 0)
    lettering_bias: float = 0

    def likeness(self, found: Finalists) -> Array:
        return np.asarray(found.evidence @ self.weights + self.bias)

    def scores(self, query: StampPrint, found: Finalists) -> Array:
        """A finalist is as likely as the weaker of its two logits allows. They compete with each other, so a family
        is in doubt unless the impression's lettering speaks against all but one of its marks.
        """
        likeness = self.likeness(found)
        logits = np.minimum(likeness, LIKENESS_OF_NOTE)
        for place in np.flatnonzero(likeness > max(LIKENESS_OF_NOTE, likeness.max() - RIVAL_LOGITS)):
            compared = compare_lettering(query.separated(), found.pictures[place].separated(), found.poses[place])
            same = np.dot(astuple(compared), self.lettering_weights) + self.lettering_bias
            # Other lettering on the same design keeps its place among the candidates, since a person should see it.
            logits[place] = min(likeness[place], max(same, 0) + LIKENESS_OF_NOTE * np.tanh(max(-same, 0) / 10))
        return np.asarray(softmax([*logits, 0])[:-1])


def finalists(
    query: StampPrint, gallery: Gallery, excluded: Sequence[int] = (), depth: SearchDepth = QUICK_SEARCH
) -> Finalists | None:
    """None if the gallery has nothing to offer."""
    if not len(gallery.ids):
        return None
    listed = gallery.shortlist(*_embedded_views(query, gallery, depth), depth.shortlist, excluded)
    pictures = gallery.pictures(listed.ids.tolist())
    present = np.flatnonzero(np.isin(listed.ids, list(pictures)))  # one may have been removed a moment ago
    if not len(present):
        return None
    rows, angles = np.array([(row, angle) for row in present for angle in _angles(listed.cosines[row])]).T
    ids, marks, cosines = listed.ids[rows], listed.marks[rows], listed.cosines[rows, angles]
    poses = turned(angles * 2 * np.pi / ANGLES) @ depth.views[listed.views[rows]]
    rough = Aligner(query.ink, ROUGH_SIDE, ALIGNING_BLUR)
    poses, fit = rough.refine([pictures[i].ink for i in ids], poses, ROUGH_STEPS)
    best = best_of_each(marks, ROUGH_WEIGHT * fit + cosines)
    chosen = [pictures[i] for i in ids[best]]
    inks = [picture.ink for picture in chosen]
    poses, _ = Aligner(query.ink, FINE_SIDE, ALIGNING_BLUR).refine(inks, poses[best], FINE_STEPS)
    weighed = np.column_stack([cosines[best], evidence(query.ink, inks, poses)])
    return Finalists(marks[best], ids[best], chosen, poses, weighed)


def _embedded_views(query: StampPrint, gallery: Gallery, depth: SearchDepth) -> tuple[Array, Array]:
    """An embedding for each view, and its handicap."""
    embeddings, others = query.embedding[None], np.linalg.inv(depth.views[1:])
    if len(others):
        embeddings = np.concatenate([embeddings, gallery.embed(list(laid_over([query.ink] * len(others), others)))])
    return embeddings, np.array([0, *[OTHER_VIEW_HANDICAP] * len(others)], np.float32)


def _angles(cosines: Array) -> Array:
    """The best angle, and the next best if it comes close: frames look alike when upside down."""
    round_trip = np.concatenate([cosines[-1:], cosines, cosines[:1]])
    summits = np.flatnonzero((cosines >= round_trip[:-2]) & (cosines >= round_trip[2:]))
    best = summits[np.argsort(-cosines[summits])[:2]]
    return np.asarray(best[cosines[best] >= cosines[best[0]] - SECOND_ANGLE_WITHIN])


def version() -> str:
    return fingerprint(CALIBRATION, PROOFREADER)


@cache
def shipped_calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))


def rank(
    query: StampPrint, gallery: Gallery, excluded: Sequence[int] = (), calibration: Calibration | None = None
) -> list[StampMatch]:
    """The likeliest marks. Their scores and the chance that it is none of them add up to 1."""
    calibration, found = calibration or shipped_calibration(), finalists(query, gallery, excluded)
    if found and len(gallery.marks) > QUICK_SEARCH.shortlist and calibration.likeness(found).max() < LIKELY_LOGIT:
        further = finalists(query, gallery, excluded, THOROUGH_SEARCH)
        found = further if further and calibration.likeness(further).max() > CHANCE_LOGIT else found
    if not found:
        return []
    scores = calibration.scores(query, found)
    order = np.lexsort((-calibration.likeness(found), -scores))[:CANDIDATES]
    return [StampMatch(int(found.marks[i]), int(found.references[i]), float(scores[i])) for i in order]


def best_pose(query: StampPrint, reference: StampPrint) -> Array:
    found = finalists(query, Gallery.of([reference], [0]))
    assert found
    return np.asarray(found.poses[0])


def related(embeddings: Array, others: Array) -> Array:
    """For each embedding, whether any of the others is near enough for a match to be worth trying."""
    return np.asarray(nearness(np.ascontiguousarray(embeddings.transpose(1, 0, 2)), others).max(0) >= RELATED_COSINE)


def group(new: Mapping[int, StampPrint], grouped: Gallery, least: float) -> dict[int, int]:
    """A group for each new print: that of a look-alike in the gallery or before it here, or else its own id."""
    groups: dict[int, int] = {}
    for key, query in new.items():
        matches = rank(query, grouped)
        if groups:
            matches += rank(query, Gallery.of([new[old] for old in groups], list(groups.values()), grouped.embed))
        best = max(matches, key=lambda match: match.score, default=None)
        groups[key] = best.mark if best and best.score >= least else key
    return groups

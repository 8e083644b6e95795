"""Pairs of one stamp and of siblings, and the few weights that turn the comparison of their lettering into a logit."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from folioline.core.images import Pixels
from folioline.core.settings.stamps import StampSettings
from folioline.core.stamp_printing import any_angle, inked, posed
from folioline.models.runtime import Array
from folioline.models.stamps.embedding import Embedding
from folioline.models.stamps.gallery import Gallery, StampPrint
from folioline.models.stamps.lettering import compare_lettering
from folioline.models.stamps.matching import Calibration, finalists

from .calibration import Specimen, kept_from_the_proofreader
from .material import LabelledPage
from .separator import on_bare_paper, on_paper
from .siblings import exchanged, family, lettered_patch

SAME = "the same stamp"  # ends the name of a trial whose pairs are right
REAL_PAIR_WEIGHT = 2.0  # of a real pair of one stamp in the fit, against 1 for any other pair
PASSED_SHARE = 0.9  # of real pairs of one stamp whose design matches. Less stops more siblings, and asks more often
LETTERING_SHARPNESS = 4.0  # the fit is flattened by changes that cannot be seen; this lets a clear one decide a family

type StampPair = tuple[str, StampPrint, StampPrint]  # the name of its trial, the reference and the query


def _impression(rng: random.Random, face: Pixels, most_wear: float, pages: list[LabelledPage]) -> Pixels:
    """On bare paper, or on real pages, perhaps under writing or another stamp."""
    cover = posed(inked(rng, face, rng.uniform(0.05, most_wear)), rng.uniform(130, 240), any_angle(rng))
    x, y, width, height = cv2.boundingRect((cover > 0.1).astype(np.uint8))
    cover = np.pad(cover[y : y + height, x : x + width], 12)
    return on_paper(rng, pages, cover) if pages else on_bare_paper(rng, cover)


def synthetic_pairs(pages: list[LabelledPage], seeds: range) -> Iterator[StampPair]:
    for seed in seeds:
        rng, faces = random.Random(seed), family(seed)
        reference = StampPrint.of(_impression(rng, faces[0], 0.3, []), Embedding())
        for name, face in zip(("the same stamp", "another character", "another word"), faces, strict=True):
            if face is faces[0] or (cv2.absdiff(face, faces[0]) > 140).any():
                crop = _impression(rng, face, 0.6, pages if seed % 2 else [])
                yield f"synthetic, {name}", reference, StampPrint.of(crop, Embedding())


def real_pairs(references: Sequence[Specimen], queries: Sequence[Specimen], seed: int) -> Iterator[StampPair]:
    """Of stamps that the proofreader has not seen, with a few letters exchanged for others of the same impression."""
    rng, unseen = random.Random(seed), kept_from_the_proofreader(queries)
    firsts = {one.identity: one for one in references if one.family in unseen}
    for one in [*firsts.values(), *(query for query in queries if query.family in unseen)]:
        stamp = one.print.separated()
        to_crop = np.linalg.inv(stamp.crop_to_standard) @ stamp.to_standard
        if found := lettered_patch(rng, cv2.warpAffine(stamp.ink, to_crop[:2], stamp.crop.shape[1::-1])):
            changed = StampPrint.of(exchanged(stamp.crop, found[0], found[1][0]), Embedding())
            yield "real, other letters than in its own scan", one.print, changed
            if one is not firsts[one.identity]:
                yield "real, other letters than in another impression", firsts[one.identity].print, changed
        if one is not firsts[one.identity]:
            yield "real, the same stamp", firsts[one.identity].print, one.print


def with_lettering(calibration: Calibration, pairs: Iterable[StampPair]) -> Calibration:
    """Fitted on the pairs whose design matches."""
    names, rows = [], []
    for name, reference, query in pairs:
        if (found := finalists(query, Gallery.of([reference], [0]))) and calibration.likeness(found)[0] > 0:
            names.append(name)
            rows.append(astuple(compare_lettering(query.separated(), reference.separated(), found.poses[0])))
    return fit_lettering(calibration, names, np.array(rows))


def fit_lettering(calibration: Calibration, names: Sequence[str], rows: Array) -> Calibration:
    same = np.array([name.endswith(SAME) for name in names])
    real = same & [name.startswith("real") for name in names]
    standard, counts = (
        (rows - rows.mean(0)) / rows.std(0),
        np.where(real, REAL_PAIR_WEIGHT, 1),
    )

    def loss(numbers: Array) -> float:
        logits = standard @ numbers[1:] + numbers[0]
        return float(counts @ np.logaddexp(0, np.where(same, -logits, logits)) + numbers @ numbers / 4)

    weights = LETTERING_SHARPNESS * minimize(loss, np.zeros(1 + rows.shape[1])).x[1:] / rows.std(0)
    bias = logit(StampSettings().accept) - np.quantile(rows[real] @ weights, 1 - PASSED_SHARE)
    return replace(calibration, lettering_weights=weights.round(3).tolist(), lettering_bias=round(float(bias), 3))

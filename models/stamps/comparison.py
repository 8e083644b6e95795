"""The evidence for and against two aligned inks being of one stamp."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from .alignment import laid_over, strokes
from .ink import INK_SIDE

STROKE_BLUR = 0.8  # pixels
FRAME_DEPTH = 0.09  # within the outline, as a share of the greatest depth; ink up to here is the frame
INTERIOR_DEPTH = 0.17  # in the same measure; ink from here on counts in full
LOCAL_WINDOW = 5.0  # pixels; the deviation of the window in which inks are compared locally, about a letter or two
LEAST_CLARITY = 0.45  # below this a smudge is excused no further, or smudges would match each other
STROKE_SLACK = np.ones((3, 3), np.uint8)  # a stroke may be a pixel out of place or thicker


def evidence(ink: Pixels, references: Sequence[Pixels], poses: Array) -> Array:
    """For each reference: agreement, contradiction, and the clarity of the less clear of the two."""
    own, within, clarity = strokes(ink, INK_SIDE, STROKE_BLUR), _interior(ink), _clarity(ink)
    rows = []
    for other in laid_over(references, poses):
        theirs = strokes(other, INK_SIDE, STROKE_BLUR)
        agreement = _agreement(own, theirs, np.minimum(within, _interior(other)))
        rows.append((agreement, _contradiction(ink, other), min(clarity, _clarity(other))))
    return np.array(rows)


def _clarity(ink: Pixels) -> float:
    """How sure the separator was of the ink. Two clear impressions of one stamp have no excuse for differing."""
    shades = ink / np.float32(255)
    return max(LEAST_CLARITY, float(np.vdot(shades, shades) / (shades.sum() + 1)))


def _interior(ink: Pixels) -> Array:
    """Weights that leave out the frame, on which thousands of stamps agree."""
    outline = np.zeros((INK_SIDE + 2, INK_SIDE + 2), np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero((ink >= 0.4 * ink.max()).astype(np.uint8))) + 1, 1)
    depth = cv2.distanceTransform(outline, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.asarray(np.clip((depth / max(1, depth.max()) - FRAME_DEPTH) / (INTERIOR_DEPTH - FRAME_DEPTH), 1e-3, 1))


def _agreement(left: Array, right: Array, weights: Array) -> float:
    """The weighted correlation of the strokes."""
    weighted = left * weights
    return float(np.vdot(weighted, right) / np.sqrt(np.vdot(weighted, left) * np.vdot(right * weights, right) + 16))


def _contradiction(left: Pixels, right: Pixels) -> float:
    """The worst place where one surely has ink and the other surely has none.

    This is what tells an owner's stamps apart when they differ in a word or an emblem. Where a stamp is worn or
    covered, the separator answers with grey, which counts little.
    """
    surpluses = (cv2.subtract(one, cv2.dilate(other, STROKE_SLACK)) for one, other in ((left, right), (right, left)))
    return float(np.sqrt(max(_local((surplus / np.float32(255)) ** 2).max() for surplus in surpluses)))


def _local(image: Array) -> Array:
    coarse = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(coarse, (0, 0), LOCAL_WINDOW / 4))

"""The evidence for and against two aligned inks being of one stamp."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from .alignment import laid_over, strokes
from .ink import INK_SIDE

BLUR = 0.8  # pixels
FRAME = 0.09, 0.17  # the depth within the outline, as a share of the greatest, over which the frame gives way
WINDOW = 5.0  # pixels; the deviation of the window in which a contradiction is sought, about a letter or two
SLACK = np.ones((3, 3), np.uint8)  # a stroke may be a pixel out of place or thicker


def evidence(ink: Pixels, references: Sequence[Pixels], poses: Array) -> Array:
    """For each reference, its agreement and its contradiction."""
    own, within = strokes(ink, INK_SIDE, BLUR), _interior(ink)
    return np.array(
        [
            (
                _agreement(own, strokes(other, INK_SIDE, BLUR), np.minimum(within, _interior(other))),
                _contradiction(ink, other),
            )
            for other in laid_over(references, poses)
        ]
    )


def _interior(ink: Pixels) -> Array:
    """Weights that leave out the frame, on which thousands of stamps agree."""
    outline = np.zeros((INK_SIDE + 2, INK_SIDE + 2), np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero((ink >= 0.4 * ink.max()).astype(np.uint8))) + 1, 1)
    depth = cv2.distanceTransform(outline, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.asarray(np.clip((depth / max(1, depth.max()) - FRAME[0]) / (FRAME[1] - FRAME[0]), 1e-3, 1))


def _agreement(left: Array, right: Array, weights: Array) -> float:
    """The weighted correlation of the strokes."""
    weighted = left * weights
    return float(np.vdot(weighted, right) / np.sqrt(np.vdot(weighted, left) * np.vdot(right * weights, right) + 16))


def _contradiction(left: Pixels, right: Pixels) -> float:
    """The worst place where one surely has ink and the other surely has none.

    This is what tells an owner's stamps apart when they differ in a word or an emblem. Where a stamp is worn or
    covered, the separator answers with grey, which counts little.
    """
    worst = 0.0
    for one, other in ((left, right), (right, left)):
        surplus = (cv2.subtract(one, cv2.dilate(other, SLACK)) / np.float32(255)) ** 2
        coarse = cv2.resize(surplus, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        worst = max(worst, float(cv2.GaussianBlur(coarse, (0, 0), WINDOW / 4).max()))
    return float(np.sqrt(worst))

"""Parts the labels of two thin books that were found as one, at the seam between their spines."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ..runtime import Array
from .finder import Spot, resized
from .upright import cut_out

SEAM_HEIGHT = 80  # pixels to which a label is scaled
WIDEST_SEAM = 9  # of those pixels
# Of 1,170 real labels none has a seam this deep in its middle.
SEAM_DEPTH = 0.12  # how much darker than the paper on both sides a seam is, along nearly all of the label
NARROWEST_PART = 0.25  # of the found width
LEAST_PRINT_DEPTH = 0.07  # that each part must show


def apart(pixels: Pixels, spot: Spot, corners: Array, row: Sequence[Spot]) -> list[Spot]:
    """The spot itself, or its two halves. A half that another spot of its row already has is left out."""
    if (share := _seam_in(cut_out(pixels, corners, SEAM_HEIGHT))) is None:
        return [spot]
    box, width = spot.box, round(share * spot.box.width)
    halves = box._replace(width=width), box._replace(x=box.x + width, width=box.width - width)
    free = [half for half in halves if not any(other is not spot and _holds(other.box, half) for other in row)]
    return [replace(spot, box=half) for half in free] or [spot]


def _holds(box: Box, half: Box) -> bool:
    return box.intersection(half).area > half.area / 2


def own_stretch(grey: Pixels) -> tuple[float, float]:
    """The columns of a cut-out label that lie between the seams at its sides. Beyond them is its neighbours' print."""
    small = resized(grey, SEAM_HEIGHT / len(grey))
    seams = np.flatnonzero(_throughout(_depth(small)) > SEAM_DEPTH) / small.shape[1]
    left, right = seams[seams < NARROWEST_PART].max(initial=0), seams[seams > 1 - NARROWEST_PART].min(initial=1)
    return left * grey.shape[1], right * grey.shape[1]


def _seam_in(label: Pixels) -> float | None:
    """As a share of the width from the left."""
    depth, width = _depth(cv2.cvtColor(label, cv2.COLOR_RGB2GRAY)), label.shape[1]
    throughout, margin = _throughout(depth), max(WIDEST_SEAM, round(NARROWEST_PART * width))
    if width <= 2 * margin or throughout[margin:-margin].max() < SEAM_DEPTH:
        return None
    seam = margin + int(throughout[margin:-margin].argmax())
    marks = (depth - np.median(depth, 0))[SEAM_HEIGHT // 5 : -SEAM_HEIGHT // 5]
    printed = min(np.percentile(side, 95) for side in (marks[:, 1 : seam - 2], marks[:, seam + 4 : -1]))
    return (seam + 1) / width if printed > LEAST_PRINT_DEPTH else None


def _depth(grey: Array) -> Array:
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((1, WIDEST_SEAM), np.uint8)).astype(np.float32)
    return np.asarray(1 - grey / np.maximum(ground, 1))


def _throughout(depth: Array) -> Array:
    """For each column, the depth that nearly all of it has."""
    return np.asarray(np.sort(cv2.dilate(depth, np.ones((1, 3), np.uint8)), axis=0)[len(depth) // 8])

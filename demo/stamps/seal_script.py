"""Invented characters in the manner of seal script: even strokes that fill their cell and turn round corners."""

import random
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels

type Stroke = list[tuple[float, float]]  # points in the unit square

CUP: Stroke = [(0, 0), (0, 1), (1, 1), (1, 0)]
STEM: Stroke = [(0.5, 0), (0.5, 1)]
BAR: Stroke = [(0, 0.5), (1, 0.5)]
PARTS: list[list[Stroke]] = [
    [[*CUP, (0, 0)]],
    [[*CUP, (0, 0)], BAR],
    [[*CUP, (0, 0)], BAR, STEM],
    [CUP, STEM],
    [CUP, BAR],
    [[(0, 0), (1, 0)], BAR, [(0, 1), (1, 1)], STEM],
    [[(0, 0), (1, 0)], BAR, [(0, 1), (1, 1)]],
    [[(0, 0), (1, 0), (1, 0.5), (0, 0.5), (0, 1), (1, 1)]],
    [[(0, 0), (0, 0.35), (1, 0.35), (1, 0)], [(0, 1), (0, 0.65), (1, 0.65), (1, 1)], STEM],
    [[(0, 0), (0.3, 0.4), (0, 1)], [(1, 0), (0.7, 0.4), (1, 1)]],
    [[(0, 0), (1, 0), (1, 1)], [(0, 0.35), (0.6, 0.35), (0.6, 1)], [(0, 0.7), (0.2, 1)]],
    [[(0, 0), (0.2, 0.5), (1, 0.6), (1, 1)], [(1, 0), (0.8, 0.4), (0, 0.7), (0, 1)]],
    [BAR, STEM],
]


def carved_character(rng: random.Random, width: int, height: int, stroke: int) -> Pixels:
    cell = np.zeros((height, width), np.uint8)
    gap, rounding = stroke / 2 + 1.5, rng.uniform(0.03, 0.3)
    for left, top, right, bottom in _divided(rng, (0, 0, width, height), 4.5 * stroke + 6):
        turned, flipped = rng.random() < 0.35, rng.random() < 0.5
        for line in rng.choice(PARTS):
            points = np.array([(x + rng.gauss(0, 0.03), y + rng.gauss(0, 0.03)) for x, y in line])
            points = points[:, ::-1] if turned else points
            points = _rounded(_rounded(1 - points if flipped else points, rounding), 0.25)
            points = points * (right - left - 2 * gap, bottom - top - 2 * gap) + (left + gap, top + gap)
            cv2.polylines(cell, [np.rint(8 * points).astype(np.int32)], False, 255, max(1, stroke - 1), cv2.LINE_AA, 3)
    return cell


def _divided(rng: random.Random, box: tuple[float, ...], least: float) -> Iterator[tuple[float, ...]]:
    left, top, right, bottom = box
    width, height, share = right - left, bottom - top, rng.uniform(0.38, 0.62)
    if max(width, height) < least * rng.uniform(1.6, 3):
        yield box
    elif width * rng.uniform(0.6, 1.4) > height:
        yield from _divided(rng, (left, top, left + share * width, bottom), least)
        yield from _divided(rng, (left + share * width, top, right, bottom), least)
    else:
        yield from _divided(rng, (left, top, right, top + share * height), least)
        yield from _divided(rng, (left, top + share * height, right, bottom), least)


def _rounded(points: NDArray[np.float64], share: float) -> NDArray[np.float64]:
    """Chaikin's corner cutting."""
    step = share * np.diff(points, axis=0)
    cuts = np.stack([points[:-1] + step, points[1:] - step], 1).reshape(-1, 2)
    return np.concatenate([points[:1], cuts[1:-1], points[-1:]])

"""Distorted copies of a real stamp, for catalogues that have one picture of each."""

import random

import cv2
import numpy as np

from ...core.images import Pixels, Shades
from ...core.stamp_printing import ink_colour, mottle, posed, press, scanned, scribble
from .crops import CROP_SIDE, resized
from .ink import separated

PAPERS = ((0.97, 0.97, 0.96), (0.93, 0.88, 0.76), (0.82, 0.74, 0.58))


def cutout(crop: Pixels) -> Shades:
    """How much of each colour the stamp takes from its paper."""
    light = resized(crop, CROP_SIDE).astype(np.float32)
    top, left = (CROP_SIDE - light.shape[0]) // 2, (CROP_SIDE - light.shape[1]) // 2
    stamp = separated(crop)
    ink, area = (layer[top : top + light.shape[0], left : left + light.shape[1]] for layer in (stamp.ink, stamp.area))
    near_ink = np.clip(4 * cv2.dilate(ink, np.ones((3, 3))) - 0.3, 0, 1) * np.clip(3 * area, 0, 1)
    paper = np.median(light[light[..., 1] >= np.percentile(light[..., 1], 65)], axis=0) + 1
    return np.asarray(np.clip(1 - light / paper, 0, 1) * near_ink[..., None], np.float32)


def distorted_copy(rng: random.Random, crop: Pixels) -> Pixels:
    """The stamp at any angle and size, in any ink, more weakly or heavily, and perhaps with writing through it."""
    cover = cutout(crop).max(2)
    cover = np.clip(cover / (np.percentile(cover, 98) + 0.02), 0, 1) ** rng.uniform(0.6, 1.6)
    cover = cover * np.clip(rng.uniform(0.6, 1) + 0.25 * mottle(rng, cover.shape, 32), 0, 1)
    cover = posed(cover.astype(np.float32), rng.uniform(80, 160), rng.uniform(0, 360))
    x, y, width, height = cv2.boundingRect((cover >= 0.2 * cover.max()).astype(np.uint8))
    left, top, right, bottom = (round(rng.uniform(0.01, 0.15) * max(width, height)) for _ in range(4))
    paper = np.full((top + height + bottom, left + width + right, 3), rng.choice(PAPERS), np.float32)
    press(paper, cover, left - x, top - y, ink_colour(rng))
    if rng.random() < 0.5:
        scribble(rng, paper)
    return scanned(rng, paper, microfilm=0.05)

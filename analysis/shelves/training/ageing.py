"""Ages fresh labels on a real photo, since most libraries' photos have few old ones."""

from random import Random

import cv2
import numpy as np

from ....core.images import Pixels
from ....core.results.shelves import Grade
from ....demo.shelves.label import BROWN_PAPER, FRESH_PAPER
from ....demo.shelves.lettering import clouds
from ....models.runtime import Array

# For each kind of ageing: its grade, the range of its yellowing, and of the share of print and border that is left.
# The ranges are those of the real labels of each grade.
AGEINGS: dict[str, tuple[Grade, tuple[float, float], tuple[float, float]]] = {
    "faded": ("slight", (0.03, 0.15), (0.4, 0.5)),
    "bleached": ("severe", (0.08, 0.35), (0.15, 0.3)),
}


def age_label(random: Random, pixels: Pixels, corners: Array, ageing: str) -> None:
    """In place."""
    _, yellowings, strengths = AGEINGS[ageing]
    x, y, width, height = cv2.boundingRect(corners.clip(0).astype(np.int32))
    part = pixels[y : y + height, x : x + width]
    mask = cv2.fillConvexPoly(np.zeros(part.shape[:2], np.uint8), (corners - (x, y)).astype(np.int32), 1)
    if not mask.any():
        return
    inside = part[mask > 0]
    paper = np.median(inside[inside.min(1) >= np.median(inside.min(1))], 0)
    yellowing = random.uniform(*yellowings) * (1 + 0.15 * clouds(random, len(mask), mask.shape[1], max(2, height / 4)))
    faded = paper + (part - paper) * random.uniform(*strengths)
    grain = np.random.default_rng(random.getrandbits(32)).normal(0, 1, (*mask.shape, 1))  # fading leaves the camera's
    aged = faded * (1 + yellowing * (BROWN_PAPER / FRESH_PAPER - 1)) + grain
    part[mask > 0] = aged.clip(0, 255)[mask > 0]

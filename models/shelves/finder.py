"""Finds the labels on a photo, and the spines that lack one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ..detection.maps import peaks
from ..runtime import Recipe, load
from ..weights import fingerprint

if TYPE_CHECKING:
    from .network import FinderNetwork

WEIGHTS = Path(__file__).with_name("finder.safetensors")
FINDER_STRIDE = 4  # pixels to a cell of the maps
COARSEST_CELL = 32  # pixels to the network's coarsest cell
FIRST_LOOK_PIXELS = 400_000  # pixels
CLOSEST_LOOK_PIXELS = 3_000_000
GOOD_LABEL_HEIGHTS = (40, 130)  # pixels; a photo whose labels are outside this range is looked at again
BEST_LABEL_HEIGHT = 75  # pixels; the middle of the heights that the network was trained on
# Heat at which a spot is worth a second look, is a label, and is a bare spine. Set on libraries left out of training.
LEAST_HEAT = 0.35
LABEL_HEAT = 0.58
BARE_HEAT = 0.5
MOST_OVERLAP = 0.45  # the upright boxes round leaning labels overlap


@dataclass(frozen=True)
class Spot:
    """A label, or the place on a spine where one should be."""

    box: Box
    score: float
    bare: bool = False
    torn: float = 0.0  # probabilities
    written: float = 0.0


def trained_network(weights: Path) -> FinderNetwork:
    from safetensors.torch import load_file

    from .network import FinderNetwork

    network = FinderNetwork()
    network.load_state_dict(load_file(weights))
    return network.eval()


class LabelFinder:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self.version = fingerprint(weights)
        self._network = load(
            Recipe(
                f"labels-{self.version}",
                lambda: trained_network(weights),
                example=lambda: [np.zeros((1, 64, 64, 3), np.uint8)],
                shapes=[(1, -1, -1, 3)],
            )
        )

    def find(self, pixels: Pixels) -> list[Spot]:
        area = pixels.shape[0] * pixels.shape[1]
        scale = (FIRST_LOOK_PIXELS / area) ** 0.5
        spots = self._look(pixels, scale)
        labels = sorted((spot for spot in spots if not spot.bare), key=lambda spot: -spot.score)
        heights = [spot.box.height for spot in labels[: 1 + len(labels) // 2]]
        if heights and not GOOD_LABEL_HEIGHTS[0] <= scale * median(heights) <= GOOD_LABEL_HEIGHTS[1]:
            spots = self._look(pixels, min(BEST_LABEL_HEIGHT / median(heights), (CLOSEST_LOOK_PIXELS / area) ** 0.5))
        clear = [spot for spot in spots if spot.score >= (BARE_HEAT if spot.bare else LABEL_HEAT)]
        return clear + [spot for spot in spots if spot not in clear and _ends_a_row(spot, clear, pixels.shape[1])]

    def _look(self, pixels: Pixels, scale: float) -> list[Spot]:
        small = resized(pixels, scale)
        height, width = small.shape[:2]
        padded = cv2.copyMakeBorder(small, 0, -height % COARSEST_CELL, 0, -width % COARSEST_CELL, cv2.BORDER_CONSTANT)
        ((label, bare, torn, written),), (distances,) = self._network(padded[None])
        spots = []
        for heat in (label, bare):
            for edges, score, row, column in peaks(heat, distances, FINDER_STRIDE, LEAST_HEAT, MOST_OVERLAP):
                box = Box.from_edges(*edges / scale).clipped(pixels.shape[1], pixels.shape[0])
                if min(box.width, box.height) * scale >= FINDER_STRIDE:
                    spots.append(Spot(box, score, heat is bare, float(torn[row, column]), float(written[row, column])))
        return spots


def _ends_a_row(spot: Spot, clear: Sequence[Spot], width: int) -> bool:
    """A label that the photo's side cuts scores low, but it stands level with the one beside it."""
    box = spot.box
    if spot.bare or min(box.x, width - box.right) > 0.1 * box.height:
        return False
    beside = (other.box for other in clear if not other.bare and other.box.overlap(box) < 0.2)
    return any(
        box._replace(x=other.x, width=other.width).overlap(other) > 0.6 and box.grown(box.height / 3).overlap(other)
        for other in beside
    )


def resized(pixels: Pixels, scale: float) -> Pixels:
    """Halving first is several times quicker than averaging by an odd factor, and as smooth."""
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    while pixels.shape[1] > 1.6 * size[0] and min(pixels.shape[:2]) > 1:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR), np.uint8)

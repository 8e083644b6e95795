"""The colour of the light on a shelf, as the chromaticity that fresh paper has under it."""

from collections.abc import Sequence

import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ..runtime import Array
from .finder import resized
from .paper import CLIPPED_LEVEL, chromaticity

SCENE_PIXELS = 60_000  # pixels to which the photo is reduced
WHITEST_PERCENTILE = 95  # the percentile of the darkest channel above which a pixel counts as white
BLUEST_PERCENTILE = 30  # the percentile of yellowness among the whites that is taken for true white; the rest are cream
FRESHEST_PERCENTILE = 20  # likewise among the labels
BRIGHTENER_BLUENESS = 0.02  # how much bluer than true white a fresh label may be


def scene_white(pixels: Pixels, labels: Sequence[Box]) -> Array:
    """From white lettering, spines and shelving. The labels are left out, or a shelf of brown ones would pass."""
    scale = min(1.0, (SCENE_PIXELS / pixels[..., 0].size) ** 0.5)
    small = resized(pixels, scale)
    outside = small.max(-1) <= CLIPPED_LEVEL
    for box in labels:
        outside[box.scaled(scale).grown(1).slices] = False
    colours = small[outside] if outside.any() else small.reshape(-1, 3)
    darkest = colours.min(1)
    whites = chromaticity(colours[darkest >= np.percentile(darkest, WHITEST_PERCENTILE)])
    yellowness = np.percentile(whites[:, 0], BLUEST_PERCENTILE)
    return np.array([yellowness, np.median(whites[whites[:, 0] <= np.median(whites[:, 0]), 1])])


def with_neighbours(white: Array, papers: Array) -> Array:
    """Paper only ever yellows, so labels bluer than the scene's white show that it was cream."""
    if not len(papers):
        return white
    return np.array([min(white[0], np.percentile(papers[:, 0], FRESHEST_PERCENTILE) + BRIGHTENER_BLUENESS), white[1]])

"""What a label's age is told from, once the lamp is taken out, and when it cannot be told."""

from collections.abc import Sequence

import numpy as np

from ...core.results.shelves import Obstacle
from ..runtime import Array
from .light import FRESHEST_PERCENTILE
from .paper import Paper, chromaticity

MODEL = "labels-1"  # samples are comparable only under one name: change it with the features
# Each feature with the network's smoothing width along it, chosen on the graded photos with each left out in turn.
FEATURE_WIDTHS = {
    "yellowing": 0.014,
    "excess": 0.03,
    "mixture": 0.025,
    "mottle": 0.006,
    "shade": 0.07,
    "border": 0.6,
    "print": 0.25,
    "fading": 1.0,  # see `fading.py`; samples that were stored without it count as not faded
}
MOST_YELLOWING = 0.22  # beyond this all is equally severe

# No label that was graded in the data comes up to these.
MOST_GLARE = 0.5  # share of the paper
DARKEST_PAPER = 60  # the paper's brightest channel
LEAST_SHARPNESS = 0.4  # sharpness
MOST_ODD_REDNESS = 0.22  # redness, away from that of paper equally yellowed
ODD_REDNESS_PER_YELLOWING = 0.1  # and this much more for each unit of yellowing
PAPER_YELLOWING = (-0.16, 0.6)
REDNESS_PER_YELLOWING = 0.5  # paper gains this much redness for each unit of yellowing

SHARED_LIGHT_REACH = 0.2  # of the row's length; labels this near share their lighting


def is_coloured(paper: Paper, light: Array) -> bool:
    yellowing, redness = chromaticity(np.array(paper.colour)) - light
    tolerance = MOST_ODD_REDNESS + ODD_REDNESS_PER_YELLOWING * max(0, yellowing)
    return not (
        PAPER_YELLOWING[0] < yellowing < PAPER_YELLOWING[1]
        and abs(redness - REDNESS_PER_YELLOWING * yellowing) < tolerance
    )


def obstacle(paper: Paper, light: Array) -> Obstacle | None:
    if max(paper.colour) < DARKEST_PAPER:
        return "darkness"
    if paper.glare > MOST_GLARE:
        return "glare"
    if paper.sharpness < LEAST_SHARPNESS:
        return "blur"
    return "coloured stock" if is_coloured(paper, light) else None


def features(papers: Sequence[Paper], places: Array, light: Array) -> Array:
    """A row for each of a shelf's labels, with all features but fading. `places` are along the shelf."""
    colours = np.array([paper.colour for paper in papers])
    yellowing = chromaticity(colours)[:, 0] - light[0]
    brightness = np.log(colours[:, 1])
    border = np.array([paper.border for paper in papers])
    contrast = np.log([paper.contrast + 0.03 for paper in papers])
    near = np.exp(-0.5 * ((places[:, None] - places) / (SHARED_LIGHT_REACH * np.ptp(places) + 1)) ** 2)
    usual = [np.quantile(brightness, 0.6, weights=weights, method="inverted_cdf") for weights in near]
    return np.column_stack(
        [
            yellowing.clip(-0.03, MOST_YELLOWING),
            (yellowing - np.percentile(yellowing, FRESHEST_PERCENTILE)).clip(max=0.15),
            np.full(len(papers), min(0.12, np.ptp(np.percentile(yellowing, [15, 85])))),
            np.clip([paper.mottle for paper in papers], 0, 0.04),
            (brightness - usual).clip(-0.25, 0.1),
            (border - np.percentile(border, 70)).clip(-1, 0.2),
            (contrast - np.median(contrast)).clip(-0.7, 0.5),
        ]
    )

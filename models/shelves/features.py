"""What a label's age is told from, once the lamp is taken out, and when it cannot be told."""

from collections.abc import Sequence

import numpy as np

from ...core.results.shelves import Obstacle
from ..runtime import Array
from .light import FRESHEST
from .paper import Paper, chromaticity

MODEL = "labels-1"  # samples are comparable only under one name: change it with the features
# Each feature with the network's smoothing width along it, chosen on the graded photos with each left out in turn.
WIDTHS = {
    "yellowing": 0.014,
    "excess": 0.03,
    "mixture": 0.025,
    "mottle": 0.006,
    "shade": 0.07,
    "border": 0.6,
    "print": 0.25,
}
MOST_YELLOWING = 0.22  # beyond this all is equally severe

# No label that was graded in the data comes up to these.
GLARE = 0.5  # share of the paper
DARK = 60  # the paper's brightest channel
BLURRED = 0.4  # sharpness
OFF_COLOUR = 0.22  # redness, away from that of paper equally yellowed
BROWNS_VARY = 0.1  # and this much more for each unit of yellowing
PAPER_YELLOWING = (-0.16, 0.6)
REDDENING = 0.5  # paper gains this much redness for each unit of yellowing

NEARBY = 0.2  # of the row's length; labels this near share their lighting


def is_coloured(paper: Paper, light: Array) -> bool:
    yellowing, redness = chromaticity(np.array(paper.colour)) - light
    tolerance = OFF_COLOUR + BROWNS_VARY * max(0, yellowing)
    return not (
        PAPER_YELLOWING[0] < yellowing < PAPER_YELLOWING[1] and abs(redness - REDDENING * yellowing) < tolerance
    )


def obstacle(paper: Paper, light: Array) -> Obstacle | None:
    if max(paper.colour) < DARK:
        return "darkness"
    if paper.glare > GLARE:
        return "glare"
    if paper.sharpness < BLURRED:
        return "blur"
    return "coloured stock" if is_coloured(paper, light) else None


def features(papers: Sequence[Paper], places: Array, light: Array) -> Array:
    """A row for each of a shelf's labels, in the order of WIDTHS. `places` are how far along the shelf they stand."""
    colours = np.array([paper.colour for paper in papers])
    yellowing = chromaticity(colours)[:, 0] - light[0]
    brightness = np.log(colours[:, 1])
    border = np.array([paper.border for paper in papers])
    contrast = np.log([paper.contrast + 0.03 for paper in papers])
    near = np.exp(-0.5 * ((places[:, None] - places) / (NEARBY * np.ptp(places) + 1)) ** 2)
    usual = [np.quantile(brightness, 0.6, weights=weights, method="inverted_cdf") for weights in near]
    return np.column_stack(
        [
            yellowing.clip(-0.03, MOST_YELLOWING),
            (yellowing - np.percentile(yellowing, FRESHEST)).clip(max=0.15),
            np.full(len(papers), min(0.12, np.ptp(np.percentile(yellowing, [15, 85])))),
            np.clip([paper.mottle for paper in papers], 0, 0.04),
            (brightness - usual).clip(-0.25, 0.1),
            (border - np.percentile(border, 70)).clip(-1, 0.2),
            (contrast - np.median(contrast)).clip(-0.7, 0.5),
        ]
    )

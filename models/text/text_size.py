"""How large the print on a page is, judged from its blots of ink before any network runs."""

import cv2
import numpy as np

from ...core.images import Pixels
from .pixels import extent, grey, ink, scaled

SURVEY_PIXELS = 2_000_000  # looked at, as evenly spaced bands
BAND_ROWS = 256
LONGEST_SIDE = 4000  # pixels; a broadsheet's small letters are still 8 high
FEWEST_LETTERS = 100  # fewer may be gravel or foliage
SMALL_PRINT = 30  # the percentile of letter heights that stands for the x-height of the small print


def letter_height(pixels: Pixels) -> float | None:
    """The x-height of the running text in pixels, whichever way it runs. None where there is little print."""
    factor = 0.5 ** max(0, np.ceil(np.log2(extent(pixels) / LONGEST_SIDE)))
    page = scaled(grey(pixels), factor)
    step = max(BAND_ROWS, round(BAND_ROWS * page.size / SURVEY_PIXELS))
    survey = np.vstack([page[top : top + BAND_ROWS] for top in range(0, len(page), step)])
    left, top, width, height, area = cv2.connectedComponentsWithStats(ink(survey))[2][1:].T
    letters = (np.minimum(width, height) >= 3) & (area >= 12) & (area >= 0.2 * width * height)
    blots = np.column_stack([left, top, width, height])[letters]
    heights = max(_in_rows(blots), _in_rows(blots[:, [1, 0, 3, 2]]), key=len)
    return float(np.percentile(heights, SMALL_PRINT)) / factor if len(heights) >= FEWEST_LETTERS else None


def _in_rows(blots: np.ndarray) -> np.ndarray:
    """The heights of the blots that stand on one baseline with a close neighbour on either side."""
    left, top, width, height = blots.T
    baseline = (top + height) // 3
    order = np.lexsort((left, baseline))
    left, width, height, baseline = left[order], width[order], height[order], baseline[order]
    gap = left[1:] - left[:-1] - width[:-1]
    alike = np.maximum(height[1:], height[:-1]) < 1.7 * np.minimum(height[1:], height[:-1])
    linked = (baseline[1:] == baseline[:-1]) & alike & (gap < 0.5 * height[1:])
    return np.asarray(height[1:-1][linked[1:] & linked[:-1]])

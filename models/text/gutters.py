"""Where detected lines must be cut: the network joins two columns whose lines are level with each other."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels
from .pixels import ink

# In pixels at the detector's scale, where lines of body text are about 22 apart and their cores 8 thick.
STRIP_WIDTH = 5  # of bare paper, or a rule
STRIP_LENGTH = 241  # rivers of word spaces are shorter
STRIP_LINES = 7  # that it must pass on each side
HEADLINE_CORE = 15  # thickness of a core that is left whole, since a word space of its own may lie over the gutter
STRIP_INK = 1  # of 255: the ink that the strip may hold


def gutters(pixels: Pixels, cores: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Upright ones, or level ones if the page lies on its side."""
    marks, marked = ink(pixels), cores.view(np.uint8)
    if np.count_nonzero(cores[1:] > cores[:-1]) >= np.count_nonzero(cores[:, 1:] > cores[:, :-1]):
        return _upright(marks, marked)
    return _upright(marks.T.copy(), marked.T.copy()).T


def _upright(marks: Pixels, cores: Pixels) -> NDArray[np.bool_]:
    bare = cv2.blur(marks, (STRIP_WIDTH, STRIP_LENGTH)) <= STRIP_INK
    ruled = cv2.blur(cv2.dilate(marks, np.ones((1, 3), np.uint8)), (1, STRIP_LENGTH)) >= 255 - STRIP_INK
    tops = cv2.subtract(cores, np.roll(cores, 1, 0))
    crowded = cv2.boxFilter(tops, -1, (1, STRIP_LENGTH), normalize=False, borderType=cv2.BORDER_CONSTANT) >= STRIP_LINES
    middles = (bare | ruled) & np.roll(crowded, 2 * STRIP_WIDTH, 1) & np.roll(crowded, -2 * STRIP_WIDTH, 1)
    strips = cv2.boxFilter(middles.view(np.uint8), -1, (3, STRIP_LENGTH - STRIP_WIDTH), normalize=False)
    headlines = cv2.morphologyEx(cores, cv2.MORPH_OPEN, np.ones((HEADLINE_CORE, 1), np.uint8))
    return np.asarray((strips > 0) & (headlines == 0))

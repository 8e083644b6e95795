"""Tells a scanned page from a photograph, once it has been read as a page."""

import numpy as np

from ...core.images import Pixels
from ...core.results.text import Reading
from .orientation import PAGE_LINES
from .page_numbers import PROSE_LENGTH

PAPER_SHARE = 0.75  # of a scan's pixels, which are light and of nearly one tone; a photograph has fewer
PAPER_TONES = 40  # grey levels
DARKEST_PAPER = 120


def is_page(reading: Reading, pixels: Pixels) -> bool:
    """Whether it was read well and is surely no photograph: it has running text, or else is mostly bare paper."""
    if not reading.legible:
        return False
    if sum(len(line.text) >= PROSE_LENGTH for line in reading.lines) >= PAGE_LINES:
        return True
    sample = pixels[:: 1 + len(pixels) // 200, :: 1 + pixels.shape[1] // 200].ravel()
    alike = np.convolve(np.bincount(sample, minlength=256)[DARKEST_PAPER:], np.ones(PAPER_TONES))
    return bool(alike.max() >= PAPER_SHARE * len(sample))

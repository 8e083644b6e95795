"""Lines as the network sees them: ink on nothing, at one size, and side by side in a strip."""

from collections.abc import Sequence

import cv2
import numpy as np

from ....core.images import Pixels

LINE_HEIGHT = 32  # pixels
SLICE_WIDTH = 4  # pixels for each set of character scores
STROKE_PITCH = 7.5  # pixels from one upright stroke to the next, which gives a letter about three slices
STRETCH_RANGE = (0.7, 1.35)  # how far wide type is squeezed, and narrow type stretched, to reach that
LINE_MARGIN = 8  # pixels of paper at either end
HEIGHT_IN_SPREADS = 7.6  # standard deviations of the ink's rows: small letters come out about 13 pixels high
ZOOM_RANGE = (0.7, 1.25)  # the part of a crop's height that is kept. The upper limit keeps capitals taller
LEAST_CONTRAST = 24  # grey levels: anything fainter is not blown up into print


def ink_of(grey: Pixels) -> Pixels:
    """0 for the paper and 255 for the darkest print."""
    below = np.bincount(grey[:, ::2].ravel(), minlength=256).cumsum()
    darkest, paper = np.searchsorted(below, below[-1] * np.array([0.015, 0.65])).tolist()
    gain = 255 / max(paper - darkest, LEAST_CONTRAST)
    return np.asarray(cv2.addWeighted(grey, -gain, grey, 0, paper * gain), np.uint8)


def levelled(grey: Pixels, height: int = LINE_HEIGHT) -> Pixels:
    """The ink of a crop, with its small letters centred and brought to the usual size."""
    ink = ink_of(grey)
    rows = np.arange(len(ink)) + 0.5
    profile = cv2.reduce(ink, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel()
    # Squaring favours the small letters, and the window plays down what reaches in from other lines.
    weights = (profile - profile.min() + 0.01) ** 2 * np.sin(np.pi * rows / len(ink))
    middle = weights @ rows / weights.sum()
    spread = np.sqrt(weights @ (rows - middle) ** 2 / weights.sum())
    kept = min(max(HEIGHT_IN_SPREADS * spread, ZOOM_RANGE[0] * len(ink)), ZOOM_RANGE[1] * len(ink))
    top, bottom = round(middle - kept / 2), round(middle + kept / 2 + 0.01)
    band = np.zeros((max(1, bottom - top), ink.shape[1]), np.uint8)
    band[max(0, -top) : len(ink) - top] = ink[max(0, top) : top + len(band)]
    is_dark = band[[len(band) * share // 100 for share in (42, 50, 58)]] > 110
    strokes = np.count_nonzero(is_dark[:, 1:] > is_dark[:, :-1]) / len(is_dark) + 1
    natural = ink.shape[1] * LINE_HEIGHT / len(band)
    wanted = min(max(STROKE_PITCH * strokes, STRETCH_RANGE[0] * natural), STRETCH_RANGE[1] * natural)
    width = max(SLICE_WIDTH, round(wanted * height / LINE_HEIGHT))
    method = cv2.INTER_AREA if len(band) > 1.5 * height else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(band, (width, height), interpolation=method), np.uint8)


def slices_for(line: Pixels) -> int:
    return int(-(-(line.shape[1] + 2 * LINE_MARGIN) // SLICE_WIDTH))


def strip_of(lines: Sequence[Pixels], starts: Sequence[int], width: int) -> Pixels:
    """Each line's margin begins at its start, which counts slices."""
    strip = np.zeros((LINE_HEIGHT, width), np.uint8)
    for line, start in zip(lines, starts, strict=True):
        left = start * SLICE_WIDTH + LINE_MARGIN
        strip[:, left : left + line.shape[1]] = line
    return strip

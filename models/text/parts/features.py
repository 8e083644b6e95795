"""Histograms of oriented gradients along a word, which the part templates are matched against."""

import cv2
import numpy as np

from ....core.images import Pixels
from ..lattice import Floats
from ..pixels import grey, resized

CELL_PIXELS = 4
CELL_ROWS = 10  # from top to bottom
DIRECTION_BINS = 12  # directions round the full circle
SURVEY_ROWS = 48  # the height at which the band of writing is looked for
BAND_QUANTILES = 0.1, 0.9  # of the vertical strokes' energy, from the top
BAND_PIXELS = 18  # what the distance between those is scaled to
WIDENING = 1.15  # gives a narrow letter more than one cell
NOISE_FLOOR = 0.15  # of the word's mean gradient; keeps flat paper from being normalised into texture


def features(crop: Pixels) -> Floats:
    """Directions × rows × columns."""
    word = _normalised(grey(crop))
    strength, direction = cv2.cartToPolar(cv2.Sobel(word, -1, 1, 0, ksize=1), cv2.Sobel(word, -1, 0, 1, ksize=1))
    distance = abs(
        direction[..., None] * np.float32(DIRECTION_BINS / 2 / np.pi) - np.arange(DIRECTION_BINS, dtype=np.float32)
    )
    votes = strength[..., None] * (1 - np.minimum(distance, DIRECTION_BINS - distance)).clip(0)
    cells = cv2.blur(votes, (CELL_PIXELS + 1, CELL_PIXELS + 1))[
        CELL_PIXELS // 2 :: CELL_PIXELS, CELL_PIXELS // 2 :: CELL_PIXELS
    ].clip(0)
    energy = cv2.blur(np.square(cells).sum(2), (3, 3)).clip(0)  # running sums can round to below zero
    return np.asarray(
        np.sqrt(cells / (np.sqrt(energy[..., None]) + NOISE_FLOOR * strength.mean() + 1e-3)).transpose(2, 0, 1)
    )


def _normalised(crop: Pixels) -> Floats:
    """Dark on light, with the writing at a fixed height in the middle."""
    survey = resized(crop, crop.shape[1] * SURVEY_ROWS / len(crop), SURVEY_ROWS).astype(np.float32)
    strokes = np.square(cv2.Sobel(survey, -1, 1, 0)).mean(1)
    strokes = strokes - 0.8 * strokes.min() + 1e-6
    top, bottom = np.interp(BAND_QUANTILES, strokes.cumsum() / strokes.sum(), np.arange(SURVEY_ROWS))
    rim = np.concatenate([survey[:2].ravel(), survey[-2:].ravel(), survey[:, [0, -1]].ravel()])
    if survey[int(top) : int(bottom) + 1].mean() > np.median(rim):
        survey = 255 - survey
    scale = BAND_PIXELS / max(bottom - top, SURVEY_ROWS / 4)
    columns = max(2, round(survey.shape[1] * scale * WIDENING / CELL_PIXELS))
    matrix = np.array(
        [
            [columns * CELL_PIXELS / survey.shape[1], 0, 0],
            [0, scale, (CELL_ROWS * CELL_PIXELS - scale * (top + bottom)) / 2],
        ]
    )
    smooth = cv2.GaussianBlur(survey, (0, 0), 0.4 / scale)
    return np.asarray(
        cv2.warpAffine(
            smooth, matrix, (columns * CELL_PIXELS, CELL_ROWS * CELL_PIXELS), borderMode=cv2.BORDER_REPLICATE
        )
    )

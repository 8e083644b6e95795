"""How far the print of each label has faded: against its neighbours', and in itself."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

# Heights of print in pixels, and at each the contrast that three fresh labels in four reach: a lens pales thin strokes.
FRESH_CONTRASTS = (6, 16), (0.3, 0.55)
UNFADED_PERCENTILE = 75  # of a photo's contrasts
FADED_SHARE = 0.55  # of the expected contrast; under 2% of the real labels that are not faded have less
# Faded labels start this far from the others along the feature, so that the grader compares them only with each other.
FADED_OFFSET = 10.0
STEPS_PER_HALVING = 3.0  # along the feature; one step is about the noise of the measurement
HALVINGS_NOISE = 0.15  # from one photo of a label to the next
MOST_HALVINGS = 1.5  # beyond this nothing is legible


def halvings(prints: Sequence[tuple[float, float]]) -> list[float]:
    """For the contrast and the height of each label's print, how often it has halved beyond what counts as faded."""
    contrasts, heights = np.array(prints).T + 0.02
    expected = np.maximum(np.percentile(contrasts, UNFADED_PERCENTILE), np.interp(heights, *FRESH_CONTRASTS))
    return [float(each) for each in np.log2(FADED_SHARE * expected / contrasts)]


def fading_feature(halved: float) -> float:
    return FADED_OFFSET + STEPS_PER_HALVING * min(halved, MOST_HALVINGS) if halved > 0 else 0.0


def faded_chance(halved: float) -> float:
    return round(float(expit(halved / HALVINGS_NOISE)), 3)

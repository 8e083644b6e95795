"""A probabilistic neural network: one neuron for each graded sample, so that a new sample counts at once."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from ...core.results.shelves import GRADES, Grade, Label
from ..runtime import Array
from .features import FEATURE_WIDTHS

SAMPLES = Path(__file__).with_name("graded.json")
# What each grade's shipped samples weigh together, however many they are. Missing a severe label costs most.
# Chosen on the graded photos with each left out in turn.
GRADE_WEIGHTS = (1.0, 0.7, 1.5)
FULL_WEIGHT_SAMPLES = (
    5  # until a library has confirmed this many of a grade, each weighs as much as this share of the shipped
)
FADED_SAMPLE_WEIGHT = 0.01  # of each shipped one, so that a grade's hundred weigh about as much as its others


class Sample(NamedTuple):
    features: Sequence[float]
    grade: Grade


@cache
def shipped_samples() -> tuple[Sample, ...]:
    grades = json.loads(SAMPLES.read_text())["samples"]
    return tuple(Sample(features, grade) for grade in GRADES for features in grades[grade])


class Grader:
    def __init__(self, own: Sequence[Sample] = (), shipped: Sequence[Sample] | None = None) -> None:
        shipped = shipped_samples() if shipped is None else shipped
        self._patterns = _scaled([sample.features for sample in (*shipped, *own)])
        shares = _shares(shipped, 1, np.array(GRADE_WEIGHTS)[:, None], FADED_SAMPLE_WEIGHT)
        self._weights = np.hstack([shares, _shares(own, FULL_WEIGHT_SAMPLES, 1.0, 1 / FULL_WEIGHT_SAMPLES)])

    def graded(self, label: Label) -> Label:
        """A label with no features stays `unknown`."""
        if not label.features:
            return label
        (chances,) = self.probabilities([label.features])
        return replace(
            label,
            age=GRADES[int(chances.argmax())],
            age_confidence=float(chances.max()),
            chances=tuple(chances.round(4).tolist()),
        )

    def probabilities(self, features: Sequence[Sequence[float]]) -> Array:
        """For each row of features, the probability of each of GRADES."""
        offsets = _scaled(features)[:, None] - self._patterns
        activations = -0.5 * (offsets**2).sum(-1)
        return np.asarray(softmax(logsumexp(activations[:, None], axis=-1, b=self._weights), axis=1))


def _scaled(features: Sequence[Sequence[float]]) -> Array:
    padded = [[*row, 0.0][: len(FEATURE_WIDTHS)] for row in features]
    return np.asarray(np.reshape(padded, (-1, len(FEATURE_WIDTHS))) / list(FEATURE_WIDTHS.values()))


def _shares(samples: Sequence[Sample], least: int, weights: Array | float, faded_weight: float) -> Array:
    """Faded labels lie far from the others. Few of them are fresh, and their weights say so by being all alike."""
    members = np.array([[sample.grade == grade for sample in samples] for grade in GRADES], float)
    faded = _scaled([sample.features for sample in samples])[:, -1] > 0
    plain = members * ~faded
    return np.asarray(weights * plain / np.maximum(least, plain.sum(1, keepdims=True)) + faded_weight * members * faded)

"""Fits the page classes and the cues' weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from folioline.models.newspapers.cues import Cues
from folioline.models.runtime import Array

CANDIDATES = 22  # pages of a bundle among which its rival splits are sought: its fronts and those most like one
# Weights are drawn towards one usual value. So few titles would otherwise let one cue crowd out its fellows, and on
# left-out titles that made twice as many bundles wrong.
USUAL = 0.35
PENALTY = 0.04
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Lesson:
    """One bundle's cues, for every pair of its candidates and its end."""

    cues: Array  # ends × starts × cues
    possible: Array  # ends × starts
    truth: Array  # the cues summed over the true split
    weight: float

    @classmethod
    def of(cls, cues: Cues, fronts: Sequence[int], appeal: Array, weight: float) -> Lesson:
        count = len(appeal)
        rivals = np.argsort(np.where(np.isin(np.arange(count), fronts), -np.inf, -appeal))[:CANDIDATES]
        pages = np.full(CANDIDATES + 1, -1)  # short bundles are padded before their end
        pages[: len(rivals)], pages[-1] = np.sort(rivals), count
        ends, starts = pages[:, None], pages[None]
        possible = (starts >= 0) & (ends > starts)
        picked = [
            cue[ends.clip(0, len(cue) - 1), (ends - starts - 1).clip(0, cue.shape[1] - 1)] for cue in cues.values()
        ]
        table = np.stack(picked, -1).astype(np.float32)
        path = np.flatnonzero(np.isin(pages, [*fronts, count]))
        return cls(table, possible, table[path[1:], path[:-1]].sum(0), weight)


def fit_weights(lessons: Sequence[Lesson]) -> Array:
    """Maximise the likelihood of the true splits. Every cue is signed so that its weight cannot be negative."""
    possible = np.stack([lesson.possible for lesson in lessons])
    cues = np.concatenate([lesson.cues[lesson.possible] for lesson in lessons])
    shares = np.array([lesson.weight for lesson in lessons], float)
    shares /= shares.sum()
    truth = shares @ np.stack([lesson.truth for lesson in lessons])

    def loss(weights: Array) -> tuple[float, Array]:
        scores = np.full(possible.shape, _IMPOSSIBLE)
        scores[possible] = cues @ weights.astype(np.float32)
        log_mass, steps = _expected_steps(scores)
        expected = (steps * shares[:, None, None])[possible].astype(np.float32) @ cues
        spread = np.append(
            0, weights[1:] - USUAL
        )  # the first is the cost of a front, which must be free to balance the rest
        return shares @ log_mass - truth @ weights + PENALTY * spread @ spread, expected - truth + 2 * PENALTY * spread

    start, bounds = np.full(cues.shape[1], USUAL), [(0, None)] * cues.shape[1]
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 80, "ftol": 1e-5}).x)


def _expected_steps(scores: Array) -> tuple[Array, Array]:
    """Forward and backward over many bundles at once: each one's log mass, and the probability of each step."""
    log_mass, steps = np.zeros(scores.shape[:2]), np.zeros(scores.shape)
    for end in range(1, scores.shape[1]):
        arriving = log_mass[:, :end] + scores[:, end, :end]
        peak = arriving.max(1, keepdims=True)
        weights = np.exp((arriving - peak).clip(-60))
        steps[:, end, :end] = weights / weights.sum(1, keepdims=True)
        log_mass[:, end] = peak[:, 0] + np.log(weights.sum(1))
    for end in range(scores.shape[1] - 2, 0, -1):
        steps[:, end] *= steps[:, end + 1 :, end].sum(1, keepdims=True)
    return log_mass[:, -1], steps

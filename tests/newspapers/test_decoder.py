"""The decoder against the plain enumeration of every split."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from folioline.models.newspapers.decoder import LONGEST_ISSUE, MISCOUNT, decode
from training.newspapers.fitting import Lesson, fit_weights


@st.composite
def score_tables(draw):
    pages = draw(st.integers(1, 8))
    shape = pages + 1, draw(st.integers(1, pages))
    return draw(arrays(float, shape, elements=st.floats(-30, 30), fill=st.nothing()))


def enumerated(scores, count):
    """Every split, with its probability."""
    pages, weights = len(scores) - 1, {}
    for chosen in itertools.product((False, True), repeat=pages - 1):
        fronts = (0, *itertools.compress(range(1, pages), chosen))
        issues = itertools.pairwise((*fronts, pages))
        total = sum(scores[end, min(end - start, scores.shape[1]) - 1] for start, end in issues)
        weights[fronts] = np.exp(total) * (1 if count in (None, len(fronts)) else MISCOUNT)
    return {fronts: weight / sum(weights.values()) for fronts, weight in weights.items()}


@settings(deadline=None, max_examples=150)
@given(score_tables(), st.none() | st.integers(1, 9))
def test_the_split_its_probability_and_each_pages_chance_are_those_of_the_enumeration(scores, count):
    decoded, truth = decode(scores, count), enumerated(scores, count)
    assert truth[decoded.fronts] == pytest.approx(max(truth.values()))
    assert decoded.probability == pytest.approx(truth[decoded.fronts])
    chances = [sum(p for fronts, p in truth.items() if page in fronts) for page in range(len(scores) - 1)]
    assert decoded.chances == pytest.approx(chances, abs=1e-9)
    if count:
        counted = sum(p for fronts, p in enumerated(scores, None).items() if len(fronts) == count)
        assert decoded.support == pytest.approx(counted, abs=1e-9)


def front_odds(*odds):
    return np.array([*odds, 0.0])[:, None]


def test_a_count_settles_a_close_call_but_does_not_force_a_clear_one():
    assert decode(front_odds(0, -20, -2, -20), 2).fronts == (0, 2)
    assert decode(front_odds(0, -20, -20, -20), 2).fronts == (0,)


def test_thousands_of_sure_pages_neither_overflow_nor_lose_a_front():
    decoded = decode(front_odds(*[40, -40, -40, -40] * 750), 750)
    assert decoded.fronts == tuple(range(0, 3000, 4))
    assert decoded.probability == pytest.approx(1)


def test_an_issue_past_the_longest_is_divided_and_unsure():
    decoded = decode(front_odds(*[-20] * (LONGEST_ISSUE + 50)), 1)
    assert (len(decoded.fronts), decoded.support) == (2, 0)
    assert decoded.probability < 0.01


def test_fitting_gives_a_telling_cue_more_weight_than_noise():
    random, lessons = np.random.default_rng(0), []
    for _ in range(40):
        fronts = np.append(True, random.random(11) < 0.25)
        cues = {
            "front": -np.ones(12),
            "telling": 2.0 * fronts + random.normal(size=12),
            "noise": random.normal(size=12),
        }
        columns = {name: np.append(cue, 0)[:, None] for name, cue in cues.items()}
        lessons.append(Lesson.of(columns, np.flatnonzero(fronts).tolist(), cues["telling"], 1))
    _, telling, noise = fit_weights(lessons)
    assert telling > 1.2 > 0.4 > noise

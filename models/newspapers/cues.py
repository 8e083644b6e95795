"""Every cue for where an issue ends and the next begins, as arrays that the decoder's weights apply to.

Row `j` is about an issue that ends just before page `j`, so the last row is the bundle's end. A cue that also depends
on where that issue began has a column for each length. No cue knows anything of a title. Each is signed so that more
speaks for the issue, and scaled so that a clear front scores about 2: training then starts from equal weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..runtime import Array
from .evidence import PLAIN_STEP, Evidence
from .likeness import REACH, Likeness, compare

type Cues = dict[str, Array]

SAME_MASTHEAD = 0.35  # likeness; on seven real titles about one inner page in a hundred has more with a front
_SUREST_ODDS = 5.0  # log-odds; the network is trusted no further
_FARTHEST = 6.0  # deviations; a likeness beyond this is no surer


@dataclass(frozen=True)
class Looks:
    """What the pages of a bundle look like, alone and beside each other."""

    mastheads: Array  # the log-odds of a front, from the network
    summaries: Array  # less the bundle's mean, which is mostly paper and type
    likenesses: dict[str, Likeness]
    styles: Array  # paper, type and ink, wherever on the page

    @classmethod
    def of(cls, pages: Sequence[Evidence]) -> Self:
        summaries = np.array([page.summary for page in pages], np.float32)
        found = compare(pages)
        likenesses = {
            "masthead": found["masthead"].mapped(lambda values: 3 * values),
            "same_masthead": found["masthead"].mapped(lambda values: (8 * (values - SAME_MASTHEAD)).clip(0, 2)),
            "top": found["top"].mapped(lambda values: 4 * values),
        }
        for name, likeness in found.items():
            likenesses[f"rare_{name}"] = likeness.standing_out().mapped(lambda values: values.clip(-1, _FARTHEST) / 2)
        styles = np.array([page.layout.mean((0, 1)) for page in pages]) * PLAIN_STEP
        return cls(np.array([page.kinds[0] for page in pages]), summaries - summaries.mean(0), likenesses, styles)


def first_cues(looks: Looks, classes: Array) -> Cues:
    """What can be said before any front but the first is known. `classes` turns summaries into scores."""
    count, like = len(looks.mastheads), looks.likenesses
    fronts, backs = 3 * (looks.summaries @ classes).clip(-1, 1).T
    alone = {
        "front": -np.ones(count),
        "masthead": looks.mastheads.clip(-_SUREST_ODDS, _SUREST_ODDS) / 2,
        "class": fronts,
        "back_before": np.roll(backs, 1),
        **{f"{name}_as_first": each.between(np.arange(count), np.zeros(count, int)) for name, each in like.items()},
    }
    ends, lengths = np.arange(count + 1)[:, None], _lengths(count)[None]
    starts = ends - lengths
    paired = {
        "one_page": -1.0 * (lengths == 1),
        "odd": -1.0 * (lengths % 2),
        "not_fours": -1.0 * (lengths % 4 > 0),
        "top_as_previous_back": like["rare_top"].between(ends - 1, (starts - 1) % count) * (ends < count),
    }
    for name in ("masthead", "same_masthead", "rare_masthead", "rare_layout"):
        paired[f"{name}_as_previous"] = like[name].between(ends, starts)
    for name in ("rare_top", "rare_layout"):
        paired[f"{name}_as_previous_second"] = like[name].between(ends + 1, starts + 1) * (lengths > 1)
    return _by_end(alone) | {name: cue * (lengths < REACH) for name, cue in paired.items()}


def later_cues(looks: Looks, chances: Array) -> Cues:
    """What the likely fronts, backs and lengths of a first decoding add."""
    like = looks.likenesses
    alone = {f"{name}_as_fronts": each.mean(chances) - each.mean(1 - chances, 1) for name, each in like.items()}
    alone["same_masthead_as_any_front"] = like["same_masthead"].best(chances)
    for name in ("rare_top", "rare_layout"):
        alone[f"{name}_as_backs"] = np.roll(like[name].mean(np.roll(chances, -1)), 1)
        alone[f"{name}_as_seconds"] = np.roll(like[name].mean(np.roll(chances, 1)), -1)
    return _by_end(alone) | _length_cues(chances)


def scored(cues: Cues, weights: Mapping[str, float], nudges: Array) -> Array:
    """`nudges` are log-odds for each page from anything but its looks."""
    return sum((weights[name] * cue for name, cue in cues.items()), np.append(nudges, 0)[:, None])


def _lengths(count: int) -> Array:
    """The last, REACH, stands for every longer one."""
    return np.arange(1, min(count, REACH) + 1)


def _by_end(cues: Cues) -> Cues:
    """The bundle's end is no page, so nothing speaks for or against it."""
    return {name: np.append(cue, 0)[:, None] for name, cue in cues.items()}


def _length_cues(chances: Array) -> Cues:
    """How a length compares with those of the bundle's other likely issues. The small sums stand in for none."""
    count = len(chances)
    fronts, lengths = np.append(chances, 1), _lengths(count)
    issues = np.zeros((count + 1, len(lengths)))  # the probability of each issue, were the fronts independent
    unbroken = fronts.copy()
    for length in lengths:
        issues[length:, length - 1] = unbroken[length:] * fronts[:-length]
        unbroken[length:] *= 1 - fronts[:-length]
    seen = issues.sum(0) - issues
    others = seen.sum(1, keepdims=True)
    odd, measured = lengths % 2, lengths < REACH
    nearness = np.exp(-2 * np.log(lengths[:, None] / lengths) ** 2)
    return {
        "same_length": np.log(10 * (seen + 0.3) / (others + 3)) * measured,
        "near_length": np.log((seen @ nearness + 0.3) / (others + 0.5)),
        "odd_among_even": np.log(((seen @ odd)[:, None] + 0.2) / (others + 1)) * odd * measured,
        "short": -np.log(count / chances.sum() / lengths).clip(0)[None] * measured,
    }

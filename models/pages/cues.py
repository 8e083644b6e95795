"""Every cue for where an issue ends and the next begins, as arrays that the decoder's weights apply to.

Row `j` is about an issue that ends just before page `j`, so the last row is the bundle's end. A cue that also depends
on where that issue began has a column for each length. No cue knows anything of a title.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime import Array
from .evidence import Evidence
from .likeness import REACH, Likeness, Likenesses, compare

Cues = dict[str, Array]

_FARTHEST = 6.0  # deviations; a likeness beyond this is no surer


@dataclass(frozen=True)
class Looks:
    """What the pages of a bundle look like, alone and beside each other."""

    mastheads: Array  # the log-odds of a front, from the network
    summaries: Array
    breaks: Array  # how far the size and the paper change just before each page
    likenesses: Likenesses

    @classmethod
    def of(cls, pages: Sequence[Evidence]) -> "Looks":
        summaries = np.stack([page.summary for page in pages]).astype(np.float32)
        mastheads = np.array([page.kinds[0] for page in pages])
        return cls(mastheads, summaries - summaries.mean(0), _breaks(np.stack([p.scan for p in pages])), compare(pages))


def first_cues(looks: Looks, classes: Array) -> Cues:
    """What can be said before any front but the first is known. `classes` scores each page as a front and a back."""
    count = len(classes)
    pages, (fronts, backs) = np.arange(count), classes.T
    ends = np.arange(count + 1)[:, None]
    lengths = np.arange(1, min(count, REACH) + 1)[None]
    starts, measured = ends - lengths, lengths < REACH
    alone = {
        "front": -np.ones(count),
        "masthead": looks.mastheads.clip(-5, 5) / 2,
        "masthead_beside_first": (looks.mastheads.clip(-5, 5) - looks.mastheads[0].clip(-5, 5)).clip(None, 0) / 2,
        "class": fronts.clip(-1, 1) * 3,
        "class_beside_first": (fronts / max(0.15, fronts[0])).clip(-1, 1),
        "back_before": np.roll(backs, 1).clip(-1, 1) * 3,
        "break": looks.breaks,
    }
    paired = {
        "one_page": -1.0 * (lengths == 1),
        "two_pages": -1.0 * (lengths == 2),
        "odd": -1.0 * (lengths % 2 * measured),
        "fours": -1.0 * (lengths % 4 > 0) * measured,
    }
    for name, likeness in _scales(looks.likenesses).items():
        alone[f"{name}_first"] = likeness.between(pages, pages * 0)
        paired[f"{name}_previous"] = likeness.between(ends, starts) * measured
    for name in ("top", "layout"):
        likeness = _scales(looks.likenesses)[name]
        paired[f"{name}_seconds"] = likeness.between(ends + 1, starts + 1) * measured * (lengths > 1)
        paired[f"{name}_backs"] = likeness.between(ends - 1, (starts - 1) % count) * measured * (ends < count)
    return {**_by_end(alone), **paired}


def later_cues(looks: Looks, chances: Array) -> Cues:
    """What the likely fronts and backs of a first decoding add."""
    alone = {}
    for name, likeness in _scales(looks.likenesses).items():
        alone[f"{name}_fronts"] = likeness.mean(chances) - likeness.mean(1 - chances, 1)
        alone[f"{name}_nearest_front"] = likeness.best(chances)
    for name in ("top", "layout"):
        likeness = _scales(looks.likenesses)[name]
        alone[f"{name}_all_backs"] = np.roll(likeness.mean(np.roll(chances, -1)), 1)
        alone[f"{name}_all_seconds"] = np.roll(likeness.mean(np.roll(chances, 1)), -1)
    return {**_by_end(alone), **_length_cues(chances)}


def scored(cues: Cues, weights: Mapping[str, float], nudges: Array) -> Array:
    return sum((weights[name] * cue for name, cue in cues.items()), np.append(nudges, 0)[:, None])


def _scales(likenesses: Likenesses) -> dict[str, Likeness]:
    if "scales" not in likenesses.__dict__:
        m = likenesses.masthead
        scales = {"masthead": Likeness(3 * m.values, m.others), "alike": Likeness(4 * likenesses.top.values, m.others)}
        for name, source in (
            ("own", m),
            ("top", likenesses.top),
            ("corner", likenesses.corner),
            ("layout", likenesses.layout),
        ):
            out = source.standing_out()
            scales[name] = Likeness(out.values.clip(-1, _FARTHEST) / 2, out.others)
        likenesses.__dict__["scales"] = scales
    return likenesses.__dict__["scales"]


def _by_end(cues: Cues) -> Cues:
    """The bundle's end is no page, so nothing speaks for or against it."""
    return {name: np.append(cue, 0)[:, None] for name, cue in cues.items()}


def _length_cues(chances: Array) -> Cues:
    """How a length compares with those of the bundle's other likely issues."""
    count = len(chances)
    fronts, lengths = np.append(chances, 1), np.arange(1, min(count, REACH) + 1)
    issues = np.zeros((count + 1, len(lengths)))  # the probability of each issue, were the fronts independent
    unbroken = fronts.copy()
    for length in lengths:
        issues[length:, length - 1] = unbroken[length:] * fronts[:-length]
        unbroken[length:] *= 1 - fronts[:-length]
    seen = issues.sum(0) - issues
    others = seen.sum(1, keepdims=True)
    odd, measured = lengths % 2, lengths < REACH
    apart = np.abs(np.log(lengths[:, None] / lengths))
    return {
        "same_length": np.log((seen + 0.3) / (others + 3) * 10) * measured,
        "near_length": np.log((seen @ np.exp(-(apart**2) / 0.5) + 0.3) / (others + 0.5)),
        "odd_among_even": np.log(((seen @ odd)[:, None] + 0.2) / (others + 1)) * odd * measured,
        "short": -np.log(count / fronts[:-1].sum() / lengths).clip(0)[None],
    }


def _breaks(scans: Array) -> Array:
    """Issues are often printed or scanned apart. Pages are compared two apart, since rectos and versos differ."""
    steps = np.zeros(len(scans))
    if len(scans) > 3:
        change = np.abs(scans[2:] - scans[:-2]).sum(1)
        steps[2:-1] = np.minimum(change[:-1], change[1:])
    return np.asarray(np.log1p(steps / (np.median(steps) * 2 + 0.01)).clip(0, 2))

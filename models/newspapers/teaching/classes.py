"""Fits the linear scores of a page as a front and as a back, by ridge regression."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...runtime import Array
from ..memory import Memory
from ..weighing import Splitter
from .corpus import CorpusTitle, IssueRun

RIDGE = 40.0  # on summaries of unit deviation, with each title weighing about five pages
_MOST_KEPT = 300  # fronts, and as many inner pages; every page of every bundle is compared with them
_OWN_WEIGHT = 30.0  # of a library's own title, beside 1 for one of those that the shipped weights come from


def spread_of(titles: Sequence[CorpusTitle]) -> Array:
    summaries = [page.evidence.summary for title in titles for issue in title.issues for page in issue]
    return np.asarray(np.std(summaries, 0, np.float32) + 0.05)


def examples(title: CorpusTitle, weight: float) -> tuple[Array, Array]:
    """A title's summaries and classes, less their means, scaled so that least squares weighs them rightly."""
    summaries = np.array([page.summary for page in IssueRun(title.name, title.issues).pages], np.float32)
    classes = np.array([(k == 0, k == len(issue) - 1) for issue in title.issues for k in range(len(issue))], np.float32)
    weights = np.sqrt(weight * np.where(classes.any(1), 1 / len(title.issues), 3 / len(classes)), dtype=np.float32)
    return (summaries - summaries.mean(0)) * weights[:, None], (classes - classes.mean(0)) * weights[:, None]


def moments(summaries: Array, classes: Array) -> Array:
    """What `solved` needs of some examples. Those of several titles add up."""
    return np.asarray(summaries.T @ np.hstack([summaries, classes]))


def solved(summed: Array, spread: Array) -> Array:
    return np.linalg.solve(summed[:, :-2] + np.diag(RIDGE * spread**2), summed[:, -2:])


def adapted(splitter: Splitter, titles: Sequence[CorpusTitle]) -> Splitter:
    """Corrects the classes where they are wrong on these titles, and leaves them alone elsewhere."""
    pairs = (examples(title, _OWN_WEIGHT) for title in titles)
    summed = np.asarray(sum(moments(summaries, classes - summaries @ splitter.classes) for summaries, classes in pairs))
    return replace(splitter, classes=splitter.classes + solved(summed, spread_of(titles)))


def remembered(titles: Sequence[CorpusTitle]) -> Memory:
    """Fronts from all through each title's run, and the inner pages that look most like one."""
    memory, share = Memory(), max(2, _MOST_KEPT // len(titles))
    for title in titles:
        fronts = [issue[0].evidence for issue in title.issues[:: math.ceil(len(title.issues) / share)]]
        inner = sorted((page.evidence for issue in title.issues for page in issue[1:]), key=lambda p: -p.kinds[0])
        memory += Memory(fronts, inner[:share])
    return memory

"""Fits the cues' weights. The class scores that they see come from other titles, as they will in a library."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from ....core.images import Picture
from ...runtime import Array
from ..cues import Cues, Looks, first_cues, scored
from ..drawn.periodical import Periodical
from ..drawn.stock import HEIGHT, WIDTH, Stock
from ..evidence import evidence_of
from ..weighing import Splitter
from .classes import examples, moments, solved, spread_of
from .corpus import Run, Sheet, Title, consecutive_runs
from .fitting import Lesson, fit_weights

DRAWN = "drawn "  # begins the names of drawn titles
DRAWN_TITLES, DRAWN_ISSUES, FIRST_SEED = 120, 4, 10_000  # the masthead head has seen none of these seeds
PENALTY = 0.003  # on the squared weights
_LONG_RUN = 5  # issues; shorter titles are left out together
_MIXED_RUNS = 30  # per long title, of issues picked at random, which brings more redesigns than neighbours do
_DRAWN_SHARE, _SHORT_SHARE = 0.9, 0.3  # the weight of a group, beside 1 for a long real title


def drawn_titles(stock: Stock) -> Iterator[Title]:
    for seed in range(FIRST_SEED, FIRST_SEED + DRAWN_TITLES):
        periodical = Periodical(stock, seed)
        issues = [periodical.issue(length) for length in periodical.lengths(DRAWN_ISSUES)]
        sheets = [[Sheet(evidence_of(Picture(page.pixels, WIDTH, HEIGHT))) for page in issue] for issue in issues]
        yield Title(f"{DRAWN}{seed}", sheets)


@dataclass(frozen=True)
class _Example:
    group: str
    looks: Looks
    fronts: tuple[int, ...]


class Trainer:
    """Titles fall into groups that are left out together: those whose names begin with one of `families`, and so on."""

    def __init__(self, titles: Sequence[Title], families: Sequence[str] = ()) -> None:
        self.groups = {title.name: _group(title, families) for title in titles}
        self._spread = spread_of(titles)
        self._moments: dict[str, Array] = {}
        for title in titles:
            weight = 0.15 if title.name.startswith(DRAWN) else 1 if len(title.issues) > 1 else 0.5
            group = self.groups[title.name]
            self._moments[group] = moments(*examples(title, weight)) + self._moments.get(group, 0)
        runs = (run for title in titles for run in _runs(title))
        self._examples = [_Example(self.groups[run.title], Looks.of(run.pages), run.fronts) for run in runs]

    def fit(self, left_out: str | None = None) -> Splitter:
        """On every group but one."""
        groups = [group for group in self._moments if group != left_out]
        everything = np.sum([self._moments[group] for group in groups], 0)
        classes = {group: solved(everything - self._moments[group], self._spread) for group in groups}
        used = [example for example in self._examples if example.group in groups]
        firsts = [first_cues(e.looks, e.looks.summaries @ classes[e.group]) for e in used]
        first = _fitted(used, firsts, dict.fromkeys(firsts[0], 0.5))
        later = [Splitter(classes[e.group], first, {}).cues(e.looks, np.zeros(len(e.looks.mastheads))) for e in used]
        return Splitter(solved(everything, self._spread), first, _fitted(used, later, first))


def _fitted(used: Sequence[_Example], cues: Sequence[Cues], rough: Mapping[str, float]) -> dict[str, float]:
    """`rough` weights pick the pages that rival the true fronts."""
    sizes = Counter(example.group for example in used)
    lessons = []
    for example, its in zip(used, cues, strict=True):
        alone = {name: cue for name, cue in its.items() if name in rough and cue.shape[0] > 1 == cue.shape[1]}
        appeal = scored(alone, rough, np.zeros(len(example.looks.mastheads)))[:-1, 0]
        share = _DRAWN_SHARE if example.group.startswith(DRAWN) else _SHORT_SHARE if not example.group else 1
        lessons.append(Lesson.of(its, example.fronts, appeal, share / sizes[example.group]))
    return dict(zip(cues[0], fit_weights(lessons, PENALTY).tolist(), strict=True))


def _group(title: Title, families: Sequence[str]) -> str:
    if title.name.startswith(DRAWN):
        return f"{DRAWN}{int(title.name.removeprefix(DRAWN)) % 3}"
    own = title.name if len(title.issues) >= _LONG_RUN else ""
    return next((family for family in families if title.name.startswith(family)), own)


def _runs(title: Title) -> Iterator[Run]:
    random, issues = Random(title.name), title.issues
    if len(issues) < _LONG_RUN:
        yield Run(title.name, issues)
        if len(issues) > 1:
            yield Run(title.name, issues[random.randint(0, 1) :][: random.choice((1, 2, 2))])
        return
    yield from consecutive_runs(title)
    for _ in range(_MIXED_RUNS):
        places = sorted(random.sample(range(len(issues)), random.choice((1, 2, 2, 3, 3, 4, 5))))
        picked = [issues[place] for place in places[:: random.choice((1, -1))]]
        if random.random() < 0.1 and len(picked[0]) > 2:
            picked[0] = [picked[0][0], *picked[0][2:]]  # a page is missing
        yield Run(title.name, picked)

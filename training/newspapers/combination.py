"""Fits the cues' weights. The class scores that they see come from other titles, as they will in a library."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from folioline.models.newspapers.cues import Cues, Looks, first_cues
from folioline.models.newspapers.evidence import evidence_of
from folioline.models.newspapers.teaching.classes import examples, moments, solved, spread_of
from folioline.models.newspapers.teaching.corpus import CorpusPage, CorpusTitle, IssueRun, consecutive_runs
from folioline.models.newspapers.weighing import Splitter
from folioline.models.runtime import Array

from .fitting import Lesson, fit_weights
from .synthetic.materials import Materials
from .synthetic.periodical import Periodical

SYNTHETIC_PREFIX = "drawn "  # begins the names of synthetic titles, which seed their runs
SYNTHETIC_TITLES = 120
SYNTHETIC_ISSUES = 4  # of each
FIRST_SEED = 10_000  # the masthead head has seen none from here on
SHARPNESS = 1.25  # multiplies the final weights; without it, left-out bundles that were 95% right seemed 90% sure
_LONG_RUN = 5  # issues; shorter titles are left out together
_MIXED_RUNS = 30  # per long title, of issues picked at random, which brings more redesigns than neighbours do
_SUPPLEMENTS = 0.15  # share of those runs that get one
_SYNTHETIC_SHARE = 1.5  # the weight of a group of synthetic titles, beside 1 for a long real title
_SHORT_SHARE = 0.3  # that of the short real titles together


def synthetic_titles(materials: Materials, count: int = SYNTHETIC_TITLES) -> Iterator[CorpusTitle]:
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        periodical = Periodical(materials, seed)
        issues = [periodical.issue(length) for length in periodical.lengths(SYNTHETIC_ISSUES)]
        corpus_pages = [[CorpusPage(evidence_of(page.pixels)) for page in issue] for issue in issues]
        yield CorpusTitle(f"{SYNTHETIC_PREFIX}{seed}", corpus_pages)


@dataclass(frozen=True)
class _Example:
    group: str
    looks: Looks
    fronts: tuple[int, ...]


class Trainer:
    """Titles fall into groups that are left out together: those whose names begin with one of `families`, and so on."""

    def __init__(self, titles: Sequence[CorpusTitle], families: Sequence[str] = ()) -> None:
        self.groups = {title.name: _group(title, families) for title in titles}
        self._spread = spread_of(titles)
        self._moments: dict[str, Array] = {}
        for title in titles:
            weight = 0.15 if title.name.startswith(SYNTHETIC_PREFIX) else 1 if len(title.issues) > 1 else 0.5
            group = self.groups[title.name]
            self._moments[group] = moments(*examples(title, weight)) + self._moments.get(group, 0)
        synthetic = [title for title in titles if title.name.startswith(SYNTHETIC_PREFIX)]
        runs = (run for title in titles for run in _runs(title, [other for other in synthetic if other is not title]))
        self._examples = [_Example(self.groups[run.title], Looks.of(run.pages), run.fronts) for run in runs]

    def fit(self, left_out: str | None = None) -> Splitter:
        """On every group but one."""
        groups = [group for group in self._moments if group != left_out]
        everything = np.sum([self._moments[group] for group in groups], 0)
        classes = {group: solved(everything - self._moments[group], self._spread) for group in groups}
        used = [example for example in self._examples if example.group in groups]
        firsts = [first_cues(e.looks, classes[e.group]) for e in used]
        first = _fitted(used, firsts, firsts)
        later = [Splitter(classes[e.group], first, {}).cues(e.looks, np.zeros(len(e.looks.mastheads))) for e in used]
        final = {name: SHARPNESS * weight for name, weight in _fitted(used, later, firsts).items()}
        return Splitter(solved(everything, self._spread), first, final)


def _fitted(used: Sequence[_Example], cues: Sequence[Cues], firsts: Sequence[Cues]) -> dict[str, float]:
    """The first cues that need no other front pick the pages that rival the true fronts."""
    sizes = Counter(example.group for example in used)
    lessons = []
    for example, its, first in zip(used, cues, firsts, strict=True):
        appeal = np.sum([cue[:-1, 0] for cue in first.values() if cue.shape[0] > 1 == cue.shape[1]], 0)
        share = (
            _SYNTHETIC_SHARE if example.group.startswith(SYNTHETIC_PREFIX) else _SHORT_SHARE if not example.group else 1
        )
        lessons.append(Lesson.of(its, example.fronts, appeal, share / sizes[example.group]))
    return dict(zip(cues[0], fit_weights(lessons).tolist(), strict=True))


def _group(title: CorpusTitle, families: Sequence[str]) -> str:
    if title.name.startswith(SYNTHETIC_PREFIX):
        return f"{SYNTHETIC_PREFIX}{int(title.name.removeprefix(SYNTHETIC_PREFIX)) % 3}"
    own = title.name if len(title.issues) >= _LONG_RUN else ""
    return next((family for family in families if title.name.startswith(family)), own)


def _runs(title: CorpusTitle, strangers: Sequence[CorpusTitle]) -> Iterator[IssueRun]:
    random, issues = Random(title.name), title.issues
    yield from consecutive_runs(title) if len(issues) >= _LONG_RUN else [IssueRun(title.name, issues)]
    for _ in range(_MIXED_RUNS if len(issues) >= _LONG_RUN else 2 * (len(issues) > 1)):
        places = sorted(random.sample(range(len(issues)), min(len(issues), random.choice((1, 2, 2, 3, 3, 4, 5)))))
        picked = [issues[place] for place in places[:: random.choice((1, -1))]]
        yield IssueRun(title.name, _upset(picked, random.choice(strangers), random))


def _upset(issues: list[Sequence[CorpusPage]], stranger: CorpusTitle, random: Random) -> list[Sequence[CorpusPage]]:
    """Now and then an issue lacks a page, is a single leaf, or has a supplement with a masthead of its own."""
    place, mishap = random.randrange(len(issues)), random.random()
    issue = issues[place]
    if mishap < 0.1 and len(issue) > 2:
        issues[place] = [issue[0], *issue[2:]]
    elif mishap < 0.2 and len(issue) > 2:
        issues[place] = [issue[0], issue[-1]]
    elif mishap < 0.2 + _SUPPLEMENTS:
        for each, leaves in zip({place, random.randrange(len(issues))}, stranger.issues, strict=False):
            at = random.choice((len(issues[each]), max(2, len(issues[each]) // 4 * 2)))
            issues[each] = [*issues[each][:at], *leaves[: random.choice((2, 4))], *issues[each][at:]]
    return issues

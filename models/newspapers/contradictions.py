"""Tests a split against what was read. The decoder's confidence covers only the mistakes that it was trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from statistics import median

import numpy as np

from ...core.dates import steps_between
from ..runtime import Array
from .cues import Looks
from .dating.calendar import printed_date
from .dating.fronts import Heading
from .doubts import ALIKE_MASTHEADS, Doubt
from .numbering import UNCOUNTED_PAGES, Numbering
from .reading import bears_name

_FRONT_LIKE = 0.5  # log-odds of a front by looks alone
_VERY_FRONT_LIKE = 2.0  # which one real inner page in a hundred reaches
_LIKE_INNER_PAGE = 0.5  # on the scale of the cue "top"; real redesigns stay under 0.1
_KNOWN_PAGE = 3.0  # log-odds from a person's word on pages like it
_LONG = 1.45  # times the other issues' usual length: two issues less a leaf, if they have four pages each
_TWICE = 1.7  # times the longest other issue, where a title's lengths vary
_ODD_AND_LONG = 1.25  # times the shortest issue with an even number of pages
_MOSTLY_EVEN = 5  # a title has even issues if at most one in so many is odd
_OTHER_STYLE = 0.2  # real redesigns left the inner pages within 0.19; other real titles are nearly all beyond 0.22
_FOREIGN_STYLE = 0.3
_SHORT = 0.5  # times that length
_LONG_STEP = 1.5  # times the shortest step between two issues' dates


@dataclass(frozen=True)
class ProposedSplit:
    """Pages count from 0."""

    fronts: Sequence[int]
    looks: Looks
    numbering: Numbering
    heading: Callable[[int], Heading | None]
    close_heading: Callable[[int], Heading | None]  # by a slower engine, if there is one
    same_print: Callable[[int, int], bool]
    remembered: Array  # log-odds from people's word on this and earlier bundles
    counted: bool  # the stated count agrees
    names: Sequence[str]  # the title's

    @cached_property
    def issues(self) -> list[range]:
        return [range(*span) for span in pairwise([*self.fronts, self.numbering.pages])]

    def usual_length(self, issue: range) -> float:
        """That of the others; 0 where there are none."""
        return median([len(other) for other in self.issues if other != issue] or [0])

    def unvouched(self, issue: range) -> bool:
        return not self.numbering.vouches_for(issue.start, issue.stop)

    def style_distance(self, one: range, other: range) -> float:
        these, those = (self.looks.styles[pages[1:] or pages].mean(0) for pages in (one, other))
        return float(np.sqrt(np.mean((these - those) ** 2)))

    def is_supplement(self, page: int) -> bool:
        heading = self.heading(page)
        return bool(heading and heading.masthead.supplement)


def contradictions(split: ProposedSplit) -> Iterator[Doubt]:
    for check in (_restarts, _changed_dates, _other_titles, _supplements, _doubled):
        yield from check(split)
    if not split.counted:  # a count that agrees leaves no room for an issue that was overlooked
        yield from _long_issues(split)
        yield from _front_like_pages(split)


def _restarts(split: ProposedSplit) -> Iterator[Doubt]:
    starts = [(run, issue) for run in split.numbering.restarts for issue in split.issues if run.first in issue]
    for run, issue in starts:
        is_first = not any(issue.start <= other.last < run.first for other in split.numbering.runs)
        lag = run.origin - issue.start
        is_habit = is_first and sum(other.origin - its.start == lag for other, its in starts) > 1
        begins = range(max(issue.start + 1, run.origin - UNCOUNTED_PAGES), run.origin + 1)[::-1]
        if lag < 0:
            yield Doubt("By its page numbers, an issue lacks its first pages.", [issue.start])
        elif not (is_habit or (is_first and lag <= UNCOUNTED_PAGES) or any(map(split.is_supplement, begins))):
            yield Doubt("The page numbers start again inside an issue.", [min(run.origin + 2, run.first), run.origin])


def _changed_dates(split: ProposedSplit) -> Iterator[Doubt]:
    for before, after in split.numbering.changes:
        if not any(before < front <= after for front in split.fronts):
            yield Doubt("The date in the running heads changes inside an issue.", [after])


def _other_titles(split: ProposedSplit) -> Iterator[Doubt]:
    """A new masthead is a redesign if it bears the title's name, or if nothing speaks against that."""
    same, top = (split.looks.likenesses[name] for name in ("same_masthead", "top"))
    is_front = 1.0 * np.isin(np.arange(split.numbering.pages), split.fronts)
    like_inner_page = top.best(1 - is_front) - top.best(is_front)
    for place, issue in enumerate(split.issues[1:], 1):
        front, earlier = issue.start, np.array(split.fronts[:place])
        is_alike = same.between(np.full(place, front), earlier).max() >= ALIKE_MASTHEADS
        if is_alike or split.remembered[front] > _KNOWN_PAGE or _is_named(split, place, split.heading):
            continue
        names = [heading and heading.name for heading in map(split.heading, split.fronts[place - 1 : place + 1])]
        has_other_style = min(split.style_distance(issue, other) for other in split.issues[:place]) > _OTHER_STYLE
        is_suspect = all(names) or has_other_style or split.looks.mastheads[front] < 0
        if like_inner_page[front] > _LIKE_INNER_PAGE or (
            is_suspect and not _is_named(split, place, split.close_heading)
        ):
            yield Doubt("A front is unlike those before it, and may be another title's or no front at all.", [front])


def _is_named(split: ProposedSplit, place: int, read: Callable[[int], Heading | None]) -> bool:
    """Whether this issue's front bears the name of the first, or of one just before it."""
    heading, others = read(split.fronts[place]), map(read, {0, *split.fronts[:place][-2:]})
    return bool(heading and bears_name(heading, list(filter(None, others)), split.names))


def _supplements(split: ProposedSplit) -> Iterator[Doubt]:
    """One under the title's own masthead passes for a short issue."""
    for before, issue in pairwise(split.issues):
        is_short = len(issue) <= _SHORT * len(before) and split.remembered[issue.start] < _KNOWN_PAGE
        if is_short and split.is_supplement(issue.start) and not split.is_supplement(before.start):
            yield Doubt("A front calls itself a supplement.", [issue.start])


def _doubled(split: ProposedSplit) -> Iterator[Doubt]:
    """Editions may share inner pages, but not their front too. A page with little print matches none."""
    for one, other in combinations(split.issues, 2):
        inner = (split.same_print(one[at], other[at]) for at in {len(one) // 2, len(one) // 4, len(one) - 1} - {0})
        if len(one) == len(other) and (len(one) == 1 or any(inner)) and split.same_print(one.start, other.start):
            yield Doubt("An issue was scanned twice.", [other.start, one.start])


def _long_issues(split: ProposedSplit) -> Iterator[Doubt]:
    """Unless its page numbers vouch for it, a long issue may be two, of which the second lacks its first leaf."""
    lengths = [len(issue) for issue in split.issues]
    even = [length for length in lengths if length % 2 == 0]
    is_mostly_even = len(lengths) - len(even) <= max(1, len(lengths) // _MOSTLY_EVEN)
    for place, issue in enumerate(split.issues):
        others, usual = lengths[:place] + lengths[place + 1 :], split.usual_length(issue)
        is_odd = is_mostly_even and len(issue) % 2 and len(issue) > _ODD_AND_LONG * min(even, default=2)
        if (
            not split.unvouched(issue)
            or not (is_odd or 0 < usual < len(issue))
            or (jumps := _jumps(split, place, split.heading)) is False
        ):
            continue
        is_long = len(issue) >= (_LONG if len(set(others)) == 1 else _TWICE) * max(others, default=len(issue))
        if jumps:
            yield Doubt("An issue is long, and the one that should follow it is missing.", [issue.start])
        elif (is_odd or is_long) and _jumps(split, place, split.close_heading) is not False:
            odd = "A long issue with an odd number of pages may be two, of which the second lacks its front."
            yield Doubt(
                odd if is_odd else "An issue is so much longer than the others that it may be two.", [issue.start]
            )


def _jumps(split: ProposedSplit, place: int, heading: Callable[[int], Heading | None]) -> bool | None:
    """Whether an issue is missing after this one. None where the mastheads do not tell."""
    if place + 1 == len(split.fronts):
        return None
    this, following = (heading(front) for front in split.fronts[place : place + 2])
    if this and following and this.masthead.number and (following.masthead.number or 0) > this.masthead.number:
        return following.masthead.number != this.masthead.number + 1
    if not (step := _step(this, following)):
        return None
    near = split.fronts[max(0, place - 2) : place + 4]
    steps = [other for pair in pairwise(map(heading, near)) if (other := _step(*pair))]
    return step > _LONG_STEP * min(steps) if len(steps) > 1 else None


def _step(*fronts: Heading | None) -> int | None:
    """In days or months, if the second is later."""
    one, other = (front and front.masthead.dateline and printed_date(front.masthead.dateline) for front in fronts)
    return max(0, steps_between(one, other)) or None if one and other and len(one) == len(other) > len("1962") else None


def _front_like_pages(split: ProposedSplit) -> Iterator[Doubt]:
    """The decoder takes another title's issue for a supplement, which it is only if it says so."""
    for issue in (issue for issue in split.issues if len(issue) > split.usual_length(issue)):
        for page in issue[2:-2]:
            if split.looks.mastheads[page] < _FRONT_LIKE or split.numbering.runs_through(page):
                continue
            change = split.style_distance(range(issue.start, page), range(page, issue.stop))
            is_strange = change > (_OTHER_STYLE if split.looks.mastheads[page] > _VERY_FRONT_LIKE else _FOREIGN_STYLE)
            if is_strange and split.remembered[page] > -_KNOWN_PAGE and not split.is_supplement(page):
                yield Doubt("A page inside an issue looks like the front of another title or of a supplement.", [page])

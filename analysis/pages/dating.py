"""Dates a bundle's issues and finds their supplements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from ...core.batches import BatchFacts
from ...core.results.pages import Issue
from ...core.settings.lines import Line, Weekday
from ...models.pages.dating.calendar import Schedule
from ...models.pages.dating.fronts import READING_SIZE, Masthead, read_masthead
from ...models.pages.dating.issues import dated
from ...models.pages.evidence import Evidence
from ..text import engine_for
from .scans import Scans

_SUPPLEMENT_ODDS = -1.0  # log-odds of a front, from which an inner page is read for the word "supplement"
_MOST_SUPPLEMENTS = 3  # pages read in an issue


def masthead_of(scans: Scans, index: int) -> Masthead | None:
    """None where the page's pictures are gone. Raises Unavailable where no engine can be had."""
    engine, pixels = engine_for(scans.settings, scans.language), scans.view(index, READING_SIZE)
    return None if pixels is None else read_masthead(engine, pixels)


def date_issues(
    issues: Sequence[Issue],
    pages: Mapping[int, Evidence],
    masthead: Callable[[int], Masthead | None],
    facts: BatchFacts,
    line: Line | None,
) -> list[Issue]:
    """Pages go by index from 0. What a person has said of an issue stands, and guides its neighbours."""
    weekdays = tuple(get_args(Weekday).index(day) for day in (line.weekdays if line else ()))
    fronts = [masthead(issue.front - 1) or Masthead() for issue in issues]
    filled = dated(issues, fronts, Schedule(facts.first_date, facts.last_date, weekdays))
    return [replace(issue, supplements=_supplements(issue, pages, masthead)) for issue in filled]


def _supplements(
    issue: Issue, pages: Mapping[int, Evidence], masthead: Callable[[int], Masthead | None]
) -> tuple[int, ...]:
    """Inner pages that look like a front and call themselves a supplement."""
    odds = {index: pages[index].kinds[0] for index in range(issue.front + 1, issue.last_page) if index in pages}
    likeliest = sorted((index for index in odds if odds[index] > _SUPPLEMENT_ODDS), key=lambda index: -odds[index])
    return tuple(sorted(i + 1 for i in likeliest[:_MOST_SUPPLEMENTS] if (found := masthead(i)) and found.supplement))

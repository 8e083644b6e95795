"""Dates a bundle's issues and finds their supplements."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core.batches import BatchFacts
from ...core.results.newspapers import Issue
from ...core.settings import Settings
from ...core.settings.titles import weekday_numbers
from ...models.newspapers.dating.calendar import Publication
from ...models.newspapers.dating.fronts import Masthead
from ...models.newspapers.dating.issues import dated
from ...models.newspapers.evidence import Evidence
from .pictures import BundlePictures

_SUPPLEMENT_ODDS = -1.0  # log-odds of a front, from which an inner page is read for the word "supplement"
_MOST_SUPPLEMENTS = 3  # pages read in an issue


def date_issues(
    issues: Sequence[Issue], mastheads: Sequence[Masthead | None], facts: BatchFacts, settings: Settings, line: str
) -> list[Issue]:
    sources = settings.title(facts.title, line), settings.lines.get(line)
    weekdays = next((source.weekdays for source in sources if source and source.weekdays), ())
    publication = Publication(facts.first_date, facts.last_date, weekday_numbers(weekdays))
    return dated(issues, [masthead or Masthead() for masthead in mastheads], publication)


def with_supplements(issue: Issue, pages: Mapping[int, Evidence], pictures: BundlePictures) -> Issue:
    """They are the inner pages that look like a front and call themselves one. `pages` go by index from 0."""
    odds = {index: pages[index].kinds[0] for index in range(issue.front + 1, issue.last_page) if index in pages}
    likeliest = sorted((index for index in odds if odds[index] > _SUPPLEMENT_ODDS), key=lambda index: -odds[index])
    headings = {index + 1: pictures.heading(index) for index in sorted(likeliest[:_MOST_SUPPLEMENTS])}
    return replace(issue, supplements=tuple(page for page, top in headings.items() if top and top.masthead.supplement))

"""Dates a bundle's issues and finds their supplements."""

from collections.abc import Callable, Collection, Sequence

from ...core.results.newspapers import DateDoubt, Issue, MastheadValues
from ...core.settings.titles import weekday_numbers
from ...models.newspapers.dating.calendar import Publication
from ...models.newspapers.dating.doubts import date_doubts
from ...models.newspapers.dating.fronts import Masthead
from ...models.newspapers.dating.issues import dated
from ...models.newspapers.dating.names import supplement_name
from ...store.newspapers.titles import is_mostly_dated, keys_of
from ...store.store import Store
from ...store.tables import Batch, Page
from .pictures import BundlePictures
from .seen import SeenBundle

_SUPPLEMENT_ODDS = -1.0  # log-odds of a front, from which an inner page is read for the word "supplement"
_MOST_SUPPLEMENTS = 3  # pages read in an issue


def date_issues(
    issues: Sequence[Issue],
    bundle: SeenBundle,
    masthead: Callable[[int], Masthead | None] | None = None,
    accepted: Collection[int] = (),
) -> list[Issue]:
    """`masthead` gives that of a page, from 0, in place of reading it. The `accepted` fronts keep what they have."""
    facts, settings = bundle.facts, bundle.pictures.settings
    title, line = settings.title(facts.title, bundle.line), settings.lines.get(bundle.line)
    weekdays = next((source.weekdays for source in (title, line) if source and source.weekdays), ())
    editions = title.editions if title else ()
    publication = Publication(facts.first_date, facts.last_date, weekday_numbers(weekdays), editions)
    mastheads = [(masthead or bundle.pictures.masthead)(issue.front - 1) or Masthead() for issue in issues]
    return dated(issues, mastheads, publication, accepted)


def with_supplements(issue: Issue, bundle: SeenBundle) -> Issue:
    """They are the inner pages that look like a front and call themselves one."""
    odds = {index: bundle.pages[index].kinds[0] for index in range(issue.front, issue.last_page)}
    likeliest = sorted((index for index in odds if odds[index] > _SUPPLEMENT_ODDS), key=lambda index: -odds[index])
    named = {}
    for index in likeliest[:_MOST_SUPPLEMENTS]:
        if (top := bundle.pictures.heading(index)) and top.masthead.supplement:
            front = bundle.pictures.heading(issue.front - 1)
            named[index + 1] = supplement_name(top.masthead.lines, front.masthead.lines if front else ())
    return issue.with_supplements(named)


def masthead_values(store: Store, batch: Batch, pages: Sequence[Page], index: int) -> MastheadValues:
    """Of one page by itself, from 0."""
    masthead = BundlePictures.of_batch(store, batch, pages).masthead(index) or Masthead()
    title = store.settings.title(batch.facts.title, batch.line)
    [issue] = dated([Issue(1, 1, 1)], [masthead], Publication(editions=title.editions if title else ()))
    name = (
        supplement_name(masthead.lines, [title.name if title else batch.facts.title or ""])
        if masthead.supplement
        else None
    )
    return MastheadValues(issue.date, issue.number, issue.edition, name)


def doubts_about(store: Store, issues: Sequence[Issue], bundle: SeenBundle) -> list[DateDoubt]:
    """Bundles that name no title may be of any, so the others of their line say nothing about them."""
    stated = bundle.facts.title
    with store.read() as session:
        keys = (
            keys_of(session, store.settings, stated, bundle.line)
            if stated or store.settings.title(None, bundle.line)
            else []
        )
        return date_doubts(issues, title_is_dated=is_mostly_dated(session, keys, but_for=bundle.batch_id))

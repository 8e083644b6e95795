"""Makes packages of a bundle's issues, under the name that their title had on the day."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..core.dates import day_of
from ..core.editions import edition_order
from ..core.folders import page_key
from ..core.results.newspapers import Issue
from ..core.settings import Settings
from ..store.tables import Batch, Page
from .package import Leaf, Package, PackedIssue, slug

type IssuePages = tuple[Issue, Sequence[Page]]


def issue_folder(settings: Settings, batch: Batch, issue: Issue) -> str:
    """The batch's id and the front's page number keep twins apart, and outlast corrections to other issues."""
    return f"{slug(_title_on(settings, batch, issue.date))}_{issue.date or 'undated'}_{batch.uid}-{issue.front:04}"


def issue_packages(
    settings: Settings,
    batch: Batch,
    bundle: Package,
    parts: Sequence[IssuePages],
    leaves: Mapping[int, Leaf],
    *,
    whole: bool,
) -> list[Package]:
    """One for each issue, or with `whole` one for all. `leaves` go by page id."""
    title = settings.title(batch.facts.title, batch.line)
    if title:
        bundle = replace(bundle, record_id=bundle.record_id or title.record_id)
    dates = [issue.date for issue, _ in parts]

    def order(place: int) -> int:
        issue = parts[place][0]
        earlier = dates[:place].count(issue.date) if issue.date and day_of(issue.date) else 0
        return edition_order(issue.edition, title.editions if title else (), earlier)

    def package(places: Sequence[int], name: str) -> Package:
        numbers = {page.id: n for n, page in enumerate((page for place in places for page in parts[place][1]), 1)}
        return replace(
            bundle,
            name=name,
            title=_title_on(settings, batch, dates[places[0]]),
            leaves=tuple(replace(leaves[page_id], number=number) for page_id, number in numbers.items()),
            issues=tuple(_packed(*parts[place], numbers, order(place)) for place in places),
        )

    if whole:
        return [package(range(len(parts)), bundle.name)]
    return [package([place], issue_folder(settings, batch, issue)) for place, (issue, _) in enumerate(parts)]


def _title_on(settings: Settings, batch: Batch, date: str | None) -> str:
    if title := settings.title(batch.facts.title, batch.line):
        return title.name_on(date)
    return batch.facts.title or (page_key(batch.name) if batch.single_file else batch.name)


def _packed(issue: Issue, pages: Sequence[Page], numbers: Mapping[int, int], order: int) -> PackedIssue:
    """`numbers` leads from a page's id to its number in the package."""
    spans = pairwise([*issue.supplements, issue.last_page + 1])
    held = [tuple(numbers[page.id] for page in pages if page.number in range(*span)) for span in spans]
    supplements = {leaves: name for leaves, name in zip(held, issue.named_supplements.values(), strict=True) if leaves}
    return PackedIssue(
        leaves=tuple(numbers[page.id] for page in pages),
        date=issue.date,
        date_inferred=issue.date_source == "inferred",
        number=issue.number,
        supplements=tuple(supplements),
        supplement_names=tuple(supplements.values()),
        edition=issue.edition,
        edition_order=order,
    )

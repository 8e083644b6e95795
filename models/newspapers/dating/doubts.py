"""When a bundle's dates must not pass unseen."""

from collections.abc import Sequence
from itertools import pairwise

from ....core.dates import precedes
from ....core.results.newspapers import DateDoubt, Issue, repeats


def date_doubts(issues: Sequence[Issue], *, title_is_dated: bool = False) -> list[DateDoubt]:
    """`title_is_dated` says that the issues of the title's other bundles have dates."""
    dated = [issue for issue in issues if issue.date]
    doubts = [
        DateDoubt(f"The issue at page {issue.front} has no date, though others of its title have one.", issue.front)
        for issue in issues
        if (dated or title_is_dated) and not issue.date and issue.date_source != "person"
    ]
    for place, (before, issue) in enumerate(pairwise(dated)):
        if twin := next((other for other in dated[:place] if repeats(other, issue) and not issue.duplicate), None):
            doubts.append(DateDoubt(f"The issue at page {issue.front} repeats that at page {twin.front}.", issue.front))
        elif precedes(issue.date or "", before.date or ""):
            reason = f"The issue at page {issue.front} is dated {issue.date}, but follows that of {before.date}."
            doubts.append(DateDoubt(reason, issue.front))
    return doubts

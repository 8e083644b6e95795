"""When a split must not pass unseen, and which pages to show."""

from collections.abc import Sequence

import numpy as np

from ..runtime import Array
from .decoder import Decoded

_DOUBT = 0.01  # the probability of being wrong from which a page is doubtful
_LEAST_SUPPORT = 0.01  # the probability of the stated count, from the pages alone, under which it is questioned
_NAMED_PAGES = 8


def doubtful_pages(decoded: Decoded) -> list[int]:
    """The most doubtful first."""
    doubt = np.abs(np.isin(np.arange(len(decoded.chances)), decoded.fronts) - decoded.chances)
    order = np.argsort(-doubt, kind="stable")
    return [int(page) for page in order if doubt[page] > _DOUBT and page]


def reasons(decoded: Decoded, numbers: Array, count: int | None, least_confidence: float) -> list[str]:
    """`numbers` gives each decoded page's number in the bundle."""
    found = []
    if count is not None and len(decoded.fronts) != count:
        found.append(f"The count says {_issues(count)}, but the pages show {len(decoded.fronts)}.")
    elif count is not None and decoded.support < _LEAST_SUPPORT:
        found.append(f"The pages hardly bear out the count of {_issues(count)}.")
    if decoded.probability < least_confidence or least_confidence == 1:
        pages = sorted(numbers[doubtful_pages(decoded)[:_NAMED_PAGES]].tolist())
        found.append(f"The split is {int(decoded.probability * 100)}% sure.{_look_at(pages)}")
    if count is None and (merged := _lost_front(decoded)) is not None:
        found.append(f"The issue at page {numbers[merged]} has an odd number of pages and may hide a missing front.")
    return found


def _lost_front(decoded: Decoded) -> int | None:
    """Two even issues whose second front is missing make one long odd issue, and nothing else shows it."""
    lengths = np.diff([*decoded.fronts, len(decoded.chances)])
    odd = np.flatnonzero(lengths % 2)
    if len(odd) > max(1, len(lengths) // 5):
        return None
    shortest_two = 2 * min(lengths[lengths % 2 == 0], default=2) - 1
    return next((decoded.fronts[issue] for issue in odd if lengths[issue] >= shortest_two), None)


def _issues(count: int) -> str:
    return "1 issue" if count == 1 else f"{count} issues"


def _look_at(pages: Sequence[int]) -> str:
    return f" Look at page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}." if pages else ""

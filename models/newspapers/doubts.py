"""When a split must not pass unseen, and which pages to show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime import Array
from .cues import Looks
from .decoder import Decoded

_DOUBT = 0.01  # the probability of being wrong from which a page is doubtful
_LEAST_SUPPORT = 0.05  # the probability of the stated count, from the pages alone, under which it is questioned
ALIKE_MASTHEADS = 0.6  # on the scale of the cue "same_masthead", which inner pages hardly ever reach
_NAMED_PAGES = 8  # in a reason


@dataclass(frozen=True)
class Doubt:
    reason: str
    pages: Sequence[int] = ()  # places among the decoded pages, the most doubtful first

    def told(self, numbers: Array) -> str:
        """`numbers` gives each decoded page's number in the bundle."""
        named = sorted(numbers[list(self.pages[:_NAMED_PAGES])].tolist())
        return self.reason + (f" Look at page{'s' * (len(named) > 1)} {', '.join(map(str, named))}." if named else "")


def merged(doubts: Sequence[Doubt]) -> list[Doubt]:
    """One for each reason."""
    reasons = dict.fromkeys(doubt.reason for doubt in doubts)
    pages = {reason: [page for doubt in doubts if doubt.reason == reason for page in doubt.pages] for reason in reasons}
    return [Doubt(reason, list(dict.fromkeys(pages[reason]))) for reason in reasons]


def doubtful_pages(decoded: Decoded) -> list[int]:
    """The most doubtful first."""
    doubt = np.abs(np.isin(np.arange(len(decoded.chances)), decoded.fronts) - decoded.chances)
    return [int(page) for page in np.argsort(-doubt, kind="stable") if doubt[page] > _DOUBT and page]


def find_doubts(
    decoded: Decoded, looks: Looks, count: int | None, named: Sequence[int], least_confidence: float
) -> Iterator[Doubt]:
    """`named` are the pages on which the title's name was read."""
    counted = len(decoded.fronts) == count
    stated = "1 issue" if count == 1 else f"{count} issues"
    if count and not counted:
        yield Doubt(f"The count says {stated}, but the pages show {len(decoded.fronts)}.")
    elif count and decoded.support < _LEAST_SUPPORT:
        weakest = sorted(decoded.fronts[1:], key=lambda front: decoded.unprompted[front])[:1]
        yield Doubt(f"The pages hardly bear out the count of {stated}.", weakest)
    if decoded.probability < least_confidence or least_confidence == 1:
        yield Doubt(f"The split is {int(decoded.probability * 100)}% sure.", doubtful_pages(decoded))
    if not counted and (unchosen := [page for page in named if page not in decoded.fronts]):
        yield Doubt("A page bears the title's name, but was not taken for a front.", unchosen)
    if strange := _strange_fronts(decoded, looks):
        yield Doubt("A front is unlike the one before it, and a page may be missing beside it.", strange)


def _strange_fronts(decoded: Decoded, looks: Looks) -> list[int]:
    """Where a front is missing, the back before it or the page after it takes its place, next to an odd issue."""
    fronts = np.array(decoded.fronts)
    odd = np.diff([*fronts, len(decoded.chances)]) % 2 == 1
    same = looks.likenesses["same_masthead"]
    unlike = (
        np.maximum(same.between(fronts[1:], fronts[:-1]), same.between(fronts[1:], 0 * fronts[1:])) < ALIKE_MASTHEADS
    )
    return [int(front) for front in fronts[1:][unlike & (odd[:-1] | odd[1:])]]

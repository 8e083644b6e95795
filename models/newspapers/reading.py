"""Reading as a cue: what the top of a doubtful page says, beside what sure fronts say."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from .dating.calendar import printed_date
from .dating.fronts import Heading
from .dating.names import letters_of

# Log-odds that a doubtful page is a front. Set by judgement, and checked on 190 pages read in real bundles.
NAMED_ODDS = 3.0  # it bears the title's name in large type
UNNAMED_ODDS = -1.5  # it does not bear it at all
NEW_ISSUE_ODDS = 2.0  # its date or number differs from that of the front before
SAME_ISSUE_ODDS = -4.0  # or is the same
INNER_PAGE_ODDS = -3.0  # it has a page number above 1, or calls itself a supplement

_SAME_NAME_PERCENT = 80  # percent
_MASTHEAD_NAME_SIZE = 0.68  # of the name's height on a known front
_SUPPLEMENT_NAME_SIZE = 0.4  # the same; a running head is smaller
_PROMINENT_LINE_SIZE = 0.8  # of the height of a front's tallest line, from which a line may be its name
_LINES_WITH_NAME = 5  # the tallest; headlines may be larger than the name
_SHORTEST_NAME = 5  # letters


@dataclass(frozen=True)
class ReadingVerdict:
    odds: float
    named: bool


def weigh_heading(page: Heading, fronts: Sequence[Heading], titles: Sequence[str]) -> ReadingVerdict:
    """The first of `fronts` is the one before the page."""
    names = [name for front in fronts for name in _names(front, titles)]
    size = _size_of_name(page, names)
    naming = NAMED_ODDS if size >= _MASTHEAD_NAME_SIZE else UNNAMED_ODDS if names and not size else 0.0
    calls_itself_supplement = page.masthead.supplement and not fronts[0].masthead.supplement
    inner = INNER_PAGE_ODDS * (calls_itself_supplement or (page.page_number or 0) > 1)
    # A supplement or local edition under the title's own name is an issue in some libraries, so a person decides.
    named = size >= (_SUPPLEMENT_NAME_SIZE if calls_itself_supplement else _MASTHEAD_NAME_SIZE)
    return ReadingVerdict(naming + _issue_odds(page, fronts[0], size >= _MASTHEAD_NAME_SIZE) + inner, named)


def bears_name(page: Heading, fronts: Sequence[Heading], titles: Sequence[str]) -> bool:
    """Whether one of the title's names, or what stands out on one of these fronts, stands out on the page too."""

    def shows(heading: Heading, names: Sequence[str]) -> bool:
        return any(_bears(letters_of(text), name) for text, _ in heading.lines[:_LINES_WITH_NAME] for name in names)

    theirs = [*map(letters_of, titles), *(name for front in fronts for name, _ in _names(front, titles))]
    return shows(page, theirs) or any(shows(front, [letters_of(page.name or "")]) for front in fronts)


def _names(front: Heading, titles: Sequence[str]) -> list[tuple[str, float]]:
    """The lines that may be the title's name, with their heights."""
    lines = [(letters_of(text), height) for text, height in front.lines if len(letters_of(text)) >= _SHORTEST_NAME]
    stated = [line for line in lines if any(_bears(line[0], letters_of(title)) for title in titles)]
    return stated[:1] or [line for line in lines[:3] if line[1] >= _PROMINENT_LINE_SIZE * lines[0][1]]


def _size_of_name(page: Heading, names: Sequence[tuple[str, float]]) -> float:
    """Beside its size on a front; 0 where the page does not bear it."""
    sizes = (size / height for text, size in page.lines for name, height in names if _bears(letters_of(text), name))
    return max(sizes, default=0.0)


def _issue_odds(page: Heading, front: Heading, named: bool) -> float:
    """A date on a page without the name may be any date, and a month or year may be that of several issues."""
    numbers = page.masthead.number, front.masthead.number
    ours, theirs = (each.masthead.dateline and printed_date(each.masthead.dateline) for each in (page, front))
    if (all(numbers) and numbers[0] != numbers[1]) or (ours and theirs and ours[: len(theirs)] != theirs[: len(ours)]):
        return NEW_ISSUE_ODDS * named
    return SAME_ISSUE_ODDS if all(numbers) or (ours and ours == theirs and ours.count("-") == 2) else 0.0


def _bears(text: str, name: str) -> bool:
    shorter, longer = sorted((len(text), len(name)))
    return shorter >= max(_SHORTEST_NAME, longer / 3) and fuzz.partial_ratio(text, name) >= _SAME_NAME_PERCENT

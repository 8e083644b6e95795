"""Reading as a cue: what the top of a doubtful page says, beside what the front before it says."""

from rapidfuzz import fuzz

from .dating.calendar import printed_date
from .dating.fronts import Heading
from .dating.words import plain

# Log-odds that a doubtful page is a front.
NAMED, UNNAMED = 3.0, -1.5  # it bears the title's name in large type, or does not
NEW_ISSUE, SAME_ISSUE = 2.0, -4.0  # it has a date or number, and the front before has another, or the same
INNER = -3.0  # it has a page number above 1, or calls itself a supplement

_SAME_NAME = 80  # percent
_LARGE = 0.55  # of the name's height on a known front; a running head is far smaller
_SHORTEST_NAME = 4  # letters


def reading_odds(page: Heading, front: Heading, title: str | None) -> float:
    odds = _name_odds(page, front, title) + _issue_odds(page, front)
    calls_itself_supplement = page.masthead.supplement and not front.masthead.supplement
    return odds + INNER * (calls_itself_supplement or (page.page_number or 0) > 1)


def _name_odds(page: Heading, front: Heading, title: str | None) -> float:
    lines = [(_letters(text), height) for text, height in front.lines if len(_letters(text)) >= _SHORTEST_NAME]
    stated = _letters(plain(title or ""))
    name, height = next((line for line in lines if _bears(line[0], stated)), lines[0] if lines else ("", 0))
    if not name:
        return 0.0
    large = [_letters(text) for text, size in page.lines if size >= _LARGE * height]
    if any(_bears(text, name) or _bears(text, stated) for text in large):
        return NAMED
    return 0.0 if any(_bears(_letters(text), name) for text, _ in page.lines) else UNNAMED


def _issue_odds(page: Heading, front: Heading) -> float:
    ours, theirs = (
        (heading.masthead.number, heading.masthead.dateline and printed_date(heading.masthead.dateline))
        for heading in (page, front)
    )
    compared = [one == other for one, other in zip(ours, theirs, strict=True) if one and other]
    if not compared:
        return 0.0
    return SAME_ISSUE if all(compared) else NEW_ISSUE


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _bears(text: str, name: str) -> bool:
    return (
        min(len(text), len(name)) >= max(_SHORTEST_NAME, len(name) // 2)
        and fuzz.partial_ratio(text, name) >= _SAME_NAME
    )

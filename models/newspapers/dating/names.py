"""What an edition or a supplement calls itself."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from ....core.dates import plain
from ....core.editions import EDITIONS
from . import words

LONGEST_NAME = 60  # characters
_SAME_NAME_PERCENT = 90
_SHORTEST_NAME = 5  # letters


def letters_of(text: str) -> str:
    return "".join(filter(str.isalpha, plain(text)))


def names_supplement(line: str) -> bool:
    found = words.SUPPLEMENT.search(text := plain(line))
    return bool(found and len(text) <= 2 * LONGEST_NAME and not words.ANNOUNCES.search(text, 0, found.start()))


def edition_in(lines: Sequence[str], listed: Sequence[str]) -> str | None:
    """`lines` are a masthead's, the tallest first. That one is passed over, since a title may be "Abendblatt"."""
    texts = [letters_of(line) for line in lines[1:]]
    for names in (listed, list(EDITIONS)):
        likeness = {name: max((_likeness(letters_of(name), text) for text in texts), default=0) for name in names}
        found = [name for name in names if likeness[name] >= _SAME_NAME_PERCENT]
        if found and sum(likeness[name] == 100 for name in found) < 2:  # two are named among the subscription rates
            return max(found, key=likeness.__getitem__)
    return None


def supplement_name(lines: Sequence[str], front: Sequence[str]) -> str | None:
    """Its tallest line, or where that is the newspaper's own name, the line that calls it a supplement."""
    own = letters_of(front[0]) if front else ""
    tallest = [line for line in lines[:1] if _likeness(own, letters_of(line)) < _SAME_NAME_PERCENT]
    names = (*tallest, *filter(names_supplement, lines))
    return next((name for name in names if len(letters_of(name)) >= _SHORTEST_NAME and len(name) <= LONGEST_NAME), None)


def _likeness(name: str, text: str) -> float:
    """In percent, of the part of the text that is most like the name."""
    return fuzz.partial_ratio(name, text) if len(text) > len(name) else fuzz.ratio(name, text)

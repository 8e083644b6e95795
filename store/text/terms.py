"""Words as they are searched. Both databases are given these, so both find the same pages."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from ...core.results.text import HYPHENS, Reading, Word

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and ideographs: each is a term, and a word is a phrase of them
TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,60}}")
LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})


def terms_of(text: str) -> list[str]:
    """Without case, accents or punctuation; ſ is s and ß is ss."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.category(c).startswith("M"))
    return TERM.findall(unicodedata.normalize("NFC", bare).casefold().translate(LIGATURES))


def placed_terms(reading: Reading) -> Iterator[tuple[str, tuple[Word, ...]]]:
    """Each term with the printed words that make it: two, where it is broken at the end of a line."""
    start: tuple[Word, ...] = ()
    for line, following in zip_longest(reading.lines, reading.lines[1:]):
        for word in line.words:
            start += (word,)
            if not (word is line.words[-1] and following and line.runs_into(following)):
                yield from ((term, start) for term in terms_of("".join(part.text.rstrip(HYPHENS) for part in start)))
                start = ()

"""Words as they are searched. Both databases are given these, so both find the same pages."""

import re
import struct
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ...core.results.text import HYPHENS, Reading

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and ideographs: each is a term, and a word is a phrase of them
TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,60}}")
LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})


def terms_of(text: str) -> list[str]:
    """Without case, accents or punctuation; ſ is s and ß is ss."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.category(c).startswith("M"))
    return TERM.findall(unicodedata.normalize("NFC", bare).casefold().translate(LIGATURES))


def placed_terms(reading: Reading) -> Iterator[tuple[str, int, int]]:
    """Each term with the range of printed words that make it: two words, where it is broken at the end of a line."""
    parts: list[str] = []
    end = 0
    for line, following in zip_longest(reading.lines, reading.lines[1:]):
        for word in line.words:
            parts.append(word.text.rstrip(HYPHENS))
            end += 1
            if not (word is line.words[-1] and following and line.runs_into(following)):
                yield from ((term, end - len(parts), end) for term in terms_of("".join(parts)))
                parts = []


def packed(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)


def unpacked(data: bytes, size: int, place: int) -> tuple[int, ...]:
    """One of the equal groups of numbers in `data`."""
    return struct.unpack_from(f"<{size}i", data, 4 * size * place)

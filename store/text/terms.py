"""Words as they are searched. Both databases are given these, so both find the same pages."""

import re
import struct
import unicodedata
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, pairwise

from ...core.results.text import HYPHENS, Reading, TextLine

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and ideographs: each is a term, and a word is a phrase of them
TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,60}}")
BARE_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i"})
FRACTION = re.compile("[¼-¾⅐-⅞]")
FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
BREAK_SIGNS = "¬\u00ad"  # they never belong to a word
CONTEXT_TERMS = 3  # on either side of a word's other reading, so that phrases of this many more words find it
BARRIER = "_"  # stands before each other reading. No query holds it, so no phrase runs across

type PlacedTerm = tuple[str, int, int]  # with the first printed word that makes it, and the one after the last


def terms_of(text: str) -> list[str]:
    """Without case, accents or punctuation; ſ is s, ß is ss and ١٩٥٤ is 1954."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", FRACTION.sub(r" \g<0>", text))
        text = unicodedata.normalize("NFC", "".join(c for c in text if not unicodedata.category(c).startswith("M")))
        text = FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    return TERM.findall(text.casefold().translate(BARE_LETTERS))


def indexed(reading: Reading) -> tuple[str, bytes]:
    """A page's terms and their spans, as they are stored.

    A hyphen at a line's end that may or may not belong to its word gives two readings. The less likely follow the text.
    """
    words = [word.text for line in reading.lines for word in line.words]
    ends = accumulate(len(line.words) for line in reading.lines)
    hyphens = {
        end - 1: (line, following)
        for end, (line, following) in zip(ends, pairwise(reading.lines), strict=False)
        if line.words and following.words and line.ends_in_hyphen(following)
    }
    broken = {place for place, (line, following) in hyphens.items() if line.runs_into(following)}
    placed = list(_placed(words, range(len(words)), broken))
    for place in (place for place, (line, _) in hyphens.items() if _may_be_own(line)):
        around = range(max(0, place - CONTEXT_TERMS), min(len(words), place + 2 + CONTEXT_TERMS))
        placed += [(BARRIER, 0, 0), *_placed(words, around, broken ^ {place})]
    return f" {' '.join(term for term, *_ in placed)} ", packed([number for _, *span in placed for number in span])


def _may_be_own(line: TextLine) -> bool:
    return line.hyphen != "break" and line.text[-1] not in BREAK_SIGNS


def _placed(words: Sequence[str], places: range, broken: Set[int]) -> Iterator[PlacedTerm]:
    """Each word in `broken` goes on in the next. One that begins or ends outside `places` is left out."""
    start = places.start
    for end in (place + 1 for place in places if place not in broken):
        if start - 1 not in broken:
            whole = "".join(word.rstrip(HYPHENS) for word in words[start:end])
            yield from ((term, start, end) for term in terms_of(whole))
        start = end


def packed(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)


def unpacked(data: bytes, size: int, place: int) -> tuple[int, ...]:
    """One of the equal groups of numbers in `data`."""
    return struct.unpack_from(f"<{size}i", data, 4 * size * place)

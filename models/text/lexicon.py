"""A user's list of the words that are expected."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...core.errors import BadInput
from ...core.typed_files import read_text, unquoted
from .lattice import folded

SHORTLIST = 200  # entries scored against the pixels; the rest are too far from anything that was read
DIVIDER = re.compile(r"[;|]|,(?! )")
LONGEST_ENTRY = 1000  # letters; more is a list or a text with no line ends


class Lexicon:
    """Entries are matched without case, spaces or punctuation."""

    def __init__(self, entries: Iterable[str], *, closed: bool = False) -> None:
        self.closed = closed  # every word is one of the entries, however it reads
        tidy = [" ".join(unicodedata.normalize("NFC", entry).split()) for entry in entries]
        self.spellings = {key: entry for entry in reversed(tidy) if (key := folded(entry))}
        self._keys = list(self.spellings)
        self.has_numbers = not all(map(str.isalpha, self._keys))

    @classmethod
    def from_file(cls, path: Path, *, closed: bool = False) -> Self:
        """One entry a line."""
        entries = [unquoted(line) for line in read_text(path).splitlines()]
        _check_one_a_line(entries, path.name)
        lexicon = cls(entries, closed=closed)
        if not lexicon.spellings:
            raise BadInput(f"{path.name} holds no words. Write one on each line.")
        return lexicon

    def near(self, keys: Sequence[str]) -> list[str]:
        """The entries most like any of these."""
        if len(self._keys) <= SHORTLIST:
            return self._keys
        distances = cdist(keys, self._keys, scorer=Indel.normalized_distance).min(0)
        return [self._keys[place] for place in np.argpartition(distances, SHORTLIST)[:SHORTLIST]]


def _check_one_a_line(entries: Sequence[str], name: str) -> None:
    """A name may hold a comma, as in "Müller, Hans", so commas count only where they shape most of the file."""
    filled = [entry for entry in entries if entry]
    if filled and filled[0].startswith("{\\rtf"):
        raise BadInput(f"{name} is rich text. Save it as plain text.")
    divided = [bool(DIVIDER.search(entry)) for entry in filled]
    in_columns = all(divided) or sum(divided) > max(1, len(filled) / 2)  # a title may stand above them
    in_a_row = len(filled) == 1 and filled[0].count(",") > 1
    for number, entry in enumerate(entries, 1):
        has_columns = in_columns and DIVIDER.search(entry)
        if entry and (has_columns or in_a_row or "\t" in entry or len(entry) > LONGEST_ENTRY):
            raise BadInput(f"{name}, line {number}, holds more than one entry. Write one word or name on each line.")

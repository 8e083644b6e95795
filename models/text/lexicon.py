"""A user's list of the words that are expected."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...core.errors import BadInput
from ...core.typed_files import read_text
from .lattice import folded

SHORTLIST = 200  # entries scored against the pixels; the rest are too far from anything that was read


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
        lexicon = cls(read_text(path).splitlines(), closed=closed)
        if not lexicon.spellings:
            raise BadInput(f"{path.name} holds no words. Write one on each line.")
        return lexicon

    def near(self, keys: Sequence[str]) -> list[str]:
        """The entries most like any of these."""
        if len(self._keys) <= SHORTLIST:
            return self._keys
        distances = cdist(keys, self._keys, scorer=Indel.normalized_distance).min(0)
        return [self._keys[place] for place in np.argpartition(distances, SHORTLIST)[:SHORTLIST]]

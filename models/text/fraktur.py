"""Fraktur in the engines that were not made for it: PP-OCR must own up to it, and Tesseract's scores are corrected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .lattice import BLANK, Lattice

type Mistake = tuple[str, str, float]  # what an engine says, what may be printed instead, and roughly how often

TESSERACT_SPELLINGS = {"ſ": "s", "=": "-", "⸗": "-", "\\": "s", "_": "", "|": ""}
LOOK_ALIKES = [("ß", "tz", 0.4), ("J", "I", 0.4), ("f", "k", 0.1), ("V", "B", 0.1), ("N", "R", 0.1)]
# Tesseract's data was drawn with fonts that keep their ch and ck ligatures at the places of < and >.
TESSERACT_MISTAKES = [("<", "ch", 1.0), (">", "ck", 1.0), *LOOK_ALIKES]

# PP-OCR wavers between s and f on 0.29 to 0.51 of those letters in seven samples of Fraktur, on none in modern roman
# type, and on 0.18 at most in seven of roman type with the long s.
FRAKTUR_WAVERING_SHARE = 0.22
WAVERING_ODDS = 0.02  # the other letter's probability, beside the best, that counts as wavering
FEWEST_LETTERS = 20


def betrays_fraktur(lattices: Sequence[Lattice]) -> bool:
    """Whether PP-OCR's scores for a page are those that it gives to Fraktur, in whatever language."""
    letters = wavering = 0
    for lattice in lattices:
        columns = [column for column, letter in enumerate(lattice.alphabet) if letter in ("s", "f")]
        chances = lattice.frames[lattice.starts[np.isin(lattice.path[lattice.starts], columns)]][:, columns]
        letters += len(chances)
        wavering += int((chances.min(1) > WAVERING_ODDS * chances.max(1)).sum()) if len(columns) == 2 else 0
    return letters >= FEWEST_LETTERS and wavering > FRAKTUR_WAVERING_SHARE * letters


def from_tesseract(lattice: Lattice) -> Lattice:
    lattice = lattice.mapped(lambda character: TESSERACT_SPELLINGS.get(character, character))
    alphabet = list(
        dict.fromkeys([*lattice.alphabet, *"".join(said + printed for said, printed, _ in TESSERACT_MISTAKES)])
    )
    frames, places = np.pad(lattice.frames, ((0, 0), (0, len(alphabet) - len(lattice.alphabet)))), lattice.places
    for said, printed, share in TESSERACT_MISTAKES:
        moved = share * frames[:, alphabet.index(said)]
        frames[:, alphabet.index(said)] -= moved
        frames[:, alphabet.index(printed[0])] += moved
        if printed[1:]:  # the second letter needs a slice of its own, after each run of the first
            starts, ends = np.flatnonzero(np.diff(moved > 0.01, prepend=False, append=False)).reshape(-1, 2).T
            added = np.zeros((len(ends), len(alphabet)), np.float32)
            added[:, alphabet.index(printed[1])] = [moved[a:b].max() for a, b in zip(starts, ends, strict=True)]
            added[:, BLANK] = 1 - added.sum(1).clip(max=1)
            frames, places = np.insert(frames, ends, added, 0), np.insert(places, ends, places[ends - 1])
    return replace(lattice, alphabet=alphabet, frames=frames, places=places)

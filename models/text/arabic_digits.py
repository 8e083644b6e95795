"""Tesseract cannot read the digits ٠ to ٩. A network like that of `print` reads them, and nothing else."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...core.images import Pixels
from ..weights import fingerprint
from . import hocr
from .lattice import Lattice
from .print.recogniser import PrintRecogniser

DIGIT_WEIGHTS = Path(__file__).with_name("print") / "arabic-digits.safetensors"
ARABIC_DIGITS = "٠١٢٣٤٥٦٧٨٩"
PERSIAN_DIGITS = "۰۱۲۳۴۵۶۷۸۹"  # the network reads either set as 0 to 9, and the language says which is written
DIGIT_WIDTH = 0.4  # line heights
SURE_NUMBER = 0.6  # the mean of its digits' probabilities


@cache
def _recogniser() -> PrintRecogniser:
    return PrintRecogniser(DIGIT_WEIGHTS, fingerprint(DIGIT_WEIGHTS))


def with_numbers(
    lines: Sequence[list[hocr.Word]], crops: Sequence[Pixels], lefts: Sequence[float], language: str | None
) -> list[list[hocr.Word]]:
    """Each line's words, with its numbers in place of what Tesseract made of them. Its crop begins at its left."""
    digits = PERSIAN_DIGITS if language in ("fa", "ps", "ur") else ARABIC_DIGITS
    mended = []
    for words, crop, left, lattice in zip(lines, crops, lefts, _recogniser().lattices(crops), strict=True):
        for number in _numbers(lattice, crop, left, digits):
            words = _with_word(words, number)
        mended.append(words)
    return mended


def _numbers(lattice: Lattice, crop: Pixels, left: float, digits: str) -> list[hocr.Word]:
    places, half = left + lattice.places[lattice.starts] * crop.shape[1], DIGIT_WIDTH * len(crop) / 2
    numbers = []
    for found in re.finditer(r"\d+", lattice.greedy):
        chances = lattice.peaks[found.start() : found.end()].tolist()
        if sum(chances) >= SURE_NUMBER * len(chances):
            read = zip(found[0], chances, strict=True)
            slices = [scores for digit, chance in read for scores in ({digits[int(digit)]: chance}, {"": 1.0})]
            numbers.append((round(places[found.start()] - half), round(places[found.end() - 1] + half), slices))
    return numbers


def _with_word(words: list[hocr.Word], number: hocr.Word) -> list[hocr.Word]:
    start, end, _ = number
    kept = [word for word in words if min(end, word[1]) - max(start, word[0]) < (word[1] - word[0]) / 2]
    place = sum(word[0] + word[1] > start + end for word in kept)  # they are in reading order, from the right
    return [*kept[:place], number, *kept[place:]]

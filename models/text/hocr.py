"""Tesseract's hOCR, with its network's scores for every slice, as lines and lattices."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.geometry import Box
from .lattice import Lattice

type Slice = dict[str, float]  # the probability of each character
type Word = tuple[int, int, list[Slice]]  # left, right, slices

# The format is one generator's own, a hundred bytes a slice; a DOM of a broadsheet would take gigabytes.
LINE_TAG = re.compile(r"class='ocr_(?:line|header|caption|textfloat)'[^>]*?bbox (\d+) (\d+) (\d+) (\d+)([^>]*)>")
WORD_TAG = re.compile(
    r"class='ocrx_word'[^>]*?bbox (\d+) \d+ (\d+) \d+; x_wconf (\d+)[^>]*>(?:<(?:em|strong)>)*([^<]*)"
)
CHOICE_TAG = re.compile(r"x_confs (\d+)'>([^<]*)<")
BASELINE_SLOPE = re.compile(r"baseline (\S+)")
CUT_OFF = 3e-4  # for the characters that are not listed, which may have had up to 0.01
SHOWN_FROM = 0.005  # scores are cut down to whole percent, so half of one is given back


@dataclass(frozen=True)
class HocrLine:
    box: Box
    slope: float
    words: list[Word]

    @property
    def is_level(self) -> bool:
        return self.box.width >= self.box.height / 2


def pages(hocr: str) -> list[list[HocrLine]]:
    return [list(_lines(page)) for page in hocr.split("class='ocr_page'")[1:]]


def lattice(words: list[Word], left: float, length: float) -> Lattice:
    """Words in reading order, placed on a line that starts at `left`."""
    slices: list[Slice] = []
    places: list[float] = []
    for start, end, own in words:
        if slices:
            slices.append({" ": 1.0})
            places.append((places[-1] + start) / 2)
        slices += own
        places += np.linspace(start, end, len(own)).tolist()
    alphabet = {character: 0 for scores in [{"": 0.0}, *slices] for character in scores}
    columns = {character: column for column, character in enumerate(alphabet)}
    frames = np.zeros((len(slices), len(columns)), np.float32)
    for row, scores in enumerate(slices):
        for character, chance in scores.items():
            frames[row, columns[character]] = chance
    shares = (np.array(places, np.float32) - left) / length
    return Lattice([html.unescape(character) for character in columns], frames, shares, CUT_OFF)


def _lines(page: str) -> Iterator[HocrLine]:
    for found, body in _sections(LINE_TAG, page):
        words = [(int(word[1]), int(word[2]), _slices(word, rest)) for word, rest in _sections(WORD_TAG, body)]
        slope = BASELINE_SLOPE.search(found[5])
        box = Box.from_edges(*map(int, found.groups()[:4]))
        yield HocrLine(box, float(slope[1]) if slope else 0.0, [word for word in words if word[2]])


def _sections(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each match, with the text up to the next."""
    matches = list(pattern.finditer(text))
    for match, end in zip(matches, [*(later.start() for later in matches[1:]), len(text)], strict=False):
        yield match, text[match.end() : end]


def _slices(word: re.Match[str], body: str) -> list[Slice]:
    """The network's own scores where they spell the word, and else the word as Tesseract settled it.

    They do not for scripts that run from right to left, or whose letters are coded in several steps.
    """
    letters = re.findall(r"&[^;]+;|\S", word[4])
    slices: list[Slice] = []
    for step in body.split("id='timestep")[1:]:
        scores: Slice = {}
        for percent, character in CHOICE_TAG.findall(step):
            scores[character.strip()] = scores.get(character.strip(), 0) + int(percent) / 100 + SHOWN_FROM
        if scores and (len(scores) > 1 or not slices or slices[-1].keys() != scores.keys()):
            slices.append({character: chance / sum(scores.values()) for character, chance in scores.items()})
    remaining = iter(slices)
    if all(any(letter in scores for scores in remaining) for letter in letters):
        return slices if letters else []
    chance = max(0.01, int(word[3]) / 100) ** (1 / len(letters))
    return [scores for letter in letters for scores in ({letter: chance}, {"": 1.0})]

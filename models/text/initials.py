"""A large initial, set beside the first lines of a chapter, belongs to the first word."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.geometry import Box
from ...core.results.text import TextLine, Word
from .language import LanguageModel, words_in
from .layout import Frame
from .regions import Region

INITIAL = re.compile(r"([\"„«]?[^\W\d_])\W*")  # a stop after it is a piece of the next letter
INITIAL_HEIGHT = 1.6  # of the line beside it, at least
INITIAL_GAP = 2.2  # line heights between the two, at most, counting what `Frame` takes off that line
ONE_LETTER_WORDS = "AIOYEÀÈÉ"

type Placed = tuple[TextLine, Region]


def with_initials(placed: Sequence[Placed], angle: float, languages: Sequence[LanguageModel]) -> list[Placed]:
    """With each initial taken into the line that it begins."""
    initials = [place for place, (line, _) in enumerate(placed) if INITIAL.fullmatch(line.text)]
    if not initials:
        return list(placed)
    frame, merged = Frame.of([region for _, region in placed], angle), dict(enumerate(placed))
    for initial in initials:
        height, middle = frame.height[initial], frame.middle[initial]
        edge = (frame.left[initial] + frame.right[initial] + placed[initial][1].length) / 2
        beside = frame.level & (height > INITIAL_HEIGHT * frame.height) & (abs(frame.middle - middle) < 0.38 * height)
        beside &= (frame.left > frame.right[initial]) & (frame.left < edge + INITIAL_GAP * frame.height)
        if frame.level[initial] and beside.any():
            first = int(np.where(beside, frame.middle, np.inf).argmin())
            if first in merged:
                merged[first] = _begun(merged.pop(initial)[0], merged[first][0], languages), merged[first][1]
    return list(merged.values())


def _begun(initial: TextLine, line: TextLine, languages: Sequence[LanguageModel]) -> TextLine:
    letter, first = (
        replace(initial.words[0], box=initial.box, text=INITIAL.sub(r"\1", initial.text).upper()),
        line.words[0],
    )
    if _stands_alone(letter.text, first.text, languages):
        words = (letter, *line.words)
    else:
        confidence = round(letter.confidence * first.confidence, 4)
        words = (Word(letter.text + first.text, Box.around([letter.box, first.box]), confidence), *line.words[1:])
    text, box = " ".join(word.text for word in words), Box.around([line.box, letter.box])
    return replace(line, text=text, box=box, words=words, alternatives=())


def _stands_alone(letter: str, rest: str, languages: Sequence[LanguageModel]) -> bool:
    """As in "A long time ago", but not in "A|fter" or "A|long the shore", where only the reader could tell."""
    if letter[-1] not in ONE_LETTER_WORDS or not (languages and (following := words_in(rest)[:1])):
        return False
    words = [*words_in(letter), *following, words_in(letter + rest)[0]]
    alone, after, joined = np.max([language.log_probabilities(words) for language in languages], axis=0)
    return bool(alone + after > joined)

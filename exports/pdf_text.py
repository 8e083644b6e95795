"""A line's words, set invisibly where they stand, so that PDF readers find them as a phrase."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from statistics import linear_regression, median
from typing import NamedTuple

from ..core.results.text import TextLine
from .package import Leaf
from .pdf_file import spelled
from .pdf_font import ADVANCE, ASCENT, DESCENT, EM, BlankFont
from .words import PlacedWord, placed_words

BELOW_MIDDLE = (ASCENT + DESCENT) / 2 / EM  # where the baseline is, in font sizes
# These five were chosen by how many lines Poppler finds whole, in bench/delivery/formats.py.
SIZE_IN_BOX = 0.65  # font size over a word's height: boxes of close lines overlap, and readers would mix the lines
LEAST_GAP = 0.2  # between words, in font sizes
MOST_GAP = 0.9  # a wider one, in justified print, is taken for the end of a column
MOST_WIDENED = 1.0  # font sizes by which a word grows to narrow such a gap
MOST_LEVELLED = 0.45  # how far a line's ends are moved to the level of its middle, in its heights
UPRIGHT_COLUMN = 1.8  # a box this much higher than wide, with several characters, is written downwards
DIRECTIONS = ((1, 0), (0, -1), (-1, 0), (0, 1))  # of writing, by quarter turns clockwise, with y upwards
NUMBER_OR_SIGN = re.compile(r"[\dA-Za-z]+(?:[.,:/]\d+)*|.")
NOT_IN_PDF_A = dict.fromkeys((0xFEFF,))  # no glyph may stand for a byte-order mark


class TextRun(NamedTuple):
    """A word in its line's own frame: along the direction of writing, and at right angles to it."""

    start: float
    end: float
    middle: float
    thickness: float
    text: str
    spaced: bool  # a space follows it in that direction


def line_marks(line: TextLine, leaf: Leaf, font: BlankFont) -> Iterator[str]:
    """Readers find a phrase only if its words share a size and a baseline, with gaps just where it has spaces."""
    words = [
        word._replace(text=text) for word in placed_words(line, leaf) if (text := word.text.translate(NOT_IN_PDF_A))
    ]
    if not words:
        return
    direction = DIRECTIONS[_quarter_turns(line)]
    runs = _runs(words, leaf, *direction)
    slope, level = _course(runs)
    # The box round a slanting word is higher than the word.
    thickness = max(1, median(run.thickness - (run.end - run.start) * abs(slope) for run in runs))
    size = max(thickness, median(run.thickness for run in runs) / 2) * SIZE_IN_BOX
    yield f"/Blank {size:.1f} Tf"
    # PDFium does not turn a slanting line's Arabic or Hebrew round, so these are level at any skew.
    if abs(slope) * (runs[-1].end - runs[0].start) / 2 > MOST_LEVELLED * thickness and not _runs_leftwards(line.text):
        yield _slanting(runs, slope, level, size, direction, font)
    else:
        yield from _level(runs, size, direction, font)


def _quarter_turns(line: TextLine) -> int:
    turns = round(line.angle / 90) % 4
    # A column of Chinese or Japanese has upright characters, so a reader may give it no angle.
    wide = unicodedata.east_asian_width(line.text[:1] or " ") == "W"
    return (
        1 if not turns and wide and len(line.text) > 1 and line.box.height > UPRIGHT_COLUMN * line.box.width else turns
    )


def _runs(words: Sequence[PlacedWord], leaf: Leaf, across: int, up: int) -> list[TextRun]:
    runs = []
    for word in words:
        x, y = word.box.x + word.box.width / 2, leaf.height - word.box.y - word.box.height / 2
        length, thickness = (word.box.width, word.box.height) if across else (word.box.height, word.box.width)
        centre, text = across * x + up * y, _as_seen(word.text)
        runs.append(
            TextRun(centre - length / 2, centre + length / 2, across * y - up * x, thickness, text, word.spaced)
        )
    return sorted(runs)


def _course(runs: Sequence[TextRun]) -> tuple[float, float]:
    """The slope of the line through the words' centres, and its level at 0."""
    along = [(run.start + run.end) / 2 for run in runs]
    if along[0] == along[-1]:
        return 0, runs[0].middle
    slope, level = linear_regression(along, [run.middle for run in runs])
    return slope, level


def _level(runs: Sequence[TextRun], size: float, direction: tuple[int, int], font: BlankFont) -> Iterator[str]:
    (across, up), base = direction, median(run.middle for run in runs) - size * BELOW_MIDDLE
    for run, following in zip(runs, [*(run.start for run in runs[1:]), math.inf], strict=True):
        end = run.end if following == math.inf else following - _gap(following - run.end, size) * run.spaced
        stretch = _stretch(max(end - run.start, (run.end - run.start) / 2), size, run.text)
        place = f"{across * run.start - up * base:.1f} {up * run.start + across * base:.1f}"
        codes = font.encoded(run.text + " " * run.spaced)
        yield f"{across} {up} {-up} {across} {place} Tm {stretch:.2f} Tz <{codes}> Tj"


def _gap(printed: float, size: float) -> float:
    return min(max(printed, size * LEAST_GAP), max(size * MOST_GAP, printed - size * MOST_WIDENED))


def _slanting(
    runs: Sequence[TextRun], slope: float, level: float, size: float, direction: tuple[int, int], font: BlankFont
) -> str:
    """One string along the slope. Poppler would cut that wherever it has risen, unless it is told the whole text."""
    (across, up), start = direction, runs[0].start
    text = "".join(run.text + " " * run.spaced for run in runs).rstrip()
    base, angle = level + slope * start - size * BELOW_MIDDLE, math.atan2(up, across) + math.atan(slope)
    cos, sin = math.cos(angle), math.sin(angle)
    place = (
        f"{cos:.5f} {sin:.5f} {-sin:.5f} {cos:.5f} {across * start - up * base:.1f} {up * start + across * base:.1f}"
    )
    stretch = _stretch((runs[-1].end - start) * math.hypot(1, slope), size, text)
    span = f"/Span {spelled({'ActualText': text})} BDC <{font.encoded(text)}> Tj EMC"
    return f"{place} Tm {stretch:.2f} Tz {span} <{font.encoded(' ')}> Tj"  # the space tells PDFium where it ended


def _stretch(length: float, size: float, text: str) -> float:
    """In per cent."""
    return 100 * length * EM / (ADVANCE * size * len(text))


def _as_seen(word: str) -> str:
    """PDF holds Arabic and Hebrew from left to right, as on the page, and readers turn them round again."""
    return "".join(reversed(NUMBER_OR_SIGN.findall(word))) if _runs_leftwards(word) else word


def _runs_leftwards(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in text)

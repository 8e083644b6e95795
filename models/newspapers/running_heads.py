"""Reads what a page's outermost rows say: its number, and its issue's date or number.

This is one quick pass over a few phrases, since every page of a bundle gets it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...core.dates import plain
from ...core.images import Pixels
from ...core.results.scans import Numeral
from ..scans.letters import ScanPrint, find_blots
from ..scans.upright import LineReader
from ..text.lattice import Lattice
from ..text.pixels import grey, scaled
from .dating.pairs import plain_date

HEAD_PIXELS = 1200  # on the longer side, at which a broadsheet's running head is about seven pixels high

_MARGIN_SHARE = 0.2  # of the page's height, within which a running head or foot lies
_MOST_PHRASES = 4  # read at the head, and at the foot
_LONGEST_PHRASE = 45  # in letter heights
_SURE_LETTER = 0.5  # the least probability of each figure
_SURE_DATE = 0.8  # the clarity of a line from which its date is believed
_PAGE_NUMBER = re.compile(r"^\W*(?:page|seite|side|pag\w*|str\w*)?\W*(\d{1,3})\b(?![./]\d)|(?<![\d./])(\d{1,3})\W*$")


@dataclass(frozen=True)
class RunningHead:
    numerals: tuple[Numeral, ...] = ()  # any may be the page's number
    date: str | None = None
    wide: bool = False  # the page is wider than high


def read_running_head(pixels: Pixels, read: LineReader) -> RunningHead:
    source = grey(pixels)
    working = scaled(source, min(1.0, 1.5 * HEAD_PIXELS / max(source.shape)))
    found = ScanPrint.find(working, find_blots(working))
    (start, head), (end, foot) = found.frame
    phrases = list(_outer_phrases(found))
    lines = read([_crop(found, phrase, source) for phrase in phrases]) if phrases else []
    numerals = [
        Numeral(
            "arabic", value, round(float(x), 3), round(float((phrase["middle"] - head) / (foot - head)), 3), certainty
        )
        for phrase, line in zip(phrases, lines, strict=True)
        for value, place, certainty in _outer_numbers(line)
        for x in [(phrase["left"] + place * (phrase["right"] - phrase["left"]) - start) / (end - start)]
    ]
    dates = (plain_date(plain(line.greedy)) for line in lines if line.clarity >= _SURE_DATE)
    return RunningHead(tuple(numerals), next(filter(None, dates), None), source.shape[1] > len(source))


def _outer_phrases(found: ScanPrint) -> Iterator[NDArray[np.void]]:
    """Those in or beyond the first and the last row of text. Specks are many, so those near the text go first."""
    text, phrases, size = found.lines, found.phrases, found.size
    if not len(text):
        return
    (_, head), (_, foot) = found.frame
    length = phrases["right"] - phrases["left"]
    aside = np.maximum(text["left"].min() - phrases["right"], phrases["left"] - text["right"].max()).clip(0)
    may_be = (
        (phrases["size"] > 0.6 * size)
        & (length > 0.15 * phrases["size"])
        & (length < _LONGEST_PHRASE * phrases["size"])
    )
    for sign, row, edge in ((-1, text["middle"].min(), head), (1, text["middle"].max(), foot)):
        beyond = sign * (phrases["middle"] - row)
        is_outer = may_be & (beyond > -size) & (abs(phrases["middle"] - edge) < _MARGIN_SHARE * (foot - head))
        rank = aside + abs(beyond) / 4 + np.minimum(length, 20 * size) / 4
        yield from phrases[is_outer][np.argsort(rank[is_outer], kind="stable")[:_MOST_PHRASES]]


def _crop(found: ScanPrint, phrase: NDArray[np.void], source: Pixels) -> Pixels:
    tall, middle = max(float(phrase["size"]), found.size), float(phrase["middle"])
    return found.crop(
        float(phrase["left"]) - 0.6 * tall, middle - tall, float(phrase["right"]) + 0.6 * tall, middle + tall, source
    )


def _outer_numbers(line: Lattice) -> Iterator[tuple[int, float, float]]:
    """Those at either end of a phrase, each with its place along it and its certainty."""
    for found in _PAGE_NUMBER.finditer(plain(line.greedy)):
        start, end = found.span(found.lastindex or 0)
        certainty = float(line.peaks[start:end].min(initial=1))
        if certainty >= _SURE_LETTER and (value := int(found[found.lastindex or 0])):
            yield value, start / len(line.greedy), round(certainty**0.5, 2)

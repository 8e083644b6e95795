"""Reads the numerals in a page's head and foot. Which of them is its number is left to the run over the volume."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels
from ...core.results.scans import Numeral, Style
from ..text.lattice import Lattice
from ..text.pixels import resized
from .letters import ScanPrint
from .upright import LineReader

MARGIN_ROWS = 2  # rows of text at the head, and at the foot, in which a number may stand
MOST_PHRASES = 10  # read at the head, and at the foot
END_LENGTH = 7  # in letter heights: of a long phrase only the ends are read
# Figures alone give the reader little to go by, so they are read in several crops: how much taller, and how much wider.
CROPS = ((0.0, 1.0), (0.15, 1.0), (0.05, 1.35))
AGREEMENT = {1: 0.7, 2: 0.9, 3: 1.0}  # what a numeral keeps of its certainty, by the crops in which it was read
LEAST_CERTAINTY = 0.2
RIVAL_CERTAINTY = 0.75  # of a number that is as likely as the one that was read
RIVAL_SOFTENING = 5  # divides log-odds: the reader is surer of lone figures than it should be
LOOKALIKE_CERTAINTY = 0.8  # of a number that was read as letters, as old-style figures often are
ROMAN_PARTS = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc")),
    *((50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
FIGURE_LOOKALIKES = str.maketrans("IlıiſtrJjOoZzSsg", "1111111110022559")
ROMAN_LOOKALIKES = str.maketrans({"j": "i", "ı": "i", "1": "i", "l": "i", "í": "i", "ï": "i", "y": "v", "u": "ii"})
WORD = re.compile(r"[^\W_]+")


def roman(value: int) -> str:
    text = ""
    for part, letters in ROMAN_PARTS:
        count, value = divmod(value, part)
        text += letters * count
    return text


# Old printers also wrote iiij for four and viiij for nine.
ROMAN_VALUES = {
    form: value
    for value in range(1, 400)
    for form in (roman(value), re.sub("ix$", "viiii", re.sub("iv$", "iiii", roman(value))))
}


def meanings(word: str) -> dict[tuple[Style, int], float]:
    """The numbers that a word may be, each with how likely that is."""
    found: dict[tuple[Style, int], float] = {}
    if re.fullmatch("[1-9][0-9]{0,3}", figures := word.translate(FIGURE_LOOKALIKES)):
        found["arabic", int(figures)] = 1.0 if figures == word else LOOKALIKE_CERTAINTY
    style: Style = "ROMAN" if word.isupper() else "roman"
    for letters, chance in (
        (word.lower().translate(ROMAN_LOOKALIKES), LOOKALIKE_CERTAINTY),
        (word.lower().replace("j", "i"), 1.0),
    ):
        if letters in ROMAN_VALUES:
            found[style, ROMAN_VALUES[letters]] = chance
    return found


class _Strip(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    ends: Literal["left", "right", "both"]  # those that are the phrase's own

    def crop(self, found: ScanPrint, source: Pixels, pad: float, stretch: float) -> Pixels:
        more = pad * (self.bottom - self.top)
        crop = found.crop(self.left, self.top - more, self.right, self.bottom + more, source)
        return crop if stretch == 1 else resized(crop, crop.shape[1] * stretch, len(crop))


def read_numerals(found: ScanPrint, source: Pixels, read: LineReader, gutter: float | None) -> list[Numeral]:
    """`source` is the scan in as many pixels as there are. Each side of a `gutter` has its own head and foot."""
    (start, head), (end, foot) = found.frame
    is_left = found.phrases["left"] < start + (gutter or 1) * (end - start)
    sides = (_margin_strips(found.phrases[side], found.size) for side in (is_left, ~is_left))
    strips = list(dict.fromkeys(strip for side in sides for strip in side))  # on a short page, head and foot overlap
    readings: dict[tuple[_Strip, Style, int], list[tuple[float, float]]] = defaultdict(list)
    for pad, stretch in CROPS:
        for strip, line in zip(
            strips, read([strip.crop(found, source, pad, stretch) for strip in strips]), strict=True
        ):
            for meaning, reading in _numbers_in(line, strip.ends).items():
                readings[strip, *meaning].append(reading)
        numbered = {strip for (strip, _, _), looks in readings.items() if max(looks)[0] > 0.5}
        strips = [s for s in strips if s in numbered or s.right - s.left < 2 * (s.bottom - s.top)]
    numerals: dict[tuple[Style, int, bool], Numeral] = {}
    for (strip, style, value), looks in readings.items():
        best, place = max(looks)
        x = (strip.left + place * (strip.right - strip.left) - start) / (end - start)
        y = ((strip.top + strip.bottom) / 2 - head) / (foot - head)
        certainty = round(best * AGREEMENT[len(looks)], 2)
        known = numerals.get(key := (style, value, bool(y < 0.5)))
        if certainty >= (known.certainty if known else LEAST_CERTAINTY):
            numerals[key] = Numeral(style, value, round(float(x), 3), round(float(y), 3), certainty)
    return list(numerals.values())


def _margin_strips(phrases: NDArray[np.void], size: float) -> Iterator[_Strip]:
    length = phrases["right"] - phrases["left"]
    text = phrases[(length > 6 * size) & (phrases["letters"] >= 5) & (phrases["waver"] < 0.33 * phrases["size"])]
    if not len(text):
        return
    rows = np.sort(text["middle"])
    rows = rows[np.diff(rows, prepend=-np.inf) > 0.7 * size]
    head, foot = rows[:MARGIN_ROWS].max() + size, rows[-MARGIN_ROWS:].min() - size
    # A long phrase is a running head only if it is the first or the last, or is not as long as the lines of the text.
    is_outermost = np.minimum(phrases["middle"] - rows[0], rows[-1] - phrases["middle"]) < 0.7 * size
    is_short = length < np.maximum(6 * size, 0.85 * np.median(text["right"] - text["left"]))
    phrases = phrases[(phrases["size"] > 0.6 * size) & (length > 0.15 * phrases["size"]) & (is_outermost | is_short)]
    for zone in (phrases["middle"] < min(head, foot + 2 * size), phrases["middle"] > max(head - 2 * size, foot)):
        near = phrases[zone]
        # Specks at the paper's edge are many, so what stands beside or close to the text goes first.
        aside = np.maximum(text["left"].min() - near["right"], near["left"] - text["right"].max()).clip(0)
        beyond = np.maximum(rows[0] - near["middle"], near["middle"] - rows[-1])
        rank = aside + abs(beyond) / 2 + np.minimum(near["right"] - near["left"], 20 * size) / 4
        for phrase in near[np.argsort(rank, kind="stable")[:MOST_PHRASES]]:
            tall = max(phrase["size"], size)
            top, bottom = max(phrase["top"], phrase["middle"] - tall), min(phrase["bottom"], phrase["middle"] + tall)
            pad = max(0.18 * (bottom - top), (2 * size - (bottom - top)) / 2)
            left, right, reach = phrase["left"] - 0.5 * tall, phrase["right"] + 0.5 * tall, END_LENGTH * tall
            if right - left <= 2 * reach:
                yield _Strip(left, top - pad, right, bottom + pad, "both")
            else:
                yield _Strip(left, top - pad, left + reach, bottom + pad, "left")
                yield _Strip(right - reach, top - pad, right, bottom + pad, "right")


def _numbers_in(line: Lattice, ends: str) -> dict[tuple[Style, int], tuple[float, float]]:
    """What the words at the ends of a phrase may mean, each with its certainty and its place along the line."""
    text = re.sub(r"(?<=[ivx])[)\]](?!\w)", "j" if "(" not in line.greedy else " ", line.greedy.replace("×", "x"))
    words = list(WORD.finditer(text))
    spans = {word.span() for word in (words[:1] if ends != "right" else []) + (words[-1:] if ends != "left" else [])}
    if ends == "both" and 1 < len(words) <= 4:  # "Page 4 of 12", and figures that are set wide: "1 2"
        spans |= {word.span() for word in words if word[0].isdigit()} | {(words[0].start(), words[-1].end())}
    spans |= {found.span() for word in words if word.span() in spans for found in _figures_within(word)}
    numbers: dict[tuple[Style, int], tuple[float, float]] = {}
    for start, end in spans:
        place = float(line.places[line.starts[start:end]].mean())
        certainty = float(line.peaks[start:end].min()) ** 0.5 * (1.0 if len(words) == 1 else 0.92)
        for (style, value), chance in meanings(text[start:end].replace(" ", "")).items():
            rivals = _rivals(line, start, end, style, value) if chance == 1 else {}
            for number, share in {**rivals, value: certainty * chance}.items():
                numbers[style, number] = max(numbers.get((style, number), (0, 0)), (share, place))
    return numbers


def _rivals(line: Lattice, start: int, end: int, style: Style, value: int) -> dict[int, float]:
    """Numbers that were nearly read instead. They let a run go on through worn type."""
    bounds = [-2, *line.starts.tolist(), len(line.frames)]
    word = line.only(slice(bounds[start] + 2, bounds[end + 1]))
    if style == "arabic":
        text = str(value)
        changed = [f"{text[:at]}{figure}{text[at + 1 :]}" for at in range(len(text)) for figure in range(10)]
        texts = {int(other): other for other in (text, *changed, f"1{text}") if other[0] != "0"}
    else:
        word = word.mapped(lambda letter: letter.lower().replace("j", "i").replace("×", "x"))
        texts = {other: roman(other) for other in (value, value + 1, value - 1) if other}
    odds = word.log_likelihoods(list(texts.values()))
    shares = RIVAL_CERTAINTY * np.exp(np.minimum(odds - odds[0], 0) / RIVAL_SOFTENING)
    return {other: float(share) for other, share in zip(texts, shares, strict=True) if share >= LEAST_CERTAINTY}


def _figures_within(word: re.Match[str]) -> list[re.Match[str]]:
    """Where the space between a running head and its number was not seen."""
    return list(re.compile("[0-9]+").finditer(word.string, *word.span())) if len(word[0]) > 4 else []

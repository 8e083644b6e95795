"""Reads the labels of a photo with a text engine."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import geometric_mean
from typing import NamedTuple

import cv2
import numpy as np

from ...core.call_numbers import Scheme
from ...core.images import Pixels
from ...core.results.shelves import Guess
from ..runtime import Array
from ..text.engine import Engine
from .cuts import Cut
from .spelling import LabelLine, spell


class Look(NamedTuple):
    """One way to cut out a line."""

    tall: float  # in heights of a capital
    stretch: float  # along the line
    smoothing: float  # in pixels of the photo


BEYOND_LINE_END = 0.5  # capitals' heights looked at beyond each end of a line
# Of that, only what is this dark stays, with this margin: Tesseract reads marks into a wider one.
LEAST_INK_DEPTH = 0.3
KEPT_MARGIN = 0.15
FIRST_LOOK = Look(1.6, 1.0, 0.4)
MORE_LOOKS = (Look(2.2, 1.3, 0.5), Look(1.35, 1.1, 0.55))
FINE_PRINT_HEIGHT = 12  # pixels of the photo to a capital; smaller print is left grey, since its faintest shades tell
PAPER_GRAIN = 0.08  # of the print's contrast; what is fainter is the paper's own
SURE_LINE = 0.95  # a line read less surely gets more looks
SURE_DIRECTION = 0.02  # print with a higher chance of running the other way is tried that way,
WELL_READ = 0.8  # unless it is read this surely
WRAPPED_TRUST = 0.85  # what is left of a reading's probability if its print reaches the label's side
PARTLY_READ_TRUST = 0.5  # and if some of it gave no character
# In capitals' heights. Of 134 real labels that were read surely and rightly, none has more than 0.27 unread.
HALF_LETTER = 0.7
LOST_LETTER = 0.45
REAL_PRINT_STRENGTH = 0.6  # the strength from which a line must be accounted for
PRINT_GREY = 150  # in a crop; what is darker is print
SPECK_SHARE = 0.05  # of a column may be that dark by chance


def read_labels(cuts: Sequence[Cut], engine: Engine, scheme: Scheme | None = None) -> list[tuple[Guess, ...]]:
    """The likeliest readings of each of a photo's labels, which are given in shelf order."""
    cuts, read = recognised(cuts, engine)
    trusts = [_trust(each, lines, engine) for each, lines in zip(cuts, read, strict=True)]
    return [
        tuple(Guess(guess.text, guess.probability * trust) for guess in guesses)
        for trust, guesses in zip(trusts, spell(read, scheme), strict=True)
    ]


def recognised(cuts: Sequence[Cut], engine: Engine) -> tuple[list[Cut], list[list[LabelLine]]]:
    """The labels the right way up, and their lines."""
    cuts, read = _right_way_up(cuts, _first_looks(cuts, engine), engine)
    doubtful = [
        (at, row) for at, lines in enumerate(read) for row, line in enumerate(lines) if line.sureness < SURE_LINE
    ]
    lattices = iter(engine.lattices([_crop(cuts[at], row, look) for at, row in doubtful for look in MORE_LOOKS]))
    for at, row in doubtful:
        read[at][row].add([next(lattices) for _ in MORE_LOOKS])
    return cuts, read


def _trust(label: Cut, lines: Sequence[LabelLine], engine: Engine) -> float:
    """An engine passes over the letters of a script that it lacks, and is sure of the rest."""
    strong = (row for row, line in enumerate(lines) if line.strength > REAL_PRINT_STRENGTH)
    skips = engine.tag.suits_ppocr and any(_unread(label, row, lines[row]) > LOST_LETTER for row in strong)
    return (WRAPPED_TRUST if label.wraps else 1.0) * (PARTLY_READ_TRUST if skips else 1.0)


def _unread(label: Cut, row: int, line: LabelLine) -> float:
    """The length of a line's print that lies far from every character seen, in capitals' heights."""
    crop, capital = _crop(label, row, FIRST_LOOK), label.printed.lines[row].height
    margin = round((len(crop) - capital) / 2)
    inked = np.flatnonzero((crop[margin : len(crop) - margin] < PRINT_GREY).mean(0) > SPECK_SHARE)
    distances = np.abs(inked[:, None] - line.places * crop.shape[1]).min(1, initial=np.inf)
    return float((distances > HALF_LETTER * capital).sum() / capital)


def _first_looks(cuts: Sequence[Cut], engine: Engine) -> list[list[LabelLine]]:
    crops = [_crop(each, row, FIRST_LOOK) for each in cuts for row in range(len(each.tones))]
    lattices = iter(engine.lattices(crops))
    return [[LabelLine([next(lattices)], line.score) for line in each.printed.lines] for each in cuts]


def _right_way_up(
    cuts: Sequence[Cut], read: list[list[LabelLine]], engine: Engine
) -> tuple[list[Cut], list[list[LabelLine]]]:
    """A library prints nearly all its sideways labels one way, so a doubtful one follows the clear ones."""
    cuts, read = list(cuts), list(read)
    lead = sum(
        each.printed.way * (1 - 2 * each.printed.flipped) * _sureness(lines)
        for each, lines in zip(cuts, read, strict=True)
    )
    against = [each.printed.way * lead < 0 for each in cuts]
    to_beat = [_sureness(lines) * (1 + abs(lead)) ** (-1 if against[at] else 1) for at, lines in enumerate(read)]
    unsure = [
        at
        for at, each in enumerate(cuts)
        if (against[at] or each.printed.flipped > SURE_DIRECTION)
        and _sureness(read[at]) < WELL_READ
        and to_beat[at] < 1  # or else no reading could, and none is made
    ]
    turned = [cuts[at].turned_over() for at in unsure]
    for at, other, lines in zip(unsure, turned, _first_looks(turned, engine), strict=True):
        if _sureness(lines) > to_beat[at]:
            cuts[at], read[at] = other, lines
    return cuts, read


def _sureness(lines: Sequence[LabelLine]) -> float:
    return geometric_mean([max(0.01, line.sureness) for line in lines] or [1])


def _crop(label: Cut, row: int, look: Look) -> Pixels:
    """Black on white, however faint the print and whatever it is written on."""
    line, (ink, ground) = label.printed.lines[row], label.tones[row]
    crop = replace(line, height=look.tall * line.height, length=line.length + 2 * BEYOND_LINE_END * line.height).crop(
        label.grey
    )
    depth = (crop - ground) / (ink - ground if abs(ink - ground) > 4 else -4)
    # The neighbouring lines fade out, or an engine may read them instead.
    fade = np.interp(np.abs(np.arange(len(crop)) + 0.5 - len(crop) / 2) / line.height, (0.7, 0.95), (1, 0))[:, None]
    if line.height / label.zoom >= FINE_PRINT_HEIGHT:
        depth = _trimmed(fade * _unshaded(depth, line.height), round(KEPT_MARGIN * line.height))
    else:
        depth = fade * depth.clip(-0.15, 1.15) * 0.8 + 0.13
    depth = cv2.GaussianBlur(depth, (0, 0), look.smoothing * label.zoom)
    return np.asarray(cv2.resize(255 - 235 * depth.clip(0, 1), None, fx=look.stretch, fy=1), np.uint8)


def _unshaded(depth: Array, height: float) -> Array:
    """A spine's shading runs through the whole height of a line, as no letter does."""
    shading = cv2.blur(np.percentile(depth, 12, axis=0)[None], (1 + round(height / 2), 1))
    return np.asarray(depth - shading - PAPER_GRAIN)


def _trimmed(depth: Array, margin: int) -> Array:
    inked = np.flatnonzero(depth.max(0) > LEAST_INK_DEPTH)
    return depth[:, max(0, inked[0] - margin) : inked[-1] + margin + 1] if len(inked) else depth

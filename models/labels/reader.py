"""Reads the labels of a photo with a text engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean
from typing import NamedTuple

import cv2
import numpy as np

from ...core.call_numbers import Scheme
from ...core.images import Pixels
from ...core.results.shelves import Guess
from ..runtime import Array
from ..text.engine import Engine
from ..text.regions import Region
from .lines import MARGIN, LineFinder, Print
from .spelling import Line, spell
from .upright import cut_out, sides_of


class Look(NamedTuple):
    """One way to cut out a line."""

    tall: float  # in heights of a capital
    stretch: float = 1.0  # along the line
    smoothing: float = 0.0  # in heights of a capital


SIDE = 320  # pixels to which a label's longer side is scaled
BEYOND = 0.4  # capitals' heights left at each end of a line
FIRST_LOOK, MORE_LOOKS = Look(1.6, 1.0, 0.05), (Look(2.2, 1.3, 0.07), Look(1.35, 1.1, 0.08))
SURE_LINE = 0.95  # a line read less surely gets more looks
GHOST = 0.4  # a line with less than this share of the label's strongest contrast shows through from below
SURE_DIRECTION = 0.02  # print with a higher chance of running the other way is tried that way, if it reads badly
WRAPPED = 0.85  # what is left of a reading's probability if its print reaches the label's side


@dataclass(frozen=True)
class Cut:
    grey: Pixels
    printed: Print

    def turned_over(self) -> "Cut":
        return replace(self, printed=self.printed.turned_over())

    @property
    def wraps(self) -> bool:
        """Whether some of the print may be out of sight round the spine."""
        height, width = self.grey.shape
        margin = MARGIN * height / (1 + 2 * MARGIN)
        return any(line.box.x < margin or line.box.right > width - margin for line in self.printed.lines)


def read_labels(
    pixels: Pixels, labels: Sequence[Array], lines: LineFinder, engine: Engine, scheme: Scheme | None = None
) -> list[tuple[Guess, ...]]:
    """The likeliest readings of each label. `labels` are their corners, in shelf order."""
    cuts = [cut(pixels, corners, lines) for corners in labels]
    spelt = spell(recognised(cuts, engine), scheme)
    return [
        tuple(Guess(guess.text, guess.probability * (WRAPPED if each.wraps else 1)) for guess in guesses)
        for each, guesses in zip(cuts, spelt, strict=True)
    ]


def cut(pixels: Pixels, corners: Array, lines: LineFinder) -> Cut:
    width, height = sides_of(corners)
    label = cut_out(pixels, corners, round(SIDE * height / max(width, height)), MARGIN)
    grey, printed = np.asarray(cv2.cvtColor(label, cv2.COLOR_RGB2GRAY), np.uint8), lines.find(label)
    strengths = [line.score * abs(np.subtract(*_ink_and_ground(grey, line))) for line in printed.lines]
    kept = (line for line, strength in zip(printed.lines, strengths, strict=True) if strength > GHOST * max(strengths))
    return Cut(grey, replace(printed, lines=tuple(kept)))


def recognised(cuts: Sequence[Cut], engine: Engine) -> list[list[Line]]:
    cuts, read = _right_way_up(cuts, _first_looks(cuts, engine), engine)
    doubtful = [
        (at, row) for at, lines in enumerate(read) for row, line in enumerate(lines) if line.sureness < SURE_LINE
    ]
    crops = [_crop(cuts[at].grey, cuts[at].printed.lines[row], look) for at, row in doubtful for look in MORE_LOOKS]
    lattices = iter(engine.lattices(crops))
    for at, row in doubtful:
        read[at][row] = Line([*read[at][row].looks, *(next(lattices) for _ in MORE_LOOKS)])
    return read


def _first_looks(cuts: Sequence[Cut], engine: Engine) -> list[list[Line]]:
    lattices = iter(
        engine.lattices([_crop(each.grey, line, FIRST_LOOK) for each in cuts for line in each.printed.lines])
    )
    return [[Line([next(lattices)]) for _ in each.printed.lines] for each in cuts]


def _right_way_up(cuts: Sequence[Cut], read: list[list[Line]], engine: Engine) -> tuple[list[Cut], list[list[Line]]]:
    """A library prints nearly all its sideways labels one way, so a doubtful one follows the clear ones."""
    cuts, read = list(cuts), list(read)
    lead = sum(
        each.printed.way * (1 - 2 * each.printed.flipped) * _sureness(lines)
        for each, lines in zip(cuts, read, strict=True)
    )
    against = [each.printed.way * lead < 0 for each in cuts]
    unsure = [
        at
        for at, each in enumerate(cuts)
        if (against[at] or each.printed.flipped > SURE_DIRECTION) and _sureness(read[at]) < 0.8
    ]
    turned = [cuts[at].turned_over() for at in unsure]
    for at, other, lines in zip(unsure, turned, _first_looks(turned, engine), strict=True):
        if _sureness(lines) * (1 + abs(lead)) ** (1 if against[at] else -1) > _sureness(read[at]):
            cuts[at], read[at] = other, lines
    return cuts, read


def _sureness(lines: Sequence[Line]) -> float:
    return geometric_mean([max(0.01, line.sureness) for line in lines] or [1])


def _ink_and_ground(grey: Pixels, line: Region) -> tuple[float, float]:
    darkest, lightest = np.percentile(line.crop(grey), [1, 99])
    ground = float(np.median(replace(line, height=1.7 * line.height, length=line.length + line.height).crop(grey)))
    return darkest if 1.5 * (ground - darkest) >= lightest - ground else lightest, ground


def _crop(grey: Pixels, line: Region, look: Look) -> Pixels:
    """Black on white, however faint the print and whatever it is written on."""
    ink, ground = _ink_and_ground(grey, line)
    crop = replace(line, height=look.tall * line.height, length=line.length + 2 * BEYOND * line.height).crop(grey)
    depth = ((crop - ground) / (ink - ground if abs(ink - ground) > 4 else -4)).clip(-0.15, 1.15)
    # The neighbouring lines fade out, or an engine may read them instead.
    from_middle = np.abs(np.arange(len(crop)) + 0.5 - len(crop) / 2) / line.height
    depth *= np.interp(from_middle, (0.7, 0.95), (1, 0))[:, None]
    if look.smoothing:
        depth = cv2.GaussianBlur(depth, (0, 0), look.smoothing * line.height)
    return np.asarray(cv2.resize(225 - 190 * depth, None, fx=look.stretch, fy=1), np.uint8)

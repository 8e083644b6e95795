"""A label cut out at reading size, with its lines of print and how dark each is."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from ..text.regions import Region
from .lines import LABEL_MARGIN, LabelPrint, LineFinder
from .seams import own_stretch
from .upright import cut_out, sides_of

LABEL_SIDE = 320  # pixels to which a label's longer side is scaled
GHOST_STRENGTH = 0.2  # a line with less than this share of the label's strongest contrast shows through from below


class Tones(NamedTuple):
    """The grey levels of a line."""

    ink: float
    ground: float


@dataclass(frozen=True)
class Cut:
    grey: Pixels
    printed: LabelPrint
    tones: tuple[Tones, ...]  # for each line
    zoom: float  # pixels here to one of the photo's

    def turned_over(self) -> Cut:
        return replace(self, printed=self.printed.turned_over(), tones=self.tones[::-1])

    @property
    def wraps(self) -> bool:
        """Whether some of the print may be out of sight round the spine."""
        height, width = self.grey.shape
        margin = LABEL_MARGIN * height / (1 + 2 * LABEL_MARGIN)
        return any(line.box.x < margin or line.box.right > width - margin for line in self.printed.lines)

    @property
    def contrast(self) -> float | None:
        """Of the print against the paper, from 0 to 1. Borders and pen marks do not count, as they are in no line."""
        return self._of_most_print([abs(ground - ink) / (ground + 1) for ink, ground in self.tones])

    @property
    def print_height(self) -> float | None:
        """In pixels of the photo."""
        return self._of_most_print([line.height / self.zoom for line in self.printed.lines])

    def _of_most_print(self, values: list[float]) -> float | None:
        weights = [line.length * line.score**2 for line in self.printed.lines]
        return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf")) if values else None


def cut(pixels: Pixels, corners: Array, lines: LineFinder) -> Cut:
    width, height = sides_of(corners)
    label = cut_out(pixels, corners, round(LABEL_SIDE * height / max(width, height)), LABEL_MARGIN)
    grey, printed = np.asarray(cv2.cvtColor(label, cv2.COLOR_RGB2GRAY), np.uint8), lines.find(label)
    left, right = own_stretch(grey)
    printed = replace(printed, lines=tuple(line for line in printed.lines if left < line.x < right))
    tones = [_tones(grey, line) for line in printed.lines]
    strengths = np.array([min(1, 0.5 + line.score) for line in printed.lines]) * [abs(t.ink - t.ground) for t in tones]
    strengths /= strengths.max(initial=1)
    kept = np.flatnonzero(strengths > GHOST_STRENGTH)
    scored = tuple(replace(printed.lines[row], score=float(strengths[row])) for row in kept)
    return Cut(grey, replace(printed, lines=scored), tuple(tones[row] for row in kept), LABEL_SIDE / max(width, height))


def _tones(grey: Pixels, line: Region) -> Tones:
    darkest, lightest = np.percentile(line.crop(grey), [1, 99])
    ground = float(np.median(replace(line, height=1.7 * line.height, length=line.length + line.height).crop(grey)))
    return Tones(darkest if 1.5 * (ground - darkest) >= lightest - ground else lightest, ground)

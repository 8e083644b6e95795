"""The engine `ppocr`: PP-OCRv6's detector and recogniser."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ...core.images import Pixels
from ..pretrained import PPOCR_DETECTOR, PPOCR_RECOGNISER
from .detector import Detector
from .engine import Engine
from .fraktur import betrays_fraktur
from .ink.survey import Survey
from .lattice import Lattice
from .orientation import Scan
from .pixels import resized
from .recogniser import Recogniser
from .regions import Region
from .vertical import as_rows

VIEW_ZOOM = 0.09  # of a crop's height, taken off or added at its edges for a second look
LONGEST_WORD = 10  # heights; looking again at whole lines of print gains nothing
VIEW_STRETCH = 1.4  # of its width, since condensed letters need more slices
NARROWEST_VIEW = 3.0  # heights
FRAKTUR_TRUST = (
    0.5  # of its confidence; it is sure of many wrong words there, and such a page must not count as legible
)

_detector = cache(Detector)  # the engines of all languages share them
_recogniser = cache(Recogniser)
VERSION_START = "v6-small-"


class PPOCR(Engine):
    name = "ppocr"

    def __init__(self, model_dir: Path | None = None, language: str | None = None) -> None:
        super().__init__(language)
        self._detector = _detector(PPOCR_DETECTOR.folder(model_dir))
        self._recogniser = _recogniser(PPOCR_RECOGNISER.folder(model_dir))
        self.version = f"{VERSION_START}{self._detector.version[:6]}{self._recogniser.version[:6]}"

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        return self._detector.detect(pixels, text_height)

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        return self._recogniser.lattices(crops, latin_only=self.tag.script == "Latn")

    def scan(self, pixels: Pixels, page: Survey, text_height: float | None) -> Scan:
        return as_rows(super().scan(pixels, page, text_height), self.lattices)

    def trust(self, lattices: Sequence[Lattice]) -> float:
        return FRAKTUR_TRUST if betrays_fraktur(lattices) else 1.0

    def second_looks(self, crops: Sequence[Pixels]) -> list[list[Lattice]]:
        """Closer, further off and in negative: the network errs differently on each."""
        views = [_views(crop) if crop.shape[1] < LONGEST_WORD * len(crop) else [] for crop in crops]
        lattices = iter(self.lattices([view for own in views for view in own]))
        return [[next(lattices) for _ in own] for own in views]


def _views(crop: Pixels) -> list[Pixels]:
    step = int(VIEW_ZOOM * len(crop))
    further = np.asarray(cv2.copyMakeBorder(crop, step, step, step, step, cv2.BORDER_REPLICATE), np.uint8)
    negative = resized(255 - crop, max(VIEW_STRETCH * crop.shape[1], NARROWEST_VIEW * len(crop)), len(crop))
    return [crop[step : len(crop) - step], further, negative]

"""The engine `ppocr`: PP-OCRv6's detector and recogniser."""

from collections.abc import Sequence
from pathlib import Path

from ...core.images import Pixels
from .detector import Detector
from .engine import Engine
from .lattice import Lattice
from .recogniser import Recogniser
from .regions import Region

TRIM = 0.1  # of a crop's height, taken off its top and bottom for a second look
LONGEST_WORD = 10  # heights; looking again at whole lines of print gains nothing
STRETCH = 1.25  # of its width, for another


class PPOCR(Engine):
    name = "ppocr"

    def __init__(self, model_dir: Path | None = None, language: str | None = None) -> None:
        super().__init__(language)
        self._detector = Detector(model_dir)
        self._recogniser = Recogniser(model_dir, latin_only=self.tag.script == "Latn")
        self.version = f"v6-small-{self._detector.version[:6]}{self._recogniser.version[:6]}"

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        return self._detector.detect(pixels, text_height)

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        return self._recogniser.lattices(crops)

    def second_looks(self, crops: Sequence[Pixels]) -> list[list[Lattice]]:
        """Closer, and in negative: the network errs differently on each."""
        short = {place: crop for place, crop in enumerate(crops) if crop.shape[1] < LONGEST_WORD * len(crop)}
        closer = self.lattices(
            [crop[int(TRIM * len(crop)) : len(crop) - int(TRIM * len(crop))] for crop in short.values()]
        )
        negatives = self._recogniser.lattices([255 - crop for crop in short.values()], stretch=STRETCH)
        looks = dict(zip(short, zip(closer, negatives, strict=True), strict=True))
        return [list(looks.get(place, ())) for place in range(len(crops))]

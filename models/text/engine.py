"""What every engine offers. An engine finds lines and scores characters; the rest is shared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ...core.images import Pixels
from ...core.results.text import Reading, TextLine, Word
from .decoder import ANYTHING, Expected, Recognition, decode
from .lattice import Lattice
from .regions import Region


class Engine(ABC):
    """Pixels are RGB or grey. Boxes are in the pixels given."""

    name: str
    version: str
    language: str | None

    @abstractmethod
    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        """The lines of text, in no order. Knowing the height of the smallest that matters saves time."""

    @abstractmethod
    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        """Character scores for crops that each hold one level line."""

    def recognise(self, crops: Sequence[Pixels], expected: Expected = ANYTHING) -> list[Recognition]:
        """Read crops that each hold one level line. Many in one call are quicker than one by one."""
        return [decode(lattice, expected) for lattice in self.lattices(crops)]

    def read(self, pixels: Pixels, expected: Expected = ANYTHING, *, text_height: float | None = None) -> Reading:
        """Read a page or photograph."""
        regions = sorted(self.detect(pixels, text_height=text_height), key=lambda region: region.y)
        read = self.recognise([region.crop(pixels) for region in regions], expected)
        lines = []
        for region, line in zip(regions, read, strict=True):
            words = tuple(Word(w.text, region.part(w.start, w.end).box, w.confidence) for w in line.words)
            if words:
                confidence = sum(word.confidence for word in words) / len(words)
                lines.append(TextLine(line.text, region.box, confidence, words, 0, region.angle, line.alternatives))
        return Reading(tuple(lines), pixels.shape[1], pixels.shape[0], self.name, self.version, self.language)

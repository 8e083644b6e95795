"""What is put right in a scan. The master never changes: whoever decodes the page gets the corrected pixels."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .images import Pixels

WHOLE_SCAN = (0.0, 0.0, 1.0, 1.0)
WHOLE_WIDTH = (0.0, 1.0)


@dataclass(frozen=True)
class Correction:
    """Applied in the order of the fields. It is false where it changes nothing."""

    negative: bool = False
    crop: tuple[float, float, float, float] = WHOLE_SCAN  # left, top, right and bottom of what is kept, as shares
    rotation: int = 0  # degrees clockwise by which the scan lies, as does the skew: both are turned back
    skew: float = 0.0
    mirrored: bool = False
    part: tuple[float, float] = WHOLE_WIDTH  # one page of an opening: where it begins and ends, as shares of the width

    def __bool__(self) -> bool:
        return self != Correction()

    def size(self, width: int, height: int) -> tuple[int, int]:
        """Of the corrected scan."""
        width, height = self._levelled_size(width, height)
        return len(self.columns(width)), height

    def columns(self, width: int) -> range:
        """Those of the corrected scan that are its part."""
        return range(int(self.part[0] * width), math.ceil(self.part[1] * width))

    def _levelled_size(self, width: int, height: int) -> tuple[int, int]:
        """Levelling makes a scan a little larger, so that no corner is lost."""
        left, top, right, bottom = self._kept(width, height)
        width, height = (bottom - top, right - left) if self.rotation % 180 else (right - left, bottom - top)
        cosine, sine = math.cos(math.radians(self.skew)), abs(math.sin(math.radians(self.skew)))
        return round(width * cosine + height * sine), round(height * cosine + width * sine)

    def apply(self, pixels: Pixels) -> Pixels:
        """Works at any resolution."""
        import cv2  # it would slow the commands that decode nothing
        import numpy as np

        size = self._levelled_size(pixels.shape[1], pixels.shape[0])
        left, top, right, bottom = self._kept(pixels.shape[1], pixels.shape[0])
        pixels = np.ascontiguousarray(np.rot90(pixels[top:bottom, left:right], self.rotation // 90))
        if self.skew:
            centre = (np.array(pixels.shape[1::-1]) - 1) / 2
            move = cv2.getRotationMatrix2D(centre.tolist(), self.skew, 1)
            move[:, 2] += (np.array(size) - 1) / 2 - centre
            rim = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), 0)
            pixels = np.asarray(cv2.warpAffine(pixels, move, size, flags=cv2.INTER_CUBIC, borderValue=rim.tolist()))
        columns = self.columns(size[0])
        pixels = np.ascontiguousarray(pixels[:, :: -1 if self.mirrored else 1][:, columns.start : columns.stop])
        return ~pixels if self.negative else pixels

    def described(self) -> list[str]:
        """What was done, for people and for a delivery's history."""
        done = {
            "made positive": self.negative,
            "cropped to the page": self.crop != WHOLE_SCAN,
            f"turned back by {self.rotation}°": self.rotation,
            f"levelled by {-self.skew:+.1f}°": self.skew,
            "unmirrored": self.mirrored,
            "cut from an opening": self.part != WHOLE_WIDTH,
        }
        return [words for words, applies in done.items() if applies]

    def _kept(self, width: int, height: int) -> tuple[int, int, int, int]:
        left, top, right, bottom = self.crop
        return int(left * width), int(top * height), math.ceil(right * width), math.ceil(bottom * height)

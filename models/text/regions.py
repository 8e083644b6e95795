"""Where a line of text lies: a band at any angle."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.geometry import Box
from ...core.images import Pixels


@dataclass(frozen=True)
class Region:
    x: float  # of the centre
    y: float
    length: float  # along the direction of writing
    height: float
    angle: float = 0.0  # of that direction, in degrees clockwise
    score: float = 1.0  # how sure the detector is
    bends: tuple[float, ...] = ()  # of a curved line: how far down its middle lies at even steps, in heights

    @classmethod
    def of(cls, box: Box) -> Self:
        return cls(*box.centre, box.width, box.height)

    @classmethod
    def covering(cls, pixels: Pixels, angle: float) -> Self:
        """The smallest rectangle at this angle that holds a whole image."""
        height, width = pixels.shape[:2]
        outline = cls(0, 0, width, height, angle).box
        return cls(width / 2, height / 2, outline.width, outline.height, angle)

    def placed(self, inner: Region) -> Region:
        """A region of this one's crop, as it lies on the image."""
        x, y = (self.x, self.y) + np.array([inner.x - self.length / 2, inner.y - self.height / 2]) @ self.axes
        return replace(inner, x=x, y=y, angle=inner.angle + self.angle).turned(0)

    @property
    def axes(self) -> NDArray[np.float64]:
        """Unit vectors along the line and down it, as rows."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.array([[cos, sin], [-sin, cos]])

    @property
    def corners(self) -> NDArray[np.float64]:
        """Clockwise from the top of the first letter."""
        halves = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (self.length / 2, self.height / 2)
        return np.asarray(halves @ self.axes + (self.x, self.y))

    @property
    def path(self) -> NDArray[np.float64]:
        """Points along its middle, from the first letter to the last."""
        sags = self.bends or (0.0, 0.0)
        steps = [(self.length * (n / (len(sags) - 1) - 0.5), self.height * sag) for n, sag in enumerate(sags)]
        return np.asarray(steps @ self.axes + (self.x, self.y))

    @property
    def box(self) -> Box:
        cos, sin = abs(math.cos(math.radians(self.angle))), abs(math.sin(math.radians(self.angle)))
        across, down = (self.length * cos + self.height * sin) / 2, (self.length * sin + self.height * cos) / 2
        return Box.from_edges(self.x - across, self.y - down, self.x + across, self.y + down)

    def part(self, start: float, end: float) -> Region:
        """The stretch between two shares of the length."""
        shift, angle = ((start + end) / 2 - 0.5) * self.length, math.radians(self.angle)
        sag = self.height * self.bends[round((start + end) / 2 * (len(self.bends) - 1))] if self.bends else 0.0
        x = self.x + shift * math.cos(angle) - sag * math.sin(angle)
        y = self.y + shift * math.sin(angle) + sag * math.cos(angle)
        return Region(x, y, (end - start) * self.length, self.height, self.angle, self.score)

    def trimmed(self, start: float, end: float) -> Region:
        """As `part`, but a long stretch keeps its curve."""
        if not self.bends:
            return self.part(start, end)
        bends = np.interp(np.linspace(start, end, len(self.bends)), np.linspace(0, 1, len(self.bends)), self.bends)
        return replace(replace(self, bends=()).part(start, end), bends=tuple(bends.tolist()))

    def turned(self, quarters: int) -> Self:
        """The same rectangle, written in a direction that is so many right angles further clockwise."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        bends = {0: self.bends, 2: tuple(-bend for bend in reversed(self.bends))}.get(quarters % 4, ())
        angle = (self.angle + 90 * quarters + 180) % 360 - 180
        return replace(self, length=length, height=height, angle=angle, bends=bends)

    def scaled(self, factor: float) -> Self:
        return replace(
            self, x=self.x * factor, y=self.y * factor, length=self.length * factor, height=self.height * factor
        )

    def crop(self, pixels: Pixels) -> Pixels:
        """The line, straightened and running from left to right."""
        length, height = max(1, round(self.length)), max(1, round(self.height))
        axes = self.axes
        # Starting on a whole pixel keeps a level line sharp.
        origin = (np.array([self.x, self.y]) - 0.5 - (np.array([length, height]) - 1) / 2 @ axes).round()
        paper = self._paper(pixels, length, height)
        if not self.bends:
            matrix, flags = np.column_stack([axes.T, origin]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return np.asarray(cv2.warpAffine(pixels, matrix, (length, height), flags=flags, borderValue=paper))
        along = np.arange(length, dtype=np.float32)
        sag = self.height * np.interp(along, np.linspace(0, length - 1, len(self.bends)), self.bends)
        down = np.arange(height, dtype=np.float32)[:, None] + sag.astype(np.float32)
        # OpenCV remaps no image with a side over 32,767 pixels, so it is given the line's surroundings only.
        around = self._reach.clipped(pixels.shape[1], pixels.shape[0])
        starts = (origin - around[:2]).tolist()
        xs, ys = (start + a * along + d * down for start, a, d in zip(starts, *axes.tolist(), strict=True))
        return np.asarray(cv2.remap(pixels[around.slices], xs, ys, cv2.INTER_LINEAR, borderValue=paper))

    @property
    def _reach(self) -> Box:
        """All that a crop looks at, with room for its rounding."""
        return self.box.grown(3 + self.height * max(map(abs, self.bends), default=0))

    def _paper(self, pixels: Pixels, length: int, height: int) -> list[float]:
        """What lies beyond the image, where the line reaches that far. Repeating its last pixels would draw dashes."""
        reach, nearby = self._reach, pixels[self.box.slices][:: 1 + height // 8, :: 1 + length // 16]
        if reach.clipped(pixels.shape[1], pixels.shape[0]) == reach or not nearby.size:
            return [255] * 3
        return list(np.atleast_1d(np.median(nearby, axis=(0, 1))).tolist())

"""Where a line of text lies: a rectangle at any angle."""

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

    @classmethod
    def of(cls, box: Box) -> Self:
        return cls(*box.centre, box.width, box.height)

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
    def box(self) -> Box:
        cos, sin = abs(math.cos(math.radians(self.angle))), abs(math.sin(math.radians(self.angle)))
        across, down = (self.length * cos + self.height * sin) / 2, (self.length * sin + self.height * cos) / 2
        return Box.from_edges(self.x - across, self.y - down, self.x + across, self.y + down)

    def part(self, start: float, end: float) -> Self:
        """The stretch between two shares of the length."""
        shift, angle = ((start + end) / 2 - 0.5) * self.length, math.radians(self.angle)
        x, y = self.x + shift * math.cos(angle), self.y + shift * math.sin(angle)
        return replace(self, x=x, y=y, length=(end - start) * self.length)

    def turned(self, quarters: int) -> Self:
        """The same rectangle, written in a direction that is so many right angles further clockwise."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return replace(self, length=length, height=height, angle=(self.angle + 90 * quarters + 180) % 360 - 180)

    def scaled(self, factor: float) -> Self:
        return replace(
            self, x=self.x * factor, y=self.y * factor, length=self.length * factor, height=self.height * factor
        )

    def crop(self, pixels: Pixels) -> Pixels:
        """The line, level and running from left to right."""
        size = max(1, round(self.length)), max(1, round(self.height))
        axes = self.axes
        origin = np.array([self.x, self.y]) - 0.5 - (np.array(size) - 1) / 2 @ axes
        # Whole pixels keep a level line sharp.
        matrix = np.column_stack([axes.T, origin.round()])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))

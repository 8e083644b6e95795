"""Boxes, in pixels of the upright image."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> Self:
        x, y = round(float(left)), round(float(top))
        return cls(x, y, round(float(right)) - x, round(float(bottom)) - y)

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Self:
        lefts, tops, rights, bottoms = zip(*((b.x, b.y, b.right, b.bottom) for b in boxes), strict=True)
        return cls.from_edges(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for `pixels[box.slices]`."""
        return slice(max(0, self.y), max(0, self.bottom)), slice(max(0, self.x), max(0, self.right))

    def scaled(self, factor: float) -> Box:
        return Box.from_edges(self.x * factor, self.y * factor, self.right * factor, self.bottom * factor)

    def grown(self, margin: float) -> Box:
        return Box.from_edges(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)

    def clipped(self, width: int, height: int) -> Box:
        """The part that lies on an image of this size."""
        return self.intersection(Box(0, 0, width, height))

    def intersection(self, other: Box) -> Box:
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(0, right - left), max(0, bottom - top))

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        common = self.intersection(other).area
        return common / (self.area + other.area - common) if common else 0.0

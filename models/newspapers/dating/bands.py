"""A strip of a page, and the lines in it that stand by themselves as a masthead's do."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ....core.images import Pixels
from ...text.engine import Engine
from ...text.lattice import Lattice
from ...text.regions import Region

_SMALL_PAGE = 1000  # pixels high; small type on such a page reads better when it is enlarged smoothly first
_DISPLAY_TYPE = 1 / 16  # of the page's height
# Margins beside and above a line, in its heights, and its stretch: faint type reads differently with each.
_LOOKS = ((0.5, 0.0, 1.0), (2.0, -0.1, 1.25), (3.0, 0.15, 1.0), (2.0, 0.05, 0.9))


class Band:
    """`top`, `bottom` and the height of the smallest line to look for are shares of the page's height."""

    def __init__(self, engine: Engine, page: Pixels, top: float, bottom: float, smallest_type: float) -> None:
        scale = 2 if len(page) < _SMALL_PAGE else 1
        self._engine, self._top, self.page_height = engine, top, scale * len(page)
        self._pixels = _scaled(page[int(top * len(page)) : max(1, int(bottom * len(page)))], scale, scale)
        self.regions = self._lines(self._pixels, smallest_type)

    def beside_display_type(self, smallest_type: float) -> list[Region]:
        """The lines that show once the title is painted out. Next to huge letters a detector overlooks small ones."""
        pixels = self._pixels.copy()
        paper = np.percentile(pixels, 80, (0, 1)).tolist()
        for region in self.regions:
            if region.height > _DISPLAY_TYPE * self.page_height:
                cv2.fillConvexPoly(pixels, replace(region, height=0.62 * region.height).corners.astype(np.int32), paper)
        return self._lines(_contrasty(pixels), smallest_type)

    def depth(self, region: Region) -> float:
        """How far down the page it lies."""
        return self._top + region.y / self.page_height

    def read(self, regions: Sequence[Region]) -> list[Lattice]:
        return self._engine.lattices([_contrasty(region.crop(self._pixels)) for region in regions]) if regions else []

    def reread(self, region: Region) -> list[Lattice]:
        crops = []
        for beside, above, stretch in _LOOKS:
            length, height = region.length + 2 * beside * region.height, region.height * (1 + 2 * above)
            crop = replace(region, length=length, height=height).crop(self._pixels)
            crops.append(_scaled(_contrasty(crop), stretch, 1))
        return self._engine.lattices(crops)

    def _lines(self, pixels: Pixels, smallest_type: float) -> list[Region]:
        found = self._engine.detect(pixels, text_height=self.page_height * smallest_type)
        level = [region for region in found if abs(region.angle) < 8 and region.length > 0.5 * region.height]
        return _joined([region for region in level if not _in_paragraph(region, level)])


def _joined(regions: Sequence[Region]) -> list[Region]:
    """From the top down, with the pieces of a widely spaced line made one."""
    lines: list[Region] = []
    for piece in sorted(regions, key=lambda region: region.box.x):
        line = next((line for line in lines if _continues(piece, line)), None)
        if line:
            lines.remove(line)
            left, right = line.corners[::3].mean(0), piece.corners[1:3].mean(0)
            (x, y), (across, down) = (left + right) / 2, right - left
            angle, height = math.degrees(math.atan2(down, across)), max(line.height, piece.height)
            piece = Region(x, y, math.hypot(across, down), height, angle)
        lines.append(piece)
    return sorted(lines, key=lambda line: line.y)


def _continues(piece: Region, line: Region) -> bool:
    level = abs(piece.y - line.y) < 0.35 * line.height and 0.7 < piece.height / line.height < 1.4
    return level and piece.box.right > line.box.right > piece.box.x - 2 * line.height


def _in_paragraph(line: Region, lines: Sequence[Region]) -> bool:
    """Whether at least three more lines of its size and width lie close above or below."""
    alike = sum(
        abs(other.y - line.y) < 3.6 * line.height
        and abs(other.x - line.x) + abs(other.length - line.length) / 2 < 1.5 * line.height
        and 0.7 < other.height / line.height < 1.4
        for other in lines
    )
    return alike > 3


def _scaled(pixels: Pixels, across: float, down: float) -> Pixels:
    size = max(1, round(pixels.shape[1] * across)), max(1, round(len(pixels) * down))
    return np.asarray(
        cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if across > 1 else cv2.INTER_AREA), np.uint8
    )


def _contrasty(crop: Pixels) -> Pixels:
    darkest, lightest = np.percentile(crop, (0.5, 99.5))
    return np.asarray(((crop - darkest) * 255 / max(40, lightest - darkest)).clip(0, 255), np.uint8)

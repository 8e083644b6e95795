"""A row of books, each pasted at its lean, and where their labels came to lie."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from .label import Style, Wear, draw_label, place_print
from .lettering import RgbBytes, paint, scaled, set_text

BAND_HEIGHT = 0.3  # a colour band's height, as a share of the label's


@dataclass(frozen=True)
class Sticker:
    """A label and its place on the spine, in pixels."""

    lines: tuple[str, ...]  # none: the label has fallen off
    height: int
    above_foot: int
    style: Style
    wear: Wear
    band: RgbBytes | None = None  # the coloured strip that some libraries put next to the label
    band_below: bool = False
    opacity: float = 1.0


@dataclass(frozen=True)
class Truth:
    corners: np.ndarray  # 4 × 2, clockwise from the top left
    sticker: Sticker

    @property
    def box(self) -> Box:
        return Box.from_edges(*self.corners.min(0), *self.corners.max(0))

    @property
    def text(self) -> str:
        return " ".join(self.sticker.lines)

    def moved(self, matrix: np.ndarray) -> Truth:
        """After a 2 × 3 or 3 × 3 transformation."""
        transform = cv2.transform if len(matrix) == 2 else cv2.perspectiveTransform
        return replace(self, corners=transform(self.corners[None], matrix)[0])


def stick(random: Random, spine: Pixels, sticker: Sticker) -> Truth:
    """Put a label on an upright spine."""
    style, height = sticker.style, sticker.height
    width = min(spine.shape[1], round(style.width * height))
    x, y = round((spine.shape[1] - width) * random.uniform(0.3, 0.7)), len(spine) - sticker.above_foot - height
    if sticker.lines and sticker.wear.written:
        ink, left, top = place_print(random, sticker.lines, width, height, replace(style, border="none", em=0.3))
        spine[y : y + height] = cloth = np.median(spine[y : y + height], (0, 1))
        paint(spine, ink, x + left, y + top, (25, 25, 25) if cloth.mean() > 140 else (235, 228, 200))
    elif sticker.lines:
        paper, cover = draw_label(random, sticker.lines, width, height, style, sticker.wear)
        paint(spine, cover, x + 1, y + 1, (60, 60, 60), random.uniform(0.05, 0.35))
        paint(spine, cover, x, y, paper, sticker.opacity)
        if sticker.band:
            _band(random, spine, sticker, sticker.band, y)
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    return Truth(np.array(corners, np.float32), sticker)


def _band(random: Random, spine: Pixels, sticker: Sticker, colour: RgbBytes, label_top: int) -> None:
    height = round(BAND_HEIGHT * sticker.height)
    top = max(0, label_top + (sticker.height if sticker.band_below else -height))
    spine[top : top + height] = colour
    if sticker.style.from_top:
        ink = set_text([sticker.lines[0][:3]], sticker.style.face)
        ink = scaled(ink, 0.9 * height / len(ink), 0.9 * height / len(ink))
        paint(spine, ink, (spine.shape[1] - ink.shape[1]) / 2, top, random.choice([(245, 245, 245)] * 9 + [(9, 9, 9)]))


def shelve(canvas: Pixels, spine: Pixels, x: float, floor: float, lean: float = 0.0) -> np.ndarray:
    """Stand a spine with its left foot at (x, floor), leaning right by `lean` degrees. Returns the transformation."""
    height, width = spine.shape[:2]
    matrix = cv2.getRotationMatrix2D((0, height), -lean, 1)
    matrix[:, 2] += np.array([x, floor - height])
    reach = height * math.sin(math.radians(lean))
    area = Box.from_edges(x + min(0, reach) - 1, floor - height - width, x + width + max(0, reach) + 1, floor + width)
    local = matrix - [[0, 0, area.x], [0, 0, area.y]]
    placed = cv2.warpAffine(spine, local, area[2:], borderMode=cv2.BORDER_REPLICATE)
    mask = cv2.warpAffine(np.full((height, width), 255, np.uint8), local, area[2:])
    paint(canvas, np.asarray(mask, np.uint8), area.x, area.y, np.asarray(placed, np.uint8))
    return matrix

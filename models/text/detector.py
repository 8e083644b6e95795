"""Finds lines of text with PP-OCR's detector, at the smallest scale that their size allows."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels
from ..runtime import Network, Recipe, load
from ..weights import fingerprint
from .gutters import gutters
from .pixels import bgr, extent, scaled
from .regions import Region
from .text_size import letter_height

CHANNEL_MEANS = (0.485, 0.456, 0.406)  # the publisher applies these to BGR
CHANNEL_DEVIATIONS = (0.229, 0.224, 0.225)
# The input value for each channel and byte.
INPUT_LEVELS = ((np.arange(256)[:, None] / 255 - CHANNEL_MEANS) / CHANNEL_DEVIATIONS).T.astype(np.float32)

LETTER_PIXELS = 9.0  # the x-height that print is scaled to
LINE_PIXELS = 20.0  # the same for a whole line, when the caller knows its height
PHOTO_PIXELS = 1280  # the longer side of an image whose text size is unknown
SMALLEST_PIXELS = 480  # the longer side is never reduced below this
LARGEST_SCALE = 2.0
DISPLAY_PIXELS = 120  # lines this high are looked for again on a smaller image
DISPLAY_SHRINK = 3  # so many times smaller
TILE_PIXELS = 896
TILE_OVERLAP = 64  # pixels
TILE_STEP = 64  # pixels; each new tile size costs the runtime a warm-up, so sizes are few
BORDER_PIXELS = 12  # pixels of paper added all round; a line that touches the border is easily missed
FLAT_TILE_RANGE = 12  # grey levels; a tile with less range than this holds nothing

# The network marks a shrunk core of each line.
CORE_PROBABILITY = 0.3  # of a pixel, at least: RapidOCR's default
CORE_MEAN_PROBABILITY = 0.5  # of a whole core, likewise
CORE_GROWTH = 1.9  # the core grows by this × area / perimeter on each side: just clear of the ascenders
THINNEST_CORE = 2.5  # pixels of core
UPRIGHT_BELOW = 1.5  # length / height; anything squatter is taken as level text
SLOPED_ASPECT = 6  # length / height of a core from which its slope can be trusted
CURVED_ASPECT = 25  # and its curve
BEND_STEPS = 9
RAGGED_PIXELS = 0.5  # pixels by which a core's outline exceeds its mean thickness


class Detector:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "inference.onnx"
        self.version = fingerprint(self._file)

    @cached_property
    def _network(self) -> Network:
        return load(Recipe(f"ppocr-detector-{self.version}", lambda: self._file))

    def detect(self, pixels: Pixels, text_height: float | None = None) -> list[Region]:
        scale = LINE_PIXELS / text_height if text_height else _scale_for(pixels)
        scale = min(scale, LARGEST_SCALE)
        regions = self._detect_at(pixels, scale)
        small = [region for region in regions if region.height * scale < DISPLAY_PIXELS]
        if len(small) in (0, len(regions)) or max(pixels.shape[:2]) * scale <= TILE_PIXELS:
            return regions
        # At the scale of the small print a masthead is larger than the network's view, and falls apart.
        whole = [r for r in self._detect_at(pixels, scale / DISPLAY_SHRINK) if r.height * scale >= DISPLAY_PIXELS / 2]
        return _mended(regions, [r for r in regions if r.height * scale >= DISPLAY_PIXELS], whole)

    def _detect_at(self, pixels: Pixels, scale: float) -> list[Region]:
        small = scaled(pixels, scale)
        heat = self.heat(small)
        heat[gutters(small, heat > 255 * CORE_PROBABILITY)] = 0
        return [region.scaled(max(pixels.shape[:2]) / max(heat.shape)) for region in _regions(heat)]

    def heat(self, pixels: Pixels) -> Pixels:
        """How surely each pixel lies in a line's core, from 0 to 255. Tiles are joined here, so no line is cut."""
        height, width = (side + 2 * BORDER_PIXELS for side in pixels.shape[:2])
        (tall, tops), (wide, lefts) = _tiling(height), _tiling(width)
        colour = bgr(pixels)
        below, beside = BORDER_PIXELS + tops[-1] + tall - height, BORDER_PIXELS + lefts[-1] + wide - width
        paper = np.median(colour[::8, ::8], axis=(0, 1)).tolist()
        padded = cv2.copyMakeBorder(
            colour, BORDER_PIXELS, below, BORDER_PIXELS, beside, cv2.BORDER_CONSTANT, value=paper
        )
        heat = np.zeros(padded.shape[:2], np.uint8)
        for top, left in product(tops, lefts):
            tile = padded[top : top + tall, left : left + wide]
            if np.ptp(tile[..., 1]) >= FLAT_TILE_RANGE:
                planes = np.stack([cv2.LUT(*pair) for pair in zip(cv2.split(tile), INPUT_LEVELS, strict=True)])
                y, x = TILE_OVERLAP // 2 * bool(top), TILE_OVERLAP // 2 * bool(left)
                heat[top + y : top + tall, left + x : left + wide] = 255 * self._network(planes[None])[0][0, 0, y:, x:]
        return heat[BORDER_PIXELS : height - BORDER_PIXELS, BORDER_PIXELS : width - BORDER_PIXELS]


def _mended(regions: list[Region], large: list[Region], whole: list[Region]) -> list[Region]:
    """With the pieces of each large line replaced by the line as seen from further away."""
    for line in whole:
        pieces = [piece for piece in large if piece.box.intersection(line.box).area > piece.box.area / 3]
        if pieces and line.height < 1.5 * max(piece.height for piece in pieces):
            regions = [region for region in regions if region not in pieces] + [line]
            large = [piece for piece in large if piece not in pieces]
    return regions


def _scale_for(pixels: Pixels) -> float:
    letter, side = letter_height(pixels), max(pixels.shape[:2])
    return max(LETTER_PIXELS / letter if letter else min(1, PHOTO_PIXELS / extent(pixels)), SMALLEST_PIXELS / side)


def _tiling(length: int) -> tuple[int, list[int]]:
    """The size of equal tiles that cover a length, and where they start."""
    count = max(1, math.ceil((length - TILE_OVERLAP) / (TILE_PIXELS - TILE_OVERLAP)))
    size = TILE_STEP * math.ceil((length + (count - 1) * TILE_OVERLAP) / count / TILE_STEP)
    return size, [place * (size - TILE_OVERLAP) for place in range(count)]


def _regions(heat: Pixels) -> list[Region]:
    regions = []
    for contour in cv2.findContours(
        (heat > 255 * CORE_PROBABILITY).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )[0]:
        left, top, across, down = cv2.boundingRect(contour)
        mask = cv2.drawContours(np.zeros((down, across), np.uint8), [contour], 0, (1,), -1, offset=(-left, -top))
        score = cv2.mean(heat[top : top + down, left : left + across], mask)[0] / 255
        (x, y), (length, height), angle = cv2.minAreaRect(contour)
        # Contours run through the middles of pixels.
        core = Region(x + 0.5, y + 0.5, length + 1, height + 1, angle, score).turned(-round(angle / 90))
        if score >= CORE_MEAN_PROBABILITY and min(core.length, core.height) >= THINNEST_CORE:
            core = core.turned(1) if core.height > UPRIGHT_BELOW * core.length else core
            if core.length >= SLOPED_ASPECT * core.height:
                core = _followed(core, np.argwhere(mask)[:, ::-1] + (left + 0.5, top + 0.5))
            growth = CORE_GROWTH * core.length * core.height / (core.length + core.height)
            bends = tuple(bend * core.height / (core.height + growth) for bend in core.bends)
            regions.append(replace(core, length=core.length + growth, height=core.height + growth, bends=bends))
    return regions


def _followed(core: Region, points: NDArray[np.floating]) -> Region:
    """A band along the middle of a long core. The rectangle round a curved line would take in its neighbours."""
    along, down = ((points - (core.x, core.y)) @ core.axes.T).T
    powers = np.vander(along / (core.length / 2), 4 if core.length >= CURVED_ASPECT * len(points) / core.length else 2)
    curve = np.linalg.solve(powers.T @ powers, powers.T @ down)
    middle = np.polyval(curve, np.linspace(-1, 1, BEND_STEPS))
    height = len(points) / core.length + RAGGED_PIXELS
    x, y = (core.x, core.y) + middle.mean() * core.axes[1]
    bends = (middle - middle.mean()) / height
    return replace(core, x=x, y=y, height=height, bends=tuple(bends.tolist()) if np.ptp(bends) > 0.1 else ())

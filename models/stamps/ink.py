"""Lifts a stamp's ink off its crop, and brings it to the middle of a square at a standard size."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from ...core.geometry import Box
from ...core.images import Pixels, Shades
from ..runtime import Array
from . import trained
from .crops import CROP_SIDE, contrasts

INK_SIDE = 96  # pixels
GYRATION = 0.29 * INK_SIDE  # the area's radius of gyration; a disc then fills 82% of the square and a line all of it
RECUT_MARGIN = 0.08  # of the stamp's longer side; the middle of what the separator was trained on
LOOSE_CROP = 0.9  # a crop is cut again when the stamp, with that margin, fills less than this of it
STORED_SHADES = 16  # kept when stored, which is finer than the separator is sure of


@dataclass(frozen=True)
class SeparatedCrop:
    """A crop and what the separator saw. Standard coordinates are pixels of the ink's square, from its middle."""

    crop: Pixels
    ink: Shades  # this and the area are probabilities over the square that holds the crop
    area: Shades
    to_standard: Array  # the 3 × 3 map from that square to standard coordinates

    @property
    def crop_to_standard(self) -> Array:
        size = self.crop.shape[1::-1]
        return np.asarray(self.to_standard @ zoom(CROP_SIDE / max(size), size, (CROP_SIDE, CROP_SIDE)))

    def standard_ink(self) -> Pixels:
        """The stamp alone, as 255 on 0: no paper, colour or writing."""
        move = zoom(1, (1, 1), (INK_SIDE, INK_SIDE)) @ self.to_standard
        moved = cv2.warpAffine(self.ink, move[:2], (INK_SIDE, INK_SIDE), flags=cv2.INTER_CUBIC)
        return (np.rint(np.clip(moved, 0, 1) * (STORED_SHADES - 1)) * (255 // (STORED_SHADES - 1))).astype(np.uint8)


def zoom(scale: float, size: tuple[int, ...], new_size: tuple[int, ...]) -> Array:
    """The map that scales a picture and puts its middle on another's. A size of 1 × 1 has its middle at 0."""
    shift = (np.array(new_size) - 1) / 2 - scale * (np.array(size) - 1) / 2
    return np.array([[scale, 0, shift[0]], [0, scale, shift[1]], [0, 0, 1]])


def separated(crop: Pixels) -> SeparatedCrop:
    ink, area = trained.separator((1, 4, CROP_SIDE, CROP_SIDE))(contrasts(crop)[None])
    area = expit(cv2.resize(area[0, 0], (CROP_SIDE, CROP_SIDE)))
    return SeparatedCrop(crop, expit(ink[0, 0]), area, standard_pose(area))


def solid(area: Shades) -> Shades:
    return np.asarray(np.clip(2 * area / area.max() - 0.5, 0, 1))


def standard_pose(area: Shades) -> Array:
    """The map that centres the area and brings it to the standard size."""
    moments = cv2.moments(solid(area))
    scale = GYRATION / max(4.0, np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]))
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    return np.array([[scale, 0, -scale * x], [0, scale, -scale * y], [0, 0, 1]])


def closer(crop: Pixels) -> SeparatedCrop:
    """The crop is cut again if it was loose. The second look has more pixels on the stamp."""
    first = separated(crop)
    height, width = crop.shape[:2]
    box = Box(*cv2.boundingRect((first.area > first.area.max() / 2).astype(np.uint8)))
    box = box.grown(RECUT_MARGIN * max(box.width, box.height)).scaled(max(height, width) / CROP_SIDE)
    box = box._replace(x=box.x - max(0, height - width) // 2, y=box.y - max(0, width - height) // 2)
    box = box.clipped(width, height)
    loose = box.area and max(box.width, box.height) < LOOSE_CROP * max(height, width)
    return separated(crop[box.slices]) if loose else first


def lifted(crop: Pixels) -> Pixels:
    return closer(crop).standard_ink()


def packed(ink: Pixels) -> bytes:
    return zlib.compress(ink.tobytes())


def unpacked(data: bytes) -> Pixels:
    return np.frombuffer(zlib.decompress(data), np.uint8).reshape(INK_SIDE, INK_SIDE)

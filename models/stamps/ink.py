"""Lifts a stamp's ink off its crop, and brings it to the middle of a square at a standard size."""

import zlib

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


def separated(crop: Pixels) -> tuple[Shades, Shades]:
    """Where the stamp's ink is and which area it covers, as probabilities over the square that holds the crop."""
    ink, area = trained.separator((1, 4, CROP_SIDE, CROP_SIDE))(contrasts(crop)[None])
    return expit(ink[0, 0]), expit(cv2.resize(area[0, 0], (CROP_SIDE, CROP_SIDE)))


def standard_pose(area: Shades) -> Array:
    """The affine map from the crop's square to the standard one."""
    moments = cv2.moments(np.clip(2 * area / area.max() - 0.5, 0, 1))
    scale = GYRATION / max(4.0, np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    return np.column_stack([scale * np.eye(2), (INK_SIDE - 1) / 2 - scale * centre])


def closer(crop: Pixels) -> tuple[Pixels, Shades, Shades]:
    """The crop, cut again if it was loose, with its ink and area. The second look has more pixels on the stamp."""
    ink, area = separated(crop)
    height, width = crop.shape[:2]
    box = Box(*cv2.boundingRect((area > area.max() / 2).astype(np.uint8)))
    box = box.grown(RECUT_MARGIN * max(box.width, box.height)).scaled(max(height, width) / CROP_SIDE)
    box = box._replace(x=box.x - max(0, height - width) // 2, y=box.y - max(0, width - height) // 2)
    box = box.clipped(width, height)
    if box.area and max(box.width, box.height) < LOOSE_CROP * max(height, width):
        return crop[box.slices], *separated(crop[box.slices])
    return crop, ink, area


def lifted(crop: Pixels) -> Pixels:
    """The stamp alone, as 255 on 0: no paper, colour or writing."""
    _, ink, area = closer(crop)
    moved = cv2.warpAffine(ink, standard_pose(area), (INK_SIDE, INK_SIDE), flags=cv2.INTER_CUBIC)
    return (np.rint(np.clip(moved, 0, 1) * (STORED_SHADES - 1)) * (255 // (STORED_SHADES - 1))).astype(np.uint8)


def packed(ink: Pixels) -> bytes:
    return zlib.compress(ink.tobytes())


def unpacked(data: bytes) -> Pixels:
    return np.frombuffer(zlib.decompress(data), np.uint8).reshape(INK_SIDE, INK_SIDE)

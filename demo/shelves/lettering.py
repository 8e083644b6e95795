"""Text as ink masks, and the paint operations that the other drawing modules share."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...core.images import Pixels

type RgbBytes = tuple[int, int, int]
type Face = Path | None  # None is the font that comes with Pillow
Align = Literal["left", "center"]

EM = 40  # pixels; text is set at this size and then scaled


@cache
def _font(face: Face) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(face, EM, layout_engine=ImageFont.Layout.BASIC) if face else ImageFont.load_default(EM)


@cache
def _glyph(character: str, face: Face) -> Pixels:
    font = _font(face)
    image = Image.new("L", (max(1, round(font.getlength(character))), EM * 5 // 4))
    ImageDraw.Draw(image).text((0, EM), character, 255, font, anchor="ls")
    return np.asarray(image)


def set_text(lines: Sequence[str], face: Face = None, align: Align = "left") -> Pixels:
    """Ink coverage of some lines, EM pixels to the em."""
    rows = [np.hstack([_glyph(character, face) for character in line or " "]) for line in lines]
    width = max(row.shape[1] for row in rows)
    block = np.zeros((len(rows), rows[0].shape[0], width), np.uint8)
    for place, row in zip(block, rows, strict=True):
        left = (width - row.shape[1]) // 2 if align == "center" else 0
        place[:, left : left + row.shape[1]] = row
    return block.reshape(-1, width)


def has_han(face: Face) -> bool:
    return not np.array_equal(_glyph("書", face), _glyph("館", face))


def scaled(mask: Pixels, across: float, down: float) -> Pixels:
    size = max(1, round(mask.shape[1] * across)), max(1, round(mask.shape[0] * down))
    return np.asarray(cv2.resize(mask, size, interpolation=cv2.INTER_AREA), np.uint8)


def paint(canvas: Pixels, mask: Pixels, x: float, y: float, colour: RgbBytes | Pixels, strength: float = 1.0) -> None:
    """Lay a colour, or a picture of the mask's size, on the canvas. What falls outside is lost."""
    left, top = round(x), round(y)
    under = canvas[max(0, top) : max(0, top + mask.shape[0]), max(0, left) : max(0, left + mask.shape[1])]
    if not under.size:
        return
    part = slice(max(0, -top), max(0, -top) + under.shape[0]), slice(max(0, -left), max(0, -left) + under.shape[1])
    over = np.full_like(under, colour) if isinstance(colour, tuple) else colour[part]
    weight = mask[part].astype(np.float32) * (strength / 255)
    under[:] = cv2.blendLinear(over, under, weight, 1 - weight)


def lit(pixels: Pixels, gain: np.ndarray) -> Pixels:
    return np.asarray((pixels * gain.astype(np.float32)).clip(0, 255), np.uint8)


def noise(random: Random) -> np.random.Generator:
    return np.random.default_rng(random.getrandbits(32))


def clouds(random: Random, height: int, width: int, grain: float) -> np.ndarray:
    """Smooth noise of about unit deviation, in blobs of `grain` pixels."""
    coarse = noise(random).standard_normal((2 + int(height / grain), 2 + int(width / grain)), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)[..., None]


def any_colour(
    random: Random, saturation: tuple[float, float] = (0.2, 1), value: tuple[float, float] = (0.2, 0.95)
) -> RgbBytes:
    hue = random.choice([random.uniform(0, 180), random.uniform(0, 30), random.uniform(95, 120)])
    hsv = np.array([[[hue, 255 * random.uniform(*saturation), 255 * random.uniform(*value)]]], np.uint8)
    red, green, blue = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].tolist()
    return red, green, blue

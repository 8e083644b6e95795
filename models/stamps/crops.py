"""Pictures as the networks take them."""

import cv2
import numpy as np

from ...core.images import Pixels, Shades

CROP_SIDE = 112  # pixels; the letters of a ring stamp are then about ten high
# Rows: darkness, red against green, yellow against blue; from the logarithms of red, green and blue.
OPPONENTS = np.array([[-0.3, -0.5, -0.2], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
LOGARITHMS = np.log((np.arange(256, dtype=np.float32) + 24) / 279)  # the offset keeps the noise in blacks down
LEAST_SPREAD = np.array([0.02, 0.015, 0.02], np.float32)  # about a JPEG's noise, which must not be blown up
FILLING_SHADES = 1  # of 255; paper varies more than this

PAGE_PIXELS = 520_000  # about 860 × 600, where the smallest seals are 14 pixels wide
STRIDE = 8  # pixels per cell of the proposer's maps
DARKEST_PAPER = 70  # of 255; anything darker is a scanner's bed or a picture
STRENGTHENED = (255 * (0.1 + 0.9 * (np.arange(256) / 255) ** 2.4)).astype(np.uint8)


def resized(pixels: Pixels, longer_side: int) -> Pixels:
    scale = longer_side / max(pixels.shape[:2])
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))


def without_filled_corners(crop: Pixels) -> Pixels:
    """A picture that an editor has turned, as it was before. The plain filling's edge looks like a frame."""
    height, width = crop.shape[:2]
    corners = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)]
    if min(height, width) < 24 or np.ptp([crop[y, x] for x, y in corners], axis=0).max() > FILLING_SHADES:
        return crop
    filling, within = np.zeros((height + 2, width + 2), np.uint8), (FILLING_SHADES,) * 3
    for corner in corners:
        flags = cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE | 4
        cv2.floodFill(np.array(crop), filling, corner, 0, within, within, flags)
    if (picture := cv2.findNonZero(1 - filling[1:-1, 1:-1])) is None:
        return crop
    middle, size, degrees = rectangle = cv2.minAreaRect(picture)
    outline = cv2.boxPoints(rectangle)
    gap = np.abs([*outline.min(0), *(outline.max(0) - (width, height))]).max()
    if gap > 3 + 0.02 * max(height, width) or min(size) < 12 or size[0] * size[1] > 0.95 * height * width:
        return crop
    inner = round(size[0]) - 4, round(size[1]) - 4
    turn = cv2.getRotationMatrix2D(middle, degrees, 1)
    turn[:, 2] += (np.array(inner) - 1) / 2 - middle
    return np.asarray(cv2.warpAffine(crop, turn, inner, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))


def centred(layers: Shades) -> Shades:
    """Height × width × layers in, layers × CROP_SIDE × CROP_SIDE out."""
    height, width, count = layers.shape
    top, left = (CROP_SIDE - height) // 2, (CROP_SIDE - width) // 2
    square = np.zeros((count, CROP_SIDE, CROP_SIDE), np.float32)
    square[:, top : top + height, left : left + width] = layers.transpose(2, 0, 1)
    return square


def contrasts(crop: Pixels) -> Shades:
    """Darkness and colour against the crop's own paper and spread, so that faint and strong stamps look alike.

    The fourth layer says where the crop lies in the square.
    """
    colours = LOGARITHMS[resized(crop, CROP_SIDE)] @ OPPONENTS.T
    sample = colours[::2, ::2].reshape(-1, 3)
    paper = sample[sample[:, 0] <= np.median(sample[:, 0])].mean(0)
    spread = np.maximum(np.percentile(np.abs(sample - paper), 80, axis=0), LEAST_SPREAD)
    spread[1:] = spread[1:].max()  # one scale for both, or the hue would be lost
    layers = np.arcsinh((colours - paper) * (1.5 / spread)).astype(np.float32)
    return centred(np.dstack([layers, np.ones_like(layers[..., 0])]))


def page_scale(shape: tuple[int, ...]) -> float:
    """What a page of this shape is shrunk by for the proposer."""
    return float(np.sqrt(PAGE_PIXELS / (shape[0] * shape[1])))


def flattened(page: Pixels) -> Pixels:
    """The page with its paper made white everywhere, and faint ink made stronger."""
    height, width = page.shape[:2]
    coarse = cv2.resize(page, (max(1, width // 8), max(1, height // 8)), interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.dilate(coarse, np.ones((7, 7), np.uint8)), (7, 7))
    paper = cv2.resize(np.maximum(paper, DARKEST_PAPER), (width, height))
    return np.asarray(cv2.LUT(cv2.divide(page, paper, scale=240), STRENGTHENED))

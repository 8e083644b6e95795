"""Pictures as the networks take them."""

import cv2
import numpy as np

from ...core.images import Pixels, Shades

CROP_SIDE = 112  # pixels; the letters of a ring stamp are then about ten high
# Rows: darkness, red against green, yellow against blue; from the logarithms of red, green and blue.
OPPONENTS = np.array([[-0.3, -0.5, -0.2], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
LOGARITHMS = np.log((np.arange(256, dtype=np.float32) + 24) / 279)  # the offset keeps the noise in blacks down
LEAST_SPREAD = np.array([0.02, 0.015, 0.02], np.float32)  # about a JPEG's noise, which must not be blown up

PAGE_PIXELS = 520_000  # about 860 × 600, where the smallest seals are 14 pixels wide
STRIDE = 8  # pixels per cell of the proposer's maps
DARKEST_PAPER = 70  # of 255; anything darker is a scanner's bed or a picture
STRENGTHENED = (255 * (0.1 + 0.9 * (np.arange(256) / 255) ** 2.4)).astype(np.uint8)


def resized(pixels: Pixels, longer_side: int) -> Pixels:
    scale = longer_side / max(pixels.shape[:2])
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))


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

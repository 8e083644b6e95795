"""Small conversions that several engines need."""

import math

import cv2
import numpy as np

from ...core.images import Pixels

SLIMMEST_PAGE = 3  # length / width; no page or photograph is slimmer, and anything that is counts as a strip


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def bgr(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR))


def resized(pixels: Pixels, width: float, height: float) -> Pixels:
    """Without aliasing. Halving first is several times quicker than averaging over arbitrary areas."""
    size = max(1, round(width)), max(1, round(height))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))


def scaled(pixels: Pixels, factor: float) -> Pixels:
    return resized(pixels, pixels.shape[1] * factor, pixels.shape[0] * factor)


def extent(pixels: Pixels) -> float:
    """The longer side, or for a strip that of a page of its area: being long does not make its print large."""
    height, width = pixels.shape[:2]
    return min(max(height, width), math.sqrt(SLIMMEST_PAGE * height * width))


def ink(pixels: Pixels) -> Pixels:
    """255 where a page is darker than its surroundings."""
    return np.asarray(
        cv2.adaptiveThreshold(grey(pixels), 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 18)
    )

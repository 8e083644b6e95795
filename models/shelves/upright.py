"""A label cut out of its photo and stood upright."""

import math

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ..runtime import Array
from .finder import resized

MOST_LEAN = 30  # degrees
LEAN_HEIGHT = 56  # pixels to which a label's height is scaled to measure its lean


def lean_of(pixels: Pixels, box: Box) -> float:
    """Degrees by which the spine leans to the right, from the long edges on and round its label."""
    around = Box(box.x - box.height // 10, box.y - box.height, box.width + box.height // 5, box.height * 9 // 4)
    part = resized(pixels[around.slices], LEAN_HEIGHT / box.height)
    grey = cv2.GaussianBlur(cv2.cvtColor(part, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1.0, sigmaY=1.0)
    across, down = cv2.Scharr(grey, cv2.CV_32F, 1, 0), cv2.Scharr(grey, cv2.CV_32F, 0, 1)
    # Averaged along the spine, the strokes of letters cancel and its edges stay.
    across, down = (cv2.blur(gradient, (1, 7)) for gradient in (across, down))
    angles = np.degrees(np.arctan(down / np.where(across == 0, 1e-6, across)))
    votes, edges = np.histogram(angles, 4 * MOST_LEAN, (-MOST_LEAN, MOST_LEAN), weights=np.abs(across))
    best = np.convolve(votes, np.hanning(13), "same").argmax()
    return float(edges[best : best + 2].mean()) if votes.any() else 0.0


def corners_of(box: Box, lean: float) -> Array:
    """The leaning rectangle that fills a box, clockwise from its top left."""
    sine, cosine = math.sin(math.radians(lean)), math.cos(math.radians(lean))
    width = max(0.4 * box.width, (box.width * cosine - box.height * abs(sine)) / (cosine**2 - sine**2))
    height = max(0.6 * box.height, (box.height - width * abs(sine)) / cosine)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)
    return np.asarray(square @ np.array([(cosine, sine), (-sine, cosine)]) + box.centre, np.float32)


def sides_of(corners: Array) -> tuple[float, float]:
    return float(np.linalg.norm(corners[1] - corners[0])), float(np.linalg.norm(corners[3] - corners[0]))


def cut_out(pixels: Pixels, corners: Array, height: int, margin: float = 0.0) -> Pixels:
    """The rectangle, upright and `height` pixels high, with a margin that is a share of that height."""
    true_width, true_height = sides_of(corners)
    inside = corners.clip(0, (pixels.shape[1] - 1, pixels.shape[0] - 1))
    area = Box.from_edges(*inside.min(0), *inside.max(0)).grown(margin * true_height + 3)
    area = area.clipped(pixels.shape[1], pixels.shape[0])
    shrink = min(1.0, height / true_height)
    source, corners = resized(pixels[area.slices], shrink), (corners - area[:2]) * shrink - 0.5
    width, pad = max(4, round(true_width * height / true_height)), round(margin * height)
    target = np.array([(0, 0), (width, 0), (width, height)], np.float32) + pad - 0.5
    matrix = cv2.getAffineTransform(corners[:3].astype(np.float32), target)
    size = width + 2 * pad, height + 2 * pad
    upright = cv2.warpAffine(source, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(upright, np.uint8)

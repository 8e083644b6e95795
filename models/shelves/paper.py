"""Inside one label: which pixels are paper, print and border, and what each looks like."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array

GRADING_HEIGHT = 64  # pixels to which a label is scaled for grading
INNER_MARGINS = (
    0.1,
    0.14,
)  # shares of the height and width left out at each edge, where the box is loose and spines curve away
WIDEST_STROKE = 9  # pixels; what is dark and thinner than this is print
OTHER_COLOUR_DISTANCE = 0.12  # a distance in log chromaticity; beyond it lie borders, dots and bands
CLIPPED_LEVEL = 253


@dataclass(frozen=True)
class Surface:
    """Masks over a label's inner part. What is neither paper nor print is border, or something stuck on."""

    pixels: Pixels
    paper: Array
    ink: Array
    depth: Array  # how much darker each pixel is than the paper round it, from 0 to 1


@dataclass(frozen=True)
class Paper:
    colour: tuple[float, float, float]  # R, G, B as photographed
    mottle: float  # how much its yellowness varies
    border: float  # how colourful the label's most colourful part is
    glare: float  # the share of the paper that is too bright to have a colour
    contrast: float  # of the print against the paper, from 0 to 1
    sharpness: float  # the steepest edges on and round the label, as a share of their step per pixel


def chromaticity(colours: Array) -> Array:
    """Yellowness (green over blue) and redness (red over green), as log ratios: a lamp shifts all surfaces alike."""
    red, green, blue = np.moveaxis(np.log(np.asarray(colours, np.float32) + 4), -1, 0)
    return np.stack([green - blue, red - green], -1)


def separate(label: Pixels) -> Surface:
    """Of an upright label that is GRADING_HEIGHT pixels high."""
    down, across = round(INNER_MARGINS[0] * label.shape[0]), round(INNER_MARGINS[1] * label.shape[1])
    pixels = label[down:-down, across:-across]
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((WIDEST_STROKE, WIDEST_STROKE), np.uint8)).astype(
        np.float32
    )
    depth = 1 - grey / np.maximum(ground, 1)
    hues = chromaticity(pixels)
    light = grey >= np.median(grey)
    own_colour = np.linalg.norm(hues - np.median(hues[light], 0), axis=-1) < OTHER_COLOUR_DISTANCE
    paper = own_colour & (depth <= np.median(depth)) & (grey >= 0.8 * np.median(grey[light]))
    border = cv2.dilate((~own_colour & (pixels.max(-1) > 0.7 * ground)).astype(np.uint8), np.ones((3, 3))) > 0
    ink = ~border & (depth > max(0.04, 0.4 * np.percentile(depth * ~border, 99)))
    return Surface(pixels, paper if paper.any() else light, ink, depth)


def measure(label: Pixels) -> Paper:
    surface = separate(label)
    paper = surface.pixels[surface.paper].astype(np.float32)
    red, green, blue = paper.mean(0).tolist()
    middle = label[2:-2, label.shape[1] // 6 : label.shape[1] * 5 // 6]
    tints = np.linalg.norm(chromaticity(middle) - chromaticity(paper.mean(0)), axis=-1)
    print_rows = surface.depth[len(surface.depth) // 6 : -len(surface.depth) // 6]  # clear of a border's rules
    return Paper(
        colour=(red, green, blue),
        mottle=float(chromaticity(paper)[:, 0].std()),
        border=float(np.percentile(tints, 93)),
        glare=float((paper.min(1) >= CLIPPED_LEVEL).mean()),
        contrast=float(np.percentile(print_rows, 98.5)),
        sharpness=_sharpness(cv2.cvtColor(label, cv2.COLOR_RGB2GRAY).astype(np.float32)),
    )


def _sharpness(grey: Array) -> float:
    slopes = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((WIDEST_STROKE, WIDEST_STROKE), np.uint8))
    return float(np.percentile(slopes, 98) / (np.percentile(steps, 98) + 1))

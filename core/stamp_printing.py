"""What happens to a stamp's face on its way into a scan: uneven inking, paper, other writing and the scanner."""

import random
from functools import cache

import cv2
import numpy as np

from .geometry import Box
from .images import Pixels, Shades

type InkColour = tuple[float, ...]

RED = (0.78, 0.16, 0.12)
BLACK = (0.1, 0.1, 0.1)
BLUE = (0.15, 0.22, 0.62)
VIOLET = (0.42, 0.18, 0.58)
INKS = {
    RED: 30,
    (0.9, 0.4, 0.15): 8,
    (0.55, 0.14, 0.12): 10,
    (0.85, 0.2, 0.38): 6,
    BLACK: 24,
    (0.3, 0.22, 0.15): 4,
    BLUE: 8,
    VIOLET: 9,
    (0.12, 0.42, 0.35): 1,
}
NOISE_SIDE = 1024


@cache
def _noise(grain: int) -> Shades:
    cells = np.random.default_rng(grain).standard_normal((NOISE_SIDE // grain,) * 2, np.float32)
    return np.asarray(cv2.resize(cells, (NOISE_SIDE, NOISE_SIDE), interpolation=cv2.INTER_CUBIC))


def mottle(rng: random.Random, shape: tuple[int, ...], grain: int) -> Shades:
    """Normal noise with blotches of about `grain` pixels."""
    top, left = rng.randint(0, NOISE_SIDE - shape[0]), rng.randint(0, NOISE_SIDE - shape[1])
    return _noise(grain)[top : top + shape[0], left : left + shape[1]]


def ink_colour(rng: random.Random) -> InkColour:
    base = rng.choices(list(INKS), list(INKS.values()))[0]
    spread = 0.015 if base == BLACK else 0.05
    return tuple(min(1.0, max(0.0, part + rng.gauss(0, spread))) for part in base)


def inked(rng: random.Random, face: Pixels, wear: float) -> Shades:
    """One impression of a face. With `wear` towards 1 it is clogged, starved, patchy or partly missing."""
    soft = cv2.GaussianBlur(face.astype(np.float32) / 255, (0, 0), rng.uniform(0.7, 1.0 + 1.2 * wear))
    level = 0.42 + wear * (rng.uniform(-0.25, 0.12) + 0.13 * mottle(rng, face.shape, 64))
    grain = wear * rng.uniform(0.05, 0.8) * mottle(rng, face.shape, rng.choice((2, 3, 5)))
    cover = np.clip((soft * (1 + grain) - np.maximum(level, 0.08)) * rng.uniform(2.5, 6) + 0.4, 0, 1)
    pressure = np.clip(1 - wear * (0.2 + rng.uniform(0.1, 0.6) * mottle(rng, face.shape, rng.choice((32, 96)))), 0, 1)
    return np.asarray(cover * np.minimum(1, 8 * soft) * pressure, np.float32)


def posed(layers: Shades, side: float, degrees: float, stretch: float = 1.0) -> Shades:
    """Layers of a face, with the longer side brought to `side`, turned, on a canvas that just holds them."""
    scale = side / max(layers.shape[:2])
    size = max(2, round(layers.shape[1] * scale * stretch)), max(2, round(layers.shape[0] * scale))
    layers = np.asarray(cv2.resize(layers, size, interpolation=cv2.INTER_AREA))
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    canvas = np.ceil(np.abs(turn[:, :2]) @ size) + 2
    turn[:, 2] += (canvas - size) / 2
    return np.asarray(cv2.warpAffine(layers, turn, (int(canvas[0]), int(canvas[1]))))


def any_angle(rng: random.Random) -> float:
    """Most people hold a stamp nearly upright."""
    return rng.choice((rng.gauss(0, 2), rng.gauss(0, 12), rng.uniform(0, 360)))


def press(paper: Shades, cover: Shades, left: int, top: int, colour: InkColour, *, opaque: bool = False) -> None:
    """Lay ink on the paper, in place. Dye darkens what is under it; cinnabar paste covers it."""
    box = Box(left, top, cover.shape[1], cover.shape[0]).clipped(paper.shape[1], paper.shape[0])
    if not box.area:
        return
    under, ink = paper[box.slices], np.array(colour, np.float32)
    share = cover[box._replace(x=box.x - left, y=box.y - top).slices][..., None]
    under += share * (ink * 0.85 - under if opaque else under * (ink - 1))


def scribble(rng: random.Random, paper: Shades) -> None:
    """A few pen strokes or a rule across the paper."""
    height, width = paper.shape[:2]
    strokes = np.zeros((height, width), np.uint8)
    steps = np.linspace(0, 1, 80)
    for _ in range(rng.randint(1, 3)):
        loops, swing = rng.uniform(3, 40), rng.choice((0, 0.05, 0.1, 0.2))
        x = rng.uniform(-0.4, 0.6) + steps * rng.uniform(0.3, 1.2) + swing * 0.6 * np.cos(loops * steps)
        y = rng.random() + steps * rng.gauss(0, 0.2) + swing * np.sin(loops * steps) * np.sin(7 * steps + loops)
        line = np.stack([x, y] if rng.random() < 0.8 else [y, x], 1) * (8 * width, 8 * height)
        cv2.polylines(strokes, [line.astype(np.int32)], False, 255, rng.choice((1, 1, 1, 2, 4)), cv2.LINE_AA, 3)
    colour = rng.choice((BLACK, BLACK, (0.3, 0.22, 0.15), (0.2, 0.2, 0.35)))
    press(paper, strokes.astype(np.float32) * (rng.uniform(0.6, 1) / 255), 0, 0, colour)


def scanned(rng: random.Random, paper: Shades, coarseness: float = 1.0, microfilm: float = 0.1) -> Pixels:
    """The paper in colour, in grey or on high-contrast microfilm, at 1/`coarseness` of its resolution, as a JPEG."""
    height, width = paper.shape[:2]
    if coarseness > 1:
        size = max(8, round(width / coarseness)), max(8, round(height / coarseness))
        paper = np.asarray(cv2.resize(paper, size, interpolation=cv2.INTER_AREA))
    paper = paper + (rng.uniform(0, 0.02) * mottle(rng, paper.shape, 1))[..., None]
    if (medium := rng.random()) < 0.27:
        grey: Shades = cv2.cvtColor(paper, cv2.COLOR_RGB2GRAY)
        if medium < microfilm:
            white = float(np.percentile(grey[::4, ::4], 75))
            grey = (grey / max(white, 0.05) - rng.uniform(0.78, 0.9)) * rng.uniform(4, 12) + 0.5
        paper = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    pixels = cv2.cvtColor((np.clip(paper, 0, 1) * 255).astype(np.uint8), cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(55, 95)))
    return np.asarray(
        cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)), (width, height), interpolation=2)
    )

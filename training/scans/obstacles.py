"""Things that get between a page and the camera, drawn onto real pages; and what happens to scans without them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from folioline.core.images import Pixels

type Random = np.random.Generator
type Points = NDArray[np.float64]

SKIN = ((236, 196, 170), (222, 168, 140), (198, 140, 108), (160, 110, 80), (110, 72, 52), (74, 50, 38), (226, 150, 140))
GLOVES = ((90, 140, 215), (130, 100, 190), (40, 40, 44), (236, 130, 160), (80, 170, 150), (215, 215, 210))
SLIPS = ((252, 252, 250), (250, 240, 130), (250, 180, 200), (180, 220, 245), (190, 235, 170), (205, 180, 135))


def varied(page: Pixels, random: Random) -> Pixels:
    """Another sound scan of the page, or one with a fault that is not a cover."""
    side = len(page)
    corner = tuple(int(level) for level in page[1, random.integers(side)])
    bed = corner if random.random() < 0.5 else (int(random.choice([10, 35, 90, 150, 200, 255])),) * 3
    if random.random() < 0.6:
        angle = random.normal(0, 3.0 if random.random() < 0.3 else 0.7)
        move = cv2.getRotationMatrix2D((side / 2, side / 2), angle, random.uniform(0.8, 1.25))
        move[:, 2] = move[:, 2] + random.normal(0, side * (0.2 if random.random() < 0.12 else 0.02), 2)
        page = np.asarray(cv2.warpAffine(page, move, (side, side), borderValue=bed))
    if random.random() < 0.08:
        page = np.asarray(cv2.GaussianBlur(page, (0, 0), random.uniform(0.5, 1.6)))
    if random.random() < 0.25:  # other inks, so that a picture's colour says nothing
        page = np.ascontiguousarray(page[..., random.permutation(3)])
    if random.random() < 0.4:
        tint = random.uniform(0.55, 1.0) * (1 - random.uniform(0, 1) * np.array([0, 0.1, 0.28]))
        page = np.asarray(cv2.transform(page, np.diag(tint)))
    return page


def illustrated(page: Pixels, photo: Pixels, random: Random) -> Pixels:
    """With part of a photograph or a field of colour printed on it, which may run off the edge or fill the page."""
    side = len(page)
    left, top = (side * random.uniform(-0.4, 0.6, 2)).astype(int).clip(0)
    right, bottom = ((left, top) + side * random.uniform(0.15, 1.2, 2)).astype(int).clip(0, side)
    size = round(side * random.uniform(0.12, 1))
    y, x = random.integers(side - size + 1, size=2)
    picture = cv2.resize(photo[y : y + size, x : x + size], (right - left, bottom - top))
    page = page.copy()
    page[top:bottom, left:right] = picture if random.random() < 0.8 else random.integers(256, size=3)
    return page


def covered(page: Pixels, random: Random) -> tuple[Pixels, Pixels]:
    """The page with something on it, and a mask of that thing."""
    kind = random.choice(4, p=(0.36, 0.32, 0.22, 0.1))
    mask = np.zeros(page.shape[:2], np.uint8)
    paper = np.percentile(page[::16, ::16], 75, axis=(0, 1))
    (_fingers, _arm, _slip, _corner)[kind](mask, random)
    mask = np.ascontiguousarray(np.rot90(mask, random.integers(4)))
    if kind == 3:
        colour = paper * random.uniform(0.8, 0.97)
    else:
        colours = SLIPS if kind == 2 else SKIN if random.random() < 0.6 else GLOVES
        colour = np.array(colours[random.integers(len(colours))]) + random.normal(0, 5 if kind == 2 else 14, 3)
        colour = colour * (paper.max() / 255) ** random.uniform(0, 1)
    return _laid_on(page, mask, colour, random, is_flat=kind >= 2), mask


def _fingers(mask: Pixels, random: Random) -> None:
    side = len(mask)
    width, angle = side * random.uniform(0.05, 0.12), random.normal(0, 0.45)
    top = side * random.uniform(0.08, 0.92)
    for finger in range(random.choice([1, 1, 1, 2, 3, 4])):
        start = np.array([-width, top + finger * width * 1.05])
        reach = width + side * random.uniform(0.07, 0.3)
        end = start + reach * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(mask, start.astype(int).tolist(), end.astype(int).tolist(), 255, round(width))


def _arm(mask: Pixels, random: Random) -> None:
    """A hand, a sleeve or a weight: a large rounded shape that reaches in from the side."""
    side = len(mask)
    turn = np.linspace(0, 2 * np.pi, 60)
    bulges = 1 + sum(
        random.normal(0, random.uniform(0, 0.1)) * np.sin(n * turn + random.uniform(0, 7)) for n in (2, 3, 5)
    )
    length, width = side * random.uniform(0.2, 0.65), side * random.uniform(0.05, 0.2)
    outline = np.stack([length * np.cos(turn) * bulges, width * np.sin(turn) * bulges], 1)
    centre = (length * random.uniform(-0.4, 0.6), side * random.uniform(0.1, 0.9))
    _fill(mask, _turned(outline, random.normal(0, 0.3)) + centre)


def _slip(mask: Pixels, random: Random) -> None:
    side = len(mask)
    half = side * np.array([random.uniform(0.12, 0.45), random.uniform(0.04, 0.13)])
    outline = half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    angle = random.choice([-1, 1]) * random.uniform(0.09, 0.6)  # a level one cannot be told from a printed box
    _fill(mask, _turned(outline, angle) + side * random.uniform((0.1, 0.25), (0.6, 0.75)))


def _corner(mask: Pixels, random: Random) -> None:
    across, down = len(mask) * random.uniform(0.24, 0.42, 2)
    fold = np.array([across, -down]) / np.hypot(across, down)
    foot = np.array([0, down]) - fold * (fold @ (0, down))
    _fill(mask, np.array([(across, 0), 2 * foot, (0, down)]))


def _turned(points: Points, angle: float) -> Points:
    return np.asarray(points @ np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))]))


def _fill(mask: Pixels, outline: Points) -> None:
    cv2.fillPoly(mask, [outline.round().astype(np.int32)], 255)


def _laid_on(page: Pixels, mask: Pixels, colour: Points, random: Random, *, is_flat: bool) -> Pixels:
    """With a shadow, an edge that may be out of focus, and for a rounded thing darker sides."""
    side = len(page)
    edge = np.asarray(cv2.GaussianBlur(mask, (0, 0), random.uniform(0.4, 1.0 if is_flat else 3.5)), np.float32) / 255
    soft = np.asarray(cv2.blur(mask, (int(random.integers(5, 12 if is_flat else 30)),) * 2), np.float32) / 255
    shadow = random.uniform(0.1 * is_flat, 0.5) * (is_flat or random.random() < 0.65)
    shade = 1 - shadow * np.roll(soft, random.integers(-4, 5, 2), (0, 1))
    mottle = cv2.resize(random.normal(1, random.uniform(0, 0.05), (6, 6)).astype(np.float32), (side, side))
    light = mottle * (1 - (0 if is_flat else max(0, random.uniform(-0.3, 0.7))) * (1 - soft))
    if random.random() < 0.5:
        light += random.standard_normal((side, side), np.float32) * random.uniform(0, 0.02)
    behind, front = shade * (1 - edge), light * edge
    layers = [
        cv2.convertScaleAbs(page[..., channel] * behind + front * np.float32(max(0, colour[channel])))
        for channel in range(3)
    ]
    return np.dstack(layers)

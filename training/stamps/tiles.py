"""Pieces of real pages with their own stamps, further stamps pressed onto them, and things that are no stamps."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from folioline.core.geometry import Box
from folioline.core.images import Pixels, Shades
from folioline.core.stamp_printing import any_angle, ink_colour, inked, mottle, posed, press, scanned, scribble
from folioline.demo.stamps.designs import Engraver
from folioline.models.stamps.crops import page_scale

from .material import FACES, LabelledPage, face, fonts

SMALLEST_STAMP = 18  # pixels, on a page as the proposer sees it
LARGEST_STAMP = 175  # pixels, likewise


@dataclass(frozen=True)
class Place:
    page: LabelledPage
    x: float
    y: float


@dataclass(frozen=True)
class Tile:
    pixels: Pixels
    boxes: list[Box]
    to_page: np.ndarray  # the affine map back to the page


def anywhere(rng: random.Random, page: LabelledPage) -> Place:
    return Place(page, rng.uniform(0.1, 0.9) * page.pixels.shape[1], rng.uniform(0.08, 0.92) * page.pixels.shape[0])


def tile(rng: random.Random, place: Place, side: int, cutouts: list[Shades], added: int, zoom: float = 1) -> Tile:
    """A square that holds the place, with up to `added` more stamps: invented ones, or cutouts of real ones."""
    paper, move = _cut(rng, place, side, zoom)
    boxes = [_moved(box, move) for box in place.page.boxes]
    if not any(box.clipped(side, side).area for box in boxes) and rng.random() < 0.15:
        _rubricate(rng, paper)
    if rng.random() < 0.12:
        _initial(rng, paper)
    for _ in range(added):
        boxes += _stamp(rng, paper, cutouts, boxes, zoom)
    if rng.random() < 0.15:
        scribble(rng, paper)
    paper *= np.array([rng.uniform(0.88, 1.05) for _ in range(3)], np.float32)
    return Tile(scanned(rng, paper, microfilm=0.04), boxes, cv2.invertAffineTransform(move))


def _cut(rng: random.Random, place: Place, side: int, zoom: float) -> tuple[Shades, np.ndarray]:
    pixels = place.page.pixels
    scale = zoom * page_scale(pixels.shape) * math.exp(rng.uniform(-0.3, 0.4))
    reach = Box.from_edges(place.x, place.y, place.x, place.y).grown(0.9 * side / scale).clipped(*pixels.shape[1::-1])
    near = cv2.GaussianBlur(pixels[reach.slices], (3, 3), 0.33 / scale)
    move = cv2.getRotationMatrix2D((0, 0), rng.gauss(0, 2) + rng.choice((0, 0, 0, 90, 180, 270)), scale)
    move[0] *= rng.choice((1, 1, -1))
    move[:, 2] = [rng.uniform(0.25, 0.75) * side for _ in range(2)] - move[:, :2] @ (place.x, place.y)
    from_near = np.column_stack([move[:, :2], move @ (reach.x, reach.y, 1)])
    paper = cv2.warpAffine(near, from_near, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return paper.astype(np.float32) / 255, move


def _moved(box: Box, move: np.ndarray) -> Box:
    corners = np.array([(box.x, box.y, 1), (box.right, box.bottom, 1)]) @ move.T
    return Box.from_edges(*corners.min(0), *corners.max(0))


def _stamp(rng: random.Random, paper: Shades, cutouts: list[Shades], taken: list[Box], zoom: float) -> list[Box]:
    size = zoom * math.exp(rng.triangular(math.log(SMALLEST_STAMP), math.log(LARGEST_STAMP), math.log(55)))
    real = bool(cutouts) and rng.random() < 0.4
    layers = rng.choice(cutouts) if real else inked(rng, face(rng.randrange(FACES)), rng.random())
    cover = posed(layers, size, any_angle(rng)) * rng.choice((rng.uniform(0.4, 1), 1))
    strength = cover.max(2) if real else cover
    bounds = Box(*cv2.boundingRect((strength > 0.15 * strength.max()).astype(np.uint8)))
    for _ in range(4):
        left, top = (round(rng.uniform(0.08, 0.92) * len(paper) - half / 2) for half in cover.shape[1::-1])
        box = bounds._replace(x=bounds.x + left, y=bounds.y + top)
        free = all(box.intersection(other).area < 0.12 * min(box.area, other.area) for other in taken)
        if box.area and free and _shows(rng, paper[box.slices], float(strength.max()), size / zoom):
            if real and rng.random() < 0.6:
                for channel, colour in enumerate(1 - np.eye(3)):
                    press(paper, cover[..., channel], left, top, tuple(colour))
            else:
                press(paper, np.minimum(1, strength * (1.3 if real else 1)), left, top, ink_colour(rng))
            return [box.grown(0.04 * size)]
    return []


def _shows(rng: random.Random, under: Shades, strength: float, size: float) -> bool:
    """Whether a person would put this stamp here: small and faint ones are lost on busy or dark paper."""
    if not under.size:
        return False
    green = under[::2, ::2, 1]
    return bool(green.mean() > 0.3 and green.std() < strength * min(0.3, size / 220) * rng.uniform(0.3, 1.2))


def _rubricate(rng: random.Random, paper: Shades) -> None:
    """Print part of the page in a stamp's colour, so that colour alone proves nothing."""
    blank = np.percentile(paper[::6, ::6], 80, axis=(0, 1)).astype(np.float32)
    darkness = np.clip(1 - paper[..., 1:2] / (blank[1] + 0.01), 0, 1)
    where = np.clip(8 * mottle(rng, paper.shape, 96), 0, 1)[..., None]
    paper += where * (blank * (1 - darkness * (1 - np.array(ink_colour(rng), np.float32))) - paper)


def _initial(rng: random.Random, paper: Shades) -> None:
    """A large coloured letter."""
    letter = Engraver(rng.getrandbits(30), fonts()).text(1).astype(np.float32) / 255
    cover = posed(letter, rng.uniform(14, 70), rng.gauss(0, 3))
    press(paper, cover, rng.randrange(len(paper)), rng.randrange(len(paper)), ink_colour(rng))

"""Teaches the separator on invented stamps pressed onto real paper. It never sees a real stamp."""

import random

import cv2
import numpy as np
import torch
from torch.nn import functional

from folioline.core.geometry import Box
from folioline.core.images import Pixels, Shades
from folioline.core.stamp_printing import any_angle, ink_colour, inked, mottle, posed, press, scanned, scribble
from folioline.models.stamps.crops import CROP_SIDE, centred, contrasts
from folioline.models.stamps.distortion import PAPERS
from folioline.models.stamps.fitting import fit, quickly
from folioline.models.stamps.networks import Separator

from .material import FACES, LabelledPage, bare_paper, face

CROPS_PER_STEP = 16
NEIGHBOUR_FACES = 100  # only an edge of one shows, so a few will do
TINTS = ((1, 1, 1),) * 6 + ((1, 0.95, 0.85), (0.85, 0.7, 0.45), (0.7, 0.63, 0.55), (0.95, 0.75, 0.4))


def impression(rng: random.Random, pages: list[LabelledPage], design: Pixels) -> tuple[Pixels, Shades]:
    """A crop as a person or the finder would cut it, and two layers: the face as it lies there, and its area."""
    area = np.zeros_like(design)
    cv2.fillConvexPoly(area, cv2.convexHull(cv2.findNonZero(design)), 255)
    layers = np.dstack([inked(rng, design, rng.random()), design / np.float32(255), area / np.float32(255)])
    layers = _cut(rng, posed(layers, 150, any_angle(rng), rng.gauss(1, 0.025)))
    return on_paper(rng, pages, layers[..., 0]), layers[..., 1:]


def on_paper(rng: random.Random, pages: list[LabelledPage], cover: Shades, coarsest: float = 1.6) -> Pixels:
    """The scan of ink on real paper. Red seals are small, so they may come twice as coarse."""
    paper = _paper(rng, pages, cover.shape[1], cover.shape[0])
    colour, strength = ink_colour(rng), rng.choice((rng.uniform(0.25, 0.7), rng.uniform(0.6, 1), 1))
    reddish = colour[0] > 2 * colour[2]
    press(paper, strength * cover, 0, 0, colour, opaque=reddish and (float(paper.mean()) < 0.3 or rng.random() < 0.2))
    if rng.random() < 0.15:
        _neighbour(rng, paper)
    if rng.random() < 0.25:
        scribble(rng, paper)
    return scanned(rng, paper, rng.choice((1, 1, rng.uniform(1, coarsest * (2 if reddish else 1)))))


def on_bare_paper(rng: random.Random, cover: Shades) -> Pixels:
    paper = np.full((*cover.shape, 3), rng.choice(PAPERS), np.float32)
    press(paper, rng.uniform(0.7, 1) * cover, 0, 0, ink_colour(rng))
    return scanned(rng, paper, microfilm=0)


def _cut(rng: random.Random, layers: Shades) -> Shades:
    box = Box(*cv2.boundingRect((layers[..., 2] > 0.5).astype(np.uint8)))
    looseness = rng.choice((0.06, 0.12, 0.2, 0.4)) * (box.width + box.height) / 2
    left, top, right, bottom = (rng.uniform(-0.15, 1) * looseness for _ in range(4))
    if rng.random() < 0.08:
        left, right = rng.sample((left, -rng.uniform(0, 0.3) * box.width), 2)
    width, height = box.width + left + right, max(8, box.height + top + bottom)
    scale = CROP_SIDE / max(width, height)
    move = np.array([[scale, 0, (left - box.x) * scale], [0, scale, (top - box.y) * scale]])
    soft = cv2.GaussianBlur(layers, (0, 0), 0.35 / scale)
    return np.asarray(cv2.warpAffine(soft, move, (max(8, round(width * scale)), max(8, round(height * scale)))))


def _paper(rng: random.Random, pages: list[LabelledPage], width: int, height: int) -> Shades:
    paper = bare_paper(rng, pages, width, height)
    if rng.random() < 0.55:  # stamps are mostly put where the page is blank, or has only show-through
        blank = np.percentile(paper[::6, ::6], 80, axis=(0, 1)).astype(np.float32)
        paper = blank + rng.uniform(0, 0.15) * (paper - blank)
    elif rng.random() < 0.7:  # or beside the text
        edge = np.clip(mottle(rng, paper.shape, 96) * 8 - 2, 0, 1)[..., None]
        paper = edge * paper + (1 - edge) * np.percentile(paper[::6, ::6], 80, axis=(0, 1)).astype(np.float32)
    weave = 1 + rng.uniform(0, 0.04) * mottle(rng, paper.shape, rng.choice((2, 3, 32)))
    return np.asarray(paper * weave[..., None] * np.array(rng.choice(TINTS), np.float32), np.float32)


def _neighbour(rng: random.Random, paper: Shades) -> None:
    """Another stamp that overlaps this one from one side."""
    side = max(paper.shape[:2])
    cover = posed(inked(rng, face(rng.randrange(NEIGHBOUR_FACES)), 0.5), side * rng.uniform(0.55, 1.05), any_angle(rng))
    bearing, distance = rng.uniform(0, 2 * np.pi), side * rng.uniform(0.5, 0.85)
    left = (paper.shape[1] - cover.shape[1]) / 2 + distance * np.cos(bearing)
    top = (paper.shape[0] - cover.shape[0]) / 2 + distance * np.sin(bearing)
    press(paper, cover * rng.uniform(0.4, 1), round(left), round(top), ink_colour(rng))


def train_separator(network: Separator, pages: list[LabelledPage], steps: int, rate: float = 4e-3) -> None:
    rng = random.Random(steps)

    def loss() -> torch.Tensor:
        made = [impression(rng, pages, face(rng.randrange(FACES))) for _ in range(CROPS_PER_STEP)]
        inputs = torch.from_numpy(np.stack([contrasts(crop) for crop, _ in made]))
        truth = torch.from_numpy(np.stack([centred(layers) for _, layers in made]))
        ink, area = quickly(network, inputs)
        ink_loss = functional.binary_cross_entropy_with_logits(ink, truth[:, :1])
        return ink_loss + 0.4 * functional.binary_cross_entropy_with_logits(
            area, functional.avg_pool2d(truth[:, 1:], 4)
        )

    fit(network.train(), loss, steps, rate)

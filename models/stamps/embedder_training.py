"""Contrastive training of the embedding: two distorted impressions of a stamp must find each other in a batch."""

import random
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from ...core.images import Pixels
from ...core.stamp_printing import mottle
from .embedding import HARMONICS, TURNS, on_rings
from .fitting import fit, quickly
from .ink import INK_SIDE
from .networks import Embedder, restored, save
from .trained import EMBEDDER

STAMPS_PER_STEP = 96  # stamps, two impressions of each
CONTRAST_TEMPERATURE = 0.06
ADAPTING_RATE = 3e-4  # a tenth of the first training's, so that other shapes of stamp are not forgotten


def distorted(rng: random.Random, ink: Pixels) -> Pixels:
    """Turned, a little off centre and out of shape, and weaker in places."""
    middle = (INK_SIDE - 1) / 2
    move = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), rng.gauss(1, 0.025))
    bend = np.array([[rng.gauss(0, 0.012), rng.gauss(0, 0.012)] for _ in range(2)])
    move += np.column_stack([bend, (rng.gauss(0, 0.9), rng.gauss(0, 0.9)) - bend @ (middle, middle)])
    strength = np.clip(1 + rng.uniform(0, 0.4) * mottle(rng, ink.shape, 32), 0, 1)
    return np.asarray(cv2.warpAffine(ink, move, ink.shape) * strength, np.uint8)


def cosines(features: torch.Tensor) -> torch.Tensor:
    """Between the first half of a batch and the second, each pair at its best angle."""
    series = torch.fft.rfft(features)[..., :HARMONICS].permute(2, 0, 1)
    left, right = (series / torch.linalg.vector_norm(series, dim=(0, 2), keepdim=True)).chunk(2, 1)
    products = left @ right.conj().mT
    return (
        (torch.from_numpy(TURNS).T @ torch.cat([products.real, products.imag]).flatten(1))
        .max(0)[0]
        .view_as(products[0])
    )


def _loss(network: Embedder, left: list[Pixels], right: list[Pixels]) -> torch.Tensor:
    rings = torch.from_numpy(np.stack([on_rings(ink) for ink in left + right])[:, None])
    logits, own = cosines(quickly(network, rings)[0]) / CONTRAST_TEMPERATURE, torch.arange(len(left))
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


def train_embedder(
    network: Embedder, stamps: Sequence[Sequence[Pixels]], steps: int, rate: float = 4e-3, *, fresh: bool = True
) -> None:
    """`stamps` holds at least two impressions of each. Only a fresh network learns its batch statistics."""
    rng = random.Random(steps)

    def loss() -> torch.Tensor:
        pairs = [rng.sample(inks, 2) for inks in rng.sample(stamps, min(STAMPS_PER_STEP, len(stamps)))]
        return _loss(network, *([distorted(rng, pair[side]) for pair in pairs] for side in (0, 1)))

    fit(network.train(fresh), loss, steps, rate)


def held_back_loss(network: Embedder, stamps: Sequence[Sequence[Pixels]]) -> float:
    """How badly each stamp's last impression finds its first."""
    losses = []
    for at in range(0, len(stamps), 4 * STAMPS_PER_STEP):
        some = stamps[at : at + 4 * STAMPS_PER_STEP]
        with torch.no_grad():
            losses.append(_loss(network.eval(), [inks[0] for inks in some], [inks[-1] for inks in some]).item())
    return float(np.mean(losses))


def adapt_embedder(stamps: Sequence[Sequence[Pixels]], steps: int, current: Path, target: Path) -> tuple[float, float]:
    """Train on from the shipped weights, without each stamp's last impression. Returns the loss before and after."""
    network = restored(Embedder(), EMBEDDER)
    train_embedder(network, [inks[:-1] for inks in stamps], steps, ADAPTING_RATE, fresh=False)
    save(network, target)
    return held_back_loss(restored(Embedder(), current), stamps), held_back_loss(network, stamps)

"""Teaches the comparer on what the matcher will show it: aligned finalists, among them a stamp's siblings."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional

from ....core.images import Pixels
from ..alignment import laid_over
from ..comparison import paired
from ..embedding import Embedding
from ..ink import INK_SIDE
from ..matching import Gallery, Print, aligned
from ..networks import Comparer
from ..printing import mottle
from .loop import fit, quickly

BATCH = 64
RIVALS = 2  # wrong finalists per query
_GRID = np.mgrid[:INK_SIDE, :INK_SIDE].astype(np.float32)

Pair = tuple[Pixels, Pixels, bool]


def aligned_pairs(stamps: Sequence[Sequence[Pixels]]) -> list[Pair]:
    """Each stamp's first impression is its reference, and the others are queries."""
    embedding, pairs = Embedding(), []
    prints = [[Print(*both) for both in zip(inks, embedding(inks), strict=True)] for inks in stamps]
    gallery = Gallery.of([own[0] for own in prints], range(len(prints)))
    for mark, own in enumerate(prints):
        for query in own[1:]:
            found = aligned(query, gallery, most=RIVALS + 1)
            if found:
                laid = laid_over(found.inks, found.poses)
                pairs += [(query.ink, ink, other == mark) for ink, other in zip(laid, found.marks, strict=True)]
    return pairs


def _varied(rng: random.Random, pair: Pair) -> np.ndarray:
    """Paper is not flat and rubber gives, so one of the two is bent a little."""
    left, right = rng.sample(pair[:2], 2)
    bend = rng.uniform(0, 0.7)
    y, x = (along + bend * mottle(rng, left.shape, 32) for along in _GRID)
    quarters, step = rng.randrange(4), rng.choice((1, -1))
    both = left, np.asarray(cv2.remap(right, x, y, cv2.INTER_LINEAR))
    return paired(*(np.ascontiguousarray(np.rot90(ink, quarters)[::step]) for ink in both))


def train_comparer(network: Comparer, pairs: Sequence[Pair], steps: int, rate: float = 3e-3) -> None:
    rng = random.Random(steps)

    def loss() -> torch.Tensor:
        batch = rng.sample(pairs, min(BATCH, len(pairs)))
        inputs = torch.from_numpy(np.stack([_varied(rng, pair) for pair in batch]))
        same = torch.tensor([float(pair[2]) for pair in batch])
        return functional.binary_cross_entropy_with_logits(quickly(network, inputs)[0], same)

    fit(network.train(), loss, steps, rate)

"""Teaches the proofreader where two close-ups show other lettering, and where only other wear, ink or paper."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
import torch
from torch.nn import functional

from folioline.core.images import Pixels
from folioline.core.stamp_printing import inked, mottle, posed
from folioline.models.precision import mixed_precision
from folioline.models.runtime import Array
from folioline.models.stamps.close_up import CLOSE_UP_CELL, CloseUp, close_up, close_ups
from folioline.models.stamps.comparison import evidence
from folioline.models.stamps.distortion import distorted_copy
from folioline.models.stamps.embedding import Embedding
from folioline.models.stamps.fitting import fit
from folioline.models.stamps.gallery import StampPrint
from folioline.models.stamps.ink import separated
from folioline.models.stamps.matching import best_pose
from folioline.models.stamps.networks import Proofreader

from .calibration import Specimen, kept_from_the_proofreader
from .material import LabelledPage
from .separator import on_bare_paper, on_paper
from .siblings import exchanged, family, lettered_patch

WINDOW_SIDE = 72  # pixels of a close-up; a difference is local, so a few letters round it are enough to learn from
PAIRS_PER_STEP = 48
REAL_SHARE = 0.25  # of the pairs
LEAST_CHANGE = 5  # pixels of a close-up in which two faces must differ to count as siblings
MOST_PAIRS_PER_STAMP = 30  # or the commonest stamp would be most of the real lessons
PATCHES_PER_PAIR = 6
LONE_SEAL_SHARE = 0.3  # of the Chinese seals with one picture, which are four fifths of all the stamps
LEAST_AGREEMENT = 0.3  # below this, two impressions of one stamp have mostly not been aligned
RUINED = 0.6  # the correlation with its face below which little of an impression can be read
CLOSE_UP_SIDES = (108, 140)  # pixels; how large a round stamp comes out in a close-up


@dataclass(frozen=True)
class SyntheticFamily:
    """Close-ups that lie exactly over each other. The first two are of one face."""

    close_ups: list[CloseUp]
    faces: list[Pixels]


type CloseUpPair = tuple[CloseUp, CloseUp]
type ProofLesson = tuple[CloseUp, CloseUp, Array]  # with the pixels where the lettering differs


def synthetic_families(pages: list[LabelledPage], seeds: range) -> Iterator[SyntheticFamily]:
    """Without pages they are clear impressions on bare paper, whose siblings differ in single characters."""
    for seed in seeds:
        rng, (first, *siblings) = random.Random(seed), family(seed) if pages else family(seed, ("character",) * 3)
        side = rng.uniform(*CLOSE_UP_SIDES) * min(2.6, np.sqrt(max(first.shape) / min(first.shape)))
        made = [_impression(rng, pages, face, side) for face in (first, first, *siblings)]
        yield SyntheticFamily([one for one, _ in made], [face for _, face in made])


def _impression(rng: random.Random, pages: list[LabelledPage], face: Pixels, side: float) -> tuple[CloseUp, Pixels]:
    """A close-up, and the face as it lies there. A ruined impression, which would match nothing, is made again."""
    for _ in range(2):
        layers = posed(
            np.dstack([inked(rng, face, rng.random() ** 1.3 * (1 if pages else 0.65)), face / np.float32(255)]), side, 0
        )
        layers = np.pad(layers, ((4, 4), (4, 4), (0, 0)))
        stamp = separated(on_paper(rng, pages, layers[..., 0]) if pages else on_bare_paper(rng, layers[..., 0]))
        made = close_up(stamp, np.linalg.inv(stamp.crop_to_standard), layers.shape[1::-1])
        if np.corrcoef(made[..., 0].ravel(), layers[..., 1].ravel())[0, 1] > RUINED:
            break
    return made, (255 * layers[..., 1]).astype(np.uint8)


def _synthetic_lesson(rng: random.Random, one: SyntheticFamily) -> ProofLesson | None:
    left, right = (0, 1) if rng.random() < 0.25 else rng.choice(list(combinations(range(len(one.faces)), 2))[1:])
    changed = cv2.absdiff(one.faces[left], one.faces[right]) > 140
    if 0 < changed.sum() < LEAST_CHANGE:
        return None
    return one.close_ups[left], one.close_ups[right], changed


def real_lessons(references: Sequence[Specimen], queries: Sequence[Specimen]) -> Iterator[ProofLesson]:
    """From two impressions of a stamp, or its only one and a distorted copy."""
    rng, left_out = random.Random(0), kept_from_the_proofreader(queries)
    for reference in (one for one in references if one.family not in left_out):
        prints = [reference.print, *(query.print for query in queries if query.identity == reference.identity)]
        repeats = PATCHES_PER_PAIR if prints[1:] else 1
        if not prints[1:] and (reference.subset != "chinese-seal" or rng.random() < LONE_SEAL_SHARE):
            prints.append(StampPrint.of(distorted_copy(rng, reference.print.separated().crop), Embedding()))
        pairs = list(combinations(prints, 2))
        for left, right in rng.sample(pairs, min(len(pairs), MOST_PAIRS_PER_STAMP)):
            pose = best_pose(left, right)
            if evidence(left.ink, [right.ink], pose[None])[0, 0] > LEAST_AGREEMENT:
                pair = close_ups(left.separated(), right.separated(), pose)
                for _ in range(repeats):
                    yield *pair, np.zeros(pair[0].shape[:2], bool)
                    yield from _exchanged_lessons(rng, pair)


def _exchanged_lessons(rng: random.Random, pair: CloseUpPair) -> list[ProofLesson]:
    """Both sides get a patch, the same or another, so that its seam says nothing."""
    left, right = pair
    found = lettered_patch(rng, np.minimum(left[..., 0], right[..., 0]).astype(np.float32))
    if not found:
        return []
    patch, (move, other) = found
    left = exchanged(left, patch, move)
    return [(left, exchanged(right, patch, move), patch < 0), (left, exchanged(right, patch, other), patch > 0.9)]


def _window(rng: random.Random, lesson: ProofLesson) -> tuple[Array, Array]:
    """A part of both close-ups at any angle, with one of them bent a little, as rubber and paper are."""
    left, right, changed = lesson
    places = cv2.findNonZero(changed.view(np.uint8)) if rng.random() < 0.8 else None
    x, y = (rng.uniform(0.15, 0.85) * side for side in left.shape[1::-1])
    if places is not None:
        x, y = places.reshape(-1, 2)[rng.randrange(len(places))] + [rng.uniform(-20, 20), rng.uniform(-20, 20)]
    move = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), rng.uniform(0.88, 1.12))
    move[0] *= rng.choice((1, -1))
    move[:, 2] = (x, y) - move[:, :2] @ (WINDOW_SIDE / 2, WINDOW_SIDE / 2)
    straight = cv2.transform(_GRID, move)
    bend = np.dstack([mottle(rng, _GRID.shape, 64) for _ in range(2)]) * 0.8 * rng.random() ** 2
    windows = [
        cv2.remap(side.astype(np.float32), grid, None, cv2.INTER_LINEAR) * [rng.uniform(0.8, 1.15) for _ in range(3)]
        for side, grid in ((left, straight), (right, straight + bend))
    ]
    cells = (WINDOW_SIDE // CLOSE_UP_CELL,) * 2
    truth = cv2.remap(changed.astype(np.float32), straight, None, cv2.INTER_LINEAR)
    return np.array(windows, np.float32), cv2.resize(truth, cells, interpolation=cv2.INTER_AREA) * CLOSE_UP_CELL**2


_GRID = np.dstack(np.meshgrid(*[np.arange(WINDOW_SIDE, dtype=np.float32)] * 2))


def _loss(logits: torch.Tensor, changed: torch.Tensor) -> torch.Tensor:
    """A change must show in some cell that it touches, and nothing may show in any cell away from it."""
    touched = changed > 0.5
    away = functional.max_pool2d(touched[:, None].float(), 3, 1, 1)[:, 0] == 0
    false_alarm = functional.softplus(logits.masked_fill(~away, -30).flatten(1).logsumexp(1))
    miss = functional.softplus(-logits.masked_fill(~touched, -30).flatten(1).logsumexp(1))
    dense = functional.softplus(-logits)[changed > 8].sum() / (changed > 8).sum().clamp(min=1)
    return (false_alarm + miss * (changed.sum((1, 2)) >= LEAST_CHANGE)).mean() + 0.1 * dense


def train_proofreader(
    network: Proofreader, families: Sequence[SyntheticFamily], real: Sequence[ProofLesson], steps: int, rate: float
) -> None:
    rng = random.Random(steps)

    def lesson() -> ProofLesson:
        if rng.random() < REAL_SHARE:
            return rng.choice(real)
        return _synthetic_lesson(rng, rng.choice(families)) or lesson()

    def loss() -> torch.Tensor:
        windows, changed = zip(*(_window(rng, lesson()) for _ in range(PAIRS_PER_STEP)), strict=True)
        with mixed_precision():
            logits = network(torch.from_numpy(np.stack(windows, 1)))
        return _loss(logits, torch.from_numpy(np.stack(changed)))

    fit(network.train(), loss, steps, rate)

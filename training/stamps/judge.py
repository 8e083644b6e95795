"""Teaches the judge: stamps, real and pressed onto real pages, against whatever else the proposer points at."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.optimize import Bounds, minimize

from folioline.core.geometry import Box
from folioline.core.images import Pixels
from folioline.models.runtime import Array
from folioline.models.stamps.finding import describe, propose, view
from folioline.models.stamps.judge import Judge, kernel

from .collection import Collection
from .material import LabelledPage
from .tiles import anywhere, tile

FAINTEST_HEAT = 0.03  # far below what is used in earnest, for the proposer knows these pages too well
MOST_PER_PAGE = 8
SYNTHETIC_EXAMPLES = 1200  # stamps pressed onto pages
TILE_SIDE = 400  # pixels
TILE_ZOOM = 1.6  # brings a page to the size at which the judge sees it
MOST_EXAMPLE_WEIGHT = 3.0  # the most weight that one example can have

type JudgeExample = tuple[Pixels, bool]


def examples(material: Collection, proposer: Path) -> Iterator[JudgeExample]:
    rng = random.Random(0)
    for page in material.pages:
        yield from ((view(page.pixels, _jittered(rng, box)), True) for box in page.boxes for _ in range(2))
        yield from _proposed(page, proposer)
    for page in material.printed[::2]:
        yield from _proposed(page, proposer)
    pressed = 0
    while pressed < SYNTHETIC_EXAMPLES:
        made = tile(rng, anywhere(rng, rng.choice(material.pages)), TILE_SIDE, material.cutouts, 3, TILE_ZOOM)
        for box in (box for box in made.boxes if box == box.clipped(TILE_SIDE, TILE_SIDE)):
            pressed += 1
            yield view(made.pixels, _jittered(rng, box)), True
        side = round(rng.triangular(30, 220, 60))
        other = Box(rng.randrange(TILE_SIDE - side), rng.randrange(TILE_SIDE - side), side, side)
        if not any(other.intersection(box).area for box in made.boxes):  # so that a tile's look is no sign of a stamp
            yield view(made.pixels, other), False


def _proposed(page: LabelledPage, proposer: Path) -> Iterator[JudgeExample]:
    for proposal in propose(page.pixels, proposer, FAINTEST_HEAT)[: MOST_PER_PAGE + len(page.boxes)]:
        box = proposal.box
        if any(box.overlap(stamp) > 0.35 for stamp in page.boxes):
            yield view(page.pixels, box), True
        elif not any(box.grown(0.15 * box.width).intersection(stamp).area for stamp in page.boxes):
            yield view(page.pixels, box), False


def _jittered(rng: random.Random, box: Box) -> Box:
    x, y = box.x + rng.gauss(0, 0.04) * box.width, box.y + rng.gauss(0, 0.04) * box.height
    return Box.from_edges(x, y, x + box.width, y + box.height).grown(
        rng.gauss(-0.02, 0.05) * min(box.width, box.height)
    )


def described(found: Iterator[JudgeExample]) -> tuple[Array, Array]:
    features, truth = zip(*((describe(square), is_stamp) for square, is_stamp in found), strict=True)
    return np.stack(features), np.array(truth)


def fit_judge(features: Array, truth: Array, target: Path) -> None:
    """Solve the support vector machine's dual, which without a bias has only bounds."""
    mean, deviation, signs = features.mean(0), features.std(0), np.where(truth, 1, -1)
    standard = (features - mean) / deviation
    gram = kernel(standard, standard) * np.outer(signs, signs)

    def dual(shares: Array) -> tuple[float, Array]:
        margins = gram @ shares
        return shares @ (margins / 2 - 1), margins - 1

    shares = minimize(
        dual, np.zeros(len(signs)), jac=True, bounds=Bounds(0, MOST_EXAMPLE_WEIGHT), options={"maxiter": 400}
    ).x
    kept = shares > 0
    judge = Judge(mean, deviation, standard[kept].astype(np.float16), (shares * signs)[kept].astype(np.float32))
    save_file(vars(judge), target)

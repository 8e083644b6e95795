"""Teaches the proposer, returning again and again to the places where it last raised a false alarm."""

import random
from collections import deque

import numpy as np
import torch
from safetensors.torch import load_file

from folioline.analysis.shelves.training.finder import RESNET
from folioline.models.detection.losses import box_loss, heat_loss
from folioline.models.detection.maps import targets
from folioline.models.precision import mixed_precision
from folioline.models.stamps.crops import STRIDE, flattened
from folioline.models.stamps.fitting import fit
from folioline.models.stamps.networks import Proposer

from .collection import Collection
from .material import LabelledPage
from .tiles import Place, Tile, anywhere, tile

TILE_SIDE = 192
TILES_PER_STEP = 12
FALSE_ALARM = 0.4  # heat away from any stamp that makes a place worth another visit


def pretrained_proposer() -> Proposer:
    network = Proposer()
    network.load_state_dict(load_file(RESNET.folder() / "model.safetensors"), strict=False)
    return network


class ProposerLessons:
    def __init__(self, material: Collection, seed: int) -> None:
        self.rng, self.cutouts = random.Random(seed), material.cutouts
        self.pages, self.others = material.pages, material.printed
        self.stamps = [Place(page, *box.centre) for page in self.pages for box in page.boxes]
        self.alarms: deque[Place] = deque(maxlen=200)

    def next(self) -> tuple[LabelledPage, Tile]:
        rng, kind = self.rng, self.rng.random()
        if kind < 0.2:
            place, added = rng.choice(self.stamps), rng.randint(0, 2)
        elif kind < 0.42 and self.alarms:
            place, added = rng.choice(self.alarms), rng.randint(0, 1)
        else:
            place, added = anywhere(rng, rng.choice(self.others if kind > 0.88 else self.pages)), rng.randint(1, 4)
        return place.page, tile(rng, place, TILE_SIDE, self.cutouts, added)

    def note_alarm(self, page: LabelledPage, made: Tile, heat: np.ndarray) -> None:
        for box in made.boxes:
            heat[box.scaled(1 / STRIDE).grown(1).slices] = 0
        row, column = np.unravel_index(heat.argmax(), heat.shape)
        x, y = made.to_page @ ((column + 0.5) * STRIDE, (row + 0.5) * STRIDE, 1)
        if heat.max() > FALSE_ALARM and 0 < x < page.pixels.shape[1] and 0 < y < page.pixels.shape[0]:
            self.alarms.append(Place(page, x, y))


def train_proposer(network: Proposer, lessons: ProposerLessons, steps: int, rate: float) -> None:
    network.train()
    for frozen in (network.conv1, network.bn1, network.layer1):
        frozen.eval().requires_grad_(False)

    def loss() -> torch.Tensor:
        made = [lessons.next() for _ in range(TILES_PER_STEP)]
        edges = [np.array([(b.x, b.y, b.right, b.bottom) for b in t.boxes if _centred(b.centre)]) for _, t in made]
        truth = [targets(boxes, TILE_SIDE // STRIDE, TILE_SIDE // STRIDE, STRIDE)[:3] for boxes in edges]
        heat, distances, weight = (torch.from_numpy(np.stack(maps)) for maps in zip(*truth, strict=True))
        with mixed_precision():
            logits, found = network.maps(
                network.stem(torch.from_numpy(np.stack([flattened(t.pixels) for _, t in made])))
            )
        for (page, one), seen in zip(made, logits.detach().sigmoid().numpy(), strict=True):
            lessons.note_alarm(page, one, seen)
        return 2 * heat_loss(logits, heat) + box_loss(found, distances, weight)

    fit(network, loss, steps, rate)


def _centred(centre: tuple[float, float]) -> bool:
    return min(centre) > -STRIDE and max(centre) < TILE_SIDE + STRIDE

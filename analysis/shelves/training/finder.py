"""Trains the finder: first on synthetic shelves alone, then on real photos among them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ....core.images import decode
from ....demo.shelves.lettering import Face
from ....models.detection.losses import box_loss, heat_loss
from ....models.detection.maps import targets
from ....models.precision import mixed_precision
from ....models.runtime import Array
from ....models.shelves.finder import FINDER_STRIDE, trained_network
from ....models.shelves.network import BARE_CHANNEL, LABEL_CHANNEL, TORN_CHANNEL, WRITTEN_CHANNEL, FinderNetwork
from ....models.weights import Weights
from .fitting import fit
from .scenes import CROP_SHAPE, Scene, any_crop, real_scene, relabelled, synthetic_scene
from .truth import TrueLabel, library_of

RESNET = Weights("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", ("model.safetensors",))
CROPS_PER_STEP = 6  # crops; on a CPU many small steps go further than a few large ones
REAL_CROPS_PER_STEP = 4  # of them from real photos, where there are any
CROPS_PER_DRAWING = 4  # drawing a shelf takes half as long as learning from a crop


def train_finder(
    out: Path,
    steps: int,
    photos: Mapping[Path, Sequence[TrueLabel]],
    faces: Sequence[Face],
    start: Path | None = None,
    report: Callable[[float], object] = lambda _: None,
) -> None:
    """Without `start` the trunk begins as ImageNet's. `report` is given each step's loss."""
    torch.manual_seed(0)
    network = (trained_network(start) if start else _from_imagenet()).train()
    for frozen in (network.conv1, network.bn1, network.layer1):
        frozen.eval().requires_grad_(False)
    batches = _batches(Random(steps), photos, faces)
    fit(network, (_loss(network, crops) for crops in batches), steps, out, report)


def _from_imagenet() -> FinderNetwork:
    network = FinderNetwork()
    network.load_state_dict(load_file(RESNET.folder() / "model.safetensors"), strict=False)
    return network


def _batches(
    random: Random, photos: Mapping[Path, Sequence[TrueLabel]], faces: Sequence[Face]
) -> Iterator[list[Scene]]:
    real = cache(lambda photo: real_scene(decode(photo).pixels, photos[photo]))
    libraries = [library_of(photo) for photo in photos]
    # A library with many photos counts for more than one with few, but not in proportion.
    weights = [(1 if photos[p] else 0.5) / libraries.count(library_of(p)) ** 0.6 for p in photos]
    synthetic = [synthetic_scene(random.getrandbits(32), faces) for _ in range(64)]
    while True:
        chosen = random.choices(list(photos), weights, k=REAL_CROPS_PER_STEP) if photos else []
        crops = [any_crop(random, relabelled(random, real(photo), faces), (0.55, 1.3)) for photo in chosen]
        while len(crops) < CROPS_PER_STEP:
            if random.random() < 1 / CROPS_PER_DRAWING:
                synthetic[random.randrange(len(synthetic))] = synthetic_scene(random.getrandbits(32), faces)
            crops.append(any_crop(random, random.choice(synthetic), (0.75, 1.2)))
        yield crops


def _wanted(crop: Scene) -> tuple[Array, ...]:
    """What the logits should be, where they count, and the boxes' distances and weights."""
    marks = [mark for mark in crop.marks if not mark.doubtful]
    edges = np.array([(*mark.corners.min(0), *mark.corners.max(0)) for mark in marks])
    heat, distances, weight, owner = targets(
        edges, CROP_SHAPE[0] // FINDER_STRIDE, CROP_SHAPE[1] // FINDER_STRIDE, FINDER_STRIDE
    )
    bare, torn, written = np.array([*((m.bare, m.torn, m.written) for m in marks), (0, 0, 0)], np.float32).T[:, owner]
    counted = np.ones_like(heat)
    for mark in crop.marks:
        if mark.doubtful:
            counted[mark.box.scaled(1 / FINDER_STRIDE).slices] = 0
    return np.stack([heat * (1 - bare), heat * bare, torn, written]), counted, distances, weight, weight * (1 - bare)


def _loss(network: FinderNetwork, crops: Sequence[Scene]) -> Tensor:
    wanted, counted, true_distances, weight, on_labels = (
        torch.from_numpy(np.stack(part)) for part in zip(*map(_wanted, crops), strict=True)
    )
    with mixed_precision():
        logits, distances = network.maps(network.stem(torch.from_numpy(np.stack([crop.pixels for crop in crops]))))
    heats, traits = [LABEL_CHANNEL, BARE_CHANNEL], [TORN_CHANNEL, WRITTEN_CHANNEL]
    trait_errors = functional.binary_cross_entropy_with_logits(logits[:, traits], wanted[:, traits], reduction="none")
    return (
        3 * heat_loss(logits[:, heats], wanted[:, heats], counted[:, None])
        + 2 * box_loss(distances, true_distances, weight)
        + (trait_errors.sum(1) * on_labels).sum() / on_labels.sum().clamp(min=1)
    )

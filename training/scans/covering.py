"""Trains the network that finds what lies on a page."""

from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional

from folioline.core.images import Pixels, decode
from folioline.models.scans.covering import CELL_SIDE, TEXTURE_SIDE, VIEW_SIDE, WEIGHTS, view_of
from folioline.models.scans.network import CoverNetwork
from folioline.models.text.pixels import resized

from ..schedule import Schedule
from .obstacles import Random, covered, illustrated, varied

STEPS = 2400
BATCH = 24
VIEWS_PER_STEP = 4  # drawn anew; each is then seen six times, turned and flipped
TITLES_LEFT_OUT = ("antiquary", "gazette-amis-musees", "la-novela", "viper")  # they are also among the test volumes
COVERED_SHARE = 0.55
ILLUSTRATED_SHARE = 0.25
SOUND_WEIGHT = 0.05  # of the worst cell of a sound page, beside the mean over all cells: one false alarm holds a batch


def training_pages(data: Path) -> list[Path]:
    """Every third page of the stamps' books is left out too, for measuring false alarms."""
    papers = [path for path in (data / "newspapers").glob("*/*/*") if not path.parts[-3].startswith(TITLES_LEFT_OUT)]
    books = [path for place, path in enumerate(sorted((data / "stamps/pages").iterdir())) if place % 3]
    return [*sorted(papers), *books * 3]


def train(schedule: Schedule) -> None:
    data, steps = schedule.data, schedule.steps(STEPS)
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    paths = training_pages(data)[: steps * VIEWS_PER_STEP]
    squares = {path: _square(path) for path in set(paths)}
    photos = [_square(path) for path in sorted((data / "shelves").rglob("*.jpg"))[:steps]]
    drawn = [_example(squares[paths[n % len(paths)]], photos, random) for n in range(steps * VIEWS_PER_STEP)]
    views, masks = (torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True))
    network = CoverNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=max(steps, 20), pct_start=0.1)
    for step in range(steps):
        chosen = torch.randint(len(views), (BATCH,))
        view, mask = views[chosen], masks[chosen] / 255
        flips = [axis for axis in (1, 2) if random.random() < 0.5]
        view, mask = view.flip(flips), mask.flip(flips)
        if random.random() < 0.2:
            view, mask = view.transpose(1, 2).contiguous(), mask.transpose(1, 2)
        # Without instructions for it, bfloat16 is many times slower than float32.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            odds = network(view.float()).float()
        worst = functional.softplus(odds.amax((1, 2))) * (mask.amax((1, 2)) == 0)
        loss = functional.binary_cross_entropy_with_logits(odds, mask) + SOUND_WEIGHT * worst.mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rates.step()
        if step % 200 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.4f}", flush=True)
    save_file({name: tensor.contiguous() for name, tensor in network.state_dict().items()}, schedule.target(WEIGHTS))


def _square(path: Path) -> Pixels:
    return resized(decode(path, at_least=TEXTURE_SIDE).pixels, TEXTURE_SIDE, TEXTURE_SIDE)


def _example(square: Pixels, photos: list[Pixels], random: Random) -> tuple[Pixels, Pixels]:
    if random.random() < ILLUSTRATED_SHARE:
        square = illustrated(square, photos[random.integers(len(photos))], random)
    page, mask = varied(square, random), np.zeros(square.shape[:2], np.uint8)
    if random.random() < COVERED_SHARE:
        page, mask = covered(page, random)
    if random.random() < 0.15:
        page = np.asarray(cv2.cvtColor(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))
    cells = VIEW_SIDE // CELL_SIDE
    return view_of(page), np.asarray(cv2.resize(mask, (cells, cells), interpolation=cv2.INTER_AREA))

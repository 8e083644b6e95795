"""Trains the line finder, on synthetic labels alone."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ....core.images import Pixels
from ....demo.shelves.label import Wear, any_style, draw_label
from ....demo.shelves.lettering import EM, Face, any_colour, has_han, paint, scaled, set_text
from ....demo.shelves.numbers import SCHEMES, call_numbers, word
from ....demo.shelves.spine import curved
from ....models.precision import mixed_precision
from ....models.runtime import Array
from ....models.shelves.finder import resized
from ....models.shelves.lines import CORE_HEIGHT, INPUT_SIDE, LABEL_MARGIN, LINES_STRIDE, TURNS, as_input
from ....models.shelves.network import LineNetwork
from .fitting import fit
from .libraries import any_photo

LABELS_PER_STEP = 16
CAPITAL_HEIGHT = 0.7  # their height, in ems
BACKDROPS = 40  # synthetic shelves, on parts of which the labels are laid


def train_lines(
    out: Path, steps: int, faces: Sequence[Face], report: Callable[[float], object] = lambda _: None
) -> None:
    torch.manual_seed(0)
    network = LineNetwork()
    fit(network, _losses(network, Random(0), faces), steps, out, report)


def _losses(network: LineNetwork, random: Random, faces: Sequence[Face]) -> Iterator[Tensor]:
    backdrops = [any_photo(random, 512, 384, faces)[0] for _ in range(BACKDROPS)]
    while True:
        samples = [_sample(random, random.choice(backdrops), faces) for _ in range(LABELS_PER_STEP)]
        labels, cores, turns = (torch.from_numpy(np.stack(part)) for part in zip(*samples, strict=True))
        with mixed_precision():
            logits, directions = network(labels)
        votes = (directions * cores[:, None]).sum((2, 3)) / (cores.sum((1, 2))[:, None] + 1)
        yield 10 * functional.binary_cross_entropy_with_logits(logits, cores) + 0.3 * functional.cross_entropy(
            votes, turns
        )


def _sample(random: Random, backdrop: Pixels, faces: Sequence[Face]) -> tuple[Array, Array, Array]:
    turns = random.choice([0, *TURNS])
    shape = math.exp(random.uniform(math.log(0.22 if turns else 0.45), math.log(1.2 if turns else 2.0)))
    width, height = round(INPUT_SIDE * min(1, shape)), round(INPUT_SIDE * min(1, 1 / shape))
    blank, cover = draw_label(random, [" "], width, height, any_style(random, faces), Wear(random.random() ** 3))
    written = random.random() < 0.06
    if written:
        blank[:] = any_colour(random, value=(0.1, 0.6))
    _clutter(random, blank, faces)
    ink, core = _print(random, *((height, width) if turns else (width, height)), faces)
    ink, core = (np.ascontiguousarray(np.rot90(mask, turns)) for mask in (ink, core))
    colour = (235, 230, 210) if written else random.choice([(15, 15, 20)] * 8 + [any_colour(random, value=(0.2, 0.6))])
    paint(blank, ink, 0, 0, colour, random.choice([0.95, random.uniform(0.2, 0.9)]))
    label, core = _seen(random, backdrop, curved(random, blank, random.uniform(0, 0.4)), cover, core)
    core = resized(core, INPUT_SIDE / max(core.shape))
    cells = cv2.resize(
        np.pad(core, [(0, INPUT_SIDE - side) for side in core.shape]), None, fx=1 / LINES_STRIDE, fy=1 / LINES_STRIDE
    )
    return as_input(label), cells.astype(np.float32) / 255, np.array(TURNS.index(turns))


def _words(random: Random, face: Face, one_line: bool) -> list[str]:
    lines = list(call_numbers(random, random.choice(SCHEMES), 1)[0])
    extras = [
        str(random.randint(1, 12)),
        f"v. {random.randint(1, 12)}",
        "c.2",
        word(random),
        "REF",
        random.choice("AbJr"),
    ]
    if has_han(face):
        extras = [chr(random.randrange(0x30A2, 0x30F0)), f"{chr(random.randrange(0xAC00, 0xAD00))}54{chr(0xB9C8)}"]
    for _ in range(random.choice([0, 0, 1, 2])):
        lines.insert(random.randint(1, len(lines)), random.choice(extras))
    if random.random() < 0.3:
        lines[:2] = [lines[0] + random.choice(["", " ", "/", ". "]) + lines[1]]
    return [" ".join(lines[:2])] if one_line else lines


def _print(random: Random, width: int, height: int, faces: Sequence[Face]) -> tuple[Pixels, Pixels]:
    """Level print on a label of this size, and the cores of its lines. Some of it may run off the edge."""
    face, pitch = random.choice(faces), random.uniform(0.88, 1.45)
    rows = [
        set_text([line], face) for line in _words(random, face, random.random() < (0.5 if width > 2 * height else 0.1))
    ]
    squeeze = random.uniform(0.7, 1.15)
    fits = min(0.85 * width / squeeze / max(row.shape[1] for row in rows), height * 0.95 / (len(rows) * pitch * EM))
    scale = max(8 / EM, min(fits, 36 / EM) * random.uniform(0.55, 1.05))
    rows = [scaled(row, scale * squeeze, scale) for row in rows]
    em, widest, centred = EM * scale, max(row.shape[1] for row in rows), random.random() < 0.5
    left = (width - widest) * random.uniform(0.3 if centred else 0.05, 0.7)
    top = (height - len(rows) * pitch * em) * random.uniform(0.1, 0.8) + random.gauss(0, 0.2) * em
    canvas = np.zeros((2, height, width), np.uint8)
    for number, row in enumerate(rows):
        x, baseline = (
            left + centred * (widest - row.shape[1]) / 2,
            top + (number + 0.5) * pitch * em + CAPITAL_HEIGHT * em / 2,
        )
        shift = np.array([[1, 0, x], [0, 1, baseline - em]])
        canvas[0] |= cv2.warpAffine(row, shift, (width, height))
        middle, half = baseline - CAPITAL_HEIGHT * em / 2, CORE_HEIGHT * CAPITAL_HEIGHT * em / 2
        if half < middle < height - half:
            down = (half + 0.5 - np.abs(np.arange(height) + 0.5 - middle)).clip(0, 1)
            canvas[1, :, max(0, round(x)) : max(0, round(x + row.shape[1]))] |= (255 * down[:, None]).astype(np.uint8)
    return canvas[0], canvas[1]


def _clutter(random: Random, paper: Pixels, faces: Sequence[Face]) -> None:
    """What is on a label and is not its number: the title showing through, rules and dots."""
    height, width = paper.shape[:2]
    if random.random() < 0.25:
        title = np.ascontiguousarray(np.rot90(set_text([word(random)], random.choice(faces)), 3))
        title = scaled(title, *[width * random.uniform(0.5, 1) / title.shape[1]] * 2)
        paint(
            paper,
            title,
            (width - title.shape[1]) / 2,
            random.uniform(-0.5, 0.8) * height,
            (0, 0, 0),
            random.uniform(0.02, 0.08),
        )
    if random.random() < 0.2:
        inset, grey = round(height * random.uniform(0.1, 0.2)), random.randint(20, 190)
        for y in (inset, height - inset):
            cv2.line(paper, (width // 5, y), (width - width // 5, y), (grey, grey, grey), random.randint(1, 4))
    if random.random() < 0.2:
        centre = round(width * random.uniform(0.2, 0.8)), random.choice([0, 0, height])
        cv2.circle(paper, centre, round(height * random.uniform(0.08, 0.2)), any_colour(random, (0.5, 1), (0.5, 1)), -1)


def _seen(random: Random, backdrop: Pixels, label: Pixels, cover: Pixels, core: Pixels) -> tuple[Pixels, Pixels]:
    """The label among its neighbours as the finder would cut it out, and its cores in the same place."""
    height, width = cover.shape
    x, y = random.randrange(backdrop.shape[1] - 2 * INPUT_SIDE), random.randrange(backdrop.shape[0] - 2 * INPUT_SIDE)
    scene, pad = backdrop[y : y + 2 * INPUT_SIDE, x : x + 2 * INPUT_SIDE].copy(), INPUT_SIDE // 4
    for side in random.choice([(), (-1, 1), (-1, 1), (-1,), (1,)]):
        paint(scene, cover, pad + side * (width + random.randint(1, 5)), pad + random.gauss(0, 5), label)
    paint(scene, cover, pad, pad, label)
    left, right = (round(LABEL_MARGIN * height + random.gauss(0, 0.035) * width) for _ in range(2))
    top, bottom = (round((LABEL_MARGIN + random.gauss(0, 0.035)) * height) for _ in range(2))
    rows, columns = np.mgrid[-top : height + bottom, -left : width + right].astype(np.float32)
    across = 2 * columns / width - 1
    bent = rows + width * (random.gauss(0, 0.025) * across + random.gauss(0, 0.02) * across**2)
    leant = columns + random.gauss(0, 0.03) * (rows - height / 2)
    seen = np.asarray(cv2.remap(scene, leant + pad, bent + pad, cv2.INTER_LINEAR), np.uint8)
    coarse = cv2.GaussianBlur(resized(seen, random.uniform(0.55, 1)), (0, 0), random.uniform(0.3, 1.0))
    _, jpeg = cv2.imencode(".jpg", coarse, [cv2.IMWRITE_JPEG_QUALITY, random.randint(55, 95)])
    seen = np.asarray(cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), seen.shape[1::-1]), np.uint8)
    return seen, np.asarray(cv2.remap(core, leant, bent, cv2.INTER_LINEAR), np.uint8)

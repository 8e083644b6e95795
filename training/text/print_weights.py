"""Trains the `print` engine's recogniser from nothing."""

import random
import shutil
import time
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from folioline.models.text.print.engine import SHIPPED_WEIGHTS
from folioline.models.text.print.learning import Learner, TrainingLine, error_rate
from folioline.models.text.print.network import PrintNetwork
from folioline.models.text.print.wear import LineWear

from ..schedule import Schedule
from .drawn_lines import drawn_lines
from .phrases import Phrases, figures, frequent_words
from .scanned_lines import scanned_lines

type Lines = Sequence[TrainingLine]

STEPS = 8500
DRAWN_LINES = 60_000
DRAWN_FIGURES = 16_000
ALL_LINES = 1_000_000  # of each source
PEAK_RATE = 4e-3
WARM_UP_STEPS = 100
DECAY_SHARE = 0.75  # of the steps: over these the rate falls evenly to nothing
SOURCE_LIMITS = (0.35, 0.7)  # 35% of lines are scanned, 35% drawn, and the rest figures, which take little room
REPORT_STEPS = 1000
REPORT_LINES = 300  # of each group that is kept out


def make(schedule: Schedule) -> None:
    """Beside the weights it keeps a folder of drawn lines and checkpoints, from which a stopped run goes on."""
    target = schedule.target(SHIPPED_WEIGHTS)
    folder = target.with_name("unfinished")
    folder.mkdir(exist_ok=True)
    groups = scanned_lines(schedule.data, schedule.samples(ALL_LINES, 20))
    scanned = groups.pop("training")
    phrases = Phrases(frequent_words(), [line.text for line in scanned])
    words = _drawn(folder / "drawn.pt", schedule.materials, phrases.line, schedule.samples(DRAWN_LINES, 40))
    numbers = _drawn(folder / "figures.pt", schedule.materials, figures, schedule.samples(DRAWN_FIGURES, 10))
    network = _trained((scanned, words, numbers), groups, folder / "checkpoint.pt", schedule.steps(STEPS))
    target.write_bytes(network.as_bytes())
    shutil.rmtree(folder)


def _trained(sources: Sequence[Lines], groups: Mapping[str, Lines], checkpoint: Path, steps: int) -> PrintNetwork:
    torch.manual_seed(0)
    saved: dict[str, Any] = torch.load(checkpoint) if checkpoint.exists() else {"step": 0}
    generator = np.random.default_rng(saved["step"])
    learner = Learner(PrintNetwork(), generator, LineWear(generator))
    parts: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "network": learner.network,
        "muon": learner.optimisers[0],
        "adamw": learner.optimisers[1],
    }
    for name in parts.keys() & saved.keys():
        parts[name].load_state_dict(saved[name])

    def draw() -> TrainingLine:
        lines = sources[bisect(SOURCE_LIMITS, generator.random())]
        return lines[int(generator.integers(len(lines)))]

    losses = []
    for step in range(saved["step"] + 1, steps + 1):
        rate = PEAK_RATE * min(step / WARM_UP_STEPS, 1, (steps - step + 1) / (DECAY_SHARE * steps))
        losses.append(learner.step(draw, rate))
        if step % REPORT_STEPS == 0 or step == steps:
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, checkpoint)
            _report(step, float(np.mean(losses[-REPORT_STEPS:])), learner.network, groups)
    return learner.network


def _drawn(file: Path, fonts: Path, phrase: Callable[..., str], count: int) -> list[TrainingLine]:
    """Drawn lines, which are kept in a file so that a run that is taken up again need not draw them anew."""
    if not file.exists():
        lines = list(islice(drawn_lines(fonts, phrase, random.Random(0)), count))
        inks = torch.cat([torch.from_numpy(line.ink) for line in lines], 1)
        torch.save((inks, [line.ink.shape[1] for line in lines], [line.text for line in lines]), file)
    inks, widths, texts = torch.load(file)
    return [TrainingLine(ink.numpy().copy(), text) for ink, text in zip(inks.split(widths, 1), texts, strict=True)]


def _report(step: int, loss: float, network: PrintNetwork, groups: Mapping[str, Lines]) -> None:
    samples = {name: lines[:: 1 + len(lines) // REPORT_LINES] for name, lines in sorted(groups.items())}
    errors = ", ".join(f"{name} {error_rate(network, lines):.4f}" for name, lines in samples.items())
    print(f"step {step}, {time.process_time() / 60:.1f} min, loss {loss:.3f}; errors: {errors}", flush=True)

"""Adapts the recogniser to a library's own print."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from ..transcriptions import TranscribedLine
from .alphabet import spelt
from .learning import Learner, TrainingLine
from .network import PrintNetwork
from .recogniser import dark_on_light
from .strips import levelled
from .wear import SAMPLE_HEIGHT, LineWear

ADAPTING_RATE = 5e-4  # an eighth of that at which the shipped weights were trained
ADAPTING_WEAR = 0.6  # the lines to be read will look much like these


def adapted(
    file: Path, lines: Sequence[TranscribedLine], steps: int, progress: Callable[[range], Iterable[int]]
) -> bytes:
    """The weights in `file`, trained further on these lines."""
    marks_long_s = any("ſ" in line.text for line in lines)
    samples = [
        TrainingLine(levelled(dark_on_light(line.crop), SAMPLE_HEIGHT), spelt(line.text), marks_long_s)
        for line in lines
    ]
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    # It stays in eval mode: one book's statistics must not replace those of all print in its normalisation.
    learner = Learner(PrintNetwork.load(file), random, LineWear(random, ADAPTING_WEAR))
    for step in progress(range(steps)):
        rate = ADAPTING_RATE * min((step + 1) / 10, 1 - step / steps)
        learner.step(lambda: samples[int(random.integers(len(samples)))], rate)
    return learner.network.as_bytes()

"""Teaches the network from lines with their text. The shipped weights and `folioline train text` both come this way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, batched, groupby

import cv2
import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from torch.nn import functional

from ....core.images import Pixels
from .alphabet import ALPHABET, COLUMNS
from .network import PrintNetwork
from .strips import LINE_HEIGHT, SLICE_WIDTH, slices_for, strip_of
from .wear import LineWear

STRIP_SLICES = 3072  # in one step: about 20 lines
GAP_SLICES = 8  # the most that is left between two lines
WEIGHT_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class TrainingLine:
    ink: Pixels  # levelled, SAMPLE_HEIGHT high
    text: str  # spelt in the alphabet
    marks_long_s: bool = True  # if not, an s in the text may be printed either way


class Learner:
    """Muon for the convolutions, which learns in about half the steps that AdamW takes, and AdamW for the rest."""

    def __init__(self, network: PrintNetwork, random: np.random.Generator, wear: LineWear) -> None:
        self.network = network.to(memory_format=torch.channels_last)
        self._random, self._wear = random, wear
        self._kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] > 1]
        self._matrices = [_as_matrix(kernel.detach()) for kernel in self._kernels]
        others = [p for p in network.parameters() if p.ndim != 4 or p.shape[1] == 1]
        self.optimisers: tuple[torch.optim.Optimizer, ...] = (
            torch.optim.Muon(self._matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
        )

    def step(self, draw: Callable[[], TrainingLine], rate: float) -> float:
        """Learn from one strip of worn lines. Returns the loss for each character."""
        lines, inks, starts = self._strip(draw)
        logits = _logits(self.network, strip_of(inks, starts, STRIP_SLICES * SLICE_WIDTH))
        loss = _loss(logits, lines, starts, [slices_for(ink) for ink in inks])
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        return loss.item()

    def _strip(self, draw: Callable[[], TrainingLine]) -> tuple[list[TrainingLine], list[Pixels], list[int]]:
        lines, inks, starts, start, misfits = [], [], [], 0, 0
        while misfits < 2:
            line = draw()
            ink = self._wear(line.ink, draw().ink)
            if start + slices_for(ink) > STRIP_SLICES:
                misfits += 1
                continue
            lines.append(line)
            inks.append(ink)
            starts.append(start)
            start += slices_for(ink) + int(self._random.integers(GAP_SLICES + 1))
        return lines, inks, starts


def error_rate(network: PrintNetwork, lines: Sequence[TrainingLine]) -> float:
    """Wrong, missing and extra characters for each character, with no language model. Either s counts as right."""
    was_training, errors = network.training, 0
    network.eval()
    for batch in batched(lines, 16, strict=False):
        sizes = [(max(1, line.ink.shape[1] * LINE_HEIGHT // len(line.ink)), LINE_HEIGHT) for line in batch]
        inks = [np.asarray(cv2.resize(line.ink, size), np.uint8) for line, size in zip(batch, sizes, strict=True)]
        *starts, end = accumulate((slices_for(ink) + GAP_SLICES for ink in inks), initial=0)
        with torch.inference_mode():
            path = _logits(network, strip_of(inks, starts, -(-end // 256) * 256 * SLICE_WIDTH)).argmax(1).tolist()
        for line, start, ink in zip(batch, starts, inks, strict=True):
            read = "".join(ALPHABET[column] for column, _ in groupby(path[start : start + slices_for(ink)]))
            errors += Levenshtein.distance(read.strip().replace("ſ", "s"), line.text.replace("ſ", "s"))
    network.train(was_training)
    return errors / max(1, sum(len(line.text) for line in lines))


def _logits(network: PrintNetwork, strip: Pixels) -> Tensor:
    # Without instructions for it, bfloat16 is many times slower than float32.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        logits: Tensor = network((torch.from_numpy(strip) / 255)[None, :, :, None].permute(0, 3, 1, 2))
    return logits[0].float()


def _as_matrix(kernel: Tensor) -> Tensor:
    """A view, since kernels are stored with their channels last."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _loss(logits: Tensor, lines: Sequence[TrainingLine], starts: Sequence[int], lengths: Sequence[int]) -> Tensor:
    """CTC, worked out on the few characters that occur, with all others pooled: it is the same, and much quicker."""
    used = {character: n for n, character in enumerate(sorted({"", "s", "ſ"}.union(*(line.text for line in lines))))}
    columns = torch.tensor([COLUMNS[character] for character in used])
    shares = logits.softmax(1)
    is_other = torch.ones(logits.shape[1]).index_fill(0, columns, 0)
    shares = torch.cat([shares[:, columns], (shares @ is_other)[:, None]], 1)
    slices = (torch.arange(max(lengths))[:, None] + torch.tensor(starts)).clamp(max=len(logits) - 1)
    is_unmarked = torch.zeros(len(logits), 1)
    for line, start, length in zip(lines, starts, lengths, strict=True):
        is_unmarked[start : start + length] = not line.marks_long_s
    long_to_round = torch.zeros(shares.shape[1])
    long_to_round[used["s"]], long_to_round[used["ſ"]] = 1, -1
    shares = shares + is_unmarked * shares[:, used["ſ"], None] * long_to_round
    targets = torch.tensor([used[character] for line in lines for character in line.text], dtype=torch.long)
    scores = functional.embedding(slices, (shares + 1e-12).log())
    sizes = torch.tensor([len(line.text) for line in lines])
    total = functional.ctc_loss(scores, targets, torch.tensor(lengths), sizes, reduction="sum", zero_infinity=True)
    return total / max(len(targets), STRIP_SLICES // 8)

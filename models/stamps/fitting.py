"""The training loop that the stamp networks share."""

import math
from collections.abc import Callable

import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn

from ..precision import mixed_precision

WARM_UP_SHARE = 0.05  # share of the steps
LOSS_REPORTS = 20


def fit(network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, decay: float = 0.02) -> None:
    """Take AdamW steps, each on the loss of a fresh batch, with a rate that falls along a cosine."""
    console = Console(stderr=True)
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)
    recent = []
    for step in track(range(1, steps + 1), "Training", console=console, transient=True):
        done = step / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP_SHARE, 0.51 + 0.5 * math.cos(math.pi * done))
        value = loss()
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        recent.append(value.item())
        if len(recent) * LOSS_REPORTS >= max(steps, 50 * LOSS_REPORTS):
            console.print(f"Step {step} of {steps}: loss {sum(recent) / len(recent):.4f}")
            recent.clear()
    network.eval()


def quickly(network: nn.Module, inputs: Tensor) -> tuple[Tensor, ...]:
    """The network's outputs, worked out in mixed precision."""
    with mixed_precision():
        outputs = network(inputs.contiguous(memory_format=torch.channels_last))
    return tuple(output.float() for output in (outputs if isinstance(outputs, tuple) else (outputs,)))

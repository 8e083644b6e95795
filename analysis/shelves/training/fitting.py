"""The training loop that both networks share."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

LEARNING_RATE = 2.5e-3
WARM_UP = 30  # steps
AVERAGING = 0.99  # the saved weights are a running mean over about a hundred steps


def fit(network: nn.Module, losses: Iterator[Tensor], steps: int, out: Path, report: Callable[[float], object]) -> None:
    """Descend on the first `steps` losses, each computed when its turn comes, and save the weights."""
    network.to(memory_format=torch.channels_last)
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGING), use_buffers=True)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / WARM_UP) * (0.52 + 0.48 * math.cos(math.pi * step / steps))
    )
    for step, loss in zip(range(steps), losses, strict=False):
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        if step >= int(steps * 0.7):
            mean.update_parameters(network)
        report(loss.item())
    weights = mean.module.state_dict()
    out.write_bytes(save({name: w.half().contiguous() if w.ndim > 1 else w for name, w in weights.items()}))

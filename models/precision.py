"""The precision that training runs in. Importing this imports torch."""

import torch


def mixed_precision() -> torch.autocast:
    """bfloat16 where the CPU has it. Elsewhere torch imitates it, ten times as slowly as float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))

"""Loads the project's own small networks through the runtime. Torch is imported only the first time on a host."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import runtime
from ..weights import fingerprint

if TYPE_CHECKING:
    import torch

SEPARATOR = Path(__file__).with_name("separator.safetensors")
EMBEDDER = Path(__file__).with_name("embedder.safetensors")
PROPOSER = Path(__file__).with_name("proposer.safetensors")
PROOFREADER = Path(__file__).with_name("proofreader.safetensors")
JUDGE = Path(__file__).with_name("judge.safetensors")
ANY_SIZE = 64  # stands for each size that varies while a network is exported


@cache
def separator(shape: tuple[int, ...]) -> runtime.Network:
    def untrained() -> torch.nn.Module:
        from .networks import Separator

        return Separator()

    return _loaded("separator", untrained, SEPARATOR, shape)


@cache
def embedder(weights: Path, shape: tuple[int, ...]) -> runtime.Network:
    def untrained() -> torch.nn.Module:
        from .networks import Embedder

        return Embedder()

    return _loaded("embedder", untrained, weights, shape)


@cache
def proposer(weights: Path) -> runtime.Network:
    def untrained() -> torch.nn.Module:
        from .networks import Proposer

        return Proposer()

    return _loaded("proposer", untrained, weights, (1, -1, -1, 3), np.uint8)


@cache
def proofreader() -> runtime.Network:
    def untrained() -> torch.nn.Module:
        from .networks import Proofreader

        return Proofreader()

    return _loaded("proofreader", untrained, PROOFREADER, (2, 1, -1, -1, 3))


def _loaded(
    name: str,
    untrained: Callable[[], torch.nn.Module],
    weights: Path,
    shape: tuple[int, ...],
    dtype: type = np.float32,
) -> runtime.Network:
    def module() -> torch.nn.Module:
        from . import networks

        return networks.restored(untrained(), weights)

    example: runtime.Array = np.zeros([ANY_SIZE if size < 0 else size for size in shape], dtype)
    return runtime.load(runtime.Recipe(f"stamp-{name}-{fingerprint(weights)}", module, lambda: [example], [shape]))

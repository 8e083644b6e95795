"""Loads the project's own small networks through the runtime."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import runtime
from ..weights import fingerprint

if TYPE_CHECKING:
    import torch

SEPARATOR, EMBEDDER, PROPOSER, JUDGE = (
    Path(__file__).with_name(f"{name}.safetensors") for name in ("separator", "embedder", "proposer", "judge")
)
ANY_SIZE = 64  # stands for each size that varies while a network is exported


@cache
def network(kind: str, weights: Path, shape: tuple[int, ...], dtype: type = np.float32) -> runtime.Network:
    """`kind` is a class in `networks`, by name: torch is imported only the first time on a host."""

    def module() -> torch.nn.Module:
        from . import networks

        return networks.restored(getattr(networks, kind)(), weights)  # type: ignore[no-any-return]

    example: runtime.Array = np.zeros([ANY_SIZE if size < 0 else size for size in shape], dtype)
    name = f"stamp-{kind.lower()}-{fingerprint(weights)}"
    return runtime.load(runtime.Recipe(name, module, lambda: [example], [shape]))

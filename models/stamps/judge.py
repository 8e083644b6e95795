"""The judge: a support vector machine that tells stamps from what only looks like one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file

from ..runtime import Array

LOGITS_PER_MARGIN = 3.0  # puts the verdict on the scale of the proposer's logit; from the held-out fold


def kernel(left: Array, right: Array) -> Array:
    """Gaussian, between rows of standardised features. The added 1 stands in for a bias."""
    distances = np.einsum("ij,ij->i", left, left)[:, None] + np.einsum("ij,ij->i", right, right) - 2 * left @ right.T
    return np.asarray(np.exp(-distances / left.shape[1]) + 1)


@dataclass(frozen=True)
class Judge:
    mean: Array
    deviation: Array
    supports: Array
    weights: Array

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(**{name: values.astype(np.float32) for name, values in load_file(file).items()})

    def logit(self, features: Array) -> float:
        margin = kernel((features[None] - self.mean) / self.deviation, self.supports)[0] @ self.weights
        return LOGITS_PER_MARGIN * float(margin)

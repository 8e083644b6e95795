"""The trained weights that turn a bundle's looks into the decoder's scores."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load, save

from ..runtime import Array
from .cues import Cues, Looks, first_cues, later_cues, scored
from .decoder import front_chances

WEIGHTS = Path(__file__).with_name("splitter.safetensors")


@dataclass(frozen=True)
class Splitter:
    classes: Array  # from a page's summary to its score as a front and as a back
    first: dict[str, float]  # the weight of each cue in the first decoding
    final: dict[str, float]  # and in the second, which knows the likely fronts

    def cues(self, looks: Looks, nudges: Array) -> Cues:
        first = first_cues(looks, self.classes)
        return first | later_cues(looks, front_chances(scored(first, self.first, nudges)))

    def scores(self, looks: Looks, nudges: Array) -> Array:
        """`nudges` are log-odds for each page from anything but its looks."""
        return scored(self.cues(looks, nudges), self.final, nudges)

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:12]

    def to_bytes(self) -> bytes:
        stages = {"first": self.first, "final": self.final}
        weights = {f"{stage}.{cue}": np.array([weight]) for stage in stages for cue, weight in stages[stage].items()}
        return save({"classes": np.ascontiguousarray(self.classes, np.float32), **weights})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = load(data)
        first, final = (
            {name.removeprefix(stage): float(array[0]) for name, array in arrays.items() if name.startswith(stage)}
            for stage in ("first.", "final.")
        )
        return cls(arrays["classes"], first, final)


@cache
def shipped() -> Splitter:
    return Splitter.from_bytes(WEIGHTS.read_bytes())

"""How the recogniser's network is compiled. It stands apart because any change to this module compiles it anew."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...conversion import Array, Recipe
from ..calibration_lines import calibration_lines
from .strips import LINE_HEIGHT, levelled, strip_of
from .wear import SAMPLE_HEIGHT, LineWear

if TYPE_CHECKING:
    import torch

CALIBRATION_LINES = 32
CALIBRATION_WIDTH = 512  # pixels


def recipe(file: Path, version: str) -> Recipe:
    def module() -> torch.nn.Module:
        from torch import nn

        from .network import PrintNetwork

        return nn.Sequential(PrintNetwork.load(file), nn.Softmax(2)).eval()

    return Recipe(
        f"print-{version}",
        module,
        lambda: [np.zeros((1, 1, LINE_HEIGHT, CALIBRATION_WIDTH), np.float32)],
        [(1, 1, LINE_HEIGHT, -1)],
        calibration=_calibration_strips,
        quantise=_convolutions_only,
        exact=True,
        small_calls=True,
    )


def _calibration_strips() -> Iterator[list[Array]]:
    wear = LineWear(np.random.default_rng(0), 0.5)
    for line in calibration_lines(2 * CALIBRATION_LINES)[1::2]:  # every second one is print
        ink = levelled(np.ascontiguousarray(line[..., 1]), SAMPLE_HEIGHT)
        worn = wear(ink, ink)[:, : CALIBRATION_WIDTH - 32]
        yield [strip_of([worn], [0], CALIBRATION_WIDTH)[None, None] * np.float32(1 / 255)]


def _convolutions_only() -> dict[str, Any]:
    import nncf

    return {
        "preset": nncf.QuantizationPreset.MIXED,
        "ignored_scope": nncf.IgnoredScope(types=["MatMul", "Add"], validate=False),
        # Seven-bit weights cannot overflow on CPUs without VNNI.
        "advanced_parameters": nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
    }

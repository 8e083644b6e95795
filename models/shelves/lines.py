"""Finds the lines of print on an upright label, and which way they run.

A text engine's own detector merges or drops the small, close lines of a label, and a lone digit most of all.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit, softmax

from ...core.images import Pixels
from ..runtime import Array, Recipe, load
from ..text.regions import Region
from ..weights import fingerprint
from .finder import resized

if TYPE_CHECKING:
    from .network import LineNetwork

WEIGHTS = Path(__file__).with_name("lines.safetensors")
INPUT_SIDE = 128  # pixels of the network's square input
LINES_STRIDE = 2  # pixels to a cell of its output
LABEL_MARGIN = 0.05  # round the label, as a share of its height, in case its box is tight
TURNS = (0, 1, 3)  # quarter turns of the print, anticlockwise: level, reading upwards, reading downwards
CORE_HEIGHT = 0.5  # a line's core is this share of the height of its capitals
LEAST_CORE_CHANCE = 0.35  # the probability from which a cell belongs to a core
LEAST_LONE_DIGIT_CHANCE = 0.12  # and from which a small spot does: the core of a lone 1 is narrower than a cell


@dataclass(frozen=True)
class LabelPrint:
    lines: tuple[Region, ...]  # in reading order, each as high as its capitals
    way: int = 0  # 1 reads downwards, -1 upwards, and 0 is level
    flipped: float = 0.0  # the probability that it runs the opposite way

    def turned_over(self) -> LabelPrint:
        return LabelPrint(tuple(line.turned(2) for line in reversed(self.lines)), -self.way, 1 - self.flipped)


def trained_network(weights: Path) -> LineNetwork:
    from safetensors.torch import load_file

    from .network import LineNetwork

    network = LineNetwork()
    network.load_state_dict(load_file(weights))
    return network.eval()


def as_input(label: Pixels) -> Array:
    """Log ratios to the paper's colour, which the lamp does not change, in the corner of a square."""
    small = resized(label, INPUT_SIDE / max(label.shape))
    height, width = small.shape[:2]
    logs = np.log(small.astype(np.float32) + 20)
    paper = np.median(logs[height // 4 : -height // 4 : 3, width // 4 : -width // 4 : 3], (0, 1))
    return np.pad(np.arcsinh(8 * (logs - paper)), ((0, INPUT_SIDE - height), (0, INPUT_SIDE - width), (0, 0)))


class LineFinder:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self.version = fingerprint(weights)
        shape = (1, INPUT_SIDE, INPUT_SIDE, 3)
        self._network = load(
            Recipe(
                f"label-lines-{self.version}",
                lambda: trained_network(weights),
                example=lambda: [np.zeros(shape, np.float32)],
                shapes=[shape],
            )
        )

    def find(self, label: Pixels) -> LabelPrint:
        (logits,), (directions,) = self._network(as_input(label)[None])
        core = expit(logits)
        chances = softmax((directions * core).sum((1, 2)) / core.sum())
        turns = TURNS[int(chances.argmax())]
        lines = _lines(np.ascontiguousarray(np.rot90(core, -turns)))
        scale = LINES_STRIDE * max(label.shape) / INPUT_SIDE
        placed = tuple(_turned_back(line, turns, len(core)).scaled(scale) for line in lines)
        return (
            LabelPrint(placed, turns - 2, float(chances[1:].min() / chances[1:].sum())) if turns else LabelPrint(placed)
        )


def _lines(core: Array) -> list[Region]:
    """Of level print, from the top down."""
    rows: list[Array] = []
    for blob in sorted((cells for cells in _blobs(core > LEAST_CORE_CHANCE) if len(cells) > 2), key=_level):
        if rows and _side_by_side(rows[-1], blob):
            rows[-1] = np.vstack([rows[-1], blob])
        else:
            rows.append(blob)
    if rows:
        rows += [cells for cells in _blobs(core > LEAST_LONE_DIGIT_CHANCE) if _is_lone_digit(cells, rows)]
    return _alike([_fitted(core, cells) for cells in sorted(rows, key=_level)])


def _blobs(mask: Array) -> list[Array]:
    count, parts = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    return [np.argwhere(parts == part) for part in range(1, count)]


def _level(cells: Array) -> float:
    return float(cells[:, 0].mean())


def _thickness(cells: Array) -> float:
    return len(cells) / len(np.unique(cells[:, 1]))


def _is_lone_digit(cells: Array, rows: Sequence[Array]) -> bool:
    """A small spot that is a line's distance from the nearest line, and within the width of the print."""
    longest = max(rows, key=len)
    distance = min(abs(_level(cells) - _level(row)) for row in rows) * CORE_HEIGHT / _thickness(longest)
    return len(cells) < 12 and 1 < distance < 2.4 and longest[:, 1].min() <= cells[:, 1].mean() <= longest[:, 1].max()


def _side_by_side(one: Array, other: Array) -> bool:
    return abs(_level(one) - _level(other)) < max(_thickness(one), _thickness(other))


def _fitted(core: Array, cells: Array) -> Region:
    mask = np.zeros(core.shape, np.uint8)
    mask[*cells.T] = 1
    soft = core * cv2.dilate(mask, np.ones((3, 1), np.uint8))
    moments = cv2.moments(soft)
    left, right = cells[:, 1].min(), cells[:, 1].max() + 1
    thickness = float(np.percentile(soft.sum(0)[np.unique(cells[:, 1])], 70))
    angle = math.degrees(math.atan(moments["mu11"] / max(moments["mu20"], 1)))
    y = moments["m01"] / moments["m00"] + 0.5
    return Region(
        (left + right) / 2, y, max(2.0, right - left), thickness / CORE_HEIGHT, angle, float(core[*cells.T].mean())
    )


def _alike(lines: Sequence[Region]) -> list[Region]:
    """A short line says little about its slope and height, so it takes after the long ones."""
    if not lines:
        return []
    longest = max(lines, key=lambda line: line.length * line.score)
    angle = longest.angle if longest.length > 1.5 * longest.height else 0.0
    return [
        line
        if line.length > 4 * max(line.height, longest.height / 2)
        else replace(line, angle=angle, height=max(line.height, 0.9 * longest.height))
        for line in lines
    ]


def _turned_back(line: Region, turns: int, side: int) -> Region:
    for _ in range(turns):
        line = replace(line, x=line.y, y=side - line.x, angle=line.angle - 90)
    return line

"""What presses, age and scanners do to a line, so that training never sees the same one twice."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ....core.images import Pixels
from ..lattice import Floats
from .strips import LINE_HEIGHT, ink_of

SAMPLE_HEIGHT = 40  # pixels at which lines are kept for training, so that resampling them costs no detail
LONGEST_LINE = 4096  # pixels, once worn


class LineWear:
    def __init__(self, random: np.random.Generator, strength: float = 1.0) -> None:
        self._random, self._strength = random, strength
        self._noise = {grain: self._field(grain) for grain in (0.6, 1.2, 2.5, 12.0)}

    def __call__(self, line: Pixels, other: Pixels) -> Pixels:
        """`other` is a second line, which shows through the paper or reaches in from above and below."""
        random = self._random
        ink = self._moved(line)
        if self._happens(0.25):
            reach = int(random.integers(2, 8))
            neighbour = self._fitted(other, ink)
            ink[:reach] = np.maximum(ink[:reach], neighbour[-reach - 2 : -2])
            reach = int(random.integers(1, 6))
            ink[-reach:] = np.maximum(ink[-reach:], neighbour[2 : reach + 2, ::-1])
        if self._happens(0.15):
            behind = np.roll(self._fitted(other, ink)[:, ::-1], random.integers(LINE_HEIGHT), 0)
            ink = np.maximum(ink, _blurred(behind, 1.0) * random.uniform(0.15, 0.5))
        if self._happens(0.55):
            ink = self._inked(ink)
        if self._happens(0.3):
            ink *= np.clip(0.85 + self._grain(12.0, ink) * random.uniform(0.05, 0.22), 0.25, 1)
        if self._happens(0.25):
            level = random.uniform(1.9, 3.0) + 0.5 * self._grain(12.0, ink)
            ink = np.maximum(ink, np.clip((self._grain(0.6 if random.random() < 0.6 else 1.2, ink) - level) * 2, 0, 1))
        if self._happens(0.2):
            scale = random.uniform(0.42, 0.8)
            small = cv2.resize(ink, (max(2, round(ink.shape[1] * scale)), round(LINE_HEIGHT * scale)))
            ink = np.asarray(cv2.resize(small, ink.shape[::-1]), np.float32)
        elif self._happens(0.15):
            ink = _blurred(ink, random.uniform(0.5, 1.1))
        if self._happens(0.3):
            ink += self._grain(0.6, ink) * random.uniform(0.01, 0.08)
        return ink_of(np.clip(230 - 200 * ink, 0, 255).astype(np.uint8))

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance * self._strength

    def _moved(self, line: Pixels) -> Floats:
        """Resized, slanted, tilted and warped a little, which also makes new typefaces of known ones."""
        random, strength = self._random, self._strength
        zoom = np.exp(random.normal(0, 0.07 * strength)) * LINE_HEIGHT / len(line)
        width = int(np.clip(line.shape[1] * zoom * np.exp(random.normal(0, 0.11 * strength)), 4, LONGEST_LINE - 8))
        along = np.arange(-2, width + 2, dtype=np.float32)[None]
        down = np.arange(LINE_HEIGHT, dtype=np.float32)[:, None] - (LINE_HEIGHT - 1) / 2
        xs = along * (line.shape[1] / width) + down * random.normal(0, 0.06 * strength)
        drift = random.normal(0, 1.1) + (along / width - 0.5) * random.normal(0, 2.0 * strength)
        ys = down / float(zoom) + drift + (len(line) - 1) / 2
        if self._happens(0.6):
            amount = random.uniform(0.2, 0.75)
            xs += amount * self._grain(2.5, xs)
            ys += amount * self._grain(2.5, xs) + 0.6 * self._grain(12.0, xs)[:1]
        return np.asarray(cv2.remap(line, xs, ys, cv2.INTER_LINEAR), np.float32) / 255

    def _inked(self, ink: Floats) -> Floats:
        """Too much ink or too little, with ragged edges, as a bitonal scan shows it."""
        random = self._random
        soft = _blurred(ink, random.uniform(0.4, 1.0))
        full = max(0.3, float(soft.max()))
        level = random.uniform(0.24, 0.56) + self._grain(12.0, ink) * 0.04
        rough = self._grain(0.6 if random.random() < 0.5 else 1.2, ink) * random.uniform(0.03, 0.25)
        inked = np.clip((soft / full * (1 + rough) - level) * random.uniform(2, 7) + 0.5, 0, 1)
        return np.asarray(inked * (soft > 0.06))

    def _fitted(self, other: Pixels, like: Floats) -> Floats:
        repeated = np.tile(other, (1, 1 + like.shape[1] * 5 // 4 // other.shape[1]))[:, : like.shape[1] * 5 // 4]
        return np.asarray(cv2.resize(repeated, like.shape[::-1]), np.float32) / 255

    def _field(self, grain: float) -> Floats:
        field = _blurred(self._random.standard_normal((8 * LINE_HEIGHT, 2 * LONGEST_LINE), np.float32), grain)
        return np.asarray(field / field.std())

    def _grain(self, grain: float, like: NDArray[np.floating]) -> Floats:
        top, left = self._random.integers(7 * LINE_HEIGHT), self._random.integers(LONGEST_LINE)
        return self._noise[grain][top : top + LINE_HEIGHT, left : left + like.shape[1]]


def _blurred(ink: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), sigma), np.float32)

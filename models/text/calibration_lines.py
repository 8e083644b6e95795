"""The synthetic lines on which a recogniser is calibrated for int8."""

import cv2
import numpy as np

from ...core.drawing import draw_lines
from ...core.images import Pixels

LETTERS = "eeeeeettttaaaaooooiiiinnnnssssrrrhhlllddcumfpgwybvkxjqzéèàüöß0123456789.,-'"


def photographed(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """With some blur, slant and noise."""
    height, width = pixels.shape[:2]
    slant = random.uniform(-0.25, 0.1)
    matrix = np.array([[1, slant, -slant * height / 2], [0, 1, 0]])
    slanted = cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    blurred = cv2.GaussianBlur(slanted, (0, 0), random.uniform(0.3, 2.2))
    return np.asarray((blurred + random.normal(0, random.uniform(0, 6), blurred.shape)).clip(0, 255), np.uint8)


def calibration_lines(count: int) -> list[Pixels]:
    """Nonsense words, in turn as print and as signs of any colour."""
    random = np.random.default_rng(0)
    drawn = []
    for number in range(count):
        words = ["".join(random.choice(list(LETTERS), random.integers(2, 9))) for _ in range(1 + number % 3)]
        text = (str.lower, str.upper, str.title)[random.integers(3)](" ".join(words))
        dark, light = random.integers(0, 110, 3), random.integers(130, 256, 3)
        if number % 2:
            dark, light = np.full(3, dark[0] // 2), np.full(3, 128 + light[0] // 2)
        ink, paper = (light, dark) if number % 4 == 0 else (dark, light)
        line = draw_lines([text], 40, tuple(ink.tolist()), tuple(paper.tolist()), random.uniform(0, 0.2))
        drawn.append(photographed(line, random))
    return drawn

"""Drawn text: the demo's sign, and the samples on which the networks are calibrated."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...core.images import Pixels

Colour = tuple[int, int, int]

SIGN = ("READING ROOM", "Open Monday to Friday", "Maps and newspapers: floor 2")
LETTERS = "eeeeeettttaaaaooooiiiinnnnssssrrrhhlllddcumfpgwybvkxjqzéèàüöß0123456789.,-'"


def draw_lines(
    lines: Sequence[str], size: int, ink: Colour = (20, 20, 20), paper: Colour = (245, 242, 232), margin: float = 1.0
) -> Pixels:
    """Lines of `size` pixels, flush left, with a margin of so many times that size."""
    font = ImageFont.load_default(size)
    edge, pitch = round(margin * size), round(1.35 * size)
    width = round(max(map(font.getlength, lines))) + 2 * edge
    image = Image.new("RGB", (width, pitch * (len(lines) - 1) + round(1.2 * size) + 2 * edge), paper)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((edge, edge + row * pitch), line, ink, font)
    return np.asarray(image)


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


def sign() -> Pixels:
    """An enamel sign on a wall, a little askew."""
    plate = Image.fromarray(draw_lines(SIGN, 56, (250, 250, 245), (22, 62, 112)))
    ImageDraw.Draw(plate).rounded_rectangle((12, 12, plate.width - 13, plate.height - 13), 14, outline="white", width=4)
    wall = Image.new("RGB", (1200, 700), (206, 196, 178))
    wall.paste(plate, ((wall.width - plate.width) // 2, (wall.height - plate.height) // 2))
    return np.asarray(wall.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=(206, 196, 178)))


def write_demo(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(sign()).save(folder / "sign.jpg", quality=92)

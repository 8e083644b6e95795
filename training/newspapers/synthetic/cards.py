"""Synthetic targets: the title cards, resolution charts and colour charts that are filmed or scanned with a bundle."""

from random import Random

import numpy as np
from PIL import Image

from folioline.core.geometry import Box

from .materials import BLACK, HEIGHT, WHITE, WIDTH, Colour, Materials, colour, fill, frame, lettering, stamp, words
from .periodical import SyntheticPage, scanned

_NOTICES = ("START", "END", "END OF REEL", "MISSING ISSUE", "PAGE MISSING", "RETAKE", "BEST COPY AVAILABLE", "SPLICE")


def card(materials: Materials, seed: int) -> SyntheticPage:
    random = Random(seed)
    ground, ink = (BLACK, WHITE) if random.random() < 0.3 else (WHITE, BLACK)
    page = Image.new("RGB", (WIDTH, HEIGHT), ground)
    random.choice((_notice, _notice, _resolution_chart, _colour_chart))(page, materials, ink, random)
    if random.random() < 0.25:
        frame(page, Box(0, 0, WIDTH, HEIGHT).grown(-random.randint(10, 50)), ink, 3)
    return SyntheticPage(*scanned(np.asarray(page), np.zeros((HEIGHT, WIDTH), np.uint8), random, random), -1)


def _notice(page: Image.Image, materials: Materials, ink: Colour, random: Random) -> None:
    texts = [
        random.choice(_NOTICES),
        words(random, 2).upper(),
        str(random.randint(1800, 2000)),
        words(random, 1).upper(),
    ]
    lines = random.sample(texts, random.choice((1, 1, 2, 3, 4)))
    size, face = random.randint(30, 90), random.choice(materials.text_faces)
    y = (HEIGHT - len(lines) * size * 5 // 4) // 2 + random.randint(-40, 40)
    for row, text in enumerate(lines):
        stamp(page, lettering(text, face, size), Box(30, y + row * size * 5 // 4, WIDTH - 60, size), ink)


def _resolution_chart(page: Image.Image, materials: Materials, ink: Colour, random: Random) -> None:
    corners = [(x, y) for x in (30, WIDTH - 140) for y in (40, HEIGHT - 150)] * (random.random() < 0.7)
    coarsest, face = random.randint(2, 4) if corners else random.randint(5, 8), random.choice(materials.text_faces)
    for left, top in [(WIDTH // 2 - 16 * coarsest, HEIGHT // 2 - 16 * coarsest), *corners]:
        for bar in range(coarsest, 0, -1):
            for line in range(5):
                fill(page, Box(left + 2 * bar * line, top, bar, 10 * bar), ink)
                fill(page, Box(left + 11 * bar, top + 2 * bar * line, 10 * bar, bar), ink)
            label = Box(left + 22 * bar, top, 12 * bar, 10 * bar)
            stamp(page, lettering(f"{random.uniform(1, 9):.1f}", face, 6 * bar), label, ink)
            top += 11 * bar


def _colour_chart(page: Image.Image, materials: Materials, ink: Colour, random: Random) -> None:
    columns, rows = random.choice(((6, 4), (4, 6), (10, 2), (12, 1), (10, 14)))
    size, grey = random.randint(220, 380) // columns, random.random() < 0.3
    left, top = (WIDTH - columns * size) // 2, max(10, (HEIGHT - rows * size) // 2 + random.randint(-60, 60))
    fill(page, Box(left, top, columns * size, rows * size).grown(5), BLACK)
    for row in range(rows):
        for column in range(columns):
            level = 255 * column // columns
            patch = (level, level, level) if grey or row == rows - 1 else colour(random)
            fill(page, Box(left + column * size, top + row * size, size, size).grown(-2), patch)

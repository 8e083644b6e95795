"""A book's spine, with all that a finder might take for a label: panels, title plates, logos and stickers."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from ...core.images import Pixels
from .lettering import Face, RgbBytes, any_colour, clouds, has_han, lit, paint, scaled, set_text
from .numbers import word

HAN_CODE_POINTS = range(0x4E00, 0x6000)


def draw_spine(random: Random, width: int, height: int, faces: Sequence[Face], pale: float) -> Pixels:
    """`pale` is the chance of a white or cream spine."""
    spine = np.full((height, width, 3), _cloth(random, pale), np.uint8)
    for _ in range(random.choice([0, 0, 1, 1, 2, 3])):
        start = random.randrange(height)
        spine[start : start + round(height * random.choice([0.01, 0.03, 0.1, 0.2, 0.5]))] = _cloth(random, 0.35)
    if random.random() < 0.25:
        _picture(random, spine)
    if random.random() < 0.3:
        spine = lit(spine, 1 + clouds(random, height, width, random.uniform(1, 4)) * random.uniform(0.03, 0.15))
    face, top = random.choice(faces), height * random.uniform(0.02, 0.15)
    while top < height * 0.92:
        top += _title(random, spine, top, face) + height * random.uniform(0.02, 0.2)
    if random.random() < 0.6:
        _logo(random, spine, face)
    return spine


def _cloth(random: Random, pale: float) -> RgbBytes:
    if random.random() < pale:
        grey, cream = random.randint(195, 245), random.choice([0, 0, 1, 1, 3]) * random.randint(0, 14)
        return grey, grey - cream // 3, grey - cream
    return any_colour(random, value=(0.05, 0.25) if random.random() < 0.25 else (0.25, 0.95))


def _picture(random: Random, spine: Pixels) -> None:
    top = random.randrange(len(spine))
    part = spine[top : top + round(len(spine) * random.uniform(0.08, 0.7)) + 1]
    for _ in range(3):
        blobs = clouds(random, len(part), part.shape[1], random.uniform(4, 30))[..., 0] * random.uniform(100, 900)
        paint(part, blobs.clip(0, 255).astype(np.uint8), 0, 0, _cloth(random, 0.25))


def _contrasting(random: Random, spine: Pixels, top: float) -> RgbBytes:
    if spine[min(len(spine) - 1, max(0, int(top))), spine.shape[1] // 2].mean() > 130:
        return random.choice([(20, 20, 20), any_colour(random, (0.6, 1), (0.2, 0.7))])
    return random.choice([(240, 240, 235), (220, 185, 90), any_colour(random, (0.1, 0.7), (0.8, 1))])


def _title(random: Random, spine: Pixels, top: float, face: Face) -> int:
    """Letter one run of words, and return its height."""
    width, kind = spine.shape[1], random.random()
    words = [random.choice([str.upper, str.capitalize])(word(random)) for _ in range(random.randint(1, 3))]
    if has_han(face):
        ink = set_text([chr(code) for code in random.choices(HAN_CODE_POINTS[::17], k=random.randint(2, 9))], face)
    elif kind < 0.2:
        ink = set_text([*words, *random.choice([[], [], [f"Vol. {random.randint(1, 30)}"]])], face, "center")
    else:
        ink = np.ascontiguousarray(np.rot90(set_text(words[:2] if kind < 0.35 else [" ".join(words)], face), 3))
    scale = width * random.uniform(0.55 if kind < 0.35 else 0.25, 0.9) / ink.shape[1]
    ink = scaled(ink, scale, scale * random.uniform(0.7, 1.05))
    if random.random() < 0.12:
        inset, pad = round(width * random.uniform(0, 0.12)), width // 4
        spine[max(0, int(top) - pad) : int(top) + len(ink) + pad, inset : width - inset] = _cloth(random, 0.5)
    paint(spine, ink, (width - ink.shape[1]) / 2, top, _contrasting(random, spine, top + len(ink) / 2))
    return len(ink)


def _logo(random: Random, spine: Pixels, face: Face) -> None:
    height, width = spine.shape[:2]
    radius = max(2, round(min(width * random.uniform(0.2, 0.42), height * 0.05)))
    x, y = width // 2, round(height * random.choice([0.06, 0.93, 0.93, random.random()]))
    colour, line = _contrasting(random, spine, y), random.choice([-1, -1, 1, 2])
    if random.random() < 0.5:
        cv2.circle(spine, (x, y), radius, colour, line, cv2.LINE_AA)
    else:
        cv2.rectangle(spine, (x - radius, y - radius), (x + radius, y + radius), colour, line)
    ink = set_text([word(random)[: random.randint(1, 3)] for _ in range(random.randint(1, 2))], face, "center")
    ink = scaled(ink, 1.6 * radius / ink.shape[1], 1.8 * radius / ink.shape[0])
    paint(spine, ink, x - ink.shape[1] / 2, y - len(ink) / 2, _contrasting(random, spine, y))


def with_top(random: Random, spine: Pixels, depth: int) -> Pixels:
    """As seen from above, with the pale edges of its leaves between the boards."""
    width, board = spine.shape[1], max(1, spine.shape[1] // 12)
    leaves = lit(np.full((depth, width, 3), _cloth(random, 1), np.uint8), 0.92 + 0.04 * clouds(random, 1, width, 2))
    leaves[:, :board] = leaves[:, -board:] = spine[0, 0]
    return np.vstack([leaves, spine])


def curved(random: Random, spine: Pixels, roundness: float) -> Pixels:
    """Shade a spine as its curve and its neighbours do."""
    across = np.linspace(-1, 1, spine.shape[1])
    shade = 1 - roundness * np.abs(across - random.uniform(-0.15, 0.15)) ** random.choice([2, 4, 8])
    return lit(spine, shade.clip(0.3)[None, :, None])

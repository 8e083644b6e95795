"""An orderly shelf of given books, for when the truth must be exactly what was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from ...core.call_numbers import Scheme, shelf_key
from ...core.images import Pixels
from ...core.results.shelves import GRADES, Grade
from .camera import any_lamp, photograph
from .label import Style, Wear, any_style
from .numbers import SCHEMES, call_numbers
from .shelf import Sticker, Truth, shelve, stick
from .spine import curved, draw_spine

# Each range is round the median of the graded photos' labels of that age; severe goes on to dark brown.
YELLOWING: dict[Grade, tuple[float, float]] = {"none": (0.0, 0.04), "slight": (0.2, 0.28), "severe": (0.5, 1.0)}
LABEL_HEIGHT = 150  # pixels
PLAIN = Style(width=0.95, em=0.17)


@dataclass(frozen=True)
class Volume:
    lines: tuple[str, ...]  # none: the label has fallen off
    age: Grade = "none"
    torn: bool = False
    faded: bool = False
    seed: int = 0  # the same seed gives the same spine


def draw_stack(volumes: Sequence[Volume], style: Style = PLAIN) -> tuple[Pixels, list[Truth]]:
    """The shelf under white light, as wide as its books."""
    height, floor, x = round(6.2 * LABEL_HEIGHT), round(5.6 * LABEL_HEIGHT), LABEL_HEIGHT // 2
    scene = np.full((height, (len(volumes) + 1) * LABEL_HEIGHT * 5 // 4, 3), (38, 36, 36), np.uint8)
    scene[floor - LABEL_HEIGHT // 6 :] = (172, 172, 170)
    truths = []
    for volume in volumes:
        random = Random(f"{volume.seed} {volume.lines}")
        width, tall = (round(LABEL_HEIGHT * random.uniform(*bounds)) for bounds in ((0.75, 1.15), (4.3, 5.3)))
        spine = draw_spine(random, width, tall, [None], pale=0.2)
        wear = Wear(random.uniform(*YELLOWING[volume.age]), 0.14 if volume.faded else 0.92, volume.torn)
        truth = stick(random, spine, Sticker(volume.lines, LABEL_HEIGHT, random.randint(50, 64), style, wear))
        truths.append(truth.moved(shelve(scene, curved(random, spine, 0.2), x, floor)))
        x += width + 2
    return scene[:, : x + LABEL_HEIGHT // 2], truths


def any_volumes(random: Random, scheme: Scheme, count: int, ages: Sequence[Grade] = ("none",)) -> list[Volume]:
    """In shelf order."""
    numbers = sorted(call_numbers(random, scheme, count), key=lambda lines: shelf_key(" ".join(lines), scheme))
    return [Volume(lines, random.choice(ages), seed=random.getrandbits(32)) for lines in numbers]


def any_legible_style(random: Random) -> Style:
    """White paper, and print large enough to read."""
    style = any_style(random, [None])
    return replace(
        style, paper=None, em=max(0.15, style.em), rounded=min(0.15, style.rounded), width=max(0.9, style.width)
    )


def any_aged_shelf(random: Random) -> tuple[Pixels, list[Truth], list[Volume]]:
    """Under any lamp: all fresh, all brown, or mixed."""
    ages: tuple[Grade, ...] = random.choice([("none",), ("severe",), GRADES, GRADES, ("none", "none", *GRADES)])
    volumes = any_volumes(random, random.choice(SCHEMES), 11, ages)
    scene, truths = draw_stack(volumes, any_legible_style(random))
    return photograph(random, scene, any_lamp(random)), truths, volumes

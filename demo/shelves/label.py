"""One label: its paper, border, print, age and damage."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

import cv2
import numpy as np

from ...core.images import Pixels
from .lettering import EM, Align, Face, RgbBytes, any_colour, clouds, lit, paint, scaled, set_text

Border = Literal["none", "frame", "rules", "cells"]

FRESH_PAPER = np.array([240, 240, 238])  # at a `yellowing` of 0
BROWN_PAPER = np.array([208, 172, 116])  # at a `yellowing` of 1


@dataclass(frozen=True)
class Style:
    """How a library makes its labels. Lengths are shares of the label's height."""

    face: Face = None
    align: Align = "left"
    em: float = 0.19
    width: float = 1.2  # a narrower spine cuts it
    border: Border = "none"
    border_colour: RgbBytes = (200, 40, 40)
    border_weight: float = 0.04
    rounded: float = 0.05
    turns: int = 0  # quarter turns of the print, anticlockwise
    one_line: bool = False
    from_top: bool = False
    paper: RgbBytes | None = None  # None is white


@dataclass(frozen=True)
class Wear:
    yellowing: float = 0.0
    ink: float = 0.92  # how much of the paper the print hides
    torn: bool = False
    written: bool = False  # the number is written on the spine, with no paper


def any_style(random: Random, faces: Sequence[Face]) -> Style:
    turns = random.choices([0, 3, 1], [6, 2.5, 1])[0]
    return Style(
        face=random.choice(faces),
        align=random.choice(["left", "center"]),
        em=random.uniform(0.1, 0.24),
        width=random.choice([random.uniform(0.6, 1.3), 3]),
        border=random.choices(get_args(Border), [6, 2.5, 1, 1])[0],
        border_colour=random.choice([any_colour(random, (0.7, 1), (0.4, 0.9))] * 4 + [(30, 30, 30)]),
        border_weight=random.uniform(0.015, 0.07),
        rounded=random.choice([0, random.uniform(0.03, 0.15), random.uniform(0.03, 0.15)] * 5 + [0.45]),
        turns=turns,
        one_line=bool(turns) and random.random() < 0.5,
        from_top=random.random() < 0.45,
        paper=any_colour(random, (0.2, 0.7), (0.8, 1)) if random.random() < 0.05 else None,
    )


def draw_label(
    random: Random, lines: Sequence[str], width: int, height: int, style: Style, wear: Wear
) -> tuple[Pixels, Pixels]:
    """The label's picture, and the mask of where it covers the spine."""
    colour = np.array(style.paper) if style.paper else FRESH_PAPER + (BROWN_PAPER - FRESH_PAPER) * wear.yellowing
    mottle = 1 + clouds(random, height, width, height / 4) * (0.004 + 0.02 * wear.yellowing)
    paper = lit(np.full((height, width, 3), colour, np.uint8), mottle)
    _border(paper, style, strength=1 - 0.6 * min(1, wear.yellowing) * random.random())
    ink, x, y = place_print(random, lines, width, height, style)
    paint(paper, ink, x, y, (18, 18, 22), wear.ink)
    cover = _rounded(width, height, round(style.rounded * height) if width < style.width * height * 1.3 else 0)
    if wear.torn:
        tear(random, paper, cover)
    return paper, cover


def place_print(
    random: Random, lines: Sequence[str], width: int, height: int, style: Style
) -> tuple[Pixels, float, float]:
    """The print's mask and its corner. It shrinks to fit, but only so far: beyond that it runs round the spine."""
    ink = np.rot90(set_text([" ".join(lines)] if style.one_line else lines, style.face, style.align), style.turns)
    margin = height * (0.06 if style.border == "none" else 0.1 + style.border_weight)
    side = min(margin, 0.12 * width) if style.border in ("none", "rules") else min(margin, 0.2 * width)
    down = min(style.em * height / EM, (height - 2 * margin) / ink.shape[0])
    down = min(down, max(0.5 * down, (width - 2 * side) / ink.shape[1]))
    ink = scaled(np.ascontiguousarray(ink), down, down)
    spare_x, spare_y = width - ink.shape[1], height - ink.shape[0]
    x = min(side * random.uniform(1, 1.5), spare_x / 2) if style.align == "left" else spare_x / 2
    return ink, x, min(margin * 1.2, spare_y / 2) if style.from_top else spare_y / 2


def _border(paper: Pixels, style: Style, strength: float) -> None:
    if style.border == "none":
        return
    height, width = paper.shape[:2]
    weight, inset = max(1, round(style.border_weight * height)), max(1, round(0.04 * height))
    whole = style.border != "rules" and width > 0.55 * height  # a thin spine shows only the frame's top and bottom
    inner_width = width - 2 * inset if whole else width + 2 * height
    radius = round(style.rounded * height)
    frame = _rounded(inner_width, height - 2 * inset, radius + weight)
    frame[weight:-weight, weight:-weight] &= ~_rounded(inner_width - 2 * weight, height - 2 * (inset + weight), radius)
    if style.border == "cells":
        frame[[frame.shape[0] // 3, frame.shape[0] * 2 // 3]] = 160
    paint(paper, frame, (width - inner_width) / 2, inset, style.border_colour, strength)


def _rounded(width: int, height: int, radius: int) -> Pixels:
    radius = min(radius, width // 2, height // 2)
    across = np.abs(np.arange(width) - (width - 1) / 2) - (width / 2 - radius)
    down = np.abs(np.arange(height) - (height - 1) / 2) - (height / 2 - radius)
    beyond = np.hypot(across.clip(0)[None], down.clip(0)[:, None]) - radius
    return np.asarray(255 * (1 - beyond).clip(0, 1), np.uint8)


def tear(random: Random, paper: Pixels, cover: Pixels) -> None:
    """Take a ragged corner off the cover, or fold it back over the paper."""
    height, width = cover.shape
    across, down = width * random.uniform(0.45, 1.0), height * random.uniform(0.28, 0.55)
    peeling = random.random() < 0.35
    ragged = 0.01 if peeling else 0.09
    edge = [
        (across * (step + random.gauss(0, ragged)), down * (1 - step + random.gauss(0, ragged)))
        for step in np.linspace(0, 1, 8)
    ]
    mirror = np.s_[:: random.choice([1, -1]), :: random.choice([1, -1])]

    def area(corner: tuple[float, float]) -> Pixels:
        mask = np.zeros_like(cover)
        outline = [(-1, down), *edge, (across, -1), corner]
        cv2.fillPoly(mask, [np.array(outline, np.int32)], 255, cv2.LINE_AA)
        return np.ascontiguousarray(mask[mirror])

    if peeling:
        flap, grey = area((0.8 * across, 0.8 * down)), random.randint(170, 235)
        paint(paper, np.asarray(cv2.blur(cv2.dilate(flap, np.ones((3, 3))), (3, 3)), np.uint8), 0, 0, (40, 35, 30), 0.7)
        paint(paper, flap, 0, 0, (grey, grey - 6, grey - 20))
    cover &= ~area((-1, -1))

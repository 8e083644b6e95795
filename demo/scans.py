"""A small drawn volume, and the slips that happen at a scanner."""

import random
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

type Slip = Callable[[Image.Image], Image.Image]

PAGE_SIZE = (820, 1200)  # pixels
TYPE_SIZE = 25
PAPER = (238, 230, 210)
INK = (34, 30, 28)
BED = (28, 28, 30)
TITLE = "THE RIVER MILLS"
WORDS = (
    "the the the of of and and a to in that was for with by which had were from their its when before after between "
    "river mill water wheel grain miller valley parish harvest winter summer bridge meadow barley flour stone "
    "carried built stood turned belonged remained repaired followed granted divided measured supplied "
    "ancient narrow little upper lower common heavy yearly neighbouring wooden quiet good many several"
)


def draw_page(seed: int, number: str | None = None, *, on_left: bool = False) -> Image.Image:
    """A page of prose under a running head. Each seed gives other words."""
    draw, font = random.Random(seed), ImageFont.load_default(TYPE_SIZE)
    page = Image.new("RGB", PAGE_SIZE, PAPER)
    pen, (width, height) = ImageDraw.Draw(page), PAGE_SIZE
    left, right = 0.12 * width, 0.88 * width
    pen.text((width / 2, 0.07 * height), TITLE, INK, font, "ma")
    if number:
        pen.text((left if on_left else right, 0.07 * height), number, INK, font, "la" if on_left else "ra")
    for top in range(round(0.13 * height), round(0.87 * height), round(1.5 * TYPE_SIZE)):
        line = ""
        while (
            font.getlength(longer := f"{line} {draw.choice(WORDS.split())}{',' * (draw.random() < 0.1)}") < right - left
        ):
            line = longer
        pen.text((left, top), line.strip(), INK, font)
    return page


def draw_volume(pages: int, first: int = 1) -> list[Image.Image]:
    return [draw_page(number, str(number), on_left=number % 2 == 0) for number in range(first, first + pages)]


def turned(page: Image.Image, degrees: float) -> Image.Image:
    """Clockwise."""
    return page.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=BED)


def opening(left: Image.Image, right: Image.Image) -> Image.Image:
    both = Image.new("RGB", (left.width + right.width, max(left.height, right.height)), BED)
    both.paste(left)
    both.paste(right, (left.width, 0))
    ImageDraw.Draw(both).line((left.width, 0, left.width, both.height), (150, 140, 125), max(2, both.width // 300))
    return both


def on_bed(page: Image.Image) -> Image.Image:
    return ImageOps.expand(page, page.width // 8, BED)


def taken_again(page: Image.Image) -> Image.Image:
    moved = page.rotate(1.1, Image.Resampling.BICUBIC, translate=(-page.width // 50, page.height // 80), fillcolor=BED)
    return moved.point(lambda level: round(0.9 * level))


def colour_chart() -> Image.Image:
    chart = Image.new("RGB", PAGE_SIZE, BED)
    for place in range(24):
        x, y = 70 + 175 * (place % 4), 80 + 175 * (place // 4)
        colour = f"hsv({place * 47 % 360},{70 * (place < 18)}%,{95 - 12 * (place % 6)}%)"
        ImageDraw.Draw(chart).rectangle((x, y, x + 150, y + 150), colour)
    return chart


def _soft(page: Image.Image, thousandths: float) -> Image.Image:
    return page.filter(ImageFilter.GaussianBlur(max(page.size) * thousandths / 1000))


def _shaken(page: Image.Image) -> Image.Image:
    return Image.fromarray(cv2.blur(np.asarray(page), (max(page.size) // 200 + 1, 1)))


def _soft_corner(page: Image.Image) -> Image.Image:
    across, down = np.meshgrid(np.linspace(0, 1, page.width), np.linspace(0, 1, page.height))
    lifted = (255 * (4 * (across + down) - 4).clip(0, 1)).astype(np.uint8)
    return Image.composite(_soft(page, 1.8), page, Image.fromarray(lifted))


def _with(
    page: Image.Image, outline: list[tuple[float, float]], colour: tuple[int, int, int], reach: float = 0
) -> Image.Image:
    """Something with these corners, as shares of the page, lies on it and casts a shadow."""
    mask, points = Image.new("L", page.size), [(x * page.width, y * page.height) for x, y in outline]
    if radius := reach * page.width:
        ImageDraw.Draw(mask).line(points, 255, round(2 * radius))
        ImageDraw.Draw(mask).circle(points[-1], radius, 255)
    else:
        ImageDraw.Draw(mask).polygon(points, 255)
    shaded = Image.composite(page.point(lambda level: round(0.6 * level)), page, _soft(mask, 7))
    return Image.composite(Image.new("RGB", page.size, colour), shaded, _soft(mask, 1))


def _streak(page: Image.Image) -> Image.Image:
    pixels = np.array(page)
    pixels[:, page.width * 4 // 7 :][:, :2] //= 2
    return Image.fromarray(pixels)


# By name, the fault that `folioline check` gives each, and how it is made.
SLIPS: dict[str, tuple[str, Slip]] = {
    "mirrored film": ("mirrored", ImageOps.mirror),
    "negative film": ("negative", lambda page: ImageOps.invert(ImageOps.grayscale(page)).convert("RGB")),
    "out of focus": ("blurred", lambda page: _soft(page, 1.4)),
    "shaken": ("blurred", _shaken),
    "soft corner": ("blurred", _soft_corner),
    "lamp failed": ("exposure", lambda page: page.point(lambda level: round(0.35 * level))),
    "washed out": ("exposure", lambda page: page.point(lambda level: min(255, 178 + level))),
    "side cut off": ("cut_off", lambda page: page.crop((round(0.33 * page.width), 0, page.width, page.height))),
    "foot cut off": ("cut_off", lambda page: page.crop((0, 0, page.width, round(0.68 * page.height)))),
    "fingertip": ("covered", lambda page: _with(page, [(1.05, 0.72), (0.86, 0.66)], (214, 158, 132), 0.05)),
    "slip of paper": (
        "covered",
        lambda page: _with(page, [(0.2, 0.4), (0.7, 0.34), (0.73, 0.45), (0.23, 0.51)], (250, 238, 140)),
    ),
    "folded corner": ("covered", lambda page: _with(page, [(1, 0.72), (0.62, 1), (0.6, 0.73)], (218, 210, 190))),
    "streak": ("covered", _streak),
}


def write_scans(folder: Path, scans: list[Image.Image]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for place, scan in enumerate(scans, 1):
        scan.save(folder / f"{place:04}.jpg", quality=90)
    return folder


def write_demo(inbox: Path) -> None:
    """What can be put right is. The finger and the missing leaf hold the volume for a person."""
    pages = draw_volume(12)
    pages[1], pages[5] = turned(pages[1], 180), SLIPS["fingertip"][1](pages[5])
    scans = [colour_chart(), *pages[:2], turned(pages[2], 4), opening(*pages[3:5]), *pages[5:8], *pages[10:]]
    folder = write_scans(inbox / "The River Mills", scans)
    (folder / "batch.toml").write_text('title = "The river mills"\nlanguage = "en"\nrecord_id = "000000043"\n')

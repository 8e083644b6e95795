"""Trains the network that reads only the numbers in a line of Arabic script, from the weights of `print`."""

import random
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from folioline.models.text.arabic_digits import ARABIC_DIGITS, DIGIT_WEIGHTS, PERSIAN_DIGITS
from folioline.models.text.print.engine import SHIPPED_WEIGHTS
from folioline.models.text.print.learning import Learner, TrainingLine, error_rate
from folioline.models.text.print.network import PrintNetwork
from folioline.models.text.print.strips import levelled
from folioline.models.text.print.wear import SAMPLE_HEIGHT, LineWear

from ..schedule import Schedule

STEPS = 600
LINES = 5000
HELD_OUT_LINES = 200
PEAK_RATE = 3e-3
TYPE_SIZE = 40
ORNAMENTAL = re.compile("quran|colored|kacst(art|decorative|title|poster|screen|pen|qurn|digital)", re.IGNORECASE)


def make(schedule: Schedule) -> None:
    draw, wordfreq = random.Random(0), import_module("wordfreq")
    words = [word for language in ("ar", "ar", "fa") for word in wordfreq.top_n_list(language, 4000) if word.isalpha()]
    fonts = [font for file in sorted(schedule.materials.rglob("*.ttf")) if (font := _arabic_font(file))]
    lines = [_line(draw, words, *draw.choice(fonts)) for _ in range(schedule.samples(LINES, 20) + HELD_OUT_LINES)]
    held_out, lines = lines[:HELD_OUT_LINES], lines[HELD_OUT_LINES:]
    torch.manual_seed(0)
    generator, steps = np.random.default_rng(0), schedule.steps(STEPS)
    learner = Learner(PrintNetwork.load(SHIPPED_WEIGHTS).train(), generator, LineWear(generator, 0.5))
    for step in range(steps):
        learner.step(lambda: draw.choice(lines), PEAK_RATE * min((step + 1) / 20, 1 - step / steps))
    print(f"errors in the numbers of other drawn lines: {error_rate(learner.network, held_out):.4f}")
    schedule.target(DIGIT_WEIGHTS).write_bytes(learner.network.as_bytes())


def _arabic_font(file: Path) -> tuple[ImageFont.FreeTypeFont, set[str]] | None:
    with TTFont(file, lazy=True) as font:
        characters = set(map(chr, font.getBestCmap() or ()))
    is_usable = characters.issuperset(f"{ARABIC_DIGITS}ابتهي") and not ORNAMENTAL.search(file.name)
    return (ImageFont.truetype(file, TYPE_SIZE), characters) if is_usable else None


def _line(draw: random.Random, words: list[str], font: ImageFont.FreeTypeFont, characters: set[str]) -> TrainingLine:
    """Its text is its numbers from left to right. Western digits are left to Tesseract."""
    digits = PERSIAN_DIGITS if draw.random() < 0.25 and characters.issuperset(PERSIAN_DIGITS) else ARABIC_DIGITS
    parts, numbers = [draw.choice(words)], list[str]()
    for _ in range(draw.randint(1, 6)):
        number, kind = str(draw.randrange(1, 10 ** draw.randint(1, 4))), draw.random()
        if kind < 0.5:
            numbers.insert(0, number)
        word = (
            "".join(digits[int(digit)] for digit in number)
            if kind < 0.5
            else number
            if kind < 0.55
            else draw.choice(words)
        )
        parts.append(word + draw.choices(["", ".", "،", ":"], [20, 1, 1, 0.5])[0])
    text = " ".join(part for part in parts[draw.random() < 0.3 :] if characters.issuperset(part) or _is_number(part))
    canvas = Image.new("L", (TYPE_SIZE * (len(text) + 4), 4 * TYPE_SIZE))
    ImageDraw.Draw(canvas).text((TYPE_SIZE, 2.4 * TYPE_SIZE), text, 255, font, "ls", direction="rtl")
    left, top, right, bottom = canvas.getbbox() or (0, 0, TYPE_SIZE, TYPE_SIZE)
    crop = canvas.crop((left - draw.randint(0, 12), top - draw.randint(-2, 9), right + 4, bottom + draw.randint(-2, 9)))
    return TrainingLine(levelled(255 - np.asarray(crop), SAMPLE_HEIGHT), " ".join(numbers))


def _is_number(part: str) -> bool:
    return part[0] in ARABIC_DIGITS + PERSIAN_DIGITS

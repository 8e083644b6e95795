"""Lines drawn in many typefaces, for the letters, languages and styles that the scanned lines lack."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from folioline.core.images import Pixels
from folioline.models.text.print.alphabet import is_readable, spelt
from folioline.models.text.print.learning import TrainingLine
from folioline.models.text.print.strips import levelled
from folioline.models.text.print.wear import SAMPLE_HEIGHT

from .phrases import with_long_s

TYPE_SIZE = 44  # pixels to the em
CANVAS_HEIGHT = 96
BASELINE = 62
BLACKLETTER = re.compile("fraktur|blankenburg|gamaliel", re.IGNORECASE)
UNUSABLE = re.compile(
    r"initials|keyboard|math|hairline|thin|extralight|\bsc\b|caps|bebas|outline|-sc-|_sc|sc[-_.]", re.I
)
BLACKLETTER_SHARE = 0.17
ORNAMENT_SHARE = 0.015


@dataclass(frozen=True)
class Typeface:
    font: ImageFont.FreeTypeFont
    characters: frozenset[str]
    features: frozenset[str]


@cache
def _typeface(file: Path) -> Typeface:
    with TTFont(file, lazy=True) as font:
        records = font["GSUB"].table.FeatureList.FeatureRecord if "GSUB" in font else []
        features, characters = {record.FeatureTag for record in records}, map(chr, font.getBestCmap() or ())
    return Typeface(ImageFont.truetype(file, TYPE_SIZE), frozenset(characters), frozenset(features))


def drawn_lines(fonts: Path, phrase: Callable[..., str], draw: random.Random) -> Iterator[TrainingLine]:
    """Without end. Each folder in `fonts` is a family, and one with many styles is drawn a little more often."""
    families = [
        [f for f in sorted([folder, *folder.rglob("*")]) if f.suffix in {".ttf", ".otf", ".woff"} and _is_usable(f)]
        for folder in sorted(fonts.iterdir())
    ]
    black = [file for family in families for file in family if BLACKLETTER.search(file.name)]
    black += [file for file in black if "fraktur" in file.name.lower()] * 2
    roman = [file for family in families for file in family if file not in black]
    weights = [len(f) ** -0.7 * _commonness(file) for f in families for file in f if file not in black]
    while True:
        if draw.random() < ORNAMENT_SHARE:
            yield TrainingLine(levelled(_ornament(draw), SAMPLE_HEIGHT), "")
            continue
        blackletter = bool(black) and draw.random() < BLACKLETTER_SHARE
        face = _typeface(draw.choice(black) if blackletter else draw.choices(roman, weights)[0])
        text = phrase(draw, blackletter=blackletter)
        if "ſ" in face.characters and draw.random() < (0.9 if blackletter else 0.17):
            text = with_long_s(text)
        text = " ".join(w for w in text.split() if face.characters.issuperset(w) and is_readable(spelt(w)))
        if any(map(str.isalnum, text)) and (crop := _set(text, face, draw)) is not None:
            yield TrainingLine(levelled(crop, SAMPLE_HEIGHT), spelt(text))


def _is_usable(file: Path) -> bool:
    return file.is_file() and not UNUSABLE.search(file.name) and _typeface(file).characters.issuperset("aegAEG19.,")


def _commonness(file: Path) -> float:
    """Most print is in a regular weight with serifs."""
    name = " ".join(filter(None, _typeface(file).font.getname())).lower()
    rare = re.findall("bold|black|heavy|light|italic|oblique|sans|mono|comic|lobster", name)
    return float(0.55 ** len(rare))


def _set(text: str, face: Typeface, draw: random.Random) -> Pixels | None:
    """One line of type, cut out as loosely or tightly as a line finder might."""
    features = [tag for tag, chance in (("onum", 0.4), ("dlig", 0.15)) if draw.random() < chance]
    canvas = Image.new("L", (TYPE_SIZE * (2 * len(text) + 4), CANVAS_HEIGHT))
    pen, x = ImageDraw.Draw(canvas), float(TYPE_SIZE)
    space = TYPE_SIZE * draw.choice([0.17, 0.22, 0.28, 0.33, 0.4, 0.55, 0.8])
    all_spaced = draw.random() < (0.3 if text.isupper() else 0.03)
    some_spaced, tracking = draw.random() < 0.07, TYPE_SIZE * draw.uniform(0.08, 0.4 if all_spaced else 0.26)
    stop_gap = TYPE_SIZE * draw.choice([0, 0, 0, 0.1, 0.22])
    small_capitals = "smcp" in face.features and "ſ" not in text and draw.random() < 0.07
    for word in text.split():
        is_spaced = all_spaced or (some_spaced and draw.random() < 0.4)
        pieces = list(word) if is_spaced else re.split(r"(?<=\w)(?=[,;:!?]$)", word) if stop_gap else [word]
        x += tracking * is_spaced
        for piece in pieces:
            style = [*features, "smcp"] if small_capitals else features
            pen.text((round(x), BASELINE), piece, 255, face.font, "ls", features=style)
            x += face.font.getlength(piece, features=style) + (tracking if is_spaced else stop_gap)
        x += space * draw.uniform(0.9, 1.15) + (tracking * 0.3 if is_spaced else -stop_gap)
        x += TYPE_SIZE * draw.uniform(0.3, 1.5) * (draw.random() < 0.03)
    if not (box := canvas.getbbox()):
        return None
    left, top, right, bottom = box
    if draw.random() < 0.6:  # the body of the type, whatever letters the line has
        top, bottom = min(top, BASELINE - round(0.72 * TYPE_SIZE)), max(bottom, BASELINE + round(0.2 * TYPE_SIZE))
    margins = [draw.randint(0, 7) for _ in range(4)]
    ink = np.array(canvas.crop((left - 2 * margins[0], top - margins[1], right + 2 * margins[2], bottom + margins[3])))
    if draw.random() < 0.04:  # a column's rule, or an underline
        ink[np.s_[:, :2] if draw.random() < 0.3 else np.s_[:, -2:] if draw.random() < 0.4 else np.s_[-3:-1]] = 255
    return np.asarray(255 - ink)


def _ornament(draw: random.Random) -> Pixels:
    """A piece of a picture, a rule or dirt, in which nothing is to be read."""
    random, width = np.random.default_rng(draw.getrandbits(32)), draw.randint(30, 300)
    noise = random.standard_normal((48, width), np.float32)
    field = cv2.GaussianBlur(noise, (0, 0), draw.uniform(0.7, 8), sigmaY=draw.uniform(0.7, 6))
    ink = np.clip((field / field.std() - draw.uniform(-0.5, 2)) * draw.uniform(0.3, 5), 0, 1)
    if draw.random() < 0.25:
        top = draw.randint(10, 30)
        ink *= draw.random() < 0.3
        ink[top : top + draw.randint(2, 9)] = 1
    return np.asarray(255 - 255 * ink, np.uint8)

"""Drawn pages for the tests of reading."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PROSE = [
    "The library keeps the papers of the",
    "town and lends them to any reader",
    "who asks at the desk. Most volumes",
    "were bound a century ago, and some",
    "have lost their spines. Each year a",
    "few hundred go to the workshop, where",
    "they are mended, scanned and put",
    "back on the shelves in new boxes.",
    "Nothing is ever thrown away here.",
]


@cache
def font(size, name="DejaVuSerif"):
    return ImageFont.truetype(next(Path("/usr/share/fonts").rglob(f"{name}.ttf")), size)


class Sheet:
    def __init__(self, width=900, height=600):
        self.image = Image.new("L", (width, height), 240)
        self.pen = ImageDraw.Draw(self.image)

    def write(self, lines, left=50, top=50, size=28, pitch=40, ink=20, anchor="la", name="DejaVuSerif"):
        for row, line in enumerate(lines):
            self.pen.text((left, top + row * pitch), line, ink, font(size, name), anchor)
        return self

    @property
    def pixels(self):
        return np.asarray(self.image)

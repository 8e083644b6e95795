"""Text as a picture, in Pillow's own font."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .images import Pixels

type RGB = tuple[int, int, int]


def draw_lines(
    lines: Sequence[str], size: int, ink: RGB = (20, 20, 20), paper: RGB = (245, 242, 232), margin: float = 1.0
) -> Pixels:
    """Lines of `size` pixels, flush left, with a margin of so many times that size."""
    font = ImageFont.load_default(size)
    edge, pitch = round(margin * size), round(1.35 * size)
    width = round(max(map(font.getlength, lines))) + 2 * edge
    image = Image.new("RGB", (width, pitch * (len(lines) - 1) + round(1.2 * size) + 2 * edge), paper)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((edge, edge + row * pitch), line, ink, font)
    return np.asarray(image)

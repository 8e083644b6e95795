"""The demo's sign."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..core.drawing import draw_lines
from ..core.images import Pixels

SIGN = ("READING ROOM", "Open Monday to Friday", "Maps and newspapers: floor 2")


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

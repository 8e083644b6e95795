"""A synthetic stamped book and its stamp catalogue, for the demo and the tests."""

import csv
import random
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...core.geometry import Box
from ...core.images import Pixels, Shades
from ...core.stamp_printing import BLACK, BLUE, RED, VIOLET, InkColour, inked, mottle, posed, press
from .designs import Engraver

BOOK = "Travels-in-the-north"
PAGE_SIZE = 1000, 1400
PAPER = np.array([0.94, 0.9, 0.81], np.float32)
PROSE = (
    "We left the harbour on the first fair morning of May, and by noon had lost sight of the church tower. "
    "The wind held from the south for three days. On the fourth we raised the islands, low and grey, "
    "with a line of white water before them, and the master would not go nearer until he had a pilot. "
)


@dataclass(frozen=True)
class SampleStamp:
    label: str
    owner: str
    kind: str  # one of the engraver's shapes
    seed: int
    words: tuple[str, ...] = ()

    def face(self) -> Pixels:
        return np.pad(Engraver(self.seed, words=self.words).face(self.kind), 4)


HARBOUR = SampleStamp("Harbour Library, round", "Harbour Library", "ring", 39, ("MAPS", "HARBOUR LIBRARY", "H.L."))
GIFT = SampleStamp("Harbour Library, gift", "Harbour Library", "framed", 5, ("HARBOUR", "LIBRARY", "GIFT"))
ABBEY = SampleStamp("Abbey of the Fens", "Abbey of the Fens", "ring", 36, ("LIBER", "ABBEY OF THE FENS"))
PINE = SampleStamp("松風文庫", "Pine Wind Library", "seal", 2)
UNKNOWN = SampleStamp("", "", "ring", 56, ("NORTH", "READING SOCIETY", "R.S."))
CATALOGUED = (
    *(HARBOUR, GIFT, ABBEY, PINE),
    *(SampleStamp(f"Seal {seed}", "", "seal", 100 + seed) for seed in range(1, 5)),
    *(SampleStamp(f"Ring stamp {seed}", "", "ring", 200 + seed) for seed in range(1, 5)),
)


@dataclass(frozen=True)
class PlacedStamp:
    stamp: SampleStamp
    x: int
    y: int
    side: int
    degrees: float
    colour: InkColour
    wear: float = 0.4


PAGES = (
    (PlacedStamp(HARBOUR, 620, 980, 170, 24, VIOLET, wear=0.25), PlacedStamp(PINE, 190, 1120, 120, -2, RED)),
    (),
    (PlacedStamp(ABBEY, 640, 820, 180, 140, RED), PlacedStamp(UNKNOWN, 170, 1130, 150, -15, BLUE)),
    (PlacedStamp(UNKNOWN, 600, 1100, 150, 70, BLACK),),
)


def _paper(rng: random.Random, width: int, height: int) -> Shades:
    grain = np.resize(mottle(rng, (min(height, 1000), width), 2), (height, width))
    return np.asarray(PAPER * (1 + 0.008 * grain[..., None]), np.float32)


def _press(rng: random.Random, paper: Shades, placed: PlacedStamp) -> Box:
    cover = posed(inked(rng, placed.stamp.face(), placed.wear), placed.side, placed.degrees)
    press(paper, 0.9 * cover, placed.x, placed.y, placed.colour)
    rows, columns = (places.tolist() for places in np.nonzero(cover > 0.2))
    left, top = placed.x + min(columns), placed.y + min(rows)
    return Box.from_edges(left, top, placed.x + max(columns), placed.y + max(rows))


def _pixels(paper: Shades) -> Pixels:
    return np.asarray(255 * np.clip(paper, 0, 1), np.uint8)


def draw_crop(
    stamp: SampleStamp, degrees: float = 0, colour: InkColour = RED, side: int = 180, wear: float = 0.1
) -> Pixels:
    """One impression on bare paper, cut out with a small margin."""
    rng = random.Random(stamp.seed + degrees)
    paper = _paper(rng, 2 * side, 2 * side)
    box = _press(rng, paper, PlacedStamp(stamp, side // 4, side // 4, side, degrees, colour, wear))
    return _pixels(paper[box.grown(side / 14).slices])


def draw_page(placed_stamps: tuple[PlacedStamp, ...], number: int = 1) -> tuple[Pixels, list[Box]]:
    """A page of print with these stamps on it, and their boxes."""
    rng, type_ = random.Random(number), Image.new("L", PAGE_SIZE)
    pen = ImageDraw.Draw(type_)
    heading = "TRAVELS IN THE NORTH" if number == 1 else f"CHAPTER {number - 1}"
    pen.text((PAGE_SIZE[0] / 2, 160), heading, 255, ImageFont.load_default(56), "mm")
    lines = textwrap.wrap(" ".join((PROSE * 9).split()[17 * (number - 1) % 59 :]), 58)[: 8 if number == 1 else 16]
    pen.multiline_text((120, 260), "\n".join(lines), 255, ImageFont.load_default(28), spacing=14)
    paper = _paper(rng, *PAGE_SIZE)
    press(paper, np.asarray(type_, np.float32) / 255, 0, 0, BLACK)
    boxes = [_press(rng, paper, placed) for placed in placed_stamps]
    return _pixels(paper), boxes


def write_catalogue(folder: Path, stamps: tuple[SampleStamp, ...] = CATALOGUED) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    rows = [("file", "label", "owner")]
    for stamp in stamps:
        rows.append((f"{stamp.kind}-{stamp.seed}.png", stamp.label, stamp.owner))
        Image.fromarray(draw_crop(stamp)).save(folder / rows[-1][0])
    with (folder / "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "catalogue.csv"


def write_book(folder: Path, pages: tuple[tuple[PlacedStamp, ...], ...] = PAGES) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, placed_stamps in enumerate(pages, 1):
        Image.fromarray(draw_page(placed_stamps, number)[0]).save(folder / f"{number:04}.jpg", quality=88)
    return folder


def write_demo(folder: Path, catalogue_folder: Path) -> Path:
    """Write the book into a line's inbox, and the catalogue elsewhere. Returns the catalogue's table."""
    write_book(folder / BOOK)
    return write_catalogue(catalogue_folder)

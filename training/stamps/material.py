"""What training uses: labelled pages, and synthetic stamp faces."""

import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from folioline.core.geometry import Box
from folioline.core.images import Pixels, Shades, decode
from folioline.core.tables import read_table
from folioline.demo.stamps.designs import Engraver

FACES = 4000  # synthetic faces that the separator and the proposer learn from
FONT_FOLDER = Path("/usr/share/fonts")
# Debian's fonts-dejavu-core, fonts-liberation, fonts-ebgaramond, fonts-noto-cjk and fonts-arphic-ukai.
FONT_NAMES = ("DejaVuS*", "Liberation*-Regular*", "Liberation*-Bold.*", "EBGaramond12-[RI]*", "Noto*CJK-R*", "ukai*")


@dataclass(frozen=True)
class LabelledPage:
    file: Path
    boxes: tuple[Box, ...] = ()
    identities: tuple[str, ...] = ()
    source: str = ""  # shared with the crops that were cut from this page

    @cached_property
    def pixels(self) -> Pixels:
        return decode(self.file).pixels


def labelled_pages(folder: Path) -> list[LabelledPage]:
    """The pages in `folder/pages`. pages.csv has a row per stamp, and one without a box for a page that has none."""
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    sources = {}
    for row in read_table(folder / "pages.csv", dict.fromkeys(("file", *"xywh"), ()), {"identity": (), "page": ()}):
        sources[row.cells["file"]] = row.cells["page"]
        rows[row.cells["file"]] += [row.cells] if row.cells["x"] else []
    return [
        LabelledPage(
            folder / "pages" / file,
            tuple(Box(*(int(stamp[key]) for key in "xywh")) for stamp in stamps),
            tuple(stamp["identity"] for stamp in stamps),
            sources[file],
        )
        for file, stamps in rows.items()
    ]


@lru_cache(1)
def fonts() -> tuple[Path, ...]:
    return tuple(sorted(file for name in FONT_NAMES for file in FONT_FOLDER.rglob(name)))


@lru_cache(4096)
def face(seed: int, sibling: int = 0) -> Pixels:
    return np.pad(Engraver(seed, fonts(), sibling).face(), 4)


def bare_paper(rng: random.Random, pages: list[LabelledPage], width: int, height: int) -> Shades:
    """A piece of a real page that has no stamp on it, at some scale."""
    while True:
        page, zoom = rng.choice(pages), rng.uniform(0.5, 2.4)
        rows, columns = page.pixels.shape[:2]
        x, y = rng.uniform(0.05, 0.95) * columns, rng.uniform(0.05, 0.95) * rows
        box = Box.from_edges(x - zoom * width / 2, y - zoom * height / 2, x + zoom * width / 2, y + zoom * height / 2)
        if box == box.clipped(columns, rows) and not any(box.intersection(stamp).area for stamp in page.boxes):
            piece = cv2.resize(page.pixels[box.slices], (width, height), interpolation=cv2.INTER_AREA)
            return piece.astype(np.float32) / 255

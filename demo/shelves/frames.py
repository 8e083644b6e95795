"""The demo's pass along a shelf: three overlapping frames under a warm lamp."""

from pathlib import Path
from random import Random

from PIL import Image

from ...core.images import Pixels
from .camera import lamp, photograph
from .stack import Volume, draw_stack

FRAME_WIDTH = 1100  # pixels
FRAME_OVERLAP = 380  # pixels; about three books
MISPLACED = "PR 4034 .P7 1995"
VOLUMES = (
    Volume(("QA", "76", ".K38")),
    Volume(("QA", "76", ".K4", "1998"), "severe"),
    Volume(("QA", "76.6", ".B45", "2000")),
    Volume(("QA", "76.6", ".K64", "v. 2"), "slight"),
    Volume(("QA", "76.6", ".K64", "v. 10")),
    Volume(("QA", "76.73", ".C15", "1988")),
    Volume(tuple(MISPLACED.split())),
    Volume(("QA", "76.73", ".P98", "2013")),
    Volume(("QA", "76.9", ".D3", "2004"), "severe"),
    Volume(("QA", "76.9", ".D35")),
    Volume(("QA", "93", ".H37", "1967"), "slight"),
    Volume(("QA", "166", ".W43", "2001")),
    Volume(("QA", "184", ".S77", "1976"), "severe"),
    Volume(("QA", "241", ".N58")),
)


def frames_of(scene: Pixels, warmth: float = 0.2) -> list[Pixels]:
    """As a robot would take them, moving from left to right."""
    starts = range(0, scene.shape[1] - FRAME_OVERLAP, FRAME_WIDTH - FRAME_OVERLAP)
    lefts = (max(0, min(start, scene.shape[1] - FRAME_WIDTH)) for start in starts)
    return [
        photograph(Random(left), scene[:, left : left + FRAME_WIDTH], lamp(warmth, brightness=0.95)) for left in lefts
    ]


def write_frames(folder: Path, frames: list[Pixels]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{number:04}.jpg" for number in range(1, len(frames) + 1)]
    for file, frame in zip(files, frames, strict=True):
        Image.fromarray(frame).save(file, quality=92)
    return files


def write_demo(folder: Path) -> None:
    """Make the folder a batch for a shelves line."""
    write_frames(folder, frames_of(draw_stack(VOLUMES)[0]))

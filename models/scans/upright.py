"""Which way up a scan lies, and whether it is mirrored or in negative. Print reads well in just one of those ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...core.images import Pixels
from ..text.lattice import Lattice
from ..text.pixels import scaled
from .letters import ScanPrint, find_blots

type LineReader = Callable[[Sequence[Pixels]], list[Lattice]]

FIRST_PROBES = 3  # pieces of lines that settle a page that is plainly upright
MOST_PROBES = 8
PROBE_LENGTH = 18  # in letter heights
PLAINLY_LEGIBLE = 0.72  # print that lies any other way stays below it
LEGIBLE = 0.55
CLEAR_LEAD = 0.15  # in legibility, over the next best way
LIGHT_PRINT_SHARE = 0.8  # of the cells with print
MIXED_PRINT_SHARE = 0.45
FLIPS = ((False, False), (True, True), (True, False), (False, True))  # across and down


@dataclass(frozen=True)
class Pose:
    print: ScanPrint  # the right way up where that is known, and else as it lies
    rotation: int = 0  # degrees clockwise
    mirrored: bool = False
    legible: bool = False  # if not, nothing is known about which way is up


def has_light_print(grey: Pixels) -> bool:
    """Strokes are thinner than the paper between them, so the third moment of the detail has the sign of the ink."""
    small = scaled(grey, 0.5 if min(grey.shape) > 800 else 1.0).astype(np.float32)
    detail = small - cv2.blur(small, (15, 15))
    detail = detail[: len(detail) // 32 * 32 : 2, : detail.shape[1] // 32 * 32]
    power = detail * detail
    cells = detail.shape[1] // 32, len(detail) // 16
    second, third = (cv2.resize(moment, cells, interpolation=cv2.INTER_AREA) for moment in (power, power * detail))
    printed = second > max(9.0, 0.15 * float(np.percentile(second, 95)))
    share = (third[printed] > 0).mean() if printed.sum() >= 12 else 0
    if MIXED_PRINT_SHARE <= share < LIGHT_PRINT_SHARE:  # pictures blur the count, so the lines of text decide
        dark, light = (ScanPrint.find(way, find_blots(way)).length for way in (grey, ~grey))
        return light > 3 * dark
    return bool(share >= LIGHT_PRINT_SHARE)


def find_pose(grey: Pixels, read: LineReader) -> Pose:
    """A scan is taken to lie otherwise than upright only where it reads well so, and clearly worse every other way."""
    blots = find_blots(grey)
    level = ScanPrint.find(grey, blots)
    if len(level.lines) >= FIRST_PROBES and _legibility(read(_probes(level, FIRST_PROBES))) >= PLAINLY_LEGIBLE:
        return Pose(level, legible=True)
    sideways = ScanPrint.find(grey, blots, sideways=True)
    longest = max(level.length, sideways.length)
    poses, scores = [], []
    for found, turns in ((level, (0, 180, 0, 180)), (sideways, (90, 270, 90, 270))):
        if len(found.lines) >= 2 and found.length >= longest / 2:
            probes = _probes(found, MOST_PROBES)
            for (across, down), turn in zip(FLIPS, turns, strict=True):
                flipped = [
                    np.ascontiguousarray(probe[:: -1 if down else 1, :: -1 if across else 1]) for probe in probes
                ]
                lattices = read(flipped[::3])
                if _legibility(lattices) >= LEGIBLE - CLEAR_LEAD:
                    lattices += read(flipped[1::3] + flipped[2::3])
                poses.append(Pose(found.flipped(across, down), turn, across != down, legible=True))
                scores.append(_legibility(lattices))
    if poses:
        second, best = sorted(scores)[-2:]
        if best >= LEGIBLE and best - second >= CLEAR_LEAD:
            return poses[scores.index(best)]
    return Pose(level)


def _probes(found: ScanPrint, count: int) -> list[Pixels]:
    """The middles of lines from all over the page, of those with the most letters."""
    lines = found.lines
    lines = lines[np.sort(np.argsort(-lines["letters"] * lines["size"], kind="stable")[: max(count, len(lines) // 2)])]
    probes = []
    for line in lines[((np.arange(min(count, len(lines))) + 0.5) * max(1, len(lines) / count)).astype(int)]:
        centre, half = (line["left"] + line["right"]) / 2, 1.05 * line["size"]
        reach = min(PROBE_LENGTH * line["size"], line["right"] - line["left"]) / 2
        probes.append(found.crop(centre - reach, line["middle"] - half, centre + reach, line["middle"] + half))
    return probes


def _legibility(lattices: Sequence[Lattice]) -> float:
    """From 0 to 1: the share of letters that are read with certainty. A few more are counted as missed."""
    peaks = [peak for line in lattices for letter, peak in zip(line.letters, line.peaks, strict=True) if letter != " "]
    return float(np.sum(np.array(peaks) ** 4) / (max(len(peaks), 8 * len(lattices)) + 4))

"""A photo's labels, measured and ready to be graded. No text engine is needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ...core.results.shelves import Defect, Label
from ..runtime import Array
from .cuts import Cut, cut
from .fading import faded_chance, fading_feature, halvings
from .features import features, is_coloured, obstacle
from .finder import Spot
from .light import scene_white, with_neighbours
from .lines import LineFinder
from .paper import GRADING_HEIGHT, Paper, chromaticity, measure
from .seams import apart
from .upright import corners_of, cut_out, lean_of

LEAST_TORN_CHANCE = 0.7  # the finder's probability from which a tear is believed
LEAST_WRITTEN_CHANCE = 0.6  # and from which a number is taken to be written on the spine
GREY_PHOTO_SPREAD = 3  # levels between a pixel's channels; a photo with no more than this anywhere shows no yellowing
EDGE_MARGIN = 0.04  # of a label's height; a box this near the photo's edge is cut by it


@dataclass(frozen=True)
class FoundLabel:
    """A spot, measured."""

    spot: Spot
    row: int
    corners: Array
    cut: Cut | None  # a bare spine has none
    paper: Paper | None  # a bare spine has none, nor one with its number written on it

    @property
    def hue(self) -> Array:
        assert self.paper
        return chromaticity(np.array(self.paper.colour))


def measured(pixels: Pixels, rows: Sequence[Sequence[Spot]], lines: LineFinder) -> list[FoundLabel]:
    found = []
    for number, row in enumerate(rows, 1):
        for whole in row:
            lean, papered = lean_of(pixels, whole.box), not whole.bare and whole.written < LEAST_WRITTEN_CHANCE
            for spot in apart(pixels, whole, corners_of(whole.box, lean), row) if papered else [whole]:
                corners = corners_of(spot.box, lean)
                paper = measure(cut_out(pixels, corners, GRADING_HEIGHT)) if papered else None
                found.append(
                    FoundLabel(spot, number, corners, None if spot.bare else cut(pixels, corners, lines), paper)
                )
    return found


def light_on(pixels: Pixels, found: Sequence[FoundLabel]) -> Array:
    white = scene_white(pixels, [each.spot.box for each in found])
    return with_neighbours(white, np.array([f.hue for f in found if f.paper and not is_coloured(f.paper, white)]))


def surveyed(pixels: Pixels, found: Sequence[FoundLabel], light: Array | None = None) -> list[Label]:
    """With features and defects. `light` is a calibrated camera's; without it the light is estimated from the photo."""
    light = light_on(pixels, found) if light is None else light
    labels = [_described(pixels, each, light) for each in found]
    if np.ptp(pixels[::32, ::32], axis=-1).max() <= GREY_PHOTO_SPREAD:
        labels = [label if label.bare else replace(label, obstacle="grey photo") for label in labels]
    clear = {place: each.paper for place, each in enumerate(found) if each.paper and not labels[place].obstacle}
    if not clear:
        return labels
    table = features(list(clear.values()), np.array([labels[place].box.centre[0] for place in clear]), light)
    prints = [_print(found[place].cut, paper) for place, paper in clear.items()]
    for place, row, halved in zip(clear, table.tolist(), halvings(prints), strict=True):
        label = labels[place]
        halved = halved if label.whole else -math.inf  # the frame may have cut its print off
        labels[place] = replace(
            label,
            features=tuple(round(value, 4) for value in (*row, fading_feature(halved))),
            defects=_defects(label, found[place].spot, halved > 0),
            faded_chance=faded_chance(halved),
        )
    return labels


def _print(label: Cut | None, paper: Paper) -> tuple[float, float]:
    """Where no line was found, the print may have faded away, or be of a kind that the line finder does not know."""
    return (label and label.contrast) or paper.contrast, (label and label.print_height) or 0.0


def _described(pixels: Pixels, found: FoundLabel, light: Array) -> Label:
    box = found.spot.box
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0]).grown(-EDGE_MARGIN * box.height).intersection(box) == box
    label = Label(box, found.row, found.spot.score, spine=_spine_colours(pixels, found.corners, light), whole=whole)
    label = replace(label, margins=(box.x, pixels.shape[1] - box.right))
    if found.spot.bare:
        return replace(label, defects=("no label",))
    return replace(label, obstacle=obstacle(found.paper, light) if found.paper else "written on the spine")


def _defects(label: Label, spot: Spot, faded: bool) -> tuple[Defect, ...]:
    """Of a label that is cut by the frame or runs round a thin spine, too little shows to tell a tear."""
    torn = spot.torn >= LEAST_TORN_CHANCE and label.whole and label.box.width >= 0.3 * label.box.height
    defects: dict[Defect, bool] = {"torn": torn, "faded": faded}
    return tuple(defect for defect, present in defects.items() if present)


def _spine_colours(pixels: Pixels, corners: Array, light: Array) -> tuple[float, ...]:
    """Yellowness, redness and log brightness of three stretches of the spine above the label."""
    up, foot = corners[0] - corners[3], corners[:2].mean(0)
    colours: list[float] = []
    for step in (0.5, 1.0, 1.5):
        x, y = (foot + step * up).clip(0, (pixels.shape[1] - 1, pixels.shape[0] - 1))
        size = max(1, round(0.6 * abs(corners[1, 0] - corners[0, 0]))), max(1, round(abs(up[1]) / 2))
        colour = np.array(cv2.mean(cv2.getRectSubPix(pixels, size, (float(x), float(y))))[:3]) + 20
        colours += [*(chromaticity(colour) - light), np.log(colour[1])]
    return tuple(round(float(value), 3) for value in colours)

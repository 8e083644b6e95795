"""A photo's labels, measured and ready to be graded. No text engine is needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ...core.results.shelves import Defect, Label
from ..runtime import Array
from .features import features, is_coloured, obstacle
from .finder import Spot
from .light import scene_white, with_neighbours
from .paper import GRADING_HEIGHT, Paper, chromaticity, measure
from .upright import corners_of, cut_out, lean_of

LEAST_TORN_CHANCE = 0.7  # the finder's probability from which a tear is believed
LEAST_WRITTEN_CHANCE = 0.6  # and from which a number is taken to be written on the spine
FADED_CONTRAST_SHARE = 0.6  # print with less than this share of its neighbours' contrast
FAINT_CONTRAST = (
    0.16  # print with less contrast than this is faded whatever its neighbours are like, if it is seen well
)
WELL_SEEN_HEIGHT = 130  # pixels of label height; on a smaller label thin strokes look pale
IN_FOCUS_SHARPNESS = 0.5  # the sharpness below which pale print may only be blurred
GREY_PHOTO_SPREAD = 3  # levels between a pixel's channels; a photo with no more than this anywhere shows no yellowing
EDGE_MARGIN = 0.04  # of a label's height; a box this near the photo's edge is cut by it


@dataclass(frozen=True)
class FoundLabel:
    """A spot, measured."""

    spot: Spot
    row: int
    corners: Array
    paper: Paper | None  # a bare spine has none, nor one with its number written on it

    @property
    def hue(self) -> Array:
        assert self.paper
        return chromaticity(np.array(self.paper.colour))


def measured(pixels: Pixels, rows: Sequence[Sequence[Spot]]) -> list[FoundLabel]:
    found = []
    for number, row in enumerate(rows, 1):
        for spot in row:
            corners = corners_of(spot.box, lean_of(pixels, spot.box))
            papered = not spot.bare and spot.written < LEAST_WRITTEN_CHANCE
            found.append(
                FoundLabel(
                    spot, number, corners, measure(cut_out(pixels, corners, GRADING_HEIGHT)) if papered else None
                )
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
    usual_contrast = median(paper.contrast for paper in clear.values())
    for (place, paper), row in zip(clear.items(), table.round(4).tolist(), strict=True):
        defects = _defects(labels[place], found[place].spot, paper, usual_contrast)
        labels[place] = replace(labels[place], features=tuple(row), defects=defects)
    return labels


def _described(pixels: Pixels, found: FoundLabel, light: Array) -> Label:
    box = found.spot.box
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0]).grown(-EDGE_MARGIN * box.height).intersection(box) == box
    label = Label(box, found.row, found.spot.score, spine=_spine_colours(pixels, found.corners, light), whole=whole)
    if found.spot.bare:
        return replace(label, defects=("no label",))
    return replace(label, obstacle=obstacle(found.paper, light) if found.paper else "written on the spine")


def _defects(label: Label, spot: Spot, paper: Paper, usual_contrast: float) -> tuple[Defect, ...]:
    """Of a label that is cut by the frame or runs round a thin spine, too little shows to tell."""
    if not label.whole or label.box.width < 0.3 * label.box.height:
        return ()
    least_contrast = max(FADED_CONTRAST_SHARE * usual_contrast, FAINT_CONTRAST * (label.box.height >= WELL_SEEN_HEIGHT))
    faded = paper.contrast < least_contrast and paper.sharpness >= IN_FOCUS_SHARPNESS
    defects: dict[Defect, bool] = {"torn": spot.torn >= LEAST_TORN_CHANCE, "faded": faded}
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

"""Photos with known labels, real and synthetic, and the altered crops of them that the finder is trained on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import median

import cv2
import numpy as np

from ....core.geometry import Box
from ....core.images import Pixels
from ....demo.shelves.camera import lamp
from ....demo.shelves.label import draw_label, tear
from ....demo.shelves.lettering import Face, paint
from ....demo.shelves.numbers import SCHEMES, call_numbers
from ....demo.shelves.spine import curved
from ....models.runtime import Array
from ....models.shelves.finder import FIRST_LOOK_PIXELS, resized
from ....models.shelves.upright import corners_of, cut_out, lean_of, sides_of
from .libraries import LABEL_HEIGHTS, any_photo, any_sticker, varied
from .truth import TrueLabel

CROP_SHAPE = (256, 320)  # rows and columns
SYNTHETIC_SHAPE = (384, 512)


@dataclass(frozen=True)
class SceneLabel:
    corners: Array
    bare: bool = False
    torn: bool = False
    written: bool = False
    doubtful: bool = False  # nothing is learnt here

    @property
    def box(self) -> Box:
        return Box.from_edges(*self.corners.min(0), *self.corners.max(0))


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    marks: list[SceneLabel]


def synthetic_scene(seed: int, faces: Sequence[Face]) -> Scene:
    pixels, truths = any_photo(Random(seed), SYNTHETIC_SHAPE[1], SYNTHETIC_SHAPE[0], faces)
    marks = []
    for truth in truths:
        wear, bare = truth.sticker.wear, not truth.sticker.lines
        marks.append(
            SceneLabel(truth.corners, bare, wear.torn and not (wear.written or bare), wear.written and not bare)
        )
    return Scene(pixels, marks)


def real_scene(pixels: Pixels, labels: Sequence[TrueLabel]) -> Scene:
    """The photo at about the size at which the finder sees it, so that crops are cheap."""
    scale = (FIRST_LOOK_PIXELS / pixels[..., 0].size) ** 0.5
    if labels:
        scale = min(1.3 * scale, 130 / median(label.box.height for label in labels))
    marks = [
        SceneLabel(
            scale * corners_of(label.box, lean_of(pixels, label.box)), written=label.written, doubtful=label.doubtful
        )
        for label in labels
    ]
    return Scene(resized(pixels, scale), marks)


def relabelled(random: Random, scene: Scene, faces: Sequence[Face]) -> Scene:
    """A real shelf with some labels taken off or torn, and at times all of them in another library's style."""
    pixels, marks = scene.pixels.copy(), []
    habit = any_sticker(random, 64, faces) if random.random() < 0.35 else None
    for mark, lines in zip(scene.marks, call_numbers(random, random.choice(SCHEMES), len(scene.marks)), strict=True):
        fate = random.random()
        if mark.doubtful or mark.written or not (habit or fate < 0.12):
            marks.append(mark)
            continue
        paper = cut_out(scene.pixels, mark.corners, round(sides_of(mark.corners)[1]))
        cover = np.full(paper.shape[:2], 255, np.uint8)
        _strip(random, pixels, scene.pixels, mark.corners)
        bare, torn = fate < 0.06, 0.06 <= fate < 0.12
        if habit:
            sticker = varied(random, habit, lines, 0.05, faces)
            light = np.percentile(paper, 75, (0, 1)) / 235
            paper, cover = draw_label(
                random, lines, len(paper[0]), len(paper), sticker.style, replace(sticker.wear, torn=False)
            )
            paper = np.asarray(
                cv2.GaussianBlur((curved(random, paper, 0.25) * light).clip(0, 255), (0, 0), 0.6), np.uint8
            )
        if torn:
            tear(random, paper, cover)
        if not bare:
            _lay(pixels, paper, cover, mark.corners)
        marks.append(SceneLabel(mark.corners, bare, torn))
    return Scene(pixels, marks)


def _strip(random: Random, pixels: Pixels, source: Pixels, corners: Array) -> None:
    """Cover a label with a piece of its spine from higher up."""
    down = corners[3] - corners[0]
    grown = corners + np.outer([-1, -1, 1, 1], down) * 0.08
    higher = grown - down * min(random.uniform(1.3, 2.2), max(0.0, grown[:, 1].min() / down[1]))
    piece = cut_out(source, higher, round(sides_of(grown)[1]))
    fade = (np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1]) * 5000 / len(piece)).clip(0, 255)
    _lay(pixels, piece, np.repeat(fade[:, None], piece.shape[1], 1).astype(np.uint8), grown)


def _lay(pixels: Pixels, picture: Pixels, cover: Pixels, corners: Array) -> None:
    area = SceneLabel(corners).box.grown(1)
    frame = np.array([(0, 0), (cover.shape[1], 0), cover.shape[::-1]], np.float32)
    matrix = cv2.getAffineTransform(frame, (corners[:3] - area[:2]).astype(np.float32))
    placed = np.asarray(cv2.warpAffine(picture, matrix, area[2:], borderMode=cv2.BORDER_REPLICATE), np.uint8)
    paint(pixels, np.asarray(cv2.warpAffine(cover, matrix, area[2:]), np.uint8), area.x, area.y, placed)


def any_crop(random: Random, scene: Scene, zoom: tuple[float, float]) -> Scene:
    """A part of the scene, mostly round a label, as another camera would have seen it."""
    rows, columns = scene.pixels.shape[:2]
    scale = math.exp(random.uniform(*np.log(zoom)))
    centre = np.array([random.uniform(0, columns), random.uniform(0, rows)])
    if scene.marks and random.random() < 0.8:
        box = random.choice(scene.marks).box
        scale = float(np.clip(scale, LABEL_HEIGHTS[0] / box.height, LABEL_HEIGHTS[1] / box.height))
        centre = (
            np.array(box.centre)
            + np.array([random.uniform(-0.4, 0.4), random.uniform(-0.4, 0.3)]) * CROP_SHAPE[::-1] / scale
        )
    half = np.minimum(np.array(CROP_SHAPE[::-1]) / scale * 0.46, (columns / 2, rows / 2))
    centre = centre.clip(half, (columns, rows) - half)
    stretch = np.array([[math.exp(random.gauss(0, 0.15)), random.gauss(0, 0.05)], [random.gauss(0, 0.03), 1]])
    linear = cv2.getRotationMatrix2D((0, 0), random.gauss(0, 2.5), scale)[:, :2] @ stretch
    matrix = np.column_stack([linear, np.array(CROP_SHAPE[::-1]) / 2 - linear @ centre])
    pixels = _recoloured(random, np.asarray(cv2.warpAffine(scene.pixels, matrix, CROP_SHAPE[::-1]), np.uint8))
    photo = Box.from_edges(*cv2.transform(np.array([[(0.0, 0.0), (columns, rows)]]), matrix).ravel())
    frame = photo.clipped(*CROP_SHAPE[::-1])
    marks = (replace(mark, corners=cv2.transform(mark.corners[None], matrix)[0]) for mark in scene.marks)
    return Scene(pixels, [_framed(mark, frame) for mark in marks if mark.box.intersection(frame).area])


def _framed(mark: SceneLabel, frame: Box) -> SceneLabel:
    shown = mark.box.intersection(frame)
    doubtful = mark.doubtful or shown.area < (0.8 if mark.bare else 0.3) * mark.box.area or min(shown[2:]) < 7
    corners = mark.corners.clip(frame[:2], (frame.right, frame.bottom))
    return replace(mark, corners=corners, doubtful=doubtful)


def _recoloured(random: Random, pixels: Pixels) -> Pixels:
    if random.random() < 0.5:  # other colours for borders and bands, with white and grey as they were
        hsv = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)
        hsv[..., 0] += np.uint8(random.randrange(256))
        pixels = np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL), np.uint8)
    gains = lamp(random.gauss(0, 0.12), random.gauss(0, 0.03), random.uniform(0.65, 1.3))
    levels = (np.arange(256) / 255)[:, None] ** math.exp(random.gauss(0, 0.25)) * gains * 255
    pixels = np.asarray(cv2.LUT(pixels, levels.clip(0, 255).astype(np.uint8)[None]), np.uint8)
    if random.random() < 0.2:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 1.2)), np.uint8)
    return pixels

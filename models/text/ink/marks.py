"""Tells ink from paper, whatever their tones."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ....core.images import Pixels
from .blots import Blots

LEAST_CONTRAST = 16  # grey levels between paper and print
SHOW_THROUGH_SHARE = 0.36  # of the page's contrast: what is fainter belongs to the other side of the leaf
INK_LEVEL = 0.42  # of the way from the paper to the darkest print nearby
PAPER_REACH = 9  # x-heights: the widest stroke that is still taken for ink

GROUND_STEP = 3  # pixels between the samples in which dark grounds are looked for
DARK_GROUND = 0.6  # of the page's lightest tone
SMALLEST_GROUND = (14, 5)  # samples across and down
MOST_LETTERING = 0.42  # of a dark ground's area


def marks_of(page: Pixels, x_height: float) -> Pixels:
    """1 for ink. The threshold follows both the paper's tone and the print's, and is worked out on a coarse grid."""
    step = max(2, round(x_height / 2))
    cell = np.ones((step, step), np.uint8)
    lightest, darkest = (pick(page, cell, anchor=(0, 0))[::step, ::step].copy() for pick in (cv2.dilate, cv2.erode))
    paper = cv2.blur(cv2.morphologyEx(lightest, cv2.MORPH_CLOSE, np.ones((2 * PAPER_REACH + 1,) * 2)), (3, 3))
    depth = cv2.subtract(paper, darkest)
    printed = depth[depth > max(LEAST_CONTRAST, cv2.threshold(depth, 0, 1, cv2.THRESH_OTSU)[0])]
    usual = float(np.median(printed[:: 1 + len(printed) // 2000])) if len(printed) else 255.0
    nearby = cv2.blur(cv2.dilate(depth, np.ones((3, 5))), (5, 3))
    grain = float(np.quantile(depth[::3, ::3], 0.2))  # the lightest pixel of a cell is lighter than its paper
    least = max(LEAST_CONTRAST, SHOW_THROUGH_SHARE * usual, min(1.5 * grain, 0.6 * usual))
    levels = np.maximum(np.arange(256) * INK_LEVEL, least).astype(np.uint8)
    threshold = cv2.resize(cv2.subtract(paper, cv2.LUT(nearby, levels)), None, fx=step, fy=step)
    return np.asarray(page < threshold[: page.shape[0], : page.shape[1]]).view(np.uint8)


def blots_of(marks: Pixels) -> tuple[NDArray[np.int32], Blots]:
    """The pixels of the blot at place n are labelled n + 1."""
    _, labels, stats, centroids = cv2.connectedComponentsWithStats(marks)
    return np.asarray(labels, np.int32), Blots.of(stats[1:], centroids[1:])


def as_positive(page: Pixels) -> Pixels:
    """With light lettering on a dark ground turned round, be it a bar, a box or a whole negative."""
    samples = page[::GROUND_STEP, ::GROUND_STEP]
    dark = (samples < DARK_GROUND * np.quantile(samples[::3, ::3], 0.998)).view(np.uint8)
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    grounds = cv2.min(dark, cv2.dilate(solid, np.ones((9, 9), np.uint8)))
    grounds = cv2.morphologyEx(grounds, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    for outline in cv2.findContours(grounds, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        if max(width, height) < SMALLEST_GROUND[0] or min(width, height) < SMALLEST_GROUND[1]:
            continue
        inside = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, (1,), -1, offset=(-left, -top))
        is_dark = dark[top : top + height, left : left + width]
        if inside.mean() < 0.6 or cv2.mean(is_dark, inside)[0] < 1 - MOST_LETTERING:
            continue
        window = np.s_[
            top * GROUND_STEP : (top + height) * GROUND_STEP, left * GROUND_STEP : (left + width) * GROUND_STEP
        ]
        ground = page[window]
        inside = cv2.resize(inside, ground.shape[::-1], interpolation=cv2.INTER_NEAREST)
        if _is_lettered(ground, inside):
            page = page.copy()
            page[window] = np.where(inside, 255 - ground, ground)
    return page


def _is_lettered(ground: Pixels, inside: np.ndarray) -> bool:
    """Whether most of what is light on it stands in words."""
    tones = ground[inside > 0]
    level = cv2.threshold(tones, 0, 1, cv2.THRESH_OTSU)[0]
    light = blots_of((ground > level) * inside)[1]
    light = light[light.area > 4]
    letters = max(light.in_words(), light.transposed().in_words(), key=len)
    return len(letters) >= 4 and bool(letters.area.sum() > 0.4 * light.area.sum())

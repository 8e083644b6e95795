"""Charts and cards that are scanned with a book but are no part of it."""

import re

import cv2
import numpy as np

from ...core.images import Pixels
from .letters import ScanPrint
from .upright import LineReader

LEAST_PATCHES = 12  # the smallest common chart has 24
PATCH_SHARE = 0.1  # of the scan that they cover together: a strip beside a page covers less
MOST_LINES = 8  # of text on a chart or card
CARD_WORDS = re.compile(r"start|end|end ?of ?(reel|roll)|.*(microfilm(ed)? ?by|test ?(chart|target)|please ?rewind).*")


def is_colour_chart(square: Pixels, found: ScanPrint) -> bool:
    """Many flat patches of one size, in all hues."""
    if len(found.lines) > MOST_LINES:
        return False
    smooth = cv2.medianBlur(square, 3)
    steps = cv2.split(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    _, _, patches, centres = cv2.connectedComponentsWithStats(
        (np.maximum.reduce(steps) < 12).view(np.uint8), connectivity=4
    )
    areas = patches[:, 4]
    kept = (areas > 0.8 * patches[:, 2] * patches[:, 3]) & (areas > 60) & (areas < square[..., 0].size / 20)
    if kept.sum() < LEAST_PATCHES:
        return False
    kept &= abs(areas / np.median(areas[kept]) - 1) < 0.25
    if kept.sum() < LEAST_PATCHES or areas[kept].sum() < PATCH_SHARE * square[..., 0].size:
        return False
    columns, rows = centres[kept].astype(int).T
    hues, strengths, _ = cv2.cvtColor(smooth[rows, columns][None], cv2.COLOR_RGB2HSV)[0].T
    return len(set(hues[strengths > 80] // 20)) >= 6


def is_film_card(found: ScanPrint, read: LineReader) -> bool:
    """One of the cards that open and close a reel, known by its words. A book's own last line, "End", has others."""
    phrases = found.phrases[found.phrases["letters"] >= 3]
    if not 0 < len(phrases) <= MOST_LINES:
        return False
    boxes = [(p["left"], p["top"], p["right"], p["bottom"], p["size"] / 4) for p in phrases]
    crops = [found.crop(left - pad, top - pad, right + pad, bottom + pad) for left, top, right, bottom, pad in boxes]
    is_large = phrases["size"].max() > max(found.grey.shape) / 45
    return bool(is_large and CARD_WORDS.fullmatch(" ".join(line.greedy.strip() for line in read(crops)).lower()))

"""Where the text, the paper and the gutter lie in a scan."""

import cv2
import numpy as np

from ...core.corrections import WHOLE_SCAN
from ...core.images import Pixels
from .letters import ScanPrint

type Sides = tuple[float, float, float, float]  # left, top, right, bottom

CUT_LINE_SHARE = 0.13  # of the width: what shows of the facing page is narrower
OPENING_SHAPE = 0.95  # width / height from which a scan may show two pages
GUTTER_RANGE = (0.4, 0.6)  # shares of the width
FOLD_DEPTH = 0.07  # how much darker than the paper on both sides a fold is, at least
BED_CONTRAST = 35  # grey levels between the paper and a bed that can be told from it
KEPT_RIM = 0.012  # of the scan, round the paper, so that the page's edge shows


def text_margins(found: ScanPrint) -> Sides:
    """As shares of the upright scan. Halves where there is no text."""
    lines, phrases = found.lines, found.phrases
    if not len(lines):
        return 0.5, 0.5, 0.5, 0.5
    # Sideways, words count too: the columns of a table, and the stubs of lines that were cut.
    is_word = (phrases["right"] - phrases["left"] > 2.5 * phrases["size"]) & (phrases["waver"] < 0.33 * phrases["size"])
    words = phrases[is_word]
    (left, top), (right, bottom) = found.frame
    margins = (
        (np.percentile(words["left"], 4) - left) / (right - left),
        (lines["top"].min() - top) / (bottom - top),
        (right - np.percentile(words["right"], 96)) / (right - left),
        (bottom - lines["bottom"].max()) / (bottom - top),
    )
    left, top, right, bottom = (round(float(margin), 3) for margin in margins)
    return left, top, right, bottom


def cut_lines(found: ScanPrint) -> int:
    """How many lines of text run into the scan's edge, on the side where most do."""
    lines = found.lines
    lines = lines[lines["right"] - lines["left"] > CUT_LINE_SHARE * np.ptp(found.frame[:, 0])]
    along = int(abs(found.axes[0, 1]) > 0.5)
    ends = [found.in_scan(lines[end], lines["middle"])[:, along] for end in ("left", "right")]
    return max(int((np.minimum(end, found.grey.shape[1 - along] - end) < 0.3 * found.size).sum()) for end in ends)


def find_gutter(found: ScanPrint, upright: Pixels) -> tuple[float | None, bool]:
    """Where a wide scan could be cut in two without cutting print, and whether a fold shows there."""
    height, width = upright.shape
    if width < OPENING_SHAPE * height:
        return None, False
    (start, _), (end, _) = found.frame
    places = np.arange(round(GUTTER_RANGE[0] * width), round(GUTTER_RANGE[1] * width))
    across = start + (places[:, None] + 0.5) / width * (end - start)
    crossed = ((found.lines["left"] < across) & (across < found.lines["right"])).sum(1)
    is_free = crossed <= min(2, len(found.lines) / 40)
    if not is_free.any():
        return None, False
    # A fold is dark from top to bottom, and print is not.
    tone = np.percentile(upright[height // 8 : -height // 8 or None], 80, axis=0).astype(np.float32)[None]
    depth = 1 - tone / cv2.morphologyEx(tone, cv2.MORPH_CLOSE, np.ones((1, width // 12 | 1), np.uint8)).clip(1)
    depth = depth[0, places] * is_free
    if depth.max() >= FOLD_DEPTH:
        return round(float(places[np.argmax(depth - abs(places / width - 0.5))] + 0.5) / width, 3), True
    room = cv2.distanceTransform(is_free.astype(np.uint8)[None], cv2.DIST_L1, 3)[0].clip(0, width / 40)
    return round(float(places[np.argmax(room - abs(places - width / 2) / 10)] + 0.5) / width, 3), False


def find_sheet(small: Pixels, found: ScanPrint, paper: int) -> Sides:
    """The paper with its edge, in the scan as it lies. Only a rim that is plain and unlike the paper counts as bed."""
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    unlike = rim[abs(rim.astype(int) - paper) > BED_CONTRAST]
    if len(unlike) < len(rim) / 5:
        return WHOLE_SCAN
    is_bed = abs(cv2.medianBlur(small, 3) - np.median(unlike)) < BED_CONTRAST * 0.7
    columns, rows = (np.flatnonzero(is_bed.mean(axis) < 0.9) for axis in (0, 1))
    if not len(columns) or not len(rows):
        return WHOLE_SCAN
    corners = np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)]) / small.shape[::-1]
    text = [
        found.in_scan(found.lines[end], found.lines["middle"]) / found.grey.shape[::-1] for end in ("left", "right")
    ]
    points = np.concatenate([corners, *text])
    left, top, right, bottom = np.r_[points.min(0) - KEPT_RIM, points.max(0) + KEPT_RIM].clip(0, 1).round(3).tolist()
    return left, top, right, bottom

"""A page brought to the size and direction at which its letters can be told apart as blots of ink."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ....core.images import Pixels
from ..pixels import extent, grey, scaled
from ..regions import Region
from .blots import Blots, Numbers
from .marks import as_positive, blots_of, marks_of

FIRST_LOOK_PIXELS = 2200  # the longer side, at most
WORKING_HEIGHTS = (7.0, 10.0, 22.0)  # of small letters in pixels: the least, what a page is scaled to, and the most
MOST_WORKING_PIXELS = 24_000_000
LARGEST_ENLARGEMENT = 3.0
FEWEST_LETTERS = 12  # in words, before a page is turned on their evidence
SMALL_LETTERS = 0.3  # the quantile of all letters' heights that stands for the x-height
TOLERATED_SKEW = 0.4  # degrees
WIDEST_SKEW = 20  # degrees

# In x-heights.
RULE_LENGTH = 12
RULE_THICKNESS = 0.7
TWO_LINES_HIGH = 2.5
CONTACT_WIDTH = 0.5  # of the ink by which the letters of two lines touch


@dataclass(frozen=True, eq=False)
class Survey:
    """Blots and rules lie on the working image, which is level up to a half turn."""

    blots: Blots
    upright_rules: Blots
    level_rules: Blots
    x_height: float
    shape: tuple[int, int]
    sheet: Region  # the working image on the scaled page
    scale: float

    def placed(self, region: Region) -> Region:
        """A region of the working image, as it lies on the page."""
        return self.sheet.placed(region).scaled(1 / self.scale)

    def working(self, points: Numbers) -> Numbers:
        """Rows of x and y on the page, as they lie on the working image."""
        middle = np.array([self.sheet.length, self.sheet.height]) / 2
        return np.asarray((points * self.scale - (self.sheet.x, self.sheet.y)) @ self.sheet.axes.T + middle)


def survey(pixels: Pixels) -> Survey:
    page = grey(pixels)
    scale = 0.5 ** max(0, math.ceil(math.log2(extent(page) / FIRST_LOOK_PIXELS)))
    small = scaled(page, scale)
    x_height, angle = WORKING_HEIGHTS[1], 0.0
    for remaining in (2, 1, 0):  # a size that was measured on too few pixels is measured again
        marks = marks_of(as_positive(small), x_height)
        x_height, angle = _size_and_direction(blots_of(marks)[1], len(marks))
        wanted = min(
            scale * WORKING_HEIGHTS[1] / x_height, LARGEST_ENLARGEMENT, (MOST_WORKING_PIXELS / page.size) ** 0.5
        )
        if WORKING_HEIGHTS[0] <= x_height <= WORKING_HEIGHTS[2] or abs(wanted / scale - 1) < 0.1 or not remaining:
            break
        x_height, scale = x_height * wanted / scale, wanted
        small = scaled(page, scale)
    sheet = Region.covering(marks, angle)
    if angle:
        marks = (sheet.crop(255 - 255 * marks) < 150).view(np.uint8)
    upright, level = _rules(marks, x_height)
    labels, blots = blots_of(marks)
    blots = _parted(blots, labels, x_height)
    return Survey(blots, upright, level, x_height, (marks.shape[0], marks.shape[1]), sheet, scale)


def _size_and_direction(blots: Blots, rows: int) -> tuple[float, float]:
    """The x-height, and the angle up to a half turn in which most letters follow each other."""
    blots = blots[(blots.area >= 8) & (blots.area >= 0.12 * blots.width * blots.height)]
    blots = blots[np.minimum(blots.width, blots.height) >= 2]
    level, upright = blots.in_words(), blots.transposed().in_words()
    is_turned = len(upright) >= FEWEST_LETTERS and upright.width.sum() > 1.3 * level.width.sum()
    letters = upright if is_turned else level
    if len(letters) < 3:  # a number or a word on its own
        return float(np.clip(blots.height.max(initial=0), WORKING_HEIGHTS[1], max(rows / 40, 12))), 0.0
    x_height = float(np.quantile(letters.height, SMALL_LETTERS, weights=letters.width, method="inverted_cdf"))
    skew = _skew(letters, x_height) if len(letters) >= FEWEST_LETTERS else 0.0
    return x_height, 90 - skew if is_turned else skew


def _skew(letters: Blots, x_height: float) -> float:
    """The angle along which the letters gather most sharply into rows."""
    x, y = letters.x - letters.x.mean(), letters.y

    def sharpness(angle: float) -> float:
        down = (y - x * math.tan(math.radians(angle))) * 2 / x_height
        counts = np.bincount((down - down.min()).astype(np.intp))
        return float(np.square(np.convolve(counts, (-1, -1, 0, 1, 2, 1, 0, -1, -1))).sum())

    rough = max(sorted(np.arange(-WIDEST_SKEW, WIDEST_SKEW + 0.1, 0.5).tolist(), key=abs), key=sharpness)
    best: float = max((rough + step for step in (0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3)), key=sharpness)
    is_telling = abs(math.tan(math.radians(best))) * np.ptp(x) > x_height / 2 and sharpness(best) > 1.1 * sharpness(0)
    return best if abs(best) > TOLERATED_SKEW and is_telling else 0.0


def _rules(marks: Pixels, x_height: float) -> tuple[Blots, Blots]:
    """The upright and the level rules, which are rubbed out, so that letters which touch them come free."""
    length, thickness = round(RULE_LENGTH * x_height) | 1, round(RULE_THICKNESS * x_height) + 2 | 1
    found = []
    for along, across, slack in (((length, 1), (1, thickness), (1, 3)), ((1, length), (thickness, 1), (3, 1))):
        middles = cv2.erode(cv2.dilate(marks, np.ones(slack)), np.ones(along), borderValue=(0,))
        boxes = []
        for outline in cv2.findContours(middles, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(outline)
            left, top, width, height = (
                left - along[1] // 2,
                top - along[0] // 2,
                width + along[1] - 1,
                height + along[0] - 1,
            )
            window = np.s_[top : top + height, left : left + width]
            stroke = cv2.dilate(middles[window], np.ones(along))
            thick = cv2.morphologyEx(stroke, cv2.MORPH_OPEN, np.ones(across), borderValue=(0,))
            area = cv2.countNonZero(stroke)
            if cv2.countNonZero(thick) < area / 2 or max(width, height) ** 2 > 40 * area:  # else a large letter's stem
                marks[window][stroke > 0] = 0
                boxes.append((left, top, width, height, area, left + width / 2, top + height / 2))
        table = np.array(boxes, np.float64).reshape(-1, 7)
        found.append(Blots.of(table[:, :5], table[:, 5:]))
    return found[0], found[1]


def _parted(blots: Blots, labels: np.ndarray, x_height: float) -> Blots:
    """With letters of two lines that touch cut apart, where the rows beside them hold little ink."""
    is_whole, pieces, reach = np.ones(len(blots), bool), [], round(5 * x_height)
    is_tall = (blots.height > TWO_LINES_HIGH * x_height) & (blots.height < 5 * TWO_LINES_HIGH * x_height)
    is_small = np.append(False, blots.height <= TWO_LINES_HIGH * x_height)
    for place in np.flatnonzero(is_tall).tolist():
        left, top, right, bottom = map(int, blots.table[:4, place].tolist())
        rows, columns = slice(top, bottom), slice(left, right)
        own = labels[rows, columns] == place + 1
        widths = own.sum(1)
        beside = is_small[labels[rows, max(0, columns.start - reach) : columns.stop + reach]].sum(1)
        beside += widths
        peaks = np.minimum(np.maximum.accumulate(beside), np.maximum.accumulate(beside[::-1])[::-1])
        is_waist = (beside < 0.25 * peaks) & (widths <= CONTACT_WIDTH * x_height * (1 + own.shape[1] / reach / 2))
        if not is_waist.any() or beside.sum() < 1.5 * widths.sum():
            continue
        runs = np.flatnonzero(np.diff(is_waist, prepend=False, append=False)).reshape(-1, 2)
        is_whole[place] = False
        for top, bottom in pairwise([0, *(runs.sum(1) // 2).tolist(), len(own)]):
            ys, xs = np.nonzero(own[top:bottom])
            left, up = columns.start + xs.min(), rows.start + top
            pieces.append((left, up, np.ptp(xs) + 1, bottom - top, len(xs), columns.start + xs.mean(), up + ys.mean()))
    table = np.array(pieces, np.float64).reshape(-1, 7)
    return Blots.together([blots[is_whole], Blots.of(table[:, :5], table[:, 5:])])

"""Tells the space between two words from the gutter between two columns."""

import cv2
import numpy as np

from .blots import Blots, Flags, Numbers, Places

# The page is laid on a grid, in x-heights.
THIN_STROKE = 0.45
CELL_WIDTH = 0.25
CELL_HEIGHT = 0.5
NARROW_GUTTER_CELLS = 3
WIDE_GUTTER_CELLS = 9
GUTTER_BREAK = 11  # cells, which is two lines
NEXT_ROW = 5  # cells from a line to the next
COLUMN_EDGE = 5  # cells from a gutter within which the lines of the next column begin
RAGGED_EDGE = 24  # and within which some of the lines before it end
LONG_GUTTER_LINES = 11  # that must begin at a gutter as narrow as a space; rivers of word spaces are shorter
GUTTER_LINES = 6  # at one that is wider than the usual space by this ratio:
GUTTER_OVER_SPACE = 1.7
WIDE_GUTTER_LINES = 4

# In the mean height of the two words' letters.
SHORT_GUTTER = 1.3
WIDE_GUTTER = 1.7
WIDEST_SPACE = 2.4
WIDEST_SPACE_BY_A_LINE = 4.0  # which runs on above it or below
WIDEST_SPACE_BETWEEN_LINES = 6.0
HEADLINE_SPACE = 1.1  # a space in a headline may happen to lie over a gutter
HEADLINE_SIZE = 2.1  # x-heights


class Gaps:
    """The bare paper between a page's words."""

    def __init__(self, words: Blots, rules: Blots, x_height: float) -> None:
        self._words, self._rules, self._x_height = words, rules, x_height
        filled = _filled(words, x_height)
        lines = _lines_beside(filled, NARROW_GUTTER_CELLS)
        maps = (
            _carried_on(lines >= LONG_GUTTER_LINES, lines >= 2),
            lines >= GUTTER_LINES,
            _lines_beside(filled, WIDE_GUTTER_CELLS) >= WIDE_GUTTER_LINES,
            cv2.dilate(filled, np.ones((3, 5), np.uint8)) > 0,
        )
        # As running sums along each row, so that the cells in a gap are counted by one subtraction.
        self._long, self._short, self._wide, self._print = (cells.cumsum(1, dtype=np.int16) for cells in maps)
        a, b = words.neighbours(x_height / 2)
        gaps = self._gaps(a, b)[(np.minimum(words.width[a], words.width[b]) > THIN_STROKE * x_height)]
        spaces = gaps[(gaps > 0) & (gaps < WIDEST_SPACE)]
        self._usual = float(np.median(spaces)) if len(spaces) else 0.0

    def _gaps(self, firsts: Places, seconds: Places) -> Numbers:
        words = self._words
        return np.asarray(2 * (words.left[seconds] - words.right[firsts]) / (words.size[firsts] + words.size[seconds]))

    def are_spaces(self, firsts: Places, seconds: Places) -> Flags:
        """Whether each pair of words, which stand in one row, belongs to one line."""
        words, x_height, gap = self._words, self._x_height, self._gaps(firsts, seconds)
        start, end, y = words.right[firsts], words.left[seconds], (words.y[firsts] + words.y[seconds]) / 2
        rows = (y / (CELL_HEIGHT * x_height)).astype(np.intp)
        lefts, rights = ((edge / (CELL_WIDTH * x_height)).astype(np.intp) for edge in (start, np.maximum(start, end)))

        def cells_in(sums: np.ndarray, shift: int = 0, reach: int = 0) -> Numbers:
            """How many in each gap, or so many rows away from it, or within so many cells of it."""
            row, last = (rows + shift).clip(0, len(sums) - 1), sums.shape[1] - 1
            return np.asarray(sums[row, (rights + reach).clip(max=last)] - sums[row, (lefts - reach).clip(0, last)])

        covered = [cells_in(self._print, shift) > 0.5 * (rights - lefts) for shift in (-NEXT_ROW, NEXT_ROW)]
        flanked = [cells_in(self._print, shift, WIDE_GUTTER_CELLS) > 0 for shift in (-NEXT_ROW, NEXT_ROW)]
        goes_on = (flanked[0] & ~covered[0]) | (flanked[1] & ~covered[1])
        is_gutter = cells_in(self._long, reach=1) > 0
        is_gutter |= goes_on & (gap > max(GUTTER_OVER_SPACE * self._usual, SHORT_GUTTER)) & (cells_in(self._short) > 0)
        is_gutter &= (words.size[firsts] + words.size[seconds] < 2 * HEADLINE_SIZE * x_height) | (gap > HEADLINE_SPACE)
        is_wide = gap > np.clip(1.5 * GUTTER_OVER_SPACE * self._usual, WIDE_GUTTER, WIDEST_SPACE)
        is_gutter |= is_wide & (cells_in(self._wide) > 0)
        # The box of a long rule that leans takes in the ends of some lines, so there the gap must be wide as well.
        for left, top, right, bottom in self._rules.table[:4].T.tolist():
            is_across = (start < right + 0.3 * x_height) & (end > left - 0.3 * x_height) & (y > top) & (y < bottom)
            is_gutter |= is_across & ((right - left < x_height) | (gap > 1))
        widest = np.array([WIDEST_SPACE, WIDEST_SPACE_BY_A_LINE, WIDEST_SPACE_BETWEEN_LINES])[sum(covered)]
        return np.asarray((gap < widest) & ~is_gutter)


def _carried_on(gutters: Flags, bare: Flags) -> Flags:
    """A speck, or a line that juts out, interrupts a gutter but does not end it."""
    upright = np.ones((GUTTER_BREAK, 1), np.uint8)
    bridged = cv2.morphologyEx((gutters | bare).view(np.uint8), cv2.MORPH_CLOSE, upright)
    return np.logical_and(cv2.dilate(gutters.view(np.uint8), upright), bridged)


def _filled(words: Blots, x_height: float) -> np.ndarray:
    """1 in the cells that the middle band of a word covers. A lone stroke may be a piece of a rule, and is left out."""
    cell = np.array([CELL_WIDTH, CELL_HEIGHT] * 2)[:, None] * x_height
    half = np.minimum(words.size, words.height) * 0.3
    left, top, right, bottom = (np.array([words.left, words.y - half, words.right, words.y + half]) / cell).clip(0)
    edges = (left + 0.5).astype(np.intp), top.astype(np.intp), (right + 0.5).astype(np.intp), bottom.astype(np.intp) + 1
    corners = np.zeros((edges[3].max() + 2, edges[2].max() + 2), np.float32)
    for column, row, sign in ((0, 1, 1), (2, 1, -1), (0, 3, -1), (2, 3, 1)):
        np.add.at(
            corners, (edges[row], edges[column]), (sign * (words.width > THIN_STROKE * x_height)).astype(np.float32)
        )
    return np.asarray(cv2.integral(corners)[1:, 1:] > 0.5).view(np.uint8)


def _lines_beside(filled: np.ndarray, width: int) -> Numbers:
    """For each cell in an upright strip of bare paper, how many lines the strip passes with print on both sides."""
    blocked = cv2.dilate(filled, np.ones((1, width), np.uint8)).T > 0
    blocked[:, -1] = True
    strips = blocked.ravel().cumsum(dtype=np.int32)
    counts = []
    for reach, anchor in ((COLUMN_EDGE + width // 2, 0), (RAGGED_EDGE, RAGGED_EDGE - 1)):
        beside = cv2.dilate(filled, np.ones((1, reach), np.uint8), anchor=(anchor, 0)).T
        begins = (beside > np.roll(beside, 1, 1)) & ~blocked
        counts.append(np.bincount(strips[begins.ravel()], minlength=strips[-1] + 1))
    # A note in the margin has only a line or two, but the text beside it has a long straight edge.
    before = np.maximum(2 * counts[1], GUTTER_LINES * (counts[0] >= LONG_GUTTER_LINES))
    lines = np.minimum(counts[0], before)[strips].reshape(blocked.shape)
    return np.ascontiguousarray(np.where(blocked, 0, lines).T)

"""A scan's tone and sharpness, measured in small cells."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels
from .letters import Numbers, ScanPrint

CELLS_ALONG = 64  # the longer side
INKED_CONTRAST = 0.12  # of the paper's level; grain and most show-through stay below it
SHIFTS = ((0, 2), (2, 0), (1, 1), (1, -1))  # down and across: a shaken camera blurs in one direction only
SHARPEST_SHARE = 10  # percent of the cells with print
TEXT_PARTS = 3  # along each side of the text
LEAST_CELLS = 12
NOMINAL_PIXELS = 1500  # edges in a smaller picture cannot be told to be any sharper than in one this long
STREAK_SHARE = 0.93  # of a scan's length. No printed rule runs so far, and no page's edge runs through its text


@dataclass(frozen=True)
class Cells:
    found: ScanPrint

    @property
    def side(self) -> int:
        return max(4, max(self.found.grey.shape) // CELLS_ALONG)

    @cached_property
    def lightest(self) -> Numbers:
        return self._highest(self.found.grey)

    @cached_property
    def contrast(self) -> Numbers:
        return self.lightest - (255 - self._highest(~self.found.grey))

    @cached_property
    def in_text(self) -> NDArray[np.bool_]:
        lines, mask = self.found.lines, np.zeros(self.contrast.shape, np.uint8)
        ends = (self.found.in_scan(lines[end], lines["middle"]) // self.side for end in ("left", "right"))
        cv2.polylines(mask, list(np.stack(list(ends), 1).astype(np.int32)), False, 1)
        return mask > 0

    @cached_property
    def middle(self) -> NDArray[np.bool_]:
        """Clear of the page's edges and the scanner's bed."""
        rows, columns = (
            abs(np.arange(length) + 0.5 - length / 2) < 0.36 * length + 0.5 for length in self.contrast.shape
        )
        return np.outer(rows, columns)

    @cached_property
    def edge_widths(self) -> Numbers:
        """In pixels, for each direction and cell: the contrast over the steepest slope."""
        padded = cv2.copyMakeBorder(self.found.grey, 0, 2, 1, 2, cv2.BORDER_REPLICATE)
        height, width = self.found.grey.shape
        steps = [cv2.absdiff(self.found.grey, padded[y : y + height, 1 + x : 1 + x + width]) for y, x in SHIFTS]
        slopes = [self._highest(step).clip(1) / np.hypot(*shift) for step, shift in zip(steps, SHIFTS, strict=True)]
        return np.asarray(self.contrast / np.array(slopes))

    def tone(self) -> tuple[int, int]:
        """The levels of the paper and of the ink: within the text, if there is any."""
        cells = self.in_text if self.in_text.sum() >= LEAST_CELLS else self.middle
        darkest = np.percentile((self.lightest - self.contrast)[cells], 10)
        return round(float(np.percentile(self.lightest[cells], 70))), round(float(darkest))

    def inked(self) -> float:
        return round(float((self.contrast > np.maximum(INKED_CONTRAST * self.lightest, 12))[self.middle].mean()), 4)

    def softness(self) -> float:
        """Of the sharpest edges, so that a soft picture on a sharp page does not count."""
        printed = self.contrast >= max(12, 0.3 * np.percentile(self.contrast[self.middle], 97))
        if printed.sum() < LEAST_CELLS:
            return 0.0
        width = np.percentile(self.edge_widths[:, printed], SHARPEST_SHARE, axis=1).max()
        return round(float(1000 * width / max(NOMINAL_PIXELS, *self.found.grey.shape)), 2)

    def soft_part(self) -> float:
        rows, columns = np.nonzero(self.in_text & (self.contrast >= 12))
        if not len(rows):
            return 1.0
        row_parts, column_parts = (TEXT_PARTS * (at - at.min()) // (np.ptp(at) + 1) for at in (rows, columns))
        parts, widths = row_parts * TEXT_PARTS + column_parts, self.edge_widths[:, rows, columns].mean(0)
        usual = [np.percentile(widths[parts == p], 30) for p in np.flatnonzero(np.bincount(parts) >= 2 * LEAST_CELLS)]
        return round(float(max(usual) / min(usual)), 2) if usual else 1.0

    def _highest(self, values: Pixels | cv2.typing.MatLike) -> Numbers:
        rows, columns = (length // self.side for length in values.shape)
        bands = values[: rows * self.side, : columns * self.side].reshape(rows, self.side, -1).max(1)
        return np.asarray(bands.reshape(rows, columns, self.side).max(2), float)


def has_streak(found: ScanPrint) -> bool:
    """Dust on a line sensor draws a thin line, dead straight, across the whole scan and through its text."""
    lines = found.lines
    ends = np.stack([found.in_scan(lines[end], lines["middle"]) for end in ("left", "right")])
    along = int(abs(found.axes[0, 1]) > 0.5)  # the scan's axis along which the text runs
    rows = (found.grey.T[::12] if along else found.grey[::12]).astype(np.int16)
    if len(lines) < 8 or rows.shape[1] < 9:
        return False
    centre, sides = rows[:, 4:-4], np.maximum(rows[:, :-8], rows[:, 8:])
    is_darker = (centre < sides - 12) | (sides < 0.6 * np.median(sides))
    first, last = ends[..., 1 - along].min() / 12, ends[..., 1 - along].max() / 12
    in_margins = np.r_[is_darker[: max(0, int(first))], is_darker[int(last) + 1 :]]
    if len(in_margins) < len(rows) / 16:  # a rule between columns could not be told from one
        return False
    darker = np.minimum(is_darker.mean(0), in_margins.mean(0))
    starts, stops = ends[..., along].min(0) + 2 * found.size, ends[..., along].max(0) - 2 * found.size
    return any(((starts < x) & (x < stops)).sum() >= 8 for x in np.flatnonzero(darker > STREAK_SHARE) + 4)

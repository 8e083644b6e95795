"""Compares what was read with the page's ink: print that no word covers was not read."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..regions import Region
from .lines import SURELY_PRINT, find_lines
from .survey import Survey

COVERED_HEIGHT = 0.8  # of a line's band; its edges reach into the lines above and below
MAP_SCALE = 0.5  # of the working image


def unread_print(page: Survey, read: Sequence[Region]) -> list[Region]:
    """The lines of print that are left when all that these regions cover is taken away."""
    covered = np.zeros([int(side * MAP_SCALE) + 1 for side in page.shape], np.uint8)
    for region in read:
        path = (page.working(region.path) * MAP_SCALE).round().astype(np.int32)
        thickness = round(COVERED_HEIGHT * region.height * page.scale * MAP_SCALE)
        cv2.polylines(covered, [path], isClosed=False, color=(1,), thickness=min(max(1, thickness), 2000))
    rows, columns = ((middle * MAP_SCALE).astype(np.intp) for middle in (page.blots.y, page.blots.x))
    return [line for line in find_lines(page, page.blots[covered[rows, columns] == 0]) if line.score == SURELY_PRINT]


def share_of_print(unread: Sequence[Region], read: Sequence[Region]) -> float:
    """How much of all print is unread, by the length of its lines in their own heights."""
    missing = sum(line.length / line.height for line in unread)
    return float(missing and missing / (missing + sum(region.length / region.height for region in read)))

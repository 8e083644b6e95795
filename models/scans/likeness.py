"""Whether two scans show one page."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels

SKETCH_PIXELS = 320  # on the longer side: words show as a pattern
TILE_SIDE = 40  # pixels of the sketch
SEARCH_REACH = 28  # how far a page may have moved between two takes
SAME_TILE = 0.62  # correlation
SAME_SHARE = 0.85  # of the tiles with print
LEAST_TILES = 4


def sketch_of(small: Pixels) -> bytes:
    stretched = cv2.normalize(small, small.copy(), 0, 255, cv2.NORM_MINMAX)
    return cv2.imencode(".jpg", stretched, (cv2.IMWRITE_JPEG_QUALITY, 60, cv2.IMWRITE_JPEG_OPTIMIZE, 1))[1].tobytes()


@lru_cache(256)  # while a batch arrives, its last scans are judged again with each new one
def same_page(one: bytes, other: bytes, *, mirrored: bool = False, share: float = SAME_SHARE) -> bool:
    """Each tile of print in one must be found in the other. Pages that share only a design differ in some tiles."""
    first, second = _detail(one), _detail(other)
    if abs(first.shape[1] / first.shape[0] - second.shape[1] / second.shape[0]) > 0.15:
        return False
    if mirrored:
        return _is_within(np.ascontiguousarray(first[:, ::-1]), second, share)
    return _is_within(first, second, share) and _is_within(second, first, share)


@lru_cache(16)  # a scan is compared with its neighbours
def _detail(sketch: bytes) -> NDArray[np.float32]:
    """Words, but not lines of text, which lie alike on any two pages."""
    grey = np.asarray(cv2.imdecode(np.frombuffer(sketch, np.uint8), cv2.IMREAD_GRAYSCALE), np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.9)
    return np.asarray(smooth - cv2.blur(smooth, (13, 1)), np.float32)


def _is_within(first: NDArray[np.float32], second: NDArray[np.float32], share: float) -> bool:
    height, width = first.shape
    tops, lefts = (
        range(length // 9, length - length // 9 - TILE_SIDE + 1, 3 * TILE_SIDE // 4) for length in first.shape
    )
    tiles = {(y, x): first[y : y + TILE_SIDE, x : x + TILE_SIDE] for y in tops for x in lefts}
    strengths = {place: cv2.norm(tile) / TILE_SIDE for place, tile in tiles.items()}
    least = max(1.5, 0.35 * float(np.percentile([0, *strengths.values()], 75)))
    printed = [place for place, strength in strengths.items() if strength >= least]
    spare = int((1 - share) * len(printed))
    for y, x in printed:
        top, left = y + (second.shape[0] - height) // 2, x + (second.shape[1] - width) // 2
        around = second[
            max(0, top - SEARCH_REACH) : max(0, top + TILE_SIDE + SEARCH_REACH),
            max(0, left - SEARCH_REACH) : max(0, left + TILE_SIDE + SEARCH_REACH),
        ]
        if min(around.shape) < TILE_SIDE:
            return False
        spare -= bool(cv2.matchTemplate(around, tiles[y, x], cv2.TM_CCOEFF_NORMED).max() < SAME_TILE)
        if spare < 0:
            return False
    return len(printed) >= LEAST_TILES

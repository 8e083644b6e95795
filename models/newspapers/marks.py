"""Pages that are not ordinary pages of an issue: blank ones, targets, and those scanned twice."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import cv2
import numpy as np

from ...core.images import Pixels
from ...core.results.newspapers import PageMark
from ..runtime import Array
from .evidence import Evidence
from .views import resized

type PageViewer = Callable[[int, int], Pixels | None]  # a page, from 0, with at least so many pixels on its longer side

BLANK_INK = 0.001  # share of the page; the emptiest printed page among 1,402 real ones has 0.006
TARGET_ODDS = 2.0  # log-odds; no printed page among those reaches 0
_FILM_CARD_ODDS = -3.0  # a few white words on black film need less; this and the next two are set from one real card
_FILM_CARD_INK = 0.2  # share of the page
_FILM_BLACK = 50  # grey level
_ALIKE_LAYOUT = 0.68  # cosine from which two pages are compared pixel by pixel; simulated retakes have 0.70 or more
_SAME_PRINT = 0.7  # correlation of fine detail, once aligned: those retakes have 0.88 or more
_COMPARED_SIZE = (320, 224)  # pixels


def find_marks(pages: Sequence[Evidence], view: PageViewer) -> dict[int, PageMark]:
    """By page, from 0. Of two scans of one page, the later is the repeat."""
    marks: dict[int, PageMark] = {}
    for index, page in enumerate(pages):
        if page.ink[0] < BLANK_INK:
            marks[index] = "blank"
        elif page.kinds[1] > TARGET_ODDS or (_may_be_card(page) and _is_dark(view(index, max(_COMPARED_SIZE)))):
            marks[index] = "target"

    alike = same_print(pages, view)

    def same(one: int, other: int) -> bool:
        return marks.get(one) != "blank" and alike(one, other)

    printed = [index for index in range(len(pages)) if marks.get(index) != "target"]
    for place, index in enumerate(printed):
        if place >= 1 and same(printed[place - 1], index):
            marks[index] = "repeat"
        elif place >= 3 and same(printed[place - 2], index) and same(printed[place - 3], printed[place - 1]):
            marks[printed[place - 1]] = marks[index] = "repeat"  # a whole opening was retaken
    return marks


def same_print(pages: Sequence[Evidence], view: PageViewer) -> Callable[[int, int], bool]:
    """Tells whether two of the pages are scans of the same."""
    recent = lru_cache(4)(view)  # a page is compared with up to four others

    @cache
    def same(one: int, other: int) -> bool:
        if _cosine(pages[one].layout, pages[other].layout) < _ALIKE_LAYOUT:
            return False
        first, second = (recent(index, max(_COMPARED_SIZE)) for index in (one, other))
        return first is not None and second is not None and print_likeness(first, second) > _SAME_PRINT

    return same


def _may_be_card(page: Evidence) -> bool:
    return bool(page.kinds[0] < 0 and page.kinds[1] > _FILM_CARD_ODDS and page.ink[0] < _FILM_CARD_INK)


def _is_dark(pixels: Pixels | None) -> bool:
    return pixels is not None and bool(np.percentile(pixels, 80) < _FILM_BLACK)


def print_likeness(one: Pixels, other: Pixels) -> float:
    """Near 1 for two scans of one page. Pages that share only a design, or a few blocks, differ in some part."""
    first, second = (
        cv2.cvtColor(resized(pixels, _COMPARED_SIZE), cv2.COLOR_RGB2GRAY).astype(np.float32) for pixels in (one, other)
    )
    warp: Array = np.eye(2, 3, dtype=np.float32)
    try:
        for step in (4, 2):
            coarse = [_reduced(grey, step) for grey in (first, second)]
            warp[:, 2] /= step
            warp = cv2.findTransformECC(coarse[0], coarse[1], warp, cv2.MOTION_AFFINE, (3, 25, 1e-4))[1]
            warp[:, 2] *= step
    except cv2.error:  # they have too little in common to be aligned
        return 0.0
    aligned = cv2.warpAffine(second, warp, first.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    details = [_detail(grey)[24:-24, 20:-20] for grey in (first, aligned)]
    bands = zip(*(np.array_split(detail, 4) for detail in details), strict=True)
    return min((_cosine(a, b) for a, b in bands if max(a.std(), b.std()) > 1.5), default=0.0)


def _reduced(grey: Array, step: int) -> Array:
    return cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)


def _detail(grey: Array) -> Array:
    """Words, but not lines of text, which lie alike on any two pages."""
    return cv2.GaussianBlur(grey, (0, 0), 1) - cv2.blur(cv2.GaussianBlur(grey, (0, 0), 1), (15, 1))


def _cosine(one: Array, other: Array) -> float:
    one, other = one.astype(np.float32).ravel(), other.astype(np.float32).ravel()
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))

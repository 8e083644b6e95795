"""The two small pictures of a page that the network sees."""

import cv2
import numpy as np

from ...core.images import Pixels

WHOLE = (182, 140)  # height and width in pixels: 13 × 10 patches
TOP = (98, 280)  # 7 × 20 patches
TOP_SHARE = 0.3  # of the page's height; a masthead below a row of teasers still fits
DECODE_SIZE = 400  # pixels on the longer side, so that the top need not be enlarged

_INK_LEVEL = 20  # the grey level that ink is brought to
_PAPER_LEVEL = 245  # and paper
_LEAST_CONTRAST = 90  # grey levels; stretching less than this would turn show-through into print


def views(pixels: Pixels) -> tuple[Pixels, Pixels]:
    """The whole page and its top, with faded or dark scans brought to one contrast."""
    whole = resized(pixels, WHOLE)
    top = resized(pixels[: max(1, int(len(pixels) * TOP_SHARE))], TOP)
    ink, paper = np.percentile(cv2.cvtColor(whole, cv2.COLOR_RGB2GRAY)[10:-10, 10:-10], (0.5, 95))
    paper = max(paper, 100)
    ink = min(ink, paper - _LEAST_CONTRAST)
    levels = (
        ((np.arange(256) - ink) * (_PAPER_LEVEL - _INK_LEVEL) / (paper - ink) + _INK_LEVEL)
        .clip(0, 255)
        .astype(np.uint8)
    )
    return np.asarray(cv2.LUT(whole, levels), np.uint8), np.asarray(cv2.LUT(top, levels), np.uint8)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(pixels, size[::-1], interpolation=cv2.INTER_AREA), np.uint8)


def blank_views() -> tuple[Pixels, Pixels]:
    """Inputs of the right shape, to trace a network with."""
    return np.zeros((1, *WHOLE, 3), np.uint8), np.zeros((1, *TOP, 3), np.uint8)

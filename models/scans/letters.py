"""Finds a scan's letters and joins them into phrases, without a network: all later looks start from these."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.images import Pixels

type Numbers = NDArray[np.float64]

INK_SHARE = 0.16  # of the page's range of tones: how much darker than its surroundings ink is
WIDEST_SKEW = 12  # degrees
SKEW_STRIPS = 4  # measured apart, because the lines of neighbouring columns need not align
MOST_LETTERS = 3000  # suffice to measure skew
LINE_LENGTH = 8  # in letter heights: a phrase this long is a line of text
WORD_GAP = 1.5  # in letter heights: a wider gap ends a phrase
PHRASE = np.dtype([(name, float) for name in ("left", "top", "right", "bottom", "middle", "size", "letters", "waver")])


def find_blots(grey: Pixels) -> Numbers:
    """The left, top, width, height and area of each connected piece of ink."""
    dark, light = np.percentile(grey[3::7, 3::7], (1, 90))
    window = max(grey.shape) // 100 * 2 + 11
    step = max(3.0, INK_SHARE * min(light - dark, 0.7 * light))
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, window, step)
    blots = cv2.connectedComponentsWithStats(ink)[2][1:].astype(float)
    return np.asarray(blots[(blots[:, 4] >= 5) & (blots[:, 2:4].min(1) < max(grey.shape) / 12)])


@dataclass(frozen=True)
class ScanPrint:
    """A scan's print, seen along one direction. Phrases are in the frame in which lines run from left to right."""

    grey: Pixels
    axes: Numbers  # 2 × 2: that frame's right and down, as directions in the scan
    skew: float  # degrees clockwise, in the scan
    size: float  # the usual height of a letter, in pixels
    phrases: NDArray[np.void]

    @classmethod
    def find(cls, grey: Pixels, blots: Numbers, *, sideways: bool = False) -> ScanPrint:
        centres = blots[:, :2] + blots[:, 2:4] / 2
        widths, heights = blots[:, [3, 2] if sideways else [2, 3]].T
        usual = (heights >= 3) & (heights < max(grey.shape) / 11) & (widths < 20 * heights) & (heights < 8 * widths)
        if usual.sum() < 3:
            return cls(grey, _axes(90 * sideways), 0.0, 10.0, np.zeros(0, PHRASE))
        weights = np.minimum(blots[usual, 4], np.percentile(blots[usual, 4], 95))
        size = float(np.quantile(heights[usual], 0.45, weights=weights, method="inverted_cdf"))
        body = usual & (heights > 0.6 * size) & (heights < 2 * size)
        skew = _skew(centres[body] @ _axes(90 * sideways).T, size)
        kept = (heights > 0.5 * size) & (heights < 5 * size) & (widths < 20 * heights)
        axes = _axes(90 * sideways + skew)
        return cls(grey, axes, skew, size, _phrases(centres[kept] @ axes.T, widths[kept], heights[kept], size))

    @cached_property
    def lines(self) -> NDArray[np.void]:
        """The phrases that are long and straight. The specks of a picture seldom are."""
        p = self.phrases
        is_long = p["right"] - p["left"] >= LINE_LENGTH * p["size"]
        return np.asarray(p[is_long & (p["letters"] >= 3) & (p["waver"] < 0.33 * p["size"])])

    @cached_property
    def frame(self) -> Numbers:
        """The scan's left and top, and its right and bottom, halfway along each side."""
        height, width = self.grey.shape
        sides = np.array([(0, height / 2), (width, height / 2), (width / 2, 0), (width / 2, height)]) @ self.axes.T
        return np.array([sides.min(0), sides.max(0)])

    @property
    def length(self) -> float:
        """Of all lines together, in pixels."""
        return float((self.lines["right"] - self.lines["left"]).sum())

    def flipped(self, across: bool, down: bool) -> ScanPrint:
        phrases = self.phrases.copy()
        if across:
            phrases["left"], phrases["right"] = -self.phrases["right"], -self.phrases["left"]
        if down:
            phrases["top"], phrases["bottom"] = -self.phrases["bottom"], -self.phrases["top"]
            phrases["middle"] *= -1
        return replace(self, axes=self.axes * [[-1 if across else 1], [-1 if down else 1]], phrases=phrases)

    def crop(self, left: float, top: float, right: float, bottom: float, source: Pixels | None = None) -> Pixels:
        """A level strip. `source` is the same scan in more pixels."""
        source = self.grey if source is None else source
        zoom = source.shape[1] / self.grey.shape[1]
        finer = max(1.0, 32 / (zoom * (bottom - top)))  # small print is enlarged in the same resampling
        size = max(1, round((right - left) * zoom * finer)), max(1, round((bottom - top) * zoom * finer))
        move = np.column_stack([self.axes.T / finer, zoom * self.axes.T @ (left, top) - 0.5 * finer**-1])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(source, move, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))

    def in_scan(self, across: Numbers, down: Numbers) -> Numbers:
        """Points of this frame as x and y in the scan."""
        return np.asarray(np.column_stack([across, down]) @ self.axes)


def _axes(angle: float) -> Numbers:
    cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return np.array([(cosine, sine), (-sine, cosine)])


def _skew(centres: Numbers, size: float) -> float:
    """The angle along which the letters gather most sharply into rows."""
    if len(centres) < 12:
        return 0.0
    across, down = (centres[:: 1 + len(centres) // MOST_LETTERS] - centres.min(0)).T
    width = max(across.max() / SKEW_STRIPS, 25 * size) + 1
    strips, within = np.divmod(across, width)
    rows = int((down.max() + width) * 4 / size) + 8

    def sharpness(angle: float) -> float:
        places = (down + width / 2 - (within - width / 2) * np.tan(np.radians(angle))) * 4 / size + strips * rows
        whole, part = places.astype(int), places % 1
        counts = np.bincount(np.concatenate([whole, whole + 1]), np.concatenate([1 - part, part]))
        return float(np.square(np.convolve(counts, (1, 2, 1))).sum())

    rough = max(sorted(np.arange(-WIDEST_SKEW, WIDEST_SKEW + 0.1, 0.75), key=abs), key=sharpness)
    return round(float(max(rough + np.arange(-0.6, 0.61, 0.1), key=sharpness)), 2) + 0.0


def _phrases(centres: Numbers, widths: Numbers, heights: Numbers, size: float) -> NDArray[np.void]:
    """Each letter paints a flat band through its middle, and letters whose bands touch are one phrase."""
    reach = np.column_stack(
        [widths / 2 + WORD_GAP / 2 * heights.clip(size, 2 * size), np.maximum(0.3 * size, 0.15 * heights)]
    )
    zoom, origin = np.array([2, 5]) / max(size, 4), (centres - reach).min(0)
    (left, top), (right, bottom) = (
        ((centres + side * reach - origin) * zoom).round().astype(int).T for side in (-1, 1)
    )
    corners = np.zeros((bottom.max() + 1, right.max() + 1), np.float32)
    for rows, columns, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(corners, (rows, columns), np.float32(sign))
    painted = (cv2.integral(corners, sdepth=cv2.CV_32F)[1:, 1:] > 0.5).view(np.uint8)
    labels = cv2.connectedComponents(painted, connectivity=4)[1][(top + bottom) // 2, (left + right) // 2]
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    (across, down), widths, heights = centres[order].T, widths[order], heights[order]

    def mean(values: Numbers) -> Numbers:
        return np.asarray(np.add.reduceat(values * widths, starts) / np.add.reduceat(widths, starts))

    phrases = np.zeros(len(starts), PHRASE)
    phrases["left"] = np.minimum.reduceat(across - widths / 2, starts)
    phrases["right"] = np.maximum.reduceat(across + widths / 2, starts)
    phrases["top"] = np.minimum.reduceat(down - heights / 2, starts)
    phrases["bottom"] = np.maximum.reduceat(down + heights / 2, starts)
    phrases["middle"], phrases["size"] = mean(down), mean(heights)
    phrases["letters"] = np.diff(starts, append=len(order))
    phrases["waver"] = np.sqrt((mean(down**2) - phrases["middle"] ** 2).clip(0))
    return phrases

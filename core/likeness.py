"""Whether two pictures show the same page, judged from thumbnails."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from .images import PageFile, Pixels, Shades

LOOK_PIXELS = 320  # the longer side, as of a stored thumbnail
SKETCH_PIXELS = 48  # each side; lines of print still show, and the smallest thumbnails have as much
PATCH_PIXELS = 21  # about one word in a heading
PLAIN_SHARE = 0.25  # of the page's mean contrast: in a patch with less, differences are noise
PLAIN_CONTRAST = 2.0  # grey levels; a page with less is not raised to full contrast, or its grain would be
BLANK_CONTRAST = 0.7  # below this, not even a copy agrees
FEWEST_MATCHES = 8
# bench/line/likeness.py measures both. Fronts of one title can reach the first, but no two pages reached both.
COPY_LIKENESS = 0.75
RESCAN_LIKENESS = 0.4


class Agreement(NamedTuple):
    overall: float  # the correlation of the two pages' detail
    worst: float  # likewise, in the patch where they differ most


class PageLook:
    def __init__(self, page: PageFile) -> None:
        picture = page.decode(at_least=LOOK_PIXELS, mode="L")
        self.side = max(picture.width, picture.height)  # at full size
        self.grey = _within(picture.pixels, LOOK_PIXELS)

    @cached_property
    def sketch(self) -> Shades:
        """A unit vector, whose product with another's is high for copies."""
        small = cv2.resize(self.grey, (SKETCH_PIXELS, SKETCH_PIXELS), interpolation=cv2.INTER_AREA)
        detail = _detail(small, fine=0.5, coarse=1.5).ravel()
        return detail / max(float(np.linalg.norm(detail)), 1e-6)

    @cached_property
    def is_blank(self) -> bool:
        return float(_detail(self.grey).std()) < BLANK_CONTRAST

    @cached_property
    def corners(self) -> tuple[Any, Any]:
        return cv2.ORB.create(1000, nlevels=4, edgeThreshold=15, fastThreshold=5).detectAndCompute(self.grey, None)

    def is_copy_of(self, other: PageLook) -> bool:
        """Made from the same capture, in whatever size, tone or format."""
        return any(found.overall >= COPY_LIKENESS for found in self.agreements(other))

    def shows_page_of(self, other: PageLook) -> bool:
        """Perhaps captured anew. No part may differ: forms and title pages are alike but for a word."""
        return any(
            found.overall >= COPY_LIKENESS and found.worst >= RESCAN_LIKENESS for found in self.agreements(other)
        )

    def agreements(self, other: PageLook) -> Iterator[Agreement]:
        """With one stretched over the other, and then shifted and turned to fit."""
        small, large = sorted((self, other), key=lambda look: look.grey.size)
        size = small.grey.shape[::-1]
        everywhere = np.ones(small.grey.shape, np.uint8)
        yield _agreement(small.grey, cv2.resize(large.grey, size, interpolation=cv2.INTER_AREA), everywhere)
        if (fit := _fit(large, small)) is not None:
            shared = cv2.warpAffine(np.ones(large.grey.shape, np.uint8), fit, size, flags=cv2.INTER_NEAREST)
            shared = cv2.erode(shared, np.ones((PATCH_PIXELS,) * 2), borderValue=0)
            if shared.mean() > 0.5:
                yield _agreement(
                    small.grey, cv2.warpAffine(large.grey, fit, size, borderMode=cv2.BORDER_REPLICATE), shared
                )


def _within(pixels: Pixels, side: int) -> Any:
    share = side / max(pixels.shape)
    size = [max(1, round(length * share)) for length in pixels.shape[::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if share < 1 else pixels


def _detail(grey: Any, fine: float = 1.0, coarse: float = 3.0) -> Shades:
    """Without the tone and lighting, and without the grain."""
    shades = grey.astype(np.float32)
    detail: Shades = cv2.subtract(cv2.GaussianBlur(shades, (0, 0), fine), cv2.GaussianBlur(shades, (0, 0), coarse))
    return detail


def _agreement(one: Any, other: Any, shared: Any) -> Agreement:
    inside = shared > 0
    first, second = (detail / max(detail[inside].std(), PLAIN_CONTRAST) for detail in map(_detail, (one, other)))
    both, each = 2 * first * second, first**2 + second**2
    both_near, each_near = (cv2.blur(part, (PATCH_PIXELS, PATCH_PIXELS)) for part in (both, each))
    worst = ((both_near + PLAIN_SHARE) / (each_near + PLAIN_SHARE))[inside].min()
    return Agreement(float(both[inside].mean() / max(each[inside].mean(), PLAIN_SHARE)), float(worst))


def _fit(moved: PageLook, fixed: PageLook) -> Any:
    """The turn, scale and shift that lay one on the other, if their corners agree on one."""
    (points, features), (targets, wanted) = moved.corners, fixed.corners
    if features is None or wanted is None:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(features, wanted)
    if len(matches) < FEWEST_MATCHES:
        return None
    pairs = np.array([(points[match.queryIdx].pt, targets[match.trainIdx].pt) for match in matches], np.float32)
    return cv2.estimateAffinePartial2D(pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=2)[0]

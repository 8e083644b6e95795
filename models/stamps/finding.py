"""Finds stamps on a page: a small network proposes boxes, and a judge on DINOv2's features keeps the stamps."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit, logit

from ...core.geometry import Box
from ...core.images import Pixels
from ...core.results.stamps import FoundStamp
from .. import runtime
from ..detection.maps import peaks
from ..pretrained import DINOV2
from ..runtime import Array
from ..weights import fingerprint
from . import trained
from .crops import STRIDE, flattened, page_scale
from .judge import Judge
from .trained import JUDGE, PROPOSER

if TYPE_CHECKING:
    import torch

PAGE_SIDE = 1400  # pixels; a page is decoded at least this long, so that the judge sees small seals sharply
VIEW_SIDE = 112  # pixels: 8 × 8 patches
VIEW_PER_BOX = 1.3  # the judge's view as a multiple of the box: an initial shows by the text that it begins
LEAST_HEAT = 0.5  # 93% of held-out stamps reach this, and one other thing on every second page
RARITY_LOGITS = 1.5  # logits; stamps are rarer on pages than in training. It balances recall and precision on the folds
MOST_PROPOSALS = 60  # a much-collected painting has some forty seals
PART_OF_STAMP = 0.7  # the share of a box within a better one from which it is a part of that stamp


def version() -> str:
    return fingerprint(PROPOSER, JUDGE)


def find_stamps(page: Pixels, least: float) -> list[FoundStamp]:
    """The stamps with at least this confidence, best first."""
    return StampFinder.shipped().find(page, least)


class StampFinder:
    def __init__(self, proposer: Path, judge: Path) -> None:
        self.proposer, self.judge = proposer, Judge.load(judge)

    @classmethod
    @cache
    def shipped(cls) -> StampFinder:
        return cls(PROPOSER, JUDGE)

    def find(self, page: Pixels, least: float) -> list[FoundStamp]:
        judged = [FoundStamp(one.box, self.confidence(page, one)) for one in propose(page, self.proposer)]
        kept: list[FoundStamp] = []
        for one in sorted((s for s in judged if s.confidence >= least), key=lambda s: -s.confidence):
            if all(one.box.intersection(o.box).area < PART_OF_STAMP * min(one.box.area, o.box.area) for o in kept):
                kept.append(one)
        return kept

    def confidence(self, page: Pixels, proposal: FoundStamp) -> float:
        verdict = self.judge.logit(describe(view(page, proposal.box)))
        return float(expit(verdict + logit(proposal.confidence) - RARITY_LOGITS))


def propose(page: Pixels, weights: Path, least: float = LEAST_HEAT) -> list[FoundStamp]:
    """Boxes that may be stamps, each with the proposer's heat."""
    scale = page_scale(page.shape)
    size = np.maximum(1, np.rint(np.array(page.shape[1::-1]) * scale / 32)).astype(int) * 32
    small = cv2.resize(page, size.tolist(), interpolation=cv2.INTER_AREA)
    heat, distances = trained.proposer(weights)(flattened(np.asarray(small))[None])
    back = np.tile(np.array(page.shape[1::-1]) / size, 2)
    found = peaks(heat[0], distances[0], STRIDE, least)[:MOST_PROPOSALS]
    boxes = [Box.from_edges(*(peak.edges * back)).clipped(*page.shape[1::-1]) for peak in found]
    return [FoundStamp(box, peak.score) for box, peak in zip(boxes, found, strict=True) if box.area]


def view(page: Pixels, box: Box) -> Pixels:
    """The square round a box that the judge is shown."""
    side = max(2, round(VIEW_PER_BOX * max(box.width, box.height)))
    square = cv2.getRectSubPix(page, (side, side), box.centre)
    method = cv2.INTER_AREA if side > VIEW_SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (VIEW_SIDE, VIEW_SIDE), interpolation=method))


def describe(square: Pixels) -> Array:
    return np.array(_describer()(square[None])[0][0])


@cache
def _describer() -> runtime.Network:
    def module() -> torch.nn.Module:
        from .networks import StampDescriber

        return StampDescriber(VIEW_SIDE).eval()

    name, example = f"stamp-describer-{VIEW_SIDE}-{DINOV2.revision[:8]}", np.zeros((1, VIEW_SIDE, VIEW_SIDE, 3), "u1")
    return runtime.load(runtime.Recipe(name, module, lambda: [example], [example.shape]))

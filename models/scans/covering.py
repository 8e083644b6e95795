"""Finds what lies on a page: a finger, a hand, a slip of paper, a folded corner."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Network, Recipe, load
from ..weights import fingerprint

if TYPE_CHECKING:
    from .network import CoverNetwork

WEIGHTS = Path(__file__).with_name("covering.safetensors")
TEXTURE_SIDE = 480  # pixels on either side at which print still shows as texture
VIEW_SIDE = 160
CELL_SIDE = 8  # pixels of the view for each of the network's answers
TEXTURE_GAIN = 6  # brings body text to about half of the range


def view_of(square: Pixels) -> Pixels:
    """What the network sees of a page squeezed to TEXTURE_SIDE: colours, with the paper made light, and texture."""
    grey = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
    texture = cv2.absdiff(grey, cv2.blur(grey, (3, 3)))
    colours, texture = (
        cv2.resize(part, (VIEW_SIDE, VIEW_SIDE), interpolation=cv2.INTER_AREA) for part in (square, texture)
    )
    gain = 235 / max(60.0, float(np.percentile(colours[::4, ::4, 1], 90)))
    parts = cv2.convertScaleAbs(colours, alpha=gain), cv2.convertScaleAbs(texture, alpha=gain * TEXTURE_GAIN)
    return np.dstack(parts)


def cover_odds(square: Pixels) -> float:
    """The log-odds that something lies on the page: those of its most suspect block of 2 × 2 cells."""
    [odds] = _network()(view_of(square)[None].astype(np.float32))[0]
    return float((odds[1:, 1:] + odds[1:, :-1] + odds[:-1, 1:] + odds[:-1, :-1]).max() / 4)


def _trained() -> CoverNetwork:
    from .network import CoverNetwork

    return CoverNetwork.load(WEIGHTS)


@cache
def _network() -> Network:
    shape = (1, VIEW_SIDE, VIEW_SIDE, 4)
    name = f"scans-covering-{fingerprint(WEIGHTS)}"
    return load(Recipe(name, _trained, lambda: [np.zeros(shape, np.float32)], [shape], exact=True, small_calls=True))

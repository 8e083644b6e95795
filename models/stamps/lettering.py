"""Compares the lettering of an impression and a reference, letter by letter, whatever its script."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import logsumexp

from ...core.images import Shades
from ..runtime import Array
from . import trained
from .close_up import CloseUp, close_ups
from .ink import SeparatedCrop

STROKE_BLUR = 1.2  # pixels of a close-up; the finest detail that survives from one impression to the next
LETTER_WINDOW = 4.0  # pixels of a close-up; the deviation of a window that holds about one letter


@dataclass(frozen=True)
class LetteringComparison:
    difference: float  # the proofreader's logit that a letter differs somewhere, or might and cannot be seen
    odd_letter: float  # the logarithm of how much worse the worst letter agrees than the usual one
    agreement: float  # the correlation of all the strokes


def compare_lettering(impression: SeparatedCrop, reference: SeparatedCrop, pose: Array) -> LetteringComparison:
    return compare_close_ups(*close_ups(impression, reference, pose))


def compare_close_ups(left: CloseUp, right: CloseUp) -> LetteringComparison:
    (logits,) = trained.proofreader()(np.stack([left, right])[:, None].astype(np.float32))
    own, other = _strokes(left), _strokes(right)
    strength, shared = np.sqrt(_by_letter(own * own) * _by_letter(other * other)), _by_letter(own * other)
    agreement = float(shared.sum() / (strength.sum() + 1e-3))
    usual = (1 - agreement) * np.percentile(strength, 90)
    return LetteringComparison(
        float(logsumexp(logits)), float(np.log1p((strength - shared).max() / (usual + 1))), agreement
    )


def _strokes(close_up: CloseUp) -> Shades:
    ink = close_up[..., 0].astype(np.float32)
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), STROKE_BLUR) - cv2.GaussianBlur(ink, (0, 0), 3 * STROKE_BLUR))


def _by_letter(image: Shades) -> Shades:
    coarse = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(coarse, (0, 0), LETTER_WINDOW / 2))

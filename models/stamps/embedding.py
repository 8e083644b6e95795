"""The embedding that shortlists references. It is compared at every angle at once, through its Fourier series."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ...core.images import Pixels, Shades
from ..runtime import Array
from ..weights import fingerprint
from . import trained
from .ink import INK_SIDE
from .trained import EMBEDDER, SEPARATOR

RINGS = 24  # on which the ink is sampled, two pixels apart
BEARINGS = 128  # samples on each ring, two pixels apart on a stamp's rim
EMBEDDING_FEATURES = 16  # at each bearing
HARMONICS = 16  # an embedding is harmonics × features complex numbers, of length 1 together
ANGLES = 64  # at which two embeddings are compared
INKS_AT_ONCE = 64
REFERENCES_AT_ONCE = 512

_radii, _bearings = np.meshgrid(
    np.linspace(2, 0.5 * INK_SIDE, RINGS), np.arange(BEARINGS) * 2 * np.pi / BEARINGS, indexing="ij"
)
_SAMPLES = (np.dstack([np.cos(_bearings), np.sin(_bearings)]) * _radii[..., None] + (INK_SIDE - 1) / 2).astype("f4")
_phases = np.outer(np.arange(HARMONICS), np.arange(ANGLES) * 2 * np.pi / ANGLES)
TURNS = np.concatenate([np.cos(_phases), -np.sin(_phases)]).astype(np.float32)  # real and imaginary parts to angles


def on_rings(ink: Pixels) -> Shades:
    soft = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 0.7)
    rings = cv2.remap(soft, _SAMPLES, None, cv2.INTER_LINEAR)
    return np.asarray((rings - rings.mean()) / (rings.std() + 1))


class Embedding:
    """The shipped weights, or those that `folioline train stamps` adapted to a catalogue."""

    def __init__(self, weights: Path = EMBEDDER) -> None:
        self.weights, self.version = weights, fingerprint(SEPARATOR, weights)

    def __call__(self, inks: Sequence[Pixels]) -> Array:
        embed = trained.embedder(self.weights, (-1, 1, RINGS, BEARINGS))
        batches = (
            np.stack([on_rings(ink) for ink in inks[at : at + INKS_AT_ONCE]])
            for at in range(0, len(inks), INKS_AT_ONCE)
        )
        features = np.concatenate([embed(rings[:, None])[0] for rings in batches])
        series = np.fft.rfft(features)[..., :HARMONICS].transpose(0, 2, 1)
        return np.asarray(series / np.linalg.norm(series, axis=(1, 2), keepdims=True), np.complex64)


def at_every_angle(references: Array, query: Array) -> Array:
    """Cosines, angles × references. The references are harmonics × count × features, so one pass reads them once."""
    products = (references @ query.conj()[..., None])[..., 0]
    return np.asarray(TURNS.T @ np.concatenate([products.real, products.imag]))


def nearness(references: Array, queries: Array) -> Array:
    """The cosine at the best angle, queries × references. It goes by lots that stay in the processor's cache."""
    by_harmonic, near = queries.conj().transpose(1, 0, 2), np.empty((len(queries), references.shape[1]), np.float32)
    for start in range(0, references.shape[1], REFERENCES_AT_ONCE):
        lot = slice(start, start + REFERENCES_AT_ONCE)
        products = (by_harmonic @ references[:, lot].mT).reshape(HARMONICS, -1)
        near[:, lot] = (TURNS.T @ np.concatenate([products.real, products.imag])).max(0).reshape(len(queries), -1)
    return near


def to_bytes(embedding: Array) -> bytes:
    return np.ascontiguousarray(embedding).view(np.float32).astype("<f2").tobytes()


def from_bytes(embeddings: Sequence[bytes]) -> Array:
    numbers = np.frombuffer(b"".join(embeddings), "<f2").astype(np.float32)
    return numbers.view(np.complex64).reshape(-1, HARMONICS, EMBEDDING_FEATURES)

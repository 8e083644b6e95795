"""Lays references exactly over an impression, by inverse compositional Gauss-Newton steps on their correlation."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from .ink import INK_SIDE

POSE_STIFFNESS = 0.03  # against stretching and shearing, as a share of the ink's own hold on a pose
MOST_ZOOM = 1.4  # a factor; a partial impression is misjudged in size by about this much
MOST_STRETCH = 1.25  # a factor, one axis against the other: rubber gives, and a page curves into its gutter


def turned(radians: Array) -> Array:
    """Poses that only turn. A pose is a 3 × 3 map from the impression to the reference, about their middles."""
    poses = np.tile(np.eye(3), (len(radians), 1, 1))
    poses[:, 0, 0] = poses[:, 1, 1] = np.cos(radians)
    poses[:, 1, 0], poses[:, 0, 1] = np.sin(radians), -np.sin(radians)
    return poses


def laid_over(images: Sequence[Array], poses: Array) -> Array:
    """Each image as seen from the impression."""
    side = len(images[0])
    step = INK_SIDE / side
    to_middle = np.array([[step, 0, -step * (side - 1) / 2], [0, step, -step * (side - 1) / 2], [0, 0, 1]])
    moves = (np.linalg.inv(to_middle) @ poses @ to_middle)[:, :2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.stack([cv2.warpAffine(i, move, (side, side), flags=flags) for i, move in zip(images, moves, strict=True)])


def strokes(ink: Pixels, side: int, blur: float) -> Array:
    """The ink at `side` pixels with only the detail between `blur` and three times that, whatever the inking."""
    image = cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), blur) - cv2.GaussianBlur(image, (0, 0), 3 * blur))


def unit(images: Array) -> Array:
    rows = images.reshape(len(images), -1)
    return np.asarray(rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-6))


class Aligner:
    """Everything that depends only on the impression, at one level of detail."""

    def __init__(self, ink: Pixels, side: int, blur: float) -> None:
        self.side, self.blur = side, blur
        self.template = unit(strokes(ink, side, blur)[None])[0]
        down, across = np.gradient(self.template.reshape(side, side), INK_SIDE / side)
        y, x = (np.mgrid[:side, :side].astype(np.float32) - (side - 1) / 2) * (INK_SIDE / side)
        self.slopes = np.stack([slope * by for slope in (across, down) for by in (x, y, 1)]).reshape(6, -1)
        curvature = (self.slopes @ self.slopes.T).astype(np.float64)
        self.spring = POSE_STIFFNESS * (curvature[0, 0] + curvature[4, 4]) / 2
        self.solver = np.linalg.inv(curvature + self.spring * _OUT_OF_SHAPE + np.diag(0.01 * np.diag(curvature) + 1e-9))

    def refine(self, references: Sequence[Pixels], poses: Array, steps: int) -> tuple[Array, Array]:
        """Better poses, and the correlation at each."""
        images = [strokes(ink, self.side, self.blur) for ink in references]
        for _ in range(steps):
            seen = unit(laid_over(images, poses))
            gain = 1 / np.maximum(seen @ self.template, 0.25)
            pull = gain[:, None] * (seen @ self.slopes.T) - self.slopes @ self.template
            change = np.tile(np.eye(3), (len(poses), 1, 1))
            change[:, :2] += ((pull + self.spring * _strain(poses)) @ self.solver).reshape(-1, 2, 3)
            moved = poses @ np.linalg.inv(change)
            poses = np.where(_plausible(moved)[:, None, None], moved, poses)
        return poses, unit(laid_over(images, poses)) @ self.template


def _plausible(poses: Array) -> Array:
    """Left alone, a wrong reference would be bent until some scrap of it fits."""
    most, least = np.linalg.svd(poses[:, :2, :2], compute_uv=False).T
    return np.asarray((most < MOST_ZOOM) & (least > 1 / MOST_ZOOM) & (most < MOST_STRETCH * least))


_STRETCH = np.array([1, 0, 0, 0, -1, 0])
_SHEAR = np.array([0, 1, 0, 1, 0, 0])
_OUT_OF_SHAPE = np.outer(_STRETCH, _STRETCH) + np.outer(_SHEAR, _SHEAR)


def _strain(poses: Array) -> Array:
    """How far each pose is from keeping shapes, along the six parameters of a step."""
    squares = poses[:, :2, :2].transpose(0, 2, 1) @ poses[:, :2, :2]
    size = squares[:, 0, 0] + squares[:, 1, 1] + 1e-9
    stretch, shear = (squares[:, 0, 0] - squares[:, 1, 1]) / size, 2 * squares[:, 0, 1] / size
    return np.asarray(np.outer(stretch, _STRETCH) + np.outer(shear, _SHEAR))

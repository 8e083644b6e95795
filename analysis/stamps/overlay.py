"""Pictures that let a person see at a glance whether an impression is of a candidate's stamp."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.errors import NotFound
from ...core.images import Pixels, Shades
from ...models.stamps.crops import CROP_SIDE
from ...models.stamps.ink import INK_SIDE, closer, standard_pose
from ...models.stamps.matching import best_pose
from ...store.stamps.impressions import get_impression
from ...store.stamps.tables import Reference
from ...store.store import Store
from .library import embedding_of, print_of

OVERLAY_SIDE = 384  # pixels
# Orange and blue stay apart for colour-blind eyes, and multiply to nearly black.
IMPRESSION_INK = np.array([0.95, 0.45, 0.0])
REFERENCE_INK = np.array([0.0, 0.45, 0.95])


@dataclass(frozen=True)
class Overlay:
    """Three RGB squares in one frame, the reference's."""

    impression: Pixels  # turned and scaled to lie as the reference does
    reference: Pixels
    both: Pixels  # ink only: the impression's orange, the reference's blue, dark where they agree


def overlay(store: Store, impression: int | Pixels, reference_id: int) -> Overlay:
    """For a stored impression's id or an uploaded crop, and a candidate's `reference_id`."""
    with store.read() as session:
        if not (reference := session.get(Reference, reference_id)):
            raise NotFound("That picture is no longer in the catalogue. Reload the page.")
        if isinstance(impression, int):
            impression = store.derived.pixels(get_impression(session, impression).crop)
    embedding, crops = embedding_of(store), (impression, store.derived.pixels(reference.crop))
    pose = best_pose(*(print_of(crop, embedding) for crop in crops))
    (own, own_ink), (other, other_ink) = _framed(crops[0], pose), _framed(crops[1], np.eye(3))
    both = (1 - own_ink[..., None] * (1 - IMPRESSION_INK)) * (1 - other_ink[..., None] * (1 - REFERENCE_INK))
    return Overlay(own, other, (255 * both).astype(np.uint8))


def _framed(crop: Pixels, pose: np.ndarray) -> tuple[Pixels, Shades]:
    """The crop and its ink, in the standard square moved by the pose."""
    crop, ink, area = closer(crop)
    to_standard = np.vstack([standard_pose(area), (0, 0, 1)])
    frame = (
        _zoom(OVERLAY_SIDE / INK_SIDE, (1, 1), (OVERLAY_SIDE, OVERLAY_SIDE))
        @ pose
        @ _zoom(1, (INK_SIDE, INK_SIDE), (1, 1))
        @ to_standard
    )
    from_crop = frame @ _zoom(CROP_SIDE / max(crop.shape[:2]), crop.shape[1::-1], (CROP_SIDE, CROP_SIDE))
    picture = cv2.warpAffine(
        crop, from_crop[:2], (OVERLAY_SIDE, OVERLAY_SIDE), flags=cv2.INTER_CUBIC, borderValue=(255, 255, 255)
    )
    return np.asarray(picture), np.clip(
        cv2.warpAffine(ink, frame[:2], (OVERLAY_SIDE, OVERLAY_SIDE), flags=cv2.INTER_CUBIC), 0, 1
    )


def _zoom(scale: float, size: tuple[int, ...], new_size: tuple[int, ...]) -> np.ndarray:
    """The map that scales a picture and puts its middle on another's. A size of 1 × 1 has its middle at 0."""
    shift = (np.array(new_size) - 1) / 2 - scale * (np.array(size) - 1) / 2
    return np.array([[scale, 0, shift[0]], [0, scale, shift[1]], [0, 0, 1]])

"""Pictures that let a person see at a glance whether an impression is of a candidate's stamp."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.errors import NotFound
from ...core.images import Pixels, Shades
from ...models.stamps.gallery import StampPrint
from ...models.stamps.ink import INK_SIDE, SeparatedCrop, zoom
from ...models.stamps.matching import best_pose
from ...store.stamps.impressions import get_impression
from ...store.stamps.tables import Reference
from ...store.store import Store
from .library import embedding_of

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
    query, known = (StampPrint.of(crop, embedding) for crop in crops)
    own, own_ink = _framed(query.separated(), best_pose(query, known))
    other, other_ink = _framed(known.separated(), np.eye(3))
    both = (1 - own_ink[..., None] * (1 - IMPRESSION_INK)) * (1 - other_ink[..., None] * (1 - REFERENCE_INK))
    return Overlay(own, other, (255 * both).astype(np.uint8))


def _framed(stamp: SeparatedCrop, pose: np.ndarray) -> tuple[Pixels, Shades]:
    """The crop and its ink, in the standard square moved by the pose."""
    size = OVERLAY_SIDE, OVERLAY_SIDE
    frame = zoom(OVERLAY_SIDE / INK_SIDE, (1, 1), size) @ pose
    from_crop, from_ink = (frame @ stamp.crop_to_standard)[:2], (frame @ stamp.to_standard)[:2]
    picture = cv2.warpAffine(stamp.crop, from_crop, size, flags=cv2.INTER_CUBIC, borderValue=(255, 255, 255))
    return np.asarray(picture), np.clip(cv2.warpAffine(stamp.ink, from_ink, size, flags=cv2.INTER_CUBIC), 0, 1)

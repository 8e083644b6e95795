"""The story of a page's stamps. Nothing is stored here: the command, the worker and the desk all start from it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ...core.geometry import Box
from ...core.images import PageFile, Picture, Pixels, shrunk
from ...core.results.stamps import FoundStamp, Identification
from ...models.stamps.crops import without_filled_corners
from ...models.stamps.finding import PAGE_SIDE, find_stamps
from ...models.stamps.gallery import StampPrint
from ...store.store import Store
from .library import library_of

KEPT_SIDE = 384  # pixels; a crop is kept no larger, which is enough to read it on a screen
SHARP_SIDE = 128  # pixels; a stamp smaller than this in the reduced page is cut from a finer decoding
CROP_MARGIN = 0.06  # of a box's mean side, so that a tight box does not cut the frame off


@dataclass(frozen=True)
class CutStamp:
    """A stamp cut from its page. It is identified when somebody asks: the line does that later, for a whole book."""

    store: Store
    box: Box
    confidence: float | None  # the finder's; None where only a person has pointed at it
    crop: Pixels

    @cached_property
    def identification(self) -> Identification:
        return identify(self.store, self.crop)


def stamps_on(store: Store, page: PageFile, pointed_at: Iterable[Box] = ()) -> list[CutStamp]:
    """Find the stamps on a page, add those that people have pointed at, and cut each out to be identified."""
    picture = page.decode(at_least=PAGE_SIDE)
    boxed = filter(lambda box: box.area, (box.clipped(picture.width, picture.height) for box in pointed_at))
    confidences = dict.fromkeys(boxed) | {found.box: found.confidence for found in _found_on(store, picture)}
    crops = cut_out(page, picture, list(confidences))
    return [CutStamp(store, *stamp, crop) for stamp, crop in zip(confidences.items(), crops, strict=True)]


def identify(store: Store, crop: Pixels) -> Identification:
    """The catalogue's candidates for a picture of one stamp."""
    library = library_of(store)
    return library.identify(StampPrint.of(crop, library.embedding))


def read_crop(file: PageFile) -> Pixels:
    """A picture of one stamp that somebody has cut out."""
    return shrunk(without_filled_corners(file.decode(at_least=KEPT_SIDE).pixels), KEPT_SIDE)


def find(store: Store, page: PageFile) -> list[dict[str, Any]]:
    """Every stamp on a page with its candidates, as `stamps find` prints them."""
    stamps = stamps_on(store, page)
    return [{"box": one.box, "confidence": one.confidence, **fields(one.identification)} for one in stamps]


def _found_on(store: Store, picture: Picture) -> list[FoundStamp]:
    """In pixels of the full page, from top to bottom."""
    found = find_stamps(picture.pixels, store.settings.stamps.find)
    boxes = [stamp.box.scaled(picture.scale).clipped(picture.width, picture.height) for stamp in found]
    stamps = [FoundStamp(box, round(s.confidence, 4)) for box, s in zip(boxes, found, strict=True) if box.area]
    return sorted(stamps, key=lambda stamp: (stamp.box.y, stamp.box.x))


def cut_out(page: PageFile, picture: Picture, boxes: list[Box]) -> list[Pixels]:
    smallest = min((max(box.width, box.height) for box in boxes), default=None)
    if smallest and picture.scale > 1 and smallest / picture.scale < SHARP_SIDE:
        picture = page.decode(at_least=max(picture.width, picture.height) * SHARP_SIDE // smallest)
    return [crop_of(picture, box) for box in boxes]


def crop_of(picture: Picture, box: Box) -> Pixels:
    within = box.grown(CROP_MARGIN * (box.width + box.height) / 2).scaled(1 / picture.scale).grown(1)
    return shrunk(picture.pixels[within.slices], KEPT_SIDE)


def fields(found: Identification) -> dict[str, Any]:
    """The JSON of `stamps match`."""
    candidates = [asdict(candidate) for candidate in found.candidates]
    return {"candidates": candidates, "accepted": found.accepted, "verdict": found.verdict}

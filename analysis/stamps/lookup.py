"""Looks up a crop or a page without storing anything: for the one-shot commands and the review desk."""

from dataclasses import asdict
from typing import Any

from ...core.geometry import Box
from ...core.images import PageFile, Picture, Pixels, shrunk
from ...core.results.stamps import FoundStamp, Identification
from ...models.stamps.finding import PAGE_SIDE, find_stamps
from ...store.store import Store
from .library import library_of, print_of

KEPT_SIDE = 384  # pixels; a crop is kept no larger, which is enough to read it on a screen
SHARP_SIDE = 128  # pixels; a stamp smaller than this in the reduced page is cut from a finer decoding
MARGIN = 0.06  # of a box's mean side, so that a tight box does not cut the frame off


def identify(store: Store, crop: Pixels) -> Identification:
    """The catalogue's candidates for a picture of one stamp."""
    library = library_of(store)
    return library.identify(print_of(shrunk(crop, KEPT_SIDE), library.embedding))


def find(store: Store, page: PageFile) -> list[tuple[FoundStamp, Identification]]:
    """Every stamp on a page, with its candidates."""
    return [(sighting, identify(store, crop)) for sighting, crop in crops_on(store, page)]


def crops_on(store: Store, page: PageFile) -> list[tuple[FoundStamp, Pixels]]:
    picture = page.decode(at_least=PAGE_SIDE)
    sightings = sight(store, picture)
    return list(zip(sightings, cut_out(page, picture, [sighting.box for sighting in sightings]), strict=True))


def sight(store: Store, picture: Picture) -> list[FoundStamp]:
    """In pixels of the full page, from top to bottom."""
    found = find_stamps(picture.pixels, store.settings.stamps.find)
    boxes = [sighting.box.scaled(picture.scale).clipped(picture.width, picture.height) for sighting in found]
    sightings = [FoundStamp(box, round(s.confidence, 4)) for box, s in zip(boxes, found, strict=True) if box.area]
    return sorted(sightings, key=lambda sighting: (sighting.box.y, sighting.box.x))


def cut_out(page: PageFile, picture: Picture, boxes: list[Box]) -> list[Pixels]:
    smallest = min((max(box.width, box.height) for box in boxes), default=None)
    if smallest and picture.scale > 1 and smallest / picture.scale < SHARP_SIDE:
        picture = page.decode(at_least=max(picture.width, picture.height) * SHARP_SIDE // smallest)
    return [crop_of(picture, box) for box in boxes]


def crop_of(picture: Picture, box: Box) -> Pixels:
    within = box.grown(MARGIN * (box.width + box.height) / 2).scaled(1 / picture.scale).grown(1)
    return shrunk(picture.pixels[within.slices], KEPT_SIDE)


def fields(found: Identification, sighting: FoundStamp | None = None) -> dict[str, Any]:
    """The JSON of `stamps match`, or with a sighting that of one stamp in `stamps find`."""
    where = asdict(sighting) if sighting else {}
    candidates = [asdict(candidate) for candidate in found.candidates]
    return {**where, "candidates": candidates, "accepted": found.accepted, "verdict": found.verdict}

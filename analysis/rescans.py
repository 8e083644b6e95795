"""Which new pictures show pages that a batch has already."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlmodel import Session

from ..core.batches import batch_pages
from ..core.errors import DamagedFile
from ..core.images import PageFile, ends_in_zeros
from ..core.likeness import PageLook
from ..store.batches import pages_with_files
from ..store.store import Store
from ..store.tables import Batch, Page

SAMPLED_PAGES = 7
FEW_PAGES = 8  # up to this many, each is laid on each. Sketches alone miss a page that was turned or shifted


def stored_look(store: Store, page: Page) -> PageLook | None:
    """From its thumbnail, if it has one yet, or still."""
    if not (page.thumbnail and page.width and page.height and store.derived.path(page.thumbnail).exists()):
        return None
    look = PageLook(PageFile(store.derived.path(page.thumbnail)))
    look.side = max(page.width, page.height)
    return look


def shows_same_pages(store: Store, session: Session, batch: Batch, path: Path) -> bool | None:
    """Whether most of the batch's pages are at this path too, in their order. None if it has no thumbnails."""
    old = [page for page, _ in pages_with_files(session, batch.id)]
    places = range(0, len(old), -(-len(old) // SAMPLED_PAGES) or 1)
    looks = {place: look for place in places if (look := stored_look(store, old[place]))}
    if not looks:
        return None
    new = batch_pages(path)
    if batch.single_file and ends_in_zeros(path):
        raise DamagedFile(f"{path.name} has not been written to its end.")

    def is_there(place: int, look: PageLook) -> bool:
        counted_from_either_end = {place, place + len(new) - len(old)}
        return any(look.shows_page_of(PageLook(new[at])) for at in counted_from_either_end if 0 <= at < len(new))

    telling = {place: look for place, look in looks.items() if not look.is_blank}
    return 2 * sum(is_there(place, look) for place, look in telling.items()) > len(telling)


def successors(old: Sequence[PageLook], new: Sequence[PageLook]) -> dict[int, int]:
    """For places in `new`, the place in `old` of the same page."""
    found: dict[int, int] = {}
    sketches = np.stack([look.sketch for look in new]) if new else None
    for place, look in enumerate(old if sketches is not None else ()):
        nearest = [int(at) for at in np.argsort(-(sketches @ look.sketch))[: FEW_PAGES if len(new) <= FEW_PAGES else 1]]
        candidates = [at for at in dict.fromkeys([*nearest, place]) if at < len(new) and at not in found]
        if (match := next((at for at in candidates if look.shows_page_of(new[at])), None)) is not None:
            found[match] = place
    return found

"""The stamps found in books, as a sheet with a row for each impression."""

from collections.abc import Iterable

from ..store.stamps.impressions import Placed, stamped_batches, stamps_of
from ..store.store import Store
from .sheets import Cell, Sheet

HEADER = (
    *("line", "batch", "shelfmark", "page", "x", "y", "width", "height"),
    *("state", "label", "owner", "best candidate", "score", "group", "picture"),
)


def stamp_sheet(store: Store, batch_ids: Iterable[int] | None = None) -> Sheet:
    """For these batches, or for all."""
    with store.read() as session:
        batches = stamped_batches(session) if batch_ids is None else batch_ids
        return Sheet("Stamps", HEADER, [_row(store, s) for batch_id in batches for s in stamps_of(session, batch_id)])


def _row(store: Store, stamp: Placed) -> list[Cell]:
    impression, page, batch, mark, owner = stamp
    best = impression.candidates[0] if impression.candidates else {}
    return [
        *(batch.line, batch.name, batch.facts.shelfmark, page.number, *impression.box),
        *(str(impression.state), mark.label if mark else None, owner.name if owner else None),
        *(best.get("label"), best.get("score"), impression.group_id, store.derived.path(impression.crop)),
    ]

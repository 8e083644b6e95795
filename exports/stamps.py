"""The stamps found in books, as a sheet with a row for each impression, and as a delivery gives them."""

from collections.abc import Iterable

from ..core.results.stamps import StampInBook
from ..store.stamps.history import is_own
from ..store.stamps.impressions import Placed, stamped_batches, stamps_of
from ..store.store import Store
from .package import Stamp
from .sheets import Cell, Sheet

HEADER = (
    *("line", "batch", "shelfmark", "page", "x", "y", "width", "height"),
    *("state", "label", "owner", "best candidate", "score", "group", "picture"),
    *("kind", "used from", "used until"),
)


def stamp_sheet(store: Store, batch_ids: Iterable[int] | None = None) -> Sheet:
    """For these batches, or for all."""
    with store.read() as session:
        batches = stamped_batches(session) if batch_ids is None else batch_ids
        return Sheet("Stamps", HEADER, [_row(store, s) for batch_id in batches for s in stamps_of(session, batch_id)])


def _row(store: Store, placed: Placed) -> list[Cell]:
    stamp, batch = placed.result, placed.batch
    best = (stamp.best.label, stamp.best.score) if stamp.best else (None, None)
    return [
        *(batch.line, batch.name, batch.facts.shelfmark, placed.page.number, *stamp.box),
        *(stamp.state, stamp.label, stamp.owner, *best, stamp.group_id, store.derived.path(placed.impression.crop)),
        *(stamp.kind, stamp.used_from, stamp.used_until),
    ]


def packed_stamp(store: Store, stamp: StampInBook) -> Stamp:
    """As a delivery gives it."""
    named = (stamp.label, stamp.owner, stamp.authority, stamp.confirmed)
    return Stamp(stamp.box, *named, stamp.kind, stamp.used_from, stamp.used_until, is_own(store.settings, stamp))

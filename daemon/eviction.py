"""Keeps access copies and thumbnails under their disk limit."""

import logging
from pathlib import Path

from sqlmodel import select

from ..store.store import Store
from ..store.tables import Batch, BatchState, Page
from .services import Service

log = logging.getLogger(__name__)

TURN_SECONDS = 3600


class Evictor(Service):
    def __init__(self, store: Store) -> None:
        super().__init__("eviction")
        self.store = store

    def turn(self) -> float:
        evict_previews(self.store)
        return TURN_SECONDS


def evict_previews(store: Store) -> None:
    """The oldest go first. Those of batches that are not done stay, since review needs them."""
    root = store.derived.root
    files = sorted((seen.st_mtime, seen.st_size, str(f)) for f in root.glob("previews/??/[!.]*") if (seen := f.stat()))
    excess = sum(size for _, size, _ in files) - store.settings.previews_limit_gb * 1e9
    if excess <= 0:
        return
    with store.read() as session:
        unfinished = select(Page.preview, Page.thumbnail).join(Batch).where(Batch.state != BatchState.DONE)
        needed = {str(root / key) for keys in session.exec(unfinished) for key in keys if key}
    for _, size, file in files:
        if excess > 0 and file not in needed:
            Path(file).unlink(missing_ok=True)
            excess -= size
    if excess > 0:
        log.warning("Unfinished batches alone need more than previews_limit_gb.")

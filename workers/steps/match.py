"""Match a book's stamps against the catalogue. It works from the kept crops, so it can be redone at any time."""

from sqlmodel import Session

from ...analysis.stamps.library import library_of
from ...analysis.stamps.line import match_batch
from ...analysis.stamps.rescans import forget_lost_impressions
from ...analysis.stamps.review import match_lookalikes
from ...store import counters, progress
from ...store.stamps import impressions
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    forget_lost_impressions(store, batch)
    match_lookalikes(store, besides=batch.id)
    library = library_of(store)
    matched = match_batch(library, batch)

    def save(session: Session) -> None:
        progress.lock(session, batch.id)
        for one in matched:
            impressions.record_match(session, one.impression, one.found, one.group_id, library.version)
            if one.found.candidates:
                counters.observe_confidence(session, "match", one.found.candidates[0].score)

    return save


def outdated(store: Store) -> list[tuple[int, int | None]]:
    version = library_of(store).version
    with store.read() as session:
        return impressions.matched_by_others(session, version)

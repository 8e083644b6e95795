"""What the line does with a book: find the stamps on each page, then match them and group the unknown ones."""

from dataclasses import dataclass

from ...core.geometry import Box
from ...core.results.stamps import Identification, StampVerdict
from ...models.stamps.matching import group
from ...store.stamps import decisions, impressions
from ...store.stamps.tables import Impression
from ...store.store import Store
from ...store.tables import Batch, Page
from .library import Library, embedding_of, gallery_of, keep, rebuilt, stored_print
from .lookup import stamps_on
from .rescans import decided_on_earlier_scans, with_decisions_carried


@dataclass(frozen=True)
class Matched:
    impression: Impression
    found: Identification
    group_id: int | None


def search_page(store: Store, batch: Batch, page: Page) -> list[Impression]:
    """The finder's stamps, and those that people have decided on, which it may not find again."""
    with store.read() as session:
        decided = {Box(*decision.value["box"]): decision for decision in decisions.decided_on(session, page)}
        earlier = decided_on_earlier_scans(page, impressions.on_page(session, page.id))
    embedding, found = embedding_of(store), []
    for stamp in stamps_on(store, store.master(batch, page), [*decided, *(old.box for old in earlier)]):
        impression = impressions.new_impression(page, stamp.box, keep(store, stamp.crop, embedding), stamp.confidence)
        found.append(decisions.apply(decided[stamp.box], impression) if stamp.box in decided else impression)
    return with_decisions_carried(store, earlier, found)


def match_batch(library: Library, batch: Batch) -> list[Matched]:
    """A verdict for each impression that no person has settled."""
    with library.store.read() as session:
        unsettled = impressions.unsettled_in(session, batch.id)
    for impression in unsettled:
        current = rebuilt(library.store, impression, library.embedding)
        impression.ink, impression.embedding, impression.version = current.ink, current.embedding, current.version
    verdicts = [(i, library.identify(stored_print(library.store, i), i.rejected)) for i in unsettled]
    groups = _groups(library, [impression for impression, found in verdicts if found.verdict == StampVerdict.UNKNOWN])
    return [Matched(impression, found, groups.get(impression.id)) for impression, found in verdicts]


def _groups(library: Library, unknown: list[Impression]) -> dict[int, int]:
    """A group for each: the one that it has, one that looks like it in any book, or a new one under its own id."""
    kept = {impression.id: impression.group_id for impression in unknown if impression.group_id}
    if not (new := {i.id: stored_print(library.store, i) for i in unknown if i.id not in kept}):
        return kept
    with library.store.read() as session:
        rows = impressions.grouped_embeddings(session, library.embedding.version)
    return kept | group(new, gallery_of(library.store, Impression, rows), library.store.settings.stamps.accept)

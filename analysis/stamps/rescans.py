"""What people said about a page's stamps goes with those stamps to a new scan of the page."""

from collections.abc import Sequence

from ...models.stamps.gallery import Gallery
from ...models.stamps.matching import rank, related
from ...store.stamps import catalogue
from ...store.stamps.impressions import SAME_STAMP, batches_matched_to, subject_prefix
from ...store.stamps.tables import Impression
from ...store.store import Store
from ...store.tables import Batch, Page
from .library import embedding_of, rebuilt, stored_print
from .review import match_again


def decided_on_earlier_scans(page: Page, stored: Sequence[Impression]) -> list[Impression]:
    return [old for old in stored if old.decision and not old.subject.startswith(subject_prefix(page))]


def with_decisions_carried(
    store: Store, earlier: Sequence[Impression], found: Sequence[Impression]
) -> list[Impression]:
    """Each new impression that shows an earlier one again takes its subject.

    Those without the finder's confidence were cut where an earlier one was. They stay only if nothing else shows it.
    """
    kept = [new for new in found if new.decision]
    by_finder = [new for new in found if not new.decision and new.confidence is not None]
    for old in earlier:
        in_its_place = [new for new in found if new.confidence is None and not new.decision and new.box == old.box]
        if new := _again(store, old, by_finder) or _again(store, old, in_its_place):
            new.subject = old.subject
            kept.append(new)
            by_finder = [other for other in by_finder if other is not new]
    return kept + by_finder


def _again(store: Store, old: Impression, found: Sequence[Impression]) -> Impression | None:
    """The one that resembles it in the same place, or else the one that it would be accepted as."""
    if not found:
        return None
    earlier = stored_print(store, rebuilt(store, old, embedding_of(store)))
    prints = [stored_print(store, new) for new in found]
    for new, its_print in zip(found, prints, strict=True):
        if new.box.overlap(old.box) >= SAME_STAMP and related(its_print.embedding[None], earlier.embedding[None])[0]:
            return new
    best = rank(earlier, Gallery.of(prints, range(len(prints))))[0]
    return found[best.mark] if best.score >= store.settings.stamps.accept else None


def forget_lost_impressions(store: Store, batch: Batch) -> None:
    """A confirmation whose stamp is no longer in the book cannot be reviewed, so its reference goes with it."""
    with store.write() as session:
        marks = catalogue.withdraw_orphans(session, batch.id)
        books = {other for mark_id in marks for other in batches_matched_to(session, mark_id)}
    match_again(store, books - {batch.id})

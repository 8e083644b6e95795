"""What a person can say about stamps, and what follows from it for other books.

Each function is one decision. `seen` is the impression's `decision` as the person saw it, or None not to check.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from time import sleep

from sqlmodel import Session

from ...core.errors import BadInput, NotFound
from ...core.geometry import Box
from ...core.images import PageFile, Picture, Pixels
from ...core.results.stamps import MarkKind
from ...models.stamps.embedding import from_bytes
from ...models.stamps.finding import PAGE_SIDE
from ...models.stamps.matching import related
from ...store import progress, undoing
from ...store.page_pictures import page_sources
from ...store.stamps import catalogue, decisions, impressions
from ...store.stamps.tables import UNSETTLED, Impression, Mark, State
from ...store.store import Store
from ...store.tables import Page
from .library import embedding_of, keep, rebuilt
from .lookup import crop_of, cut_out

SMALLEST_BOX = 8  # pixels along each side
SAME_BOX = 0.6  # overlap from which a person's box is no better than the finder's
COMPARED_AT_ONCE = 2000  # embeddings, of 1 kB each
BOOKS_AT_ONCE = 300  # queued in one transaction, at 0.8 ms each on SQLite
PAUSE_SECONDS = 0.12  # between those: a writer that waits for SQLite tries again every 0.1 s

type Seen = Mapping[int, int | None]  # impressions by id, each with its `seen`


def confirm(store: Store, chosen: Seen, mark_id: int, *, who: str, apart: Collection[int] = ()) -> None:
    """These impressions, one or a whole group, are of this mark. They become further references for it.

    `apart` are look-alikes that the person saw and left out. The matcher does not give them that mark either.
    """
    with store.write() as session:
        _confirm(session, chosen, apart, catalogue.find_mark(session, mark_id).id, who, naming=False)


def name(
    store: Store,
    chosen: Seen,
    label: str,
    owner: str | None = None,
    *,
    who: str,
    kind: MarkKind | None = None,
    apart: Collection[int] = (),
) -> Mark:
    """These impressions are of a stamp that the catalogue lacks: add it under this label."""
    with store.write() as session:
        catalogue.refuse_taken(session, label)
        mark = catalogue.put_mark(session, label, None, {})
        named = catalogue.checked(catalogue.description_of(session, mark) | {"owner": owner, "kind": kind})
        catalogue.describe(session, mark, named | {"authority": catalogue.authority_of(session, named["owner"])})
        _confirm(session, chosen, apart, mark.id, who, naming=True)
    return mark


def _confirm(session: Session, chosen: Seen, apart: Collection[int], mark_id: int, who: str, *, naming: bool) -> None:
    left_out = [other for other in apart if other not in chosen and session.get(Impression, other) is not None]
    locked = decisions.locked(session, [*chosen, *left_out])
    _settle(session, chosen, State.CONFIRMED, who, mark_id=mark_id, naming=naming)
    for other in {one.subject: one for one in locked if one.state in UNSETTLED}.values():
        decisions.settle(session, other, State.PENDING, rejected=[*other.rejected, mark_id], who=who, seen=None)


def reject(store: Store, impression_id: int, *mark_ids: int, who: str, seen: int | None = None) -> None:
    """It is none of these marks, or with none given, of its present candidates. It is matched again without them."""
    with store.write() as session:
        [impression] = decisions.locked(session, [impression_id])
        present = [candidate["mark_id"] for candidate in impression.candidates] + [impression.mark_id]
        rejected = [*impression.rejected, *(mark_ids or filter(None, present))]
        _settle(session, {impression_id: seen}, State.PENDING, who, rejected=rejected)


def dismiss(store: Store, impression_id: int, *, who: str, seen: int | None = None, also: Seen | None = None) -> None:
    """It is not a stamp, nor are these look-alikes: a printed emblem comes again on page after page."""
    with store.write() as session:
        _settle(session, {impression_id: seen, **(also or {})}, State.DISMISSED, who)


def reopen(store: Store, chosen: Seen, *, who: str) -> None:
    """Take back whatever was said about these impressions."""
    with store.write() as session:
        _settle(session, chosen, State.PENDING, who)


def undo(store: Store, impression_id: int, *, who: str, seen: int | None = None) -> None:
    """Take back this person's decision on an impression, and on all that were decided together with it."""
    with store.write() as session:
        subject = impressions.get_impression(session, impression_id).subject
        undoing.undo_on(session, decisions.KIND, subject, who=who, seen=seen)


def add_box(store: Store, page_id: int, box: Box, *, who: str) -> Impression:
    """There is a stamp here that the finder missed. The box is in pixels of the full page.

    A stamp is never there twice: a box round one that was found gives that one, or replaces it if it fits badly.
    """
    with store.read() as session:
        if not (page := session.get(Page, page_id)):
            raise NotFound("That page is gone. Reload the book.")
    box, crop = _cut(store, page, box)
    boxed = impressions.new_impression(page, box, keep(store, crop, embedding_of(store)), None)
    with store.write() as session:
        progress.lock(session, page.batch_id)
        on_page = impressions.on_page(session, page_id)
        there = [one for one in on_page if one.state != State.DISMISSED and impressions.is_round(box, one.box)]
        there = sorted(there, key=lambda one: -one.box.overlap(box))[:1]
        for one in there:
            if one.state == State.CONFIRMED or one.box.overlap(box) >= SAME_BOX:
                return one
            _settle(session, {one.id: None}, State.DISMISSED, who)
        session.add(boxed := next((one for one in on_page if one.subject == boxed.subject), boxed))
        session.flush()
        _settle(session, {boxed.id: None}, State.PENDING, who)
    return boxed


def match_all_again(store: Store) -> None:
    with store.read() as session:
        unsettled = impressions.unsettled_batches(session)
    match_again(store, unsettled)


def match_again(store: Store, batch_ids: Iterable[int]) -> None:
    """It may be every book of the library, so other writers get a turn in between."""
    books = sorted(set(batch_ids))
    for start in range(0, len(books), BOOKS_AT_ONCE):
        if start:
            sleep(PAUSE_SECONDS)
        with store.write() as session:
            for batch_id in books[start : start + BOOKS_AT_ONCE]:
                progress.redo(session, batch_id, "match")


def _cut(store: Store, page: Page, box: Box) -> tuple[Box, Pixels]:
    """The part of the box that is on the page, and its crop: from the master, or once that has gone the access copy."""
    master, copy = page_sources(store, page)
    picture = master.decode(at_least=PAGE_SIDE) if master else _access_copy(page, copy)
    box = box.clipped(picture.width, picture.height)
    if min(box.width, box.height) < SMALLEST_BOX:
        raise BadInput(f"The box must cover at least {SMALLEST_BOX} × {SMALLEST_BOX} pixels of the page.")
    return box, cut_out(master, picture, [box])[0] if master else crop_of(picture, box)


def _access_copy(page: Page, copy: PageFile | None) -> Picture:
    if not (copy and page.width and page.height):
        raise NotFound("Neither the master nor an access copy of this page is here. Put its batch back in the inbox.")
    return Picture(copy.decode().pixels, page.width, page.height)


def _settle(
    session: Session,
    chosen: Seen,
    state: State,
    who: str,
    *,
    mark_id: int | None = None,
    rejected: Sequence[int] = (),
    naming: bool = False,
) -> None:
    """Say the same of all these impressions."""
    if not chosen:
        raise BadInput("Choose at least one impression.")
    for one in {impression.subject: impression for impression in decisions.locked(session, chosen)}.values():
        seen = chosen[one.id]
        decisions.settle(session, one, state, mark_id=mark_id, rejected=rejected, naming=naming, who=who, seen=seen)


def match_lookalikes(store: Store, *, besides: int) -> None:
    """Queue the books with something like a newly confirmed impression. Only those are matched and delivered again."""
    with store.read() as session:
        seeking = catalogue.seeking_references(session)
    if not seeking:
        return
    embedding = embedding_of(store)
    batches: set[int] = set()
    for mark_id in {reference.mark_id for reference in seeking}:
        fresh = from_bytes([rebuilt(store, one, embedding).embedding for one in seeking if one.mark_id == mark_id])
        with store.snapshot() as session:
            for rows in impressions.open_embeddings(session, embedding.version, mark_id, at_once=COMPARED_AT_ONCE):
                batch_ids, embeddings = zip(*rows, strict=True)
                batches.update(compress(batch_ids, related(from_bytes(embeddings), fresh)))
    match_again(store, batches - {besides})
    with store.write() as session:
        catalogue.end_seeking(session, [reference.id for reference in seeking])

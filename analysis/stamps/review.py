"""What a person can say about stamps, and what follows from it for other books.

Each function is one decision. `seen` is the impression's `decision` as the person saw it, or None not to check.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from sqlmodel import Session

from ...core.errors import BadInput, Conflict, FoliolineError, NotFound
from ...core.geometry import Box
from ...core.images import Picture
from ...models.stamps.embedding import from_bytes
from ...models.stamps.matching import related
from ...store import progress
from ...store.stamps import catalogue, decisions, impressions
from ...store.stamps.tables import Impression, Mark, State
from ...store.store import Store
from ...store.tables import Batch, Page
from .library import embedding_of, keep
from .lookup import crop_of

SMALLEST_BOX = 8  # pixels along each side

Seen = Mapping[int, int | None]  # impressions by id, each with its `seen`


def confirm(store: Store, chosen: Seen, mark_id: int, *, who: str) -> None:
    """These impressions, one or a whole group, are of this mark. They become further references for it."""
    with store.write() as session:
        confirmed = _confirm(session, chosen, catalogue.find_mark(session, mark_id), who)
    _match_lookalikes(store, confirmed, mark_id, new=False)


def name(store: Store, chosen: Seen, label: str, owner: str | None = None, *, who: str) -> Mark:
    """These impressions are of a stamp that the catalogue lacks: add it under this label."""
    with store.write() as session:
        if catalogue.mark_labelled(session, label):
            raise Conflict(f"The catalogue has a stamp labelled {label!r}. Confirm that one, or choose another label.")
        mark = catalogue.put_mark(session, label, owner, {})
        confirmed = _confirm(session, chosen, mark, who)
    _match_lookalikes(store, confirmed, mark.id, new=True)
    return mark


def reject(store: Store, impression_id: int, mark_id: int | None = None, *, who: str, seen: int | None = None) -> None:
    """It is not this mark, or with none given, not any of its candidates. It is matched again without them."""
    with store.write() as session:
        impression = decisions.locked(session, impression_id)
        shown = [candidate["mark_id"] for candidate in impression.candidates] + [impression.mark_id]
        rejected = [*impression.rejected, *([mark_id] if mark_id else filter(None, shown))]
        _settle(session, impression, State.PENDING, who, seen, rejected=rejected)


def dismiss(store: Store, impression_id: int, *, who: str, seen: int | None = None) -> None:
    """It is not a stamp."""
    with store.write() as session:
        _settle(session, decisions.locked(session, impression_id), State.DISMISSED, who, seen)


def reopen(store: Store, impression_id: int, *, who: str, seen: int | None = None) -> None:
    """Take back whatever was said about it."""
    with store.write() as session:
        _settle(session, decisions.locked(session, impression_id), State.PENDING, who, seen)


def add_box(store: Store, page_id: int, box: Box, *, who: str) -> Impression:
    """There is a stamp here that the finder missed. The box is in pixels of the full page."""
    with store.read() as session:
        if not (page := session.get(Page, page_id)):
            raise NotFound("That page is gone. Reload the book.")
        batch = session.get_one(Batch, page.batch_id)
    picture = _picture(store, batch, page)
    box = box.clipped(picture.width, picture.height)
    if min(box.width, box.height) < SMALLEST_BOX:
        raise BadInput(f"The box must cover at least {SMALLEST_BOX} × {SMALLEST_BOX} pixels of the page.")
    drawn = impressions.new_impression(page, box, keep(store, crop_of(picture, box), embedding_of(store)), None)
    with store.write() as session:
        progress.lock(session, batch.id)
        same = next((i for i in impressions.on_page(session, page_id) if i.subject == drawn.subject), None)
        if same and same.state != State.DISMISSED:
            return same
        session.add(drawn := same or drawn)
        _settle(session, drawn, State.PENDING, who, None)
    return drawn


def remove_mark(store: Store, which: int | str) -> None:
    """Take a stamp out of the catalogue, by id or label."""
    with store.write() as session:
        mark = catalogue.find_mark(session, which)
        if impressions.list_impressions(session, state=State.CONFIRMED, mark_id=mark.id, most=1):
            raise Conflict(f"People have confirmed {mark.label!r} in books. Reopen those impressions first.")
        match_again(session, impressions.unsettled_batches(session))
        catalogue.drop_mark(session, mark.id)


def match_again(session: Session, batch_ids: Iterable[int]) -> None:
    for batch_id in sorted(set(batch_ids)):
        progress.redo(session, batch_id, "match")


def _picture(store: Store, batch: Batch, page: Page) -> Picture:
    """The master, or the access copy once the master has been moved away."""
    if batch.present:  # otherwise another batch may have taken its name
        with suppress(FoliolineError):
            return store.master(batch, page).decode()
    if not (page.preview and page.width and page.height and store.derived.path(page.preview).exists()):
        raise NotFound(
            f"Neither the master nor an access copy of this page is here. Put {batch.name} back in its inbox."
        )
    return Picture(store.derived.pixels(page.preview), page.width, page.height)


def _confirm(session: Session, chosen: Seen, mark: Mark, who: str) -> list[Impression]:
    if not chosen:
        raise BadInput("Choose at least one impression.")
    # Batches are locked in one order, so that two people with overlapping groups cannot deadlock.
    by_batch = sorted(chosen, key=lambda one: (impressions.get_impression(session, one).batch_id, one))
    confirmed = [decisions.locked(session, one) for one in by_batch]
    for impression in {impression.subject: impression for impression in confirmed}.values():
        _settle(session, impression, State.CONFIRMED, who, chosen[impression.id], mark_id=mark.id)
    return confirmed


def _settle(
    session: Session,
    impression: Impression,
    state: State,
    who: str,
    seen: int | None,
    *,
    mark_id: int | None = None,
    rejected: Sequence[int] = (),
) -> None:
    withdrawn = decisions.settle(session, impression, state, mark_id=mark_id, rejected=rejected, who=who, seen=seen)
    batches = [impression.batch_id]
    for other in withdrawn:  # what was accepted on the strength of this impression must stand without it
        batches += impressions.unsettled_batches(session, other)
        still_confirmed = impressions.list_impressions(session, state=State.CONFIRMED, mark_id=other, most=1)
        if not still_confirmed and not catalogue.reference_count(session, other):
            catalogue.drop_mark(session, other)
    match_again(session, batches)


def _match_lookalikes(store: Store, confirmed: list[Impression], mark_id: int, *, new: bool) -> None:
    """Only books with something like these impressions are matched, and so delivered, again."""
    version = embedding_of(store).version
    fresh = from_bytes([i.embedding for i in confirmed[: decisions.MOST_REFERENCES] if i.version == version])
    with store.read() as session:
        rows = impressions.open_embeddings(session, version, mark_id, accepted=new)
    near = related(from_bytes([embedding for _, embedding in rows]), fresh)
    with store.write() as session:
        match_again(session, (batch_id for (batch_id, _), close in zip(rows, near, strict=True) if close))

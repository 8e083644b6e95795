"""Keeps a pass's sightings, and with them each book and its flag up to date."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, groupby
from statistics import fmean

from pydantic_core import to_jsonable_python
from sqlalchemy import delete, func, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from ...core.call_numbers import compact
from ...core.results.shelves import Traits
from .. import counters
from ..tables import Batch
from . import flags
from .evidence import WEIGHED_PASSES, Observation, overall_age
from .tables import VALUES_PER_QUERY, Book, NotSeen, Retake, ShelfLabel, Sighting

BOOKS = "books"  # the subject whose revision tells that a pass has been saved
KEPT_NEIGHBOURS = 3  # on each side
KEPT_READINGS = 6  # sure ones, and as many doubtful ones


@dataclass(frozen=True)
class SeenBook:
    sighting: Sighting
    label_ids: tuple[int, ...]
    traits: Traits


@dataclass(frozen=True)
class CheckedPass:
    books: Sequence[SeenBook] = ()  # in walking order
    recognised: Mapping[int, int] = field(default_factory=dict)  # by place in that order from 0, the known book's id
    not_seen: Sequence[NotSeen] = ()
    retakes: Sequence[Retake] = ()


def walk_key(location: str, batch_id: int, place: int) -> bytes:
    """Aisle 2 comes before aisle 10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), location.casefold())
    return f"{padded[:500]}\1{batch_id:012}{place:07}".encode()


def take_turn(session: Session) -> int:
    """Passes are saved one at a time, so that no book is made twice. Returns the revision that they left."""
    counters.revise(session, BOOKS)
    return counters.revision(session, BOOKS) - 1


def forget_pass(session: Session, batch: Batch) -> None:
    take_turn(session)
    save_pass(session, batch, CheckedPass())


def save_pass(session: Session, batch: Batch, checked: CheckedPass) -> None:
    """Replace what is stored of a pass, and settle its books' flags. Call `take_turn` first."""
    touched = set(session.exec(select(Sighting.book_id).where(Sighting.batch_id == batch.id)))
    for table in (Sighting, NotSeen, Retake):
        session.exec(delete(table).where(col(table.batch_id) == batch.id))
    books = _books(session, batch, checked)
    for seen, book in zip(checked.books, books, strict=True):
        seen.sighting.book_id = book.id
    session.add_all([*(seen.sighting for seen in checked.books), *checked.not_seen, *checked.retakes])
    session.flush()
    links = [{"id": label, "sighting_id": seen.sighting.id} for seen in checked.books for label in seen.label_ids]
    if links:
        session.exec(update(ShelfLabel), params=links)
    for book_ids in batched(sorted(touched | {book.id for book in books}), VALUES_PER_QUERY, strict=False):
        _bring_up_to_date(session, book_ids)
    for _, shelf in groupby(zip(checked.books, books, strict=True), key=lambda pair: pair[0].sighting.shelf):
        _remember(list(shelf), batch)


def history(session: Session, book_id: int) -> list[Sighting]:
    """Oldest first."""
    return list(session.exec(select(Sighting).where(Sighting.book_id == book_id).order_by(col(Sighting.batch_id))))


def books_numbered(session: Session, call_number: str) -> list[Book]:
    number = compact(call_number)
    return list(session.exec(select(Book).where(Book.number == number).order_by(col(Book.id)))) if number else []


def _books(session: Session, batch: Batch, checked: CheckedPass) -> list[Book]:
    parts = batched(checked.recognised.values(), VALUES_PER_QUERY, strict=False)
    known = {book.id: book for ids in parts for book in session.exec(select(Book).where(col(Book.id).in_(ids)))}
    books = [known.get(checked.recognised.get(at, 0)) or Book(line=batch.line) for at in range(len(checked.books))]
    session.add_all(books)
    session.flush()
    return books


def _remember(shelf: Sequence[tuple[SeenBook, Book]], batch: Batch) -> None:
    """What the next pass is to know each book by. Its place is taken only from its newest sighting."""
    ids, stretches = [book.id for _, book in shelf], Counter(book.stretch for _, book in shelf if book.stretch)
    stretch = stretches.most_common(1)[0][0] if stretches else batch.id
    for at, (seen, book) in enumerate(shelf):
        traits = _merged(book.known_by, seen.traits)
        if book.sighting_id == seen.sighting.id:
            before, after = ids[max(0, at - KEPT_NEIGHBOURS) : at][::-1], ids[at + 1 : at + 1 + KEPT_NEIGHBOURS]
            traits = replace(traits, before=tuple(before), after=tuple(after), misplaced=seen.sighting.misplaced)
            book.location, book.stretch = seen.sighting.location, stretch
        if not book.known_by.sure or (seen.sighting.sure and book.sighting_id == seen.sighting.id):
            book.number = compact(seen.sighting.call_number) or book.number
        book.traits, book.barcode = to_jsonable_python(traits), traits.barcode


def _merged(known: Traits, seen: Traits) -> Traits:
    coded = seen if seen.barcode_read or (seen.barcode and not known.barcode_read) else known
    spines = [spine for spine in (known.spine, seen.spine) if spine]
    return replace(
        known,
        sure=tuple(dict.fromkeys([*seen.sure, *known.sure]))[:KEPT_READINGS],
        doubtful=tuple(dict.fromkeys([*seen.doubtful, *known.doubtful]))[:KEPT_READINGS],
        barcode=coded.barcode,
        barcode_read=coded.barcode_read,
        spine=tuple(round(fmean(values), 3) for values in zip(*spines, strict=True)),
    )


def _bring_up_to_date(session: Session, book_ids: Sequence[int]) -> None:
    observations, last_flags = _observations(session, book_ids), flags.last_flags(session, book_ids)
    for book in session.exec(select(Book).where(col(Book.id).in_(book_ids))).all():
        seen = observations[book.id]
        book.sighting_id, book.age = seen[-1].id if seen else None, overall_age(seen)
        flags.settle(session, last_flags.get(book.id), seen)
        if not seen and book.id not in last_flags:
            session.delete(book)


def _observations(session: Session, book_ids: Sequence[int]) -> dict[int, list[Observation]]:
    """Each book's newest, and those that a person graded, oldest first.

    A robot that passes every night leaves hundreds for each book, so the database does the choosing.
    """
    own, columns = aliased(Sighting), [getattr(Sighting, name) for name in ("book_id", *Observation._fields)]
    batches = select(own.batch_id).where(own.book_id == Book.id).order_by(col(own.batch_id).desc())
    oldest = func.coalesce(batches.offset(WEIGHED_PASSES - 1).limit(1).correlate(Book).scalar_subquery(), 0)
    newest = (
        select(*columns).select_from(Book).join(Sighting).where(col(Book.id).in_(book_ids), Sighting.batch_id >= oldest)
    )
    graded = select(*columns).where(col(Sighting.book_id).in_(book_ids), col(Sighting.confirmed))
    rows = {row.id: row for query in (newest, graded) for row in session.exec(query)}
    observations = defaultdict(list)
    for book_id, *values in sorted(rows.values(), key=lambda row: row.batch_id):
        observations[book_id].append(Observation(*values))
    return observations

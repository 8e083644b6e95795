"""Keeps a pass's sightings, and tells which of them are books that earlier passes saw."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby

from sqlalchemy import delete, update
from sqlmodel import Session, col, or_, select

from ...core.call_numbers import compact
from ...core.results.shelves import Holding
from .. import counters
from ..tables import Batch
from . import flags
from .tables import Book, Flag, NotSeen, ShelfLabel, Sighting

AT_ONCE = 500  # values in one query, well under either database's limit


def walk_key(location: str, batch_id: int, place: int) -> bytes:
    """Aisle 2 comes before aisle 10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), location.casefold())
    return f"{padded[:500]}\1{batch_id:012}{place:07}".encode()


def save_pass(
    session: Session, batch: Batch, sightings: Mapping[tuple[int, ...], Sighting], not_seen: Sequence[Holding]
) -> None:
    """Replace a pass's sightings, given in walking order by the ids of their labels, and settle their books' flags."""
    counters.revise(session, "books")  # its row lock makes passes take turns, so that one book is not made twice
    former = session.exec(select(Sighting).where(Sighting.batch_id == batch.id)).all()
    by_subject = {subject: sighting.book_id for sighting in former for subject in sighting.subjects}
    marks = list(zip(map(_number, sightings.values()), _slots(list(sightings.values())), strict=True))
    books = _books(session, batch, list(sightings.values()), marks, by_subject)
    touched = {sighting.book_id for sighting in former} | {book.id for book in books}
    for table in (Sighting, NotSeen):
        session.exec(delete(table).where(col(table.batch_id) == batch.id))
    for sighting, book in zip(sightings.values(), books, strict=True):
        sighting.book_id = book.id
    session.add_all([*sightings.values(), *(NotSeen(batch_id=batch.id, **asdict(holding)) for holding in not_seen)])
    session.flush()
    for label_ids, sighting in sightings.items():
        session.exec(update(ShelfLabel).where(col(ShelfLabel.id).in_(label_ids)).values(sighting_id=sighting.id))
    fresh = {book.id: mark for book, mark in zip(books, marks, strict=True)}
    for book_id in sorted(touched):
        _bring_up_to_date(session, session.get_one(Book, book_id), batch, fresh.get(book_id))


def history(session: Session, book_id: int) -> list[Sighting]:
    """Oldest first."""
    return list(session.exec(select(Sighting).where(Sighting.book_id == book_id).order_by(col(Sighting.batch_id))))


def books_numbered(session: Session, call_number: str) -> list[Book]:
    number = compact(call_number)
    return list(session.exec(select(Book).where(Book.number == number).order_by(col(Book.id)))) if number else []


def _bring_up_to_date(session: Session, book: Book, batch: Batch, marks: tuple[str, str] | None) -> None:
    sightings = history(session, book.id)
    book.sighting_id = sightings[-1].id if sightings else None
    if marks and sightings[-1].batch_id == batch.id:
        book.number, book.slot = marks[0] or book.number, marks[1]
    flags.settle(session, book, sightings[-1] if sightings else None)
    if not sightings and not session.exec(select(Flag.id).where(Flag.book_id == book.id)).first():
        session.delete(book)


def _number(sighting: Sighting) -> str:
    return compact(sighting.call_number) if sighting.sure else ""


def _slots(sightings: Sequence[Sighting]) -> list[str]:
    """Each book's distance from the nearest surely read book on either side, which needs no label of its own."""
    slots = []
    for _, group in groupby(sightings, key=lambda sighting: sighting.shelf):
        shelf = list(group)
        end = f"{shelf[0].location}#{shelf[0].shelf}"
        numbers = [end, *map(_number, shelf), end]
        for place in range(1, len(numbers) - 1):
            left = next(other for other in range(place - 1, -1, -1) if numbers[other])
            right = next(other for other in range(place + 1, len(numbers)) if numbers[other])
            slots.append(f"{numbers[left]} +{place - left} {numbers[right]} -{right - place}")
    return slots


def _books(
    session: Session,
    batch: Batch,
    sightings: Sequence[Sighting],
    marks: Sequence[tuple[str, str]],
    by_subject: Mapping[str, int],
) -> list[Book]:
    """By the best evidence first: the call number, the place between two others, the very same label."""
    numbered, slotted = _seen_in_other_passes(session, batch, marks)
    books: dict[int, Book] = {}
    taken: set[int] = set()

    def take(place: int, candidates: Sequence[Book]) -> None:
        if place not in books and (book := next((book for book in candidates if book.id not in taken), None)):
            books[place] = book
            taken.add(book.id)

    for place, (sighting, (number, _)) in enumerate(zip(sightings, marks, strict=True)):
        take(place, [book for book, last in numbered[number] if _same_copy(sighting, last)])
    for place, (number, slot) in enumerate(marks):
        take(place, [book for book in slotted[slot] if not (number and book.number)])
    for place, sighting in enumerate(sightings):
        own = (session.get_one(Book, by_subject[subject]) for subject in sighting.subjects if subject in by_subject)
        take(
            place, [book for book in own if len(history(session, book.id)) == 1 or marks[place][0] in ("", book.number)]
        )
    new = {place: Book(line=batch.line) for place in range(len(sightings)) if place not in books}
    session.add_all(new.values())
    session.flush()
    return [books.get(place) or new[place] for place in range(len(sightings))]


def _seen_in_other_passes(
    session: Session, batch: Batch, marks: Sequence[tuple[str, str]]
) -> tuple[dict[str, list[tuple[Book, Sighting]]], dict[str, list[Book]]]:
    numbered, slotted = defaultdict(list), defaultdict(list)
    others = select(Book, Sighting).join(Sighting).where(Book.line == batch.line, Sighting.batch_id != batch.id)
    for start in range(0, len(marks), AT_ONCE):
        numbers, slots = zip(*marks[start : start + AT_ONCE], strict=True)
        alike = or_(col(Book.number).in_(set(numbers) - {""}), col(Book.slot).in_(slots))
        for book, sighting in session.exec(others.where(alike).order_by(col(Sighting.batch_id).desc())):
            slotted[book.slot].append(book)
            if book.number:
                numbered[book.number].append((book, sighting))
    return numbered, slotted


def _same_copy(one: Sighting, other: Sighting) -> bool:
    """Another branch may hold the same number, so the place must agree too: by its name, or by a neighbour."""
    beside = [{compact(sighting.left), compact(sighting.right)} - {""} for sighting in (one, other)]
    return one.copy_number == other.copy_number and (one.location == other.location or bool(beside[0] & beside[1]))

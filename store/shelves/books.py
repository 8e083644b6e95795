"""Keeps a pass's sightings, and tells which of them are books that earlier passes saw."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, delete, func, update
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, or_, select

from ...core.call_numbers import compact
from ...core.results.shelves import Holding
from .. import counters
from ..tables import Batch
from . import flags
from .tables import Book, NotSeen, ShelfLabel, Sighting

VALUES_PER_QUERY = 500  # values in one query, well under either database's limit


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
    marks = list(zip(map(_number, sightings.values()), _slots(list(sightings.values())), strict=True))
    books = _books(session, batch, list(sightings.values()), marks, former)
    touched = {sighting.book_id for sighting in former} | {book.id for book in books}
    for table in (Sighting, NotSeen):
        session.exec(delete(table).where(col(table.batch_id) == batch.id))
    for sighting, book in zip(sightings.values(), books, strict=True):
        sighting.book_id = book.id
    session.add_all([*sightings.values(), *(NotSeen(batch_id=batch.id, **asdict(holding)) for holding in not_seen)])
    session.flush()
    links = [{"id": label_id, "sighting_id": each.id} for ids, each in sightings.items() for label_id in ids]
    session.exec(update(ShelfLabel), params=links)
    fresh = {sighting.id: mark for sighting, mark in zip(sightings.values(), marks, strict=True)}
    for book_ids in _in_parts(sorted(touched)):
        _bring_up_to_date(session, book_ids, fresh)


def history(session: Session, book_id: int) -> list[Sighting]:
    """Oldest first."""
    return list(session.exec(select(Sighting).where(Sighting.book_id == book_id).order_by(col(Sighting.batch_id))))


def books_numbered(session: Session, call_number: str) -> list[Book]:
    number = compact(call_number)
    return list(session.exec(select(Book).where(Book.number == number).order_by(col(Book.id)))) if number else []


def _in_parts[T](values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + VALUES_PER_QUERY] for start in range(0, len(values), VALUES_PER_QUERY))


def _bring_up_to_date(session: Session, book_ids: Sequence[int], marks: Mapping[int, tuple[str, str]]) -> None:
    """`marks` are the number and slot of each new sighting."""
    newest = {book.id: sighting for book, sighting in _last_sightings(session, col(Book.id).in_(book_ids))}
    last_flags = flags.last_flags(session, book_ids)
    for book in session.exec(select(Book).where(col(Book.id).in_(book_ids))).all():
        sighting = newest.get(book.id)
        book.sighting_id = sighting.id if sighting else None
        if sighting and sighting.id in marks:
            number, book.slot = marks[sighting.id]
            book.number = number or book.number
        flags.settle(session, last_flags.get(book.id), sighting)
        if not sighting and book.id not in last_flags:
            session.delete(book)


def _last_sightings(
    session: Session, which: ColumnElement[bool], *alike_in: Mapped[Any]
) -> Sequence[tuple[Book, Sighting]]:
    """Each book's newest sighting, or its newest of those that are alike in these columns. Newest first.

    A robot that passes every night leaves hundreds for each book, so the database does the choosing.
    """
    last = select(Sighting.book_id, func.max(Sighting.batch_id).label("batch_id")).join(Book).where(which)
    chosen = last.group_by(col(Sighting.book_id), *alike_in).subquery()
    is_chosen = (chosen.c.book_id == Sighting.book_id) & (chosen.c.batch_id == Sighting.batch_id)
    query = select(Book, Sighting).join(Sighting).join(chosen, is_chosen)
    return session.exec(query.order_by(col(Sighting.batch_id).desc(), col(Sighting.place))).all()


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
    former: Sequence[Sighting],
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
    own = {book.id: book for book in session.exec(select(Book).join(Sighting).where(Sighting.batch_id == batch.id))}
    by_subject = {subject: own[sighting.book_id] for sighting in former for subject in sighting.subjects}
    elsewhere = select(Sighting.book_id).where(Sighting.batch_id != batch.id).distinct()
    shared = {
        id_ for ids in _in_parts(list(own)) for id_ in session.exec(elsewhere.where(col(Sighting.book_id).in_(ids)))
    }
    for place, sighting in enumerate(sightings):  # a corrected number takes a label away from the book it was taken for
        same = (by_subject[subject] for subject in sighting.subjects if subject in by_subject)
        take(place, [book for book in same if book.id not in shared or marks[place][0] in ("", book.number)])
    new = {place: Book(line=batch.line) for place in range(len(sightings)) if place not in books}
    session.add_all(new.values())
    session.flush()
    return [books.get(place) or new[place] for place in range(len(sightings))]


def _seen_in_other_passes(
    session: Session, batch: Batch, marks: Sequence[tuple[str, str]]
) -> tuple[dict[str, list[tuple[Book, Sighting]]], dict[str, list[Book]]]:
    numbered, slotted = defaultdict(list), defaultdict(list)
    others = (col(Book.line) == batch.line) & (col(Sighting.batch_id) != batch.id)
    compared = col(Sighting.copy_number), col(Sighting.location), col(Sighting.left), col(Sighting.right)
    for part in _in_parts(marks):
        numbers, slots = zip(*part, strict=True)
        alike = or_(col(Book.number).in_(set(numbers) - {""}), col(Book.slot).in_(slots))
        for book, sighting in _last_sightings(session, others & alike, *compared):
            slotted[book.slot].append(book)
            if book.number:
                numbered[book.number].append((book, sighting))
    return numbered, slotted


def _same_copy(one: Sighting, other: Sighting) -> bool:
    """Another branch may hold the same number, so the place must agree too: by its name, or by a neighbour."""
    beside = [{compact(sighting.left), compact(sighting.right)} - {""} for sighting in (one, other)]
    return one.copy_number == other.copy_number and (one.location == other.location or bool(beside[0] & beside[1]))

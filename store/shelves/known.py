"""What earlier passes know of the books that a pass may show."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import batched

from sqlmodel import Session, col, or_, select

from ...core.results.shelves import Traits
from ..tables import Batch
from .tables import VALUES_PER_QUERY, Book, Flag, Sighting


@dataclass(frozen=True)
class KnownBooks:
    traits: dict[int, Traits]  # of the books that other passes saw, or that a person has decided on
    here: set[int]  # those of them that were last seen in this location
    numbers: dict[int, str]  # their sure call numbers, compacted
    by_label: dict[str, int]  # if this pass has been saved before, the book of each label's subject


def known_books(session: Session, batch: Batch, location: str, marks: Collection[str]) -> KnownBooks:
    """`marks` are call numbers and barcodes. A pass's folder may have a new name each night, so they lead to it too."""
    own = session.exec(select(Sighting.book_id, Sighting.subjects).where(Sighting.batch_id == batch.id)).all()
    saved_here = col(Book.id).in_(select(Sighting.book_id).where(Sighting.batch_id == batch.id))
    on_line = select(Book.stretch).where(Book.line == batch.line).distinct()
    stretches = {*session.exec(on_line.where(Book.location == location)), *session.exec(on_line.where(saved_here))}
    for part in batched(marks, VALUES_PER_QUERY, strict=False):
        stretches.update(session.exec(on_line.where(or_(col(Book.number).in_(part), col(Book.barcode).in_(part)))))
    seen_elsewhen = select(Sighting.id).where(Sighting.book_id == Book.id, Sighting.batch_id != batch.id).exists()
    decided_on = select(Flag.id).where(Flag.book_id == Book.id, Flag.version > 0).exists()
    books = [
        book
        for part in batched(stretches, VALUES_PER_QUERY, strict=False)
        for book in session.exec(select(Book).where(col(Book.stretch).in_(part), or_(seen_elsewhen, decided_on)))
    ]
    traits = {book.id: book.known_by for book in books}
    return KnownBooks(
        traits,
        {book.id for book in books if book.location == location},
        {book.id: book.number if traits[book.id].sure else "" for book in books},
        {subject: book_id for book_id, subjects in own for subject in subjects},
    )


def typed_numbers(session: Session, batch: Batch, book_ids: Collection[int]) -> dict[int, str]:
    """By book, the call number that a person last gave it in another pass."""
    typed = select(Sighting.book_id, Sighting.call_number).where(col(Sighting.typed), Sighting.batch_id != batch.id)
    return {
        book_id: number
        for part in batched(book_ids, VALUES_PER_QUERY, strict=False)
        for book_id, number in session.exec(
            typed.where(col(Sighting.book_id).in_(part)).order_by(col(Sighting.batch_id))
        )
    }

"""A book's marks in the order in which they came into it, as far as their dates and kinds tell."""

from dataclasses import dataclass

from sqlmodel import Session

from ...core.results.stamps import MarkKind, StampInBook, history_order, years_of_use
from ...core.settings import Settings
from .impressions import stamps_of
from .search import search_key


@dataclass(frozen=True)
class MarkInBook:
    mark_id: int
    label: str
    owner: str | None
    kind: MarkKind | None
    used_from: int | None
    used_until: int | None
    in_use: str  # those years in words
    own_library: bool
    confirmed: bool  # by a person, on at least one page
    pages: list[int]


def is_own(settings: Settings, stamp: StampInBook) -> bool:
    """Whether the mark is one of the library that holds the book."""
    library = settings.delivery
    names = {search_key(name) for name in (library.institution, library.isil, *settings.stamps.own_names) if name}
    return any(search_key(name) in names for name in (stamp.owner, stamp.authority) if name)


def book_history(session: Session, settings: Settings, batch_id: int) -> list[MarkInBook]:
    found: dict[tuple[int, str], list[tuple[StampInBook, int | None]]] = {}
    for placed in stamps_of(session, batch_id):
        if placed.mark:
            found.setdefault((placed.mark.id, placed.mark.label), []).append((placed.result, placed.page.number))
    marks = []
    for (mark_id, label), its_own in found.items():
        first, pages = its_own[0][0], sorted({page for _, page in its_own if page})
        confirmed, own = any(stamp.confirmed for stamp, _ in its_own), is_own(settings, first)
        years = first.used_from, first.used_until, years_of_use(first.used_from, first.used_until)
        marks.append(MarkInBook(mark_id, label, first.owner, first.kind, *years, own, confirmed, pages))
    return sorted(marks, key=history_order)

"""The places along which passes are made."""

from difflib import get_close_matches

from sqlalchemy import func
from sqlmodel import Session, select

from ...core.errors import NotFound
from ..tables import Batch
from .tables import Book, Sighting


def location_of(batch: Batch) -> str:
    return batch.facts.location or batch.name


def newest_pass(session: Session, location: str) -> int:
    """An empty list for a mistyped location would say that all is well there, so that is refused."""
    if newest := session.exec(select(func.max(Sighting.batch_id)).where(Sighting.location == location)).one():
        return newest
    known = {name.casefold(): name for name in session.exec(select(Book.location).distinct())}
    near = "".join(f" Did you mean {known[name]}?" for name in get_close_matches(location.casefold(), known, 1))
    raise NotFound(f"No pass has been made along the location {location}.{near}")

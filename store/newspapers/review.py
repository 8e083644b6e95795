"""A person's word on a bundle. `seen` is the `version` of the bundle that they saw, or None not to check."""

import datetime as dt
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sqlmodel import Session

from ...core.errors import BadInput, Conflict
from .. import progress
from ..decisions import decide
from ..undoing import undo_on
from .bundles import Bundle, bundle_of
from .corrections import KIND, Corrections, corrections_of

LONGEST_NUMBER = 40  # characters


@dataclass(frozen=True)
class SplitChanges:
    """Pages go by number. What is None, or not in a mapping, stays as it is."""

    fronts: Collection[int] | None = None
    left_out: Collection[int] | None = None  # of deliveries
    supplements: Collection[int] | None = None  # the page on which each begins
    dates: Mapping[int, str | None] = field(default_factory=dict)  # by front; empty says that it has none
    numbers: Mapping[int, str | None] = field(default_factory=dict)
    contents: str | None = None  # those of the bundle that was shown, so that a page which came since is noticed


UNCHANGED = SplitChanges()


def accept(session: Session, batch_id: int, changes: SplitChanges = UNCHANGED, *, who: str, seen: int | None) -> Bundle:
    """Confirm the split with these changes. This releases the bundle, and later bundles of its title learn from it."""
    progress.lock(session, batch_id)
    bundle, said = bundle_of(session, batch_id), corrections_of(session, batch_id)[0]
    if changes.contents not in (None, bundle.contents):
        raise Conflict("The bundle's pages have changed since it was opened. Reload to see them, then decide again.")
    fronts = _ids(bundle, bundle.split.fronts if changes.fronts is None else changes.fronts)
    left_out = said.left_out - fronts if changes.left_out is None else _ids(bundle, changes.left_out)
    supplements = said.supplements if changes.supplements is None else _ids(bundle, changes.supplements)
    dates = {_id(bundle, page): _checked_date(date) for page, date in changes.dates.items()}
    numbers = {_id(bundle, page): _checked_number(number) for page, number in changes.numbers.items()}
    if not fronts:
        raise BadInput("A bundle needs at least one front. Mark the page on which its first issue begins.")
    if fronts & left_out:
        raise BadInput("A front cannot be left out. Make it an inner page first.")
    if (dates.keys() | numbers.keys()) - fronts:
        raise BadInput("Only a front carries a date or a number. Make the page a front first.")
    accepted = Corrections(
        fronts=fronts,
        settled=frozenset(bundle.page_ids),
        left_out=left_out,
        supplements=supplements,
        dates=said.dates | dates,
        numbers=said.numbers | numbers,
        accepted=bundle.contents,
    )
    decide(session, KIND, str(batch_id), accepted.model_dump(), who=who, seen=seen, batch_id=batch_id)
    return bundle_of(session, batch_id)


def undo(session: Session, batch_id: int, *, who: str, seen: int | None) -> Bundle:
    """Take back the acceptance that stands, if it is this person's."""
    undo_on(session, KIND, str(batch_id), who=who, seen=seen)
    return bundle_of(session, batch_id)


def _id(bundle: Bundle, page: int) -> int:
    if not 1 <= page <= len(bundle.page_ids):
        raise BadInput(f"There is no page {page}: the bundle has {len(bundle.page_ids)}.")
    return bundle.page_ids[page - 1]


def _ids(bundle: Bundle, pages: Collection[int]) -> frozenset[int]:
    return frozenset(_id(bundle, page) for page in pages)


def _checked_number(text: str | None) -> str | None:
    number = " ".join((text or "").split())
    if len(number) > LONGEST_NUMBER or not number.isprintable():
        raise BadInput(f"An issue's number is plain text of at most {LONGEST_NUMBER} characters.")
    return number or None


def _checked_date(text: str | None) -> str | None:
    if not (text := (text or "").strip()):
        return None
    problem = BadInput(f"{text[:20]!r} is not a date. Write it as 1946-09-02, or as 1946-09 or 1946.")
    if not re.fullmatch(r"\d{4}(-\d\d){0,2}", text, re.ASCII):
        raise problem
    try:
        dt.date.fromisoformat(f"{text}-01-01"[:10])
    except ValueError as error:
        raise problem from error
    return text

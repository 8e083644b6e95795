"""What a person can decide about a bundle. Each function returns the bundle as it then stands.

Pages are given by id. `seen` is the `version` of the bundle that the person was looking at, or None not to check.
"""

import datetime as dt
import re
from typing import Any

from sqlmodel import Session

from ...core.errors import BadInput, Conflict, NotFound
from .. import progress
from ..decisions import decide, history
from .bundles import Bundle, bundle_of, proposed, settle
from .corrections import KIND, Corrections, corrections_of

LONGEST_NUMBER = 40  # characters


def set_front(session: Session, batch_id: int, page_id: int, front: bool, *, who: str, seen: int | None) -> Bundle:
    """Make a page a front, or not. The other fronts stay as shown, and the bundle is held until it is accepted."""
    bundle, said = _open(session, batch_id, page_id)
    fronts = _front_ids(bundle) | {page_id} if front else _front_ids(bundle) - {page_id}
    if not fronts:
        raise BadInput("A bundle needs at least one front. Mark the right page first.")
    left_out = said.left_out - fronts
    return _record(session, bundle, said, who, seen, **_pinned(bundle, fronts), left_out=left_out, accepted=None)


def accept(session: Session, batch_id: int, *, who: str, seen: int | None) -> Bundle:
    """Confirm the split as shown. This releases the bundle, and later bundles of the title learn from it."""
    bundle, said = _open(session, batch_id)
    row = proposed(session, batch_id)
    return _record(
        session, bundle, said, who, seen, **_pinned(bundle, _front_ids(bundle)), accepted=row and row.contents
    )


def set_date(session: Session, batch_id: int, page_id: int, date: str | None, *, who: str, seen: int | None) -> Bundle:
    """Date the issue with this front. Empty says that it has no date."""
    bundle, said = _open(session, batch_id, page_id, is_front=True)
    return _record(session, bundle, said, who, seen, dates=said.dates | {page_id: _checked_date(date)})


def set_number(
    session: Session, batch_id: int, page_id: int, number: str | None, *, who: str, seen: int | None
) -> Bundle:
    bundle, said = _open(session, batch_id, page_id, is_front=True)
    number = " ".join((number or "").split())
    if len(number) > LONGEST_NUMBER or not number.isprintable():
        raise BadInput(f"An issue's number is plain text of at most {LONGEST_NUMBER} characters.")
    return _record(session, bundle, said, who, seen, numbers=said.numbers | {page_id: number or None})


def set_supplement(
    session: Session, batch_id: int, page_id: int, begins: bool, *, who: str, seen: int | None
) -> Bundle:
    """Say whether a supplement begins on this page. It stays with its issue."""
    bundle, said = _open(session, batch_id, page_id, is_front=False if begins else None)
    return _record(session, bundle, said, who, seen, supplements=said.supplements | {page_id: begins})


def leave_out(session: Session, batch_id: int, page_id: int, out: bool, *, who: str, seen: int | None) -> Bundle:
    """Keep a page out of deliveries, or take it back in."""
    bundle, said = _open(session, batch_id, page_id, is_front=False if out else None)
    left_out = said.left_out | {page_id} if out else said.left_out - {page_id}
    return _record(session, bundle, said, who, seen, left_out=left_out)


def undo(session: Session, batch_id: int, *, who: str, seen: int | None) -> Bundle:
    """Take back the last decision that still stands."""
    bundle, said = _open(session, batch_id)
    if not bundle.can_undo:
        raise BadInput("There is nothing to undo on this bundle.")
    earlier = {decision.version: decision.value for decision in history(session, KIND, str(batch_id))}
    return _apply(session, batch_id, Corrections.model_validate(earlier.get(said.before, {})), who, seen)


def _open(
    session: Session, batch_id: int, page_id: int | None = None, is_front: bool | None = None
) -> tuple[Bundle, Corrections]:
    progress.lock(session, batch_id)
    bundle = bundle_of(session, batch_id)
    if page_id is not None and page_id not in bundle.page_ids:
        raise NotFound("That page is not in this bundle. Reload to see its pages.")
    if is_front and page_id not in _front_ids(bundle):
        raise Conflict("That page is not a front. Make it one first.")
    if is_front is False and page_id in _front_ids(bundle):
        raise Conflict("That page is a front. Make it an inner page first.")
    return bundle, corrections_of(session, batch_id)[0]


def _front_ids(bundle: Bundle) -> frozenset[int]:
    return frozenset(bundle.page_ids[front - 1] for front in bundle.split.fronts)


def _pinned(bundle: Bundle, fronts: frozenset[int]) -> dict[str, Any]:
    return {"fronts": fronts, "settled": frozenset(bundle.page_ids)}


def _record(session: Session, bundle: Bundle, said: Corrections, who: str, seen: int | None, **changes: Any) -> Bundle:
    return _apply(session, bundle.batch_id, said.model_copy(update={**changes, "before": bundle.version}), who, seen)


def _apply(session: Session, batch_id: int, said: Corrections, who: str, seen: int | None) -> Bundle:
    decide(session, KIND, str(batch_id), said.model_dump(), who=who, seen=seen, batch_id=batch_id)
    progress.forget(session, progress.lock(session, batch_id), "date")
    if row := proposed(session, batch_id):
        settle(session, row)
    return bundle_of(session, batch_id)


def _checked_date(text: str | None) -> str | None:
    if not (text := (text or "").strip()):
        return None
    try:
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", text, re.ASCII):
            dt.date.fromisoformat(f"{text}-01-01"[:10])
            return text
    except ValueError:
        pass
    raise BadInput(f"{text[:20]!r} is not a date. Write it as 1946-09-02, or as 1946-09 or 1946.")

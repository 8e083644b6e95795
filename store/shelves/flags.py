"""Flags on books that need a new label: raised and closed by passes, and closed by people."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from ...core.errors import Conflict, NotFound
from ...core.folders import natural_key
from .. import decisions
from ..delivery.events import announce
from ..tables import Batch, now
from .evidence import Observation, needs_new_label, reasons_for_new_label
from .locations import newest_pass
from .tables import Book, Flag, FlagState, Sighting

KIND = "flag"


@dataclass(frozen=True)
class Replacement:
    """A line of the replacement list."""

    flag: Flag
    sighting: Sighting  # the book's newest

    @property
    def reason(self) -> str:
        return ", ".join(self.flag.reasons)

    @property
    def label_text(self) -> str | None:
        """What to print on the new label. Neither a reading, however sure, nor a doubtful match is printed."""
        return self.sighting.call_number if self.sighting.sure and self.sighting.source != "reading" else None


def settle(session: Session, flag: Flag | None, observations: Sequence[Observation]) -> None:
    """Raise, update or close a flag, given a book's last flag and its sightings, oldest first."""
    is_open = flag is not None and flag.state == FlagState.OPEN
    weighed = _since_replacement(session, flag, observations)
    cause = reasons_for_new_label(weighed) if needs_new_label(weighed, is_open) else None
    if flag and is_open:
        if cause:
            flag.reasons, flag.batch_id = cause.reasons, cause.batch_id
        else:
            renewed = weighed and weighed[-1].fresh and weighed[-1].batch_id > flag.batch_id
            flag.state, flag.closed_at = FlagState.RENEWED if renewed else FlagState.WITHDRAWN, now()
        if observations:
            newest = session.get_one(Sighting, observations[-1].id)
            flag.location, flag.walk = newest.location, newest.walk
    elif cause and not (flag and flag.state == FlagState.DISMISSED and _is_dismissed(flag, cause, weighed)):
        _raise(session, session.get_one(Sighting, observations[-1].id), cause)


def _since_replacement(session: Session, flag: Flag | None, observations: Sequence[Observation]) -> list[Observation]:
    """Passes that arrived before a person replaced the label show the old one."""
    if not (flag and flag.state == FlagState.REPLACED and flag.closed_at):
        return list(observations)
    return [each for each in observations if session.get_one(Batch, each.batch_id).created_at > flag.closed_at]


def _is_dismissed(flag: Flag, cause: Observation, observations: Sequence[Observation]) -> bool:
    """Another reason must be seen in two passes running, or any flicker would undo what a person said."""
    later = [set(each.reasons) for each in observations if each.batch_id > flag.batch_id][-2:]
    return len(later) < 2 or not (later[0] & later[1] & set(cause.reasons)) - set(flag.reasons)


def _raise(session: Session, sighting: Sighting, cause: Observation) -> None:
    flag = Flag(
        **sighting.model_dump(include={"book_id", "location", "walk"}), batch_id=cause.batch_id, reasons=cause.reasons
    )
    session.add(flag)
    session.flush()
    details = sighting.model_dump(include={"label_id", "location"}) | {"age": cause.age, "reasons": cause.reasons}
    batch = session.get_one(Batch, sighting.batch_id)
    announce(session, "label_flagged", batch, flag_id=flag.id, text=sighting.call_number, **details)


def last_flags(session: Session, book_ids: Sequence[int]) -> dict[int, Flag]:
    """By book. They are locked, so that a pass and a person take turns."""
    query = select(Flag).where(col(Flag.book_id).in_(book_ids)).order_by(col(Flag.id)).with_for_update()
    return {flag.book_id: flag for flag in session.exec(query.execution_options(populate_existing=True))}


def mark_replaced(session: Session, flag_id: int, *, who: str, seen: int | None = None) -> Flag:
    """It is raised again only if a pass that arrives afterwards still sees a bad label."""
    return _decide(session, flag_id, FlagState.REPLACED, who, seen)


def dismiss(session: Session, flag_id: int, *, who: str, seen: int | None = None) -> Flag:
    """It is raised again only for another reason."""
    return _decide(session, flag_id, FlagState.DISMISSED, who, seen)


def reopen(session: Session, flag_id: int, *, who: str, seen: int | None = None) -> Flag:
    """Take back `mark_replaced` or `dismiss`."""
    return _decide(session, flag_id, FlagState.OPEN, who, seen)


def _decide(session: Session, flag_id: int, state: FlagState, who: str, seen: int | None) -> Flag:
    if (flag := session.get(Flag, flag_id)) is None:
        raise NotFound(f"There is no flag {flag_id}. `folioline export replacements` lists the open ones.")
    decisions.decide(session, KIND, str(flag.id), {"state": state}, who=who, seen=seen)
    return flag


def apply_decision(session: Session, change: decisions.DecisionChange) -> None:
    flag, said = session.get_one(Flag, int(change.subject)), change.standing
    is_last = flag is last_flags(session, [flag.book_id])[flag.book_id]
    if not is_last or flag.state in (FlagState.RENEWED, FlagState.WITHDRAWN):
        raise Conflict(f"Flag {flag.id} has been settled by a pass since. Reload the list.")
    flag.state, flag.version = (FlagState(said.value["state"]), said.version) if said else (FlagState.OPEN, 0)
    flag.closed_at, flag.closed_by = (said.at, said.who) if said and flag.state != FlagState.OPEN else (None, None)


def open_flags_by_location(session: Session) -> dict[str, int]:
    """In walking order."""
    counts = select(Flag.location, func.count()).where(Flag.state == FlagState.OPEN).group_by(Flag.location)
    return dict(sorted(session.exec(counts).all(), key=lambda row: natural_key(row[0])))


def replacement_list(
    session: Session,
    *,
    location: str | None = None,
    batch_ids: list[int] | None = None,
    state: FlagState = FlagState.OPEN,
    after: int | None = None,
    most: int | None = None,
    closed_since: dt.datetime | None = None,
) -> list[Replacement]:
    """In walking order. For the next page, pass the last flag's id as `after`."""
    query = select(Flag, Sighting).join(Book, col(Book.id) == Flag.book_id)
    query = query.join(Sighting, col(Sighting.id) == Book.sighting_id)
    wanted = col(Flag.state) == state
    if closed_since:
        by_people = col(Flag.state).in_([FlagState.REPLACED, FlagState.DISMISSED])
        wanted |= by_people & (col(Flag.closed_at) >= closed_since.astimezone(dt.UTC))
    query = query.where(wanted)
    if location is not None:
        newest_pass(session, location)
        query = query.where(Flag.location == location)
    if batch_ids is not None:
        query = query.where(
            col(Flag.book_id).in_(select(Sighting.book_id).where(col(Sighting.batch_id).in_(batch_ids)))
        )
    if after and (last := session.get(Flag, after)):
        query = query.where(Flag.walk > last.walk)
    return [Replacement(*row) for row in session.exec(query.order_by(col(Flag.walk)).limit(most))]

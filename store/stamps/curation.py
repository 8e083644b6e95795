"""What a curator changes in the catalogue. Each function is one act, made of decisions, so it can be undone whole."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlmodel import Session

from ...core.errors import BadInput, Conflict, NotFound
from .. import undoing
from ..decisions import decide
from . import catalogue, decisions, impressions
from .catalogue_changes import MARK_KIND, PICTURE_KIND
from .tables import Mark, Reference, State


def describe_mark(
    session: Session, which: int | str, changes: Mapping[str, Any], *, who: str, seen: int | None = None
) -> Mark:
    """Change any of a mark's label, owner, authority, kind, used_from, used_until and notes. None clears one."""
    mark = catalogue.find_mark(session, which)
    old = catalogue.description_of(session, mark)
    new = {name: value for name, value in catalogue.checked(old | dict(changes)).items() if value != old[name]}
    if "owner" in new and "authority" not in new:  # it was the former owner's
        new["authority"] = catalogue.authority_of(session, new["owner"])
    # Even if nothing changes, or an undo that follows would take back an earlier decision.
    _change(session, mark, new or {"label": mark.label}, who, seen)
    return mark


def merge_marks(session: Session, which: int | str, into: int | str, *, who: str) -> Mark:
    """They are one stamp. The second takes the first one's pictures and books, and what only the first said."""
    gone, kept = catalogue.find_mark(session, which), catalogue.find_mark(session, into)
    if gone.id == kept.id:
        raise BadInput("A stamp cannot be merged with itself. Name the other one.")
    theirs, own = catalogue.description_of(session, gone), catalogue.description_of(session, kept)
    if theirs["owner"] and own["owner"] and theirs["owner"] != own["owner"]:
        raise Conflict(
            f"{gone.label!r} belongs to {theirs['owner']} and {kept.label!r} to {own['owner']}. "
            "Give them one owner first."
        )
    merged = {name: own[name] or theirs[name] for name in own} | {
        "notes": "\n".join(dict.fromkeys(filter(None, (own["notes"], theirs["notes"])))),
        "details": theirs["details"] | own["details"],
    }
    if own["used_from"] or own["used_until"]:
        merged |= {"used_from": own["used_from"], "used_until": own["used_until"]}
    _change(session, kept, {name: value for name, value in merged.items() if value != own[name]}, who)
    _move(session, gone, kept, None, who)
    _drop(session, gone, who)
    return kept


def split_mark(session: Session, which: int | str, pictures: Collection[int], label: str, *, who: str) -> Mark:
    """These reference pictures are of another stamp, which starts with the same owner and kind."""
    mark = catalogue.find_mark(session, which)
    chosen = _pictures(session, mark, pictures)
    if not 0 < len(chosen) < catalogue.reference_count(session, mark.id):
        raise BadInput("Choose at least one picture for the new stamp, and leave at least one with the old.")
    catalogue.refuse_taken(session, label)
    new = catalogue.put_mark(session, label, None, {})
    shared = catalogue.description_of(session, mark)
    described = catalogue.description_of(session, new) | {name: shared[name] for name in ("owner", "authority", "kind")}
    decide(session, MARK_KIND, str(new.id), described, who=who, before={"gone": True})
    _move(session, mark, new, {reference.source for reference in chosen}, who)
    return new


def remove_pictures(session: Session, which: int | str, pictures: Collection[int], *, who: str) -> None:
    """They are bad references. An impression that one was made from stays confirmed."""
    mark = catalogue.find_mark(session, which)
    if not (chosen := _pictures(session, mark, pictures)):
        raise BadInput("Choose at least one picture.")
    for reference in chosen:
        _set_picture(session, mark.id, reference.source, None, reference.crop, who)


def remove_mark(session: Session, which: int | str, *, who: str) -> None:
    mark = catalogue.find_mark(session, which)
    catalogue.refuse_if_confirmed(session, mark)
    for reference in catalogue.references_of(session, mark.id):
        _set_picture(session, mark.id, reference.source, None, reference.crop, who)
    _drop(session, mark, who)


def rename_owner(session: Session, which: int | str, name: str, *, who: str, merge: bool = False) -> int:
    """With `merge`, the name is another owner's, who takes all the marks. Returns the id that they then have."""
    owner, name = catalogue.find_owner(session, which), catalogue.tidied(name, "owner's name")
    if merge:
        catalogue.find_owner(session, name)
    elif name != owner.name and catalogue.marks_of(session, name):
        raise Conflict(f"The catalogue has an owner named {name!r}. Merge the two, or choose another name.")
    authority = catalogue.authority_of(session, name)
    for mark in catalogue.marks_of(session, owner.name):
        _change(session, mark, {"owner": name} | ({"authority": authority} if authority else {}), who)
    return catalogue.find_owner(session, name).id


def undo_last(session: Session, *, who: str) -> None:
    last = undoing.last_decision(session, who)
    if last and last.kind not in decisions.KINDS:
        raise Conflict("You have decided something else since. Undo that first.")
    undoing.undo(session, who=who)


def _pictures(session: Session, mark: Mark, ids: Collection[int]) -> list[Reference]:
    chosen = [reference for reference in catalogue.references_of(session, mark.id) if reference.id in ids]
    if missing := set(ids) - {reference.id for reference in chosen}:
        raise NotFound(f"{mark.label!r} has no picture {min(missing)}. `folioline stamps show` lists its pictures.")
    return chosen


def _change(session: Session, mark: Mark, new: dict[str, Any], who: str, seen: int | None = None) -> None:
    if new:
        old = catalogue.description_of(session, mark)
        decide(session, MARK_KIND, str(mark.id), new, who=who, seen=seen, before={name: old[name] for name in new})


def _drop(session: Session, mark: Mark, who: str) -> None:
    decide(session, MARK_KIND, str(mark.id), {"gone": True}, who=who, before=catalogue.description_of(session, mark))


def _move(session: Session, old: Mark, new: Mark, sources: set[str] | None, who: str) -> None:
    """The pictures with these sources, or all, and the confirmations that they were made from."""
    confirmed = impressions.list_impressions(session, state=State.CONFIRMED, mark_id=old.id, most=None)
    ids = [one.impression.id for one in confirmed if sources is None or one.impression.subject in sources]
    by_subject = {impression.subject: impression for impression in decisions.locked(session, ids)}
    for source, crop in [(reference.source, reference.crop) for reference in catalogue.references_of(session, old.id)]:
        if source not in by_subject and (sources is None or source in sources):
            if source not in {reference.source for reference in catalogue.references_of(session, new.id)}:
                _set_picture(session, new.id, source, crop, None, who)
            _set_picture(session, old.id, source, None, crop, who)
    for impression in by_subject.values():
        decisions.settle(session, impression, State.CONFIRMED, mark_id=new.id, who=who, seen=None)


def _set_picture(session: Session, mark_id: int, source: str, crop: str | None, former: str | None, who: str) -> None:
    decide(session, PICTURE_KIND, f"{mark_id}/{source}", {"crop": crop}, who=who, before={"crop": former})

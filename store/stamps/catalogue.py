"""Owners, their marks and the marks' reference images."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, update
from sqlmodel import Session, col, func, or_, select

from ...core.errors import BadInput, Conflict, NotFound
from ...core.results.stamps import MarkKind
from .. import counters
from ..database import upsert
from ..tables import Decision
from .search import contains, search_key
from .tables import PICTURE_COLUMNS, Impression, Mark, Owner, Reference, StampPicture, State

CATALOGUE = "stamp catalogue"  # the subject of its revision
LONGEST_NAME = 500  # characters; PostgreSQL cannot index much more
LONGEST_NOTES = 10_000  # characters
AS_GIVEN = " (as given)"  # ends the heading of a further column that is named like one of the description's
LAST_YEAR = 2999
OWN_COLUMNS = ("label", "kind", "used_from", "used_until", "notes")  # of a description
DESCRIPTION = {*OWN_COLUMNS, "owner", "authority", "details"}


@dataclass(frozen=True)
class CatalogueEntry:
    """A mark as a list shows it."""

    id: int
    label: str
    owner_id: int | None
    owner: str | None
    details: dict[str, str]
    kind: MarkKind | None
    used_from: int | None
    used_until: int | None
    notes: str
    crop: str | None  # its first reference image
    reference_id: int | None
    references: int
    books: int


def tidied(name: str, what: str) -> str:
    """A label or an owner's name as it is kept."""
    name = " ".join(unicodedata.normalize("NFC", name).replace("\0", " ").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise BadInput(f"The {what} must have between 1 and {LONGEST_NAME} characters.")
    return name


def mark_labelled(session: Session, label: str) -> Mark | None:
    return session.exec(select(Mark).where(Mark.label == tidied(label, "label"))).first()


def find_mark(session: Session, which: int | str) -> Mark:
    """By id or by label."""
    mark = session.get(Mark, which) if isinstance(which, int) else mark_labelled(session, which)
    if not mark:
        raise NotFound(f"The catalogue has no stamp {which!r}. `folioline stamps list` shows what it has.")
    return mark


def refuse_taken(session: Session, label: str) -> None:
    if mark_labelled(session, label):
        raise Conflict(f"The catalogue has a stamp labelled {label!r}. Use that one, or choose another label.")


def refuse_if_confirmed(session: Session, mark: Mark) -> None:
    confirmed = select(Impression.id).where(Impression.mark_id == mark.id, Impression.state == State.CONFIRMED)
    if session.exec(confirmed.limit(1)).first():
        raise Conflict(f"People have confirmed {mark.label!r} in books. Reopen those impressions first.")


def find_owner(session: Session, which: int | str) -> Owner:
    """By id or by name. An owner without marks is not in the catalogue."""
    wanted = Owner.id == which if isinstance(which, int) else Owner.name == tidied(which, "owner's name")
    if not (owner := session.exec(select(Owner).join(Mark).where(wanted).limit(1)).first()):
        raise NotFound(f"The catalogue has no owner {which!r}. `folioline stamps list` shows what it has.")
    return owner


def marks_of(session: Session, owner: str | None) -> list[Mark]:
    return list(session.exec(select(Mark).join(Owner).where(Owner.name == owner).order_by(col(Mark.id))))


def authority_of(session: Session, owner: str | None) -> str | None:
    """As the owner's marks give it, if they agree."""
    given = {mark.details.get("authority") for mark in marks_of(session, owner)} - {None}
    return given.pop() if len(given) == 1 else None


def put_mark(session: Session, label: str, owner: str | None, details: Mapping[str, str]) -> Mark:
    """The mark with this label, made if need be. An owner or detail that is given replaces the one it had."""
    label = tidied(label, "label")
    if not (mark := mark_labelled(session, label)):
        blank = Mark(label=label, search_key=search_key(label)).model_dump(exclude={"id"})
        session.exec(upsert(session, Mark).values(blank).on_conflict_do_nothing())
        mark = find_mark(session, label)
    if owner and owner.strip():
        mark.owner_id = _owner_id(session, tidied(owner, "owner's name"))
    mark.details = {**mark.details, **details}
    return mark


def _owner_id(session: Session, name: str) -> int:
    named = select(Owner.id).where(Owner.name == name)
    if not session.exec(named).first():
        session.exec(upsert(session, Owner).values(name=name, search_key=search_key(name)).on_conflict_do_nothing())
    return session.exec(named).one()


def description_of(session: Session, mark: Mark) -> dict[str, Any]:
    """All that people say about a mark, under the names in DESCRIPTION."""
    details = dict(mark.details)
    return {
        "owner": session.get_one(Owner, mark.owner_id).name if mark.owner_id else None,
        "authority": details.pop("authority", None),
        "details": details,
        **{name: getattr(mark, name) for name in OWN_COLUMNS},
    }


def checked(description: Mapping[str, Any]) -> dict[str, Any]:
    """A whole description as it is kept."""
    first, last, notes = description["used_from"], description["used_until"], description["notes"] or ""
    if any(year is not None and not 0 < year <= LAST_YEAR for year in (first, last)):
        raise BadInput(f"A year of use must be between 1 and {LAST_YEAR}.")
    if first and last and first > last:
        raise BadInput(f"A stamp cannot be in use from {first} until {last}. Correct one of the years.")
    if len(notes) > LONGEST_NOTES:
        raise BadInput(f"The notes must have at most {LONGEST_NOTES:,} characters.")
    names = {name: (description[name] or "").strip() for name in ("owner", "authority")}
    return {
        **description,
        **{name: tidied(text, name) if text else None for name, text in names.items()},
        "label": tidied(description["label"] or "", "label"),
        "notes": notes.replace("\0", "").strip(),
    }


def describe(session: Session, mark: Mark, changes: Mapping[str, Any]) -> None:
    """Put parts of a checked description into the mark."""
    new = description_of(session, mark) | dict(changes)
    if new["label"] != mark.label:
        refuse_taken(session, new["label"])
    mark.owner_id = _owner_id(session, new["owner"]) if new["owner"] else None
    mark.details = new["details"] | ({"authority": new["authority"]} if new["authority"] else {})
    mark.sqlmodel_update({name: new[name] for name in OWN_COLUMNS} | {"search_key": search_key(new["label"])})
    session.flush()


def restore_mark(session: Session, mark_id: int, description: Mapping[str, Any]) -> None:
    """Bring a mark back under its id, which decisions and candidates know it by."""
    refuse_taken(session, description["label"])
    session.add(mark := Mark(id=mark_id, label=description["label"]))
    describe(session, mark, description)


def add_reference(session: Session, mark_id: int, source: str, picture: StampPicture, *, seeks: bool = False) -> bool:
    """False if the mark had that image already."""
    values = {name: getattr(picture, name) for name in PICTURE_COLUMNS}
    values["seeks_lookalikes"] = seeks
    insert = upsert(session, Reference).values(mark_id=mark_id, source=source, **values).on_conflict_do_nothing()
    added = session.exec(insert.returning(col(Reference.id))).first() is not None
    if added:
        counters.revise(session, CATALOGUE)
    return added


def seeking_references(session: Session) -> list[Reference]:
    """Those from decisions, whose look-alikes in other books have not been queued for matching yet."""
    return list(session.exec(select(Reference).where(col(Reference.seeks_lookalikes))))


def end_seeking(session: Session, ids: Iterable[int]) -> None:
    session.exec(update(Reference).where(col(Reference.id).in_(list(ids))).values(seeks_lookalikes=False))


def reference_count(session: Session, mark_id: int) -> int:
    return session.exec(select(func.count()).where(Reference.mark_id == mark_id)).one()


def withdraw_reference(session: Session, source: str, mark_id: int | None = None) -> list[int]:
    """Take out the references with this source, of one mark or of all, and return their marks."""
    gone = delete(Reference).where(col(Reference.source) == source).returning(col(Reference.mark_id))
    gone = gone.where(col(Reference.mark_id) == mark_id) if mark_id else gone
    marks = list(session.exec(gone).scalars())
    if marks:
        counters.revise(session, CATALOGUE)
    return marks


def withdraw_orphans(session: Session, batch_id: int) -> list[int]:
    """Take out references whose impression has left this book, unless one is its mark's last. Returns their marks."""
    shown = select(Impression.subject).where(Impression.batch_id == batch_id)
    confirmed = select(Decision.subject).where(Decision.batch_id == batch_id)
    orphans = select(Reference).where(col(Reference.source).in_(confirmed), col(Reference.source).not_in(shown))
    marks = []
    for source, mark_id in [(orphan.source, orphan.mark_id) for orphan in session.exec(orphans)]:
        if reference_count(session, mark_id) > 1:
            marks += withdraw_reference(session, source, mark_id)
    return marks


def drop_mark(session: Session, mark_id: int) -> None:
    """Delete a mark that no person has confirmed on a page. What was accepted as it waits to be matched again."""
    accepted = update(Impression).where(col(Impression.mark_id) == mark_id)
    session.exec(accepted.values(mark_id=None, state=State.PENDING))
    session.exec(delete(Mark).where(col(Mark.id) == mark_id))
    counters.revise(session, CATALOGUE)


def imported_sources(session: Session) -> set[tuple[str, str]]:
    """The label and source of every reference."""
    return set(session.exec(select(Mark.label, Reference.source).join(Reference)))


def crops_by_mark(session: Session) -> dict[int, list[str]]:
    crops: dict[int, list[str]] = {}
    for mark_id, crop in session.exec(select(Reference.mark_id, Reference.crop).order_by(col(Reference.id))):
        crops.setdefault(mark_id, []).append(crop)
    return crops


def embeddings(session: Session, version: str) -> Sequence[tuple[int, int, bytes]]:
    """Each reference's id, mark and embedding."""
    query = select(Reference.id, Reference.mark_id, Reference.embedding).where(Reference.version == version)
    return session.exec(query.order_by(col(Reference.id))).all()


def inks_and_crops(session: Session, table: type[StampPicture], ids: Iterable[int]) -> Sequence[tuple[int, bytes, str]]:
    return session.exec(select(table.id, table.ink, table.crop).where(col(table.id).in_(list(ids)))).all()


def labels(session: Session, mark_ids: Iterable[int]) -> dict[int, str]:
    return dict(session.exec(select(Mark.id, Mark.label).where(col(Mark.id).in_(list(mark_ids)))).all())


def pictures_of(session: Session, mark_ids: Iterable[int]) -> dict[int, tuple[str, str | None, dict[int, str]]]:
    """By mark: its label, its owner's name, and the crop of each reference by id."""
    query = select(Mark, Owner.name, Reference.id, Reference.crop).select_from(Mark).join(Reference).outerjoin(Owner)
    found: dict[int, tuple[str, str | None, dict[int, str]]] = {}
    for mark, owner, reference_id, crop in session.exec(query.where(col(Mark.id).in_(list(mark_ids)))):
        *_, crops = found.setdefault(mark.id, (mark.label, owner, {}))
        crops[reference_id] = crop
    return found


def outdated_references(session: Session, version: str, most: int) -> list[Reference]:
    other = or_(Reference.version < version, Reference.version > version)  # unlike !=, this uses the index
    return list(session.exec(select(Reference).where(other).limit(most)))


def renew(session: Session, table: type[StampPicture], row_id: int, picture: StampPicture) -> None:
    values = picture.model_dump(include={"ink", "embedding", "version"})
    session.exec(update(table).where(col(table.id) == row_id).values(values))


def references_of(session: Session, mark_id: int) -> list[Reference]:
    return list(session.exec(select(Reference).where(Reference.mark_id == mark_id).order_by(col(Reference.id))))


def list_owners(session: Session, *, text: str = "", after: str = "", most: int = 50) -> list[tuple[Owner, int]]:
    """Owners by name, with how many marks each has. For the next page, pass the last name as `after`."""
    marks = select(func.count()).where(Mark.owner_id == Owner.id).scalar_subquery()
    query = select(Owner, marks).where(Owner.name > after, marks > 0, contains(Owner.search_key, text))
    return list(session.exec(query.order_by(Owner.name).limit(most)))


def list_marks(
    session: Session,
    *,
    owner_id: int | None = None,
    mark_id: int | None = None,
    text: str = "",
    after: str = "",
    most: int | None = 50,
) -> list[CatalogueEntry]:
    """Marks by label, with `text` in their label or owner. For the next page, pass the last label as `after`."""

    def of_first_reference(column: Any) -> Any:
        return select(column).where(Reference.mark_id == Mark.id).order_by(col(Reference.id)).limit(1).scalar_subquery()

    references = select(func.count()).where(Reference.mark_id == Mark.id).scalar_subquery()
    books = select(func.count(col(Impression.batch_id).distinct())).where(Impression.mark_id == Mark.id)
    columns = (Mark.id, Mark.label, Mark.owner_id, Owner.name, Mark.details)
    described = (Mark.kind, Mark.used_from, Mark.used_until, Mark.notes)
    counted = (
        of_first_reference(Reference.crop),
        of_first_reference(Reference.id),
        references,
        books.scalar_subquery(),
    )
    query = select(*columns, *described, *counted)  # type: ignore[call-overload]
    query = query.outerjoin(Owner).where(Mark.label > after)
    if owner_id is not None:
        query = query.where(Mark.owner_id == owner_id)
    if mark_id is not None:
        query = query.where(Mark.id == mark_id)
    if text.strip():
        query = query.where(or_(contains(Mark.search_key, text), contains(Owner.search_key, text)))
    return [CatalogueEntry(*row) for row in session.exec(query.order_by(Mark.label).limit(most))]

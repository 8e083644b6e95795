"""Owners, their marks and the marks' reference images."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, update
from sqlmodel import Session, col, func, or_, select

from ...core.errors import BadInput, NotFound
from .. import counters
from ..database import upsert
from .tables import Impression, Mark, Owner, Reference, StampPicture, State

CATALOGUE = "stamp catalogue"  # the subject of its revision
LONGEST_NAME = 500  # characters; PostgreSQL cannot index much more


@dataclass(frozen=True)
class CatalogueEntry:
    """A mark as a list shows it."""

    id: int
    label: str
    owner_id: int | None
    owner: str | None
    details: dict[str, str]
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


def put_mark(session: Session, label: str, owner: str | None, details: Mapping[str, str]) -> Mark:
    """The mark with this label, made if need be. An owner or detail that is given replaces the one it had."""
    label = tidied(label, "label")
    if not (mark := mark_labelled(session, label)):
        session.exec(
            upsert(session, Mark).values(Mark(label=label).model_dump(exclude={"id"})).on_conflict_do_nothing()
        )
        mark = find_mark(session, label)
    if owner and owner.strip():
        name = tidied(owner, "owner's name")
        named = select(Owner.id).where(Owner.name == name)
        if not session.exec(named).first():
            session.exec(upsert(session, Owner).values(name=name).on_conflict_do_nothing())
        mark.owner_id = session.exec(named).one()
    mark.details = {**mark.details, **details}
    return mark


def add_reference(session: Session, mark_id: int, source: str, picture: StampPicture, *, seeks: bool = False) -> bool:
    """False if the mark had that image already."""
    values = {name: getattr(picture, name) for name in ("crop", "ink", "embedding", "version")}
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


def withdraw_reference(session: Session, source: str) -> list[int]:
    """Take out the references made from a confirmed impression, and return their marks."""
    gone = delete(Reference).where(col(Reference.source) == source).returning(col(Reference.mark_id))
    marks = list(session.exec(gone).scalars())
    if marks:
        counters.revise(session, CATALOGUE)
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


def embeddings(session: Session, version: str) -> Sequence[tuple[int, int, bytes]]:
    """Each reference's id, mark and embedding."""
    query = select(Reference.id, Reference.mark_id, Reference.embedding).where(Reference.version == version)
    return session.exec(query.order_by(col(Reference.id))).all()


def inks(session: Session, table: type[StampPicture], ids: Iterable[int]) -> dict[int, bytes]:
    return dict(session.exec(select(table.id, table.ink).where(col(table.id).in_(list(ids)))).all())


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


def list_owners(session: Session, *, after: str = "", most: int = 50) -> list[tuple[Owner, int]]:
    """Owners by name, with how many marks each has. For the next page, pass the last name as `after`."""
    marks = select(func.count()).where(Mark.owner_id == Owner.id).scalar_subquery()
    query = select(Owner, marks).where(Owner.name > after, marks > 0)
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
    counted = (
        of_first_reference(Reference.crop),
        of_first_reference(Reference.id),
        references,
        books.scalar_subquery(),
    )
    query = select(*columns, *counted).outerjoin(Owner).where(Mark.label > after)  # type: ignore[call-overload]
    if owner_id is not None:
        query = query.where(Mark.owner_id == owner_id)
    if mark_id is not None:
        query = query.where(Mark.id == mark_id)
    if text.strip():
        wanted = f"(?i){re.escape(tidied(text, 'search'))}"  # SQLite's LIKE knows the case of ASCII letters only
        query = query.where(or_(*(col(name).regexp_match(wanted) for name in (Mark.label, Owner.name))))
    return [CatalogueEntry(*row) for row in session.exec(query.order_by(Mark.label).limit(most))]

"""Named queries on batches and their pages."""

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select

from ..core.errors import NotFound
from ..core.folders import SUFFIXES, natural_key, shown
from .scans.decisions import in_decided_order
from .tables import UID_DIGITS, Batch, File, Job, JobState, Page


def find_batch(session: Session, name: str) -> Batch:
    """The newest batch of this `name` or `line/name`, or the one with the id in `#12`. A path's end will do."""
    given = shown(name).strip("/")
    line, _, name = given.partition("/") if "/" in given else ("", "", given)
    newest_first = select(Batch).order_by(col(Batch.id).desc())
    on_line = newest_first.where(Batch.line == line) if line else newest_first
    found = (
        session.exec(on_line.where(_is_named(name))).all()
        or session.exec(newest_first.where(_is_named(given))).all()
        or session.exec(newest_first.where(col(Batch.name).endswith(f"/{given}", autoescape=True))).all()
        or session.exec(on_line.where(col(Batch.name).endswith(f"/{name}", autoescape=True))).all()
    )
    if not found:
        raise NotFound(
            f"There is no batch named {name}{f' on {line}' if line else ''}. `folioline batches` lists them."
        )
    if len(paths := sorted({f"{batch.line}/{batch.name}" for batch in found if "/" in batch.name})) > 1:
        raise NotFound(f"Several batches are named {given}. Name one: {', '.join(paths)}.")
    if len(lines := sorted({batch.line for batch in found})) > 1:
        raise NotFound(f"{name} is on several lines. Name one: {', '.join(f'{line}/{name}' for line in lines)}.")
    return next((batch for batch in found if batch.name == name), found[0])


def _is_named(name: str) -> ColumnElement[bool]:
    names = [name, *(name + form for suffix in SUFFIXES for form in (suffix, suffix.upper()))]
    which: list[ColumnElement[bool]] = [col(Batch.name).in_(names)]
    if name.startswith("#") and name[1:].isdecimal():
        which.append(col(Batch.uid) == name[1:] if len(name) > UID_DIGITS else col(Batch.id) == int(name[1:10]))
    return or_(*which)


def list_batches(session: Session, *, before: int = 0, most: int = 50, **wanted: str | None) -> list[Batch]:
    """Newest first, from below the id `before`. `wanted` gives values for columns; an empty one asks for nothing."""
    query = select(Batch).filter_by(**{column: value for column, value in wanted.items() if value})
    query = query.where(Batch.id < before) if before else query
    return list(session.exec(query.order_by(col(Batch.id).desc()).limit(most)))


def stuck_batches(session: Session) -> list[int]:
    """The ids of batches with failed or waiting jobs."""
    return list(
        session.exec(select(Job.batch_id).where(col(Job.state).in_((JobState.FAILED, JobState.WAITING))).distinct())
    )


def files_of(session: Session, batch_id: int) -> list[File]:
    return list(session.exec(select(File).where(File.batch_id == batch_id)))


def pages_with_files(session: Session, batch_id: int) -> list[tuple[Page, File]]:
    """In page order, without the pages of damaged files."""
    rows = session.exec(select(Page, File).join(File).where(Page.batch_id == batch_id, ~col(File.damaged))).all()
    named = {
        row[0].id: row for row in sorted(rows, key=lambda row: (natural_key(row[1].name), row[1].id, row[0].index))
    }
    return [named[page_id] for page_id in in_decided_order(session, batch_id, list(named))]


def pages_of(session: Session, batch_id: int) -> list[Page]:
    """The pages that have been given a number, in order."""
    numbered = select(Page).where(Page.batch_id == batch_id, col(Page.number).is_not(None))
    return list(session.exec(numbered.order_by(col(Page.number))))

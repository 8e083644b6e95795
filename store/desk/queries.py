"""Pages and decisions as the desk lists them."""

from collections.abc import Iterable

from sqlmodel import Session, col, select

from ..tables import Batch, Decision, File, Page


def numbered_pages(session: Session, batch_id: int, *, after: int, most: int) -> list[Page]:
    query = select(Page).where(Page.batch_id == batch_id, col(Page.number) > after)
    return list(session.exec(query.order_by(col(Page.number)).limit(most)))


def neighbours(session: Session, page: Page) -> tuple[int | None, int | None]:
    """The ids of the pages before and after this one."""
    number = page.number or -1
    near = col(Page.number).in_((number - 1, number + 1))
    ids = dict(session.exec(select(Page.number, Page.id).where(Page.batch_id == page.batch_id, near)).all())
    return ids.get(number - 1), ids.get(number + 1)


def pages_by_id(session: Session, ids: Iterable[int]) -> dict[int, Page]:
    return {page.id: page for page in session.exec(select(Page).where(col(Page.id).in_(list(ids))))}


def was_taken_in(session: Session, line: str, batch: str, file: str, sha256: str) -> bool:
    """Whether the line has had these very bytes under this name, even if they have left the inbox since."""
    query = select(File.id).join(Batch).where(Batch.name == batch, Batch.line == line)
    return session.exec(query.where(File.name == file, File.sha256 == sha256).limit(1)).first() is not None


def latest_decisions(session: Session, batch_id: int | None, *, before: int, most: int) -> list[Decision]:
    query = select(Decision).where(Decision.batch_id == batch_id) if batch_id else select(Decision)
    query = query.where(Decision.id < before) if before else query
    return list(session.exec(query.order_by(col(Decision.id).desc()).limit(most)))

"""Storing and fetching what was read."""

from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import Text, cast
from sqlmodel import Session, col, delete, select

from ...core.results.text import Reading
from ..tables import Batch, Page
from .tables import PageText
from .terms import indexed, packed

_UNPARSED = cast(col(PageText.reading), Text)  # pydantic parses it in half the time that `json` and validating take


@cache
def _adapter() -> TypeAdapter[Reading]:
    return TypeAdapter(Reading)


def row_for(page: Page, reading: Reading) -> PageText:
    """Made apart from saving it, which keeps the transaction short."""
    words, (terms, spans) = [word for line in reading.lines for word in line.words], indexed(reading)
    return PageText(
        page_id=page.id,
        batch_id=page.batch_id,
        model=reading.engine,
        version=reading.version,
        confidence=reading.confidence,
        legible=reading.legible,
        terms=terms,
        words="\n".join(word.text for word in words),
        boxes=packed([number for word in words for number in word.box]),
        spans=spans,
        reading=_adapter().dump_python(reading),
    )


def save(session: Session, row: PageText) -> None:
    session.exec(delete(PageText).where(col(PageText.page_id) == row.page_id))
    session.add(row)


def reading_of(session: Session, page_id: int) -> Reading | None:
    stored = session.exec(select(_UNPARSED).where(PageText.page_id == page_id)).first()
    return None if stored is None else _adapter().validate_json(stored)


def batches_read(session: Session) -> list[Batch]:
    return list(session.exec(select(Batch).where(col(Batch.id).in_(select(PageText.batch_id)))))


def version_of(session: Session, page_id: int) -> str | None:
    return session.exec(select(PageText.version).where(PageText.page_id == page_id)).first()


def read_otherwise(session: Session, batch_id: int, model: str, version: str) -> dict[int, str]:
    """The versions, by page id, of a batch's readings that another engine or version made."""
    other = (col(PageText.model) != model) | (col(PageText.version) != version)
    other &= ~col(PageText.version).endswith(f"-after-{version}")  # this one tried it, and another did better
    return dict(
        session.exec(select(PageText.page_id, PageText.version).where(PageText.batch_id == batch_id, other)).all()
    )

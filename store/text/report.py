"""Stored text as commands, the API and metrics show it."""

from typing import Any

from sqlmodel import Session, col, false, func, select

from ..reports import Report
from ..tables import Batch
from .readings import readings_of
from .tables import PageText


def stored_pages(session: Session, batch: Batch) -> dict[int, dict[str, Any]]:
    return {page_id: reading.as_fields() for page_id, reading in readings_of(session, batch.id).items()}


def gauges(session: Session) -> dict[str, int]:
    illegible = select(func.count()).select_from(PageText).where(col(PageText.legible) == false())
    return {"pages_illegible": session.exec(illegible).one()}


REPORT = Report(gauges, of_pages=stored_pages)

"""Stored text as commands, the API and metrics show it."""

from typing import Any

from sqlmodel import Session, col, false, func, select

from ..reports import Report
from .readings import reading_of
from .tables import PageText


def stored_page(session: Session, page_id: int) -> dict[str, Any]:
    return reading.as_fields() if (reading := reading_of(session, page_id)) else {}


def gauges(session: Session) -> dict[str, int]:
    illegible = select(func.count()).select_from(PageText).where(col(PageText.legible) == false())
    return {"pages_illegible": session.exec(illegible).one()}


REPORT = Report(gauges, of_page=stored_page)

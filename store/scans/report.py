"""Stored verdicts for `show`, the API and the metrics."""

from typing import Any

from sqlmodel import Session, func, select

from ..reports import Report
from ..tables import Batch
from .looks import verdicts_of
from .tables import StoredScan


def stored(session: Session, batch: Batch) -> dict[int, dict[str, Any]]:
    return {page_id: {"scan": verdict.fields()} for page_id, verdict in verdicts_of(session, batch.id).items()}


def gauges(session: Session) -> dict[str, int]:
    held = select(func.count()).select_from(StoredScan).where(StoredScan.holds)
    return {"scans_awaiting_review": session.exec(held).one()}


REPORT = Report(gauges, of_pages=stored)

"""Stored stamps for `show`, the API and the metrics."""

from typing import Any

from sqlmodel import Session

from ..reports import Report
from ..tables import Batch
from .impressions import Placed, count_in, searched_pages, stamps_of
from .tables import AWAITING_REVIEW


def fields(stamp: Placed) -> dict[str, Any]:
    """As `stamps find` prints them, with what only a stored stamp has."""
    impression = stamp.impression
    return {
        "id": impression.id,
        "box": impression.box,
        "confidence": impression.confidence,
        "candidates": impression.candidates,
        "accepted": stamp.mark and stamp.mark.label,
        "verdict": impression.state,
        "owner": stamp.owner and stamp.owner.name,
        "group": impression.group_id,
    }


def stored_pages(session: Session, batch: Batch) -> dict[int, dict[str, Any]]:
    pages: dict[int, dict[str, Any]] = {page_id: {"stamps": []} for page_id in searched_pages(session, batch.id)}
    for stamp in stamps_of(session, batch.id):
        pages.setdefault(stamp.page.id, {"stamps": []})["stamps"].append(fields(stamp))
    return pages


def gauges(session: Session) -> dict[str, int]:
    return {"impressions_awaiting_review": count_in(session, *AWAITING_REVIEW)}


REPORT = Report(gauges, of_pages=stored_pages)

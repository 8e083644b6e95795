"""Stored stamps for `show`, the API and the metrics."""

from dataclasses import asdict
from typing import Any

from sqlmodel import Session

from ...core.results.stamps import StampInBook
from ..reports import Report
from ..tables import Batch
from .impressions import count_in, searched_pages, stamps_of
from .tables import AWAITING_REVIEW


def fields(stamp: StampInBook) -> dict[str, Any]:
    """As `stamps find` prints them, with what only a stored stamp has."""
    return {
        "id": stamp.id,
        "box": stamp.box,
        "confidence": stamp.confidence,
        "candidates": [asdict(candidate) for candidate in stamp.candidates],
        "accepted": stamp.label,
        "verdict": stamp.state,
        "owner": stamp.owner,
        "kind": stamp.kind,
        "group": stamp.group_id,
    }


def stored_pages(session: Session, batch: Batch) -> dict[int, dict[str, Any]]:
    pages: dict[int, dict[str, Any]] = {page_id: {"stamps": []} for page_id in searched_pages(session, batch.id)}
    for stamp in stamps_of(session, batch.id):
        pages.setdefault(stamp.page.id, {"stamps": []})["stamps"].append(fields(stamp.result))
    return pages


def gauges(session: Session) -> dict[str, int]:
    return {"impressions_awaiting_review": count_in(session, *AWAITING_REVIEW)}


REPORT = Report(gauges, of_pages=stored_pages)

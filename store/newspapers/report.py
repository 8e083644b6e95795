"""Stored splits for `show`, the API and the metrics."""

from dataclasses import asdict
from typing import Any

from sqlmodel import Session, func, select

from ..reports import Report
from ..tables import Batch
from .bundles import bundle_of, proposed
from .tables import BundleSplit


def stored(session: Session, batch: Batch) -> dict[str, Any]:
    if not proposed(session, batch.id):
        return {}
    bundle = bundle_of(session, batch.id)
    issues = [asdict(issue) for issue in bundle.issues]
    return {**bundle.split.fields(), "issues": issues, "left_out": list(bundle.left_out), "accepted": bundle.accepted}


def gauges(session: Session) -> dict[str, int]:
    held = select(func.count()).select_from(BundleSplit).where(BundleSplit.needs_review)
    return {"bundles_awaiting_review": session.exec(held).one()}


REPORT = Report(gauges, of_batch=stored)

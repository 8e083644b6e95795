"""Everything that is stored for a batch, gathered from the report of each feature."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from sqlmodel import Session

from ..core.steps import STEPS
from .batches import pages_with_files
from .delivery.deliveries import deliveries_of
from .status import problems
from .tables import Batch


@dataclass(frozen=True)
class Report:
    """What a feature shows of its stored results. Each has one, as `REPORT` in its `report` module."""

    gauges: Callable[[Session], dict[str, int]]
    of_batch: Callable[[Session, Batch], dict[str, Any]] = lambda *_: {}
    of_pages: Callable[[Session, Batch], dict[int, dict[str, Any]]] = lambda *_: {}  # by page id


def _reports(steps: Collection[str]) -> list[Report]:
    features = (step.report for step in STEPS.values() if step.report and step.name in steps)
    return [import_module(f".{feature}.report", __package__).REPORT for feature in features]


def gauges(session: Session) -> dict[str, int]:
    return {name: value for report in _reports(STEPS) for name, value in report.gauges(session).items()}


def batch_report(session: Session, batch: Batch) -> dict[str, Any]:
    """The fields of the one-shot commands: for the batch as a whole, and for each page under `results`."""
    pages = pages_with_files(session, batch.id)
    results = {page.id: {"page": n, "page_id": page.id, "file": file.name} for n, (page, file) in enumerate(pages, 1)}
    whole: dict[str, Any] = {}
    for report in _reports(batch.steps):
        whole |= report.of_batch(session, batch)
        for page_id, fields in report.of_pages(session, batch).items():
            results.get(page_id, {}).update(fields)
    return {
        **_joined(list(results.values())),
        **whole,
        "id": batch.id,
        "uid": batch.uid,
        "line": batch.line,
        "name": batch.name,
        "kind": batch.kind,
        "state": batch.state,
        "complete": batch.complete,
        "awaits": batch.awaits,
        "pages": len(pages),
        "deliveries": [
            delivery.model_dump(include={"name", "revision", "pages", "formats", "delivered_at"})
            for delivery in deliveries_of(session, batch.id)
        ],
        "problems": problems(session, batch.id),
        "results": list(results.values()),
    }


def _joined(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The pages' results run together, so that a batch reads like one input of a one-shot command."""
    joined: dict[str, Any] = {}
    if texts := [result["text"] for result in results if "text" in result]:
        joined["text"] = "\n\n".join(texts)
    for key in ("lines", "labels", "stamps"):
        if having := [result for result in results if key in result]:
            joined[key] = [{**item, "page": r["page"]} for r in having for item in r[key]]
    return joined

"""Everything that is stored for a batch, gathered from the report of each feature."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any

from pydantic_core import to_json
from sqlmodel import Session

from ..core.steps import STEPS
from .batches import pages_with_files
from .delivery.deliveries import deliveries_of
from .status import problems
from .store import Store
from .tables import Batch

type Fields = dict[str, Any]

BYTES_AT_ONCE = 1_000_000
SPOOLED_BYTES = 16_000_000  # past this, what waits for its place in the JSON goes to a temporary file


@dataclass(frozen=True)
class Report:
    """What a feature shows of its stored results. Each has one, as `REPORT` in its `report` module."""

    gauges: Callable[[Session], dict[str, int]]
    of_batch: Callable[[Session, Batch], dict[str, Any]] = lambda *_: {}
    of_pages: Callable[[Session, Batch], dict[int, dict[str, Any]]] = lambda *_: {}  # by page id
    of_page: Callable[[Session, int], Fields] = lambda *_: {}  # what is too large to load for a whole batch at once


def _reports(steps: Collection[str]) -> list[Report]:
    features = (step.report for step in STEPS.values() if step.report and step.name in steps)
    return [import_module(f".{feature}.report", __package__).REPORT for feature in features]


def gauges(session: Session) -> dict[str, int]:
    return {name: value for report in _reports(STEPS) for name, value in report.gauges(session).items()}


def batch_report(store: Store, batch: Batch) -> Fields:
    """The fields of the one-shot commands, for the batch as a whole. `results` yields one page's at a time."""
    with store.read() as session:
        summary = _summary(session, batch)
    return summary | {"results": _completed(store, batch, summary["results"])}


def as_json(store: Store, report: Fields) -> Iterator[bytes]:
    """In pieces. `text` and `lines` are the pages' run together, so that a batch reads like one input of `read`."""
    yield to_json({name: value for name, value in report.items() if name != "results"})[:-1] + b',"results":['
    with (
        SpooledTemporaryFile(SPOOLED_BYTES, dir=str(store.settings.home)) as texts,
        SpooledTemporaryFile(SPOOLED_BYTES, dir=str(store.settings.home)) as lines,
    ):
        was_read = False
        for place, result in enumerate(report["results"]):
            yield (b"," if place else b"") + to_json(result)
            if "text" in result:
                texts.write(to_json(("\n\n" if was_read else "") + result["text"])[1:-1])
                was_read = True
            if numbered := [{**line, "page": result["page"]} for line in result.get("lines", ())]:
                lines.write((b"," if lines.tell() else b"") + to_json(numbered)[1:-1])
        yield b"]"
        for start, spool, end in ((b',"text":"', texts, b'"'), (b',"lines":[', lines, b"]")) if was_read else ():
            spool.seek(0)
            yield from chain([start], iter(partial(spool.read, BYTES_AT_ONCE), b""), [end])
    yield b"}"


def _completed(store: Store, batch: Batch, results: list[Fields]) -> Iterator[Fields]:
    for result in results:
        fields = dict(result)
        with store.read() as session:  # a slow reader of the results must not keep a transaction open
            for report in _reports(batch.steps):
                fields |= report.of_page(session, result["page_id"])
        yield fields


def _summary(session: Session, batch: Batch) -> Fields:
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
    """The pages' labels and stamps run together, so that a batch reads like one input of a one-shot command."""
    joined: dict[str, Any] = {}
    for key in ("labels", "stamps"):
        if having := [result for result in results if key in result]:
            joined[key] = [{**item, "page": r["page"]} for r in having for item in r[key]]
    return joined

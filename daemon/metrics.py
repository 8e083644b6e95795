"""Prometheus metrics, computed at each scrape from the database, so that they cover workers on every host."""

import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, product
from typing import Any
from wsgiref.simple_server import WSGIServer

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlmodel import Session

from ..core.errors import Unavailable
from ..core.steps import STEPS
from ..store import counters, lines, reports, status
from ..store.database import OUTAGES
from ..store.delivery import messages
from ..store.ledger import UNFINISHED
from ..store.outcomes import DURATION_BUCKETS
from ..store.store import Store
from ..store.tables import BatchState, JobState
from .services import Service

log = logging.getLogger(__name__)

type Samples = Mapping[Any, float]  # by the tuple of their label values

# These are shown from zero, so that a first failure is a rise.
REASONS = ("damaged_file", "bad_input", "undescribed", "worker_lost", "fault")
RESULT_GAUGES = {
    "scans_awaiting_review": "Scans with a fault that holds their batch: to be taken again, or accepted.",
    "bundles_awaiting_review": "Bundles whose split a person must look at.",
    "labels_flagged": "Labels flagged for replacement and not yet replaced.",
    "impressions_awaiting_review": "Stamp impressions that a person must identify.",
    "pages_illegible": "Pages read with too little confidence to deliver their text.",
}
CONFIDENT_STEPS = tuple(name for name, step in STEPS.items() if step.has_confidence)
GRADES = ("none", "slight", "severe", "unknown")


def gauge(name: str, about: str, labels: Iterable[str], samples: Samples) -> Metric:
    return _filled(GaugeMetricFamily(f"folioline_{name}", about, labels=list(labels)), samples)


def counter(name: str, about: str, labels: Iterable[str], samples: Samples) -> Metric:
    return _filled(CounterMetricFamily(f"folioline_{name}", about, labels=list(labels)), samples)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, samples: Samples) -> Metric:
    for labels, value in samples.items():
        family.add_metric(labels, value)
    return family


def _totals(session: Session, name: str, *expected: Iterable[str]) -> Samples:
    stored = {tuple(label.split(" ")): value for label, value in counters.totals(session, name).items()}
    return dict.fromkeys(product(*expected), 0.0) | stored


class LineCollector(Collector):
    def __init__(self, store: Store) -> None:
        self.store, self.lines = store, list(store.settings.lines)

    def collect(self) -> Iterator[Metric]:
        stored: list[Metric] = []
        with suppress(*OUTAGES), self.store.read() as session:
            stored = [
                m for part in (self.intake, self.jobs, self.steps, self.results, self.deliveries) for m in part(session)
            ]
        yield from stored
        yield gauge("database_up", "Whether this scrape reached the database.", (), {(): bool(stored)})
        yield from self.disks()

    def intake(self, session: Session) -> Iterator[Metric]:
        yield counter("files_seen", "Files registered.", ["line"], _totals(session, "files_seen", self.lines))
        known = {(line,): state for line, state in lines.line_statuses(session).items() if line in self.lines}
        swept = {line: state.swept_at.timestamp() for line, state in known.items() if state.swept_at}
        yield gauge("last_sweep_timestamp_seconds", "When the inbox was last listed without error.", ["line"], swept)
        reachable = {line: not state.problem for line, state in known.items()}
        yield gauge("inbox_up", "Whether the inbox could be listed at the last sweep.", ["line"], reachable)
        yield gauge("line_paused", "Whether the line is paused.", ["line"], {k: s.paused for k, s in known.items()})
        states = [state for state in BatchState if state != BatchState.DONE]
        batches = dict.fromkeys(product(self.lines, map(str, states)), 0) | status.batch_counts(session)
        yield gauge("batches", "Batches that are not done.", ["line", "state"], batches)

    def jobs(self, session: Session) -> Iterator[Metric]:
        steps = [(name, step) for name, line in self.store.settings.lines.items() for step in line.steps]
        jobs: dict[tuple[str, ...], float] = {(*step, state): 0 for step in steps for state in UNFINISHED}
        oldest: dict[tuple[str, ...], float] = dict.fromkeys(steps, 0)
        for part in status.backlog(session):
            jobs[part.line, part.step, part.state] = part.jobs
            if part.state != JobState.FAILED:
                oldest[part.line, part.step] = max(part.oldest_seconds, oldest.get((part.line, part.step), 0))
        yield gauge("jobs", "The backlog: jobs that are not done.", ["line", "step", "state"], jobs)
        yield gauge("oldest_job_age_seconds", "The age of the oldest job still to do.", ["line", "step"], oldest)
        workers = lines.live_workers(session)
        yield gauge("workers", "Live worker processes.", (), {(): sum(worker.processes for worker in workers)})
        able: Samples = {(step,): sum(w.processes for w in workers if step in w.steps) for step in STEPS}
        yield gauge("step_workers", "Live worker processes that take the step.", ["step"], able)

    def steps(self, session: Session) -> Iterator[Metric]:
        done, seconds = counters.totals(session, "jobs_done"), counters.totals(session, "job_seconds")
        durations = HistogramMetricFamily("folioline_step_duration_seconds", "How long jobs took.", labels=["step"])
        for step in STEPS:
            counts = accumulate(done.get(f"{step} {bound}", 0) for bound in DURATION_BUCKETS)
            buckets = list(zip(map(floatToGoString, DURATION_BUCKETS), counts, strict=True))
            durations.add_metric([step], buckets, seconds.get(step, 0))
        yield durations
        yield counter("failures", "Failed attempts.", ["step", "reason"], _totals(session, "failures", STEPS, REASONS))

    def results(self, session: Session) -> Iterator[Metric]:
        gauges = reports.gauges(session)
        for name, about in RESULT_GAUGES.items():
            yield gauge(name, about, (), {(): gauges.get(name, 0)})
        yield gauge("labels", "Labels by grade.", ["age"], {(age,): gauges.get(f"labels_{age}", 0) for age in GRADES})
        sums = counters.totals(session, "confidence_sum")
        confidence = SummaryMetricFamily("folioline_result_confidence", "Confidence of results.", labels=["step"])
        for step, count in _totals(session, "confidence_count", CONFIDENT_STEPS).items():
            confidence.add_metric(step, int(count), sums.get(step[0], 0))
        yield confidence

    def deliveries(self, session: Session) -> Iterator[Metric]:
        for name, about in (("deliveries", "Issues and volumes delivered."), ("pages_delivered", "Pages in them.")):
            yield counter(name, about, ["line"], _totals(session, name, self.lines))
        outcomes = _totals(session, "webhooks", ("sent", "refused", "given_up"))
        yield counter("webhook_attempts", "Attempts to send a webhook.", ["outcome"], outcomes)
        held: dict[tuple[str, ...], float] = {}
        held |= dict.fromkeys(product(self.store.settings.delivery.webhooks, ("waiting", "given_up")), 0)
        for part in messages.backlog(session):
            held |= {(part.endpoint, "waiting"): part.waiting, (part.endpoint, "given_up"): part.given_up}
        yield gauge("webhook_messages", "Webhook messages that have not been sent.", ["endpoint", "state"], held)

    def disks(self) -> Iterator[Metric]:
        settings = self.store.settings
        free: dict[tuple[str, ...], float] = {}
        size: dict[tuple[str, ...], float] = {}
        for root, path in (("home", settings.home), ("derived", settings.derived), ("outbox", settings.outbox)):
            with suppress(OSError):
                size[root,], _, free[root,] = shutil.disk_usage(settings.path(path))
        yield gauge("disk_free_bytes", "Free space where Folioline writes.", ["root"], free)
        yield gauge("disk_size_bytes", "The size of those file systems.", ["root"], size)


class MetricsServer(Service):
    """The line does not stop for a port that is taken: this says so, and keeps trying."""

    def __init__(self, store: Store) -> None:
        super().__init__("metrics")
        self.address = store.settings.metrics
        self.registry = CollectorRegistry()
        self.registry.register(LineCollector(store))
        ProcessCollector(registry=self.registry)
        self.server: WSGIServer | None = None

    def turn(self) -> float:
        if self.server is None:
            host, port = self.address.host, self.address.port
            try:
                self.server, _ = start_http_server(port, host, self.registry)
            except OSError as error:
                raise Unavailable(f"{host}:{port} cannot serve metrics: {error.strerror}. Set metrics.port.") from error
            log.info("Metrics are at http://%s:%s/metrics", host, port)
        return 3600

    def close(self) -> None:
        if self.server:
            self.server.shutdown()
            self.server.server_close()

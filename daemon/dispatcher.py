"""Keeps a message in the queue of each step that has work, and takes back what dead workers held."""

import time

from kombu import Connection
from sqlmodel import col

from ..core.errors import Unavailable
from ..core.steps import SHELF_STEPS
from ..store import ledger, outcomes
from ..store.database import Clock
from ..store.lines import SHELF_WORKER
from ..store.store import Store
from ..store.tables import Job, JobState
from ..workers.queues import TASK, celery_app, queues
from .services import Service

TURN_SECONDS = 0.2
IDLE_TURN_SECONDS = 0.5  # a watcher that sees a file come wakes it sooner
TIDY_SECONDS = 1
MOST_MESSAGES = 8  # waiting per step. More would wake no more workers within one turn
WORKER_LOST = "worker_lost"


class Dispatcher(Service):
    def __init__(self, store: Store) -> None:
        super().__init__("dispatcher")
        self.store, self.app, self.queues = store, celery_app(store), queues(store)
        self.broker: Connection | None = None
        self._tidied = self._connected = 0.0

    def turn(self) -> float:
        if time.monotonic() - self._tidied > TIDY_SECONDS:
            self._tidy()
        with self.store.read() as session:
            ready = ledger.ready(session, MOST_MESSAGES)
        if ready.keys() & SHELF_STEPS:
            ready = {SHELF_WORKER: 1, **ready}
        if ready:
            self.call_workers(ready)
        return TURN_SECONDS if ready else IDLE_TURN_SECONDS

    def _tidy(self) -> None:
        """No lease could be renewed while the database was away, so workers get time to do that first."""
        lease = self.store.settings.workers.lease_seconds
        wake_due(self.store)
        if time.monotonic() - self._tidied > lease / 2 + TIDY_SECONDS:
            self._connected = time.monotonic()
        self._tidied = time.monotonic()
        if self._tidied - self._connected > lease / 2:
            fail_lost(self.store)

    def declare_queues(self) -> None:
        self.call_workers(dict.fromkeys(self.queues, 0))

    def call_workers(self, wanted: dict[str, int]) -> None:
        """Top each queue up to this many messages, declaring it if need be."""
        broker = self.broker = self.broker or self.app.connection_for_write()
        try:
            broker.ensure_connection(max_retries=0)
            for name, count in wanted.items():
                queue = self.queues[name]
                for _ in range(count - queue(broker.default_channel).queue_declare().message_count):
                    self.app.send_task(TASK, queue=queue, connection=broker, retry=False, ignore_result=True)
        except Exception as error:  # each transport has errors of its own
            self.broker = None
            broker.collect()
            raise Unavailable(
                f"The broker at {broker.as_uri()} cannot be used: {error}. Check broker_url and that the server is up."
            ) from error

    def close(self) -> None:
        if self.broker:
            self.broker.collect()


def wake_due(store: Store) -> None:
    with store.read() as session:
        due = ledger.overdue(session, JobState.WAITING, 1)
    if due:
        with store.write() as session:
            ledger.wake(session, col(Job.due) < Clock())


def fail_lost(store: Store) -> None:
    """A lease that ran out is a failed attempt."""
    with store.read() as session:
        lost = ledger.overdue(session, JobState.RUNNING)
    for job in lost:
        message = f"The worker died or hung during `{job.step}`. Check its log and the memory that it may use."
        with store.write() as session:
            outcomes.fail(session, job, WORKER_LOST, message)

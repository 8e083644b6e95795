"""Puts the services together: the whole line, the line until it is idle, or workers alone."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlmodel import col

from ..core.errors import Unavailable
from ..core.steps import SHELF_STEPS, STEPS
from ..store import ledger
from ..store.database import OUTAGES
from ..store.lines import PAUSED, SHELF_WORKER
from ..store.store import Store
from ..store.tables import Job
from ..web.address import check_address
from .dispatcher import Dispatcher
from .eviction import Evictor
from .inbox import Inbox
from .metrics import MetricsServer
from .services import Service
from .supervision import GRACE_SECONDS, Supervisor, WorkerSupervisor
from .watcher import Watcher
from .webhooks import send_due, webhook_services

log = logging.getLogger(__name__)

NICENESS = 15  # of the other workers beside a shelf worker. At 7, a photo took half as long again
IDLE_CHECK_SECONDS = 0.2
MOST_EARLY_DEATHS = 4


def run_line(store: Store) -> None:
    """Watch, dispatch and work until SIGTERM or Ctrl-C."""
    settings = store.settings
    dispatcher = _dispatcher(store)
    watchers = [Watcher(store, line, after_glance=dispatcher.woken.set) for line in settings.lines]
    services: list[Service] = [dispatcher, Evictor(store), *watchers]
    if settings.workers.processes:
        shelves = any(line.kind == "shelves" for line in settings.lines.values())
        niceness = NICENESS if shelves else 0
        services.append(WorkerSupervisor(store, "worker", tuple(STEPS), settings.workers.processes, niceness))
        if shelves:
            services.append(WorkerSupervisor(store, SHELF_WORKER, SHELF_STEPS, 1))
    if settings.metrics.port:
        services.append(MetricsServer(store))
    services += webhook_services(store)
    if settings.web.port:
        check_address(store, settings.web)
        services.append(Supervisor("desk", ["folioline.web"], {"FOLIOLINE_HOME": str(settings.home)}))
    with _running(services) as stopped:
        for line in settings.lines:
            log.info("Watching %s", settings.inbox(line), extra={"line": line})
        stopped.wait()


def run_until_idle(store: Store, on_progress: Callable[[], None] = lambda: None) -> bool:
    """Take what the inboxes hold as complete and do all that can be done. False if stopped before that."""
    dispatcher = _dispatcher(store)
    for line in store.settings.lines:
        Inbox(store, line, take_as_complete=True).sweep()
    finished = _is_idle(store) or _work_off(store, dispatcher, on_progress)
    if finished:
        send_due(store)
    return finished


def _work_off(store: Store, dispatcher: Dispatcher, on_progress: Callable[[], None]) -> bool:
    count = store.settings.workers.processes
    workers = [WorkerSupervisor(store, "worker", tuple(STEPS), count)] if count else []
    with _running([dispatcher, *workers]) as stopped:
        while not _is_idle(store):
            if any(worker.early_deaths >= MOST_EARLY_DEATHS for worker in workers):
                raise Unavailable("The workers die as soon as they start. The log above says why.")
            if stopped.wait(IDLE_CHECK_SECONDS):
                return False
            with suppress(*OUTAGES):
                on_progress()
    return True


def run_workers(store: Store, steps: Sequence[str], processes: int, *, for_shelves: bool) -> None:
    role, steps = (SHELF_WORKER, SHELF_STEPS) if for_shelves else ("worker", steps)
    _dispatcher(store).close()
    with _running([WorkerSupervisor(store, role, steps, processes)]) as stopped:
        stopped.wait()


def _dispatcher(store: Store) -> Dispatcher:
    """Queues are declared before any worker starts, since workers that race to declare them can fail."""
    dispatcher = Dispatcher(store)
    dispatcher.declare_queues()
    with store.write() as session:  # whatever jobs waited for may have been put right before this start
        ledger.wake(session, col(Job.reason) != PAUSED)
    return dispatcher


def _is_idle(store: Store) -> bool:
    with suppress(*OUTAGES), store.read() as session:
        return ledger.is_idle(session)
    return False


@contextmanager
def _running(services: Sequence[Service]) -> Iterator[threading.Event]:
    """Yields an event that SIGTERM and Ctrl-C set."""
    stopped = threading.Event()

    def on_signal(*_: object) -> None:
        threading.Thread(target=stopped.set).start()  # the interrupted code may hold the event's lock

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGTERM, signal.SIGINT)}
    for service in services:
        service.start()
    try:
        yield stopped
    finally:
        for service in services:
            service.stop()
        for service in services:
            service.join(2 * GRACE_SECONDS)
        for number, handler in before.items():
            signal.signal(number, handler)

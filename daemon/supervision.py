"""Keeps child processes running: the Celery workers and the review desk."""

import logging
import os
import socket
import time
import uuid
from collections.abc import Mapping, Sequence

from ..core.cores import usable_cores
from ..core.processes import Child
from ..store import ledger, lines
from ..store.status import jobs_done
from ..store.store import Store
from ..workers.queues import NAME_VARIABLE, STEPS_VARIABLE
from .services import Service

log = logging.getLogger(__name__)

CHECK_SECONDS = 1
REPORT_SECONDS = 10
GRACE_SECONDS = 8  # for a job in hand to finish. Docker kills after 10
LONGEST_RESTART_SECONDS = 30
STALL_SECONDS = 120  # as long as a process may take to start
SHELF_THREADS = 2  # at least, for its networks
THREAD_LIMITS = ("FOLIOLINE_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


class Supervisor(Service):
    """Restarts one child, more slowly while it keeps dying young."""

    def __init__(self, name: str, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        super().__init__(name)
        self.arguments, self.environment = arguments, environment
        self.child: Child | None = None
        self.early_deaths = 0
        self._born = 0.0

    def turn(self) -> float:
        if self.child is None:
            self.child, self._born = Child(self.arguments, self.environment), time.monotonic()
            log.info("Started.", extra={"service": self.name, "pid": self.child.process.pid})
        elif not self.child.alive:
            log.error("It died, and is started again.", extra={"service": self.name})
            self.child.end(0)
            self.child = None
            self.early_deaths = self.early_deaths + 1 if time.monotonic() - self._born < LONGEST_RESTART_SECONDS else 0
            self.after_death()
            return min(LONGEST_RESTART_SECONDS, 2.0**self.early_deaths - 2)
        return CHECK_SECONDS

    def after_death(self) -> None:
        """Clear up after a child that died."""

    def close(self) -> None:
        if self.child:
            self.child.end(GRACE_SECONDS)


class WorkerSupervisor(Supervisor):
    def __init__(self, store: Store, role: str, steps: Sequence[str], processes: int, niceness: int = 0) -> None:
        self.worker = f"{role}-{uuid.uuid4().hex[:8]}@{socket.gethostname()}"
        self.store, self.steps, self.processes = store, steps, processes
        cores = usable_cores()
        threads = dict.fromkeys(THREAD_LIMITS, max(1, cores // max(processes, store.settings.workers.processes)))
        if role == lines.SHELF_WORKER:
            threads["FOLIOLINE_THREADS"] = max(threads["FOLIOLINE_THREADS"], min(cores, SHELF_THREADS))
        environment = {name: os.environ.get(name, str(count)) for name, count in threads.items()} | {
            "FOLIOLINE_HOME": str(store.settings.home),
            NAME_VARIABLE: self.worker,
            STEPS_VARIABLE: ",".join(steps),
        }
        super().__init__(role, ["folioline.workers", str(processes), str(niceness)], environment)
        self._reported, self._moved, self._done = 0.0, time.monotonic(), 0

    def turn(self) -> float:
        pause = super().turn()
        if self.child and time.monotonic() - self._reported > REPORT_SECONDS:
            with self.store.write() as session:
                lines.report_worker(session, self.worker, self.steps, self.processes)
            self._reported = time.monotonic()
            if self._has_stalled():
                log.error("It has stopped taking jobs.", extra={"service": self.name})
                self.child.process.kill()
        return pause

    def _has_stalled(self) -> bool:
        """A worker that lives on but has stopped listening holds no lease that could run out."""
        with self.store.read() as session:
            done = jobs_done(session).total()
            has_work = self.name != lines.SHELF_WORKER and ledger.ready(session, 1).keys() & self.steps
            if done != self._done or not has_work or ledger.holds_a_job(session, self.worker):
                self._moved, self._done = time.monotonic(), done
        return time.monotonic() - max(self._moved, self._born) > STALL_SECONDS

    def after_death(self) -> None:
        self._reported = 0.0
        with self.store.write() as session:
            ledger.end_leases(session, self.worker)
            lines.forget_worker(session, self.worker)

    def close(self) -> None:
        super().close()
        with self.store.write() as session:
            ledger.give_back(session, self.worker)
            lines.forget_worker(session, self.worker)

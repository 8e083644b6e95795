"""The one Celery task, and a worker's process tree. The supervisor starts this as a program."""

import os
import time
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning

from ..core.logs import start_logging
from ..core.processes import die_with_supervisor
from ..core.settings import load_settings
from ..store.database import OUTAGES
from ..store.store import Store
from .queues import NAME_VARIABLE, STEPS_VARIABLE, TASK, celery_app, queues
from .runner import run_next

DRAIN_SECONDS = 3  # no job is claimed after this, since the time limit and a clean stop go by messages


@cache
def _store() -> Store:
    return Store(load_settings())


def _steps() -> tuple[str, ...]:
    return tuple(os.environ[STEPS_VARIABLE].split(","))


def drain() -> None:
    """Whichever queue woke this worker, the ledger says what is most urgent."""
    deadline = time.monotonic() + DRAIN_SECONDS
    with suppress(*OUTAGES):  # nothing was claimed, and the dispatcher will call again
        while run_next(_store(), _steps(), os.environ[NAME_VARIABLE]) and time.monotonic() < deadline:
            pass


def _log_our_way(**_: Any) -> None:
    start_logging()


def serve(processes: int) -> None:
    die_with_supervisor()
    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickled messages, which are never accepted
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--hostname={os.environ[NAME_VARIABLE]}",
            f"--concurrency={processes}",
            f"--queues={','.join(queue.name for step, queue in queues(_store()).items() if step in _steps())}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


app = celery_app(_store())
app.conf.imports = [__name__]
app.task(name=TASK)(drain)
signals.setup_logging.connect(_log_our_way)

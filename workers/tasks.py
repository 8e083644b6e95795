"""The one Celery task, and a worker's process tree. The supervisor starts this as a program."""

import os
import threading
import time
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning

from ..core.errors import FoliolineError
from ..core.logs import start_logging
from ..core.processes import die_with_supervisor
from ..core.settings import load_settings
from ..core.steps import STEPS
from ..store.database import OUTAGES
from ..store.lines import SHELF_WORKER, share_of
from ..store.store import Store
from .queues import NAME_VARIABLE, STEPS_VARIABLE, TASK, celery_app, queues
from .runner import run_next, step_module

DRAIN_SECONDS = 3  # no job is claimed after this, since the time limit and a clean stop go by messages


@cache
def _store() -> Store:
    return Store(load_settings())


def _steps() -> tuple[str, ...]:
    return tuple(os.environ[STEPS_VARIABLE].split(","))


def _name() -> str:
    return os.environ[NAME_VARIABLE]


def _for_shelves() -> bool:
    return _name().startswith(SHELF_WORKER)


def _warm_up() -> None:
    with suppress(FoliolineError, OSError, *OUTAGES):  # the first job meets the same trouble, and reports it
        for step in STEPS.values():
            if step.warms_up:
                step_module(step.name).warm_up(_store())


_warming = threading.Thread(target=_warm_up, daemon=True)  # Celery kills a process that is slow to start


def _process_started(**_: Any) -> None:
    if _for_shelves():
        _warming.start()


def drain() -> None:
    """Whichever queue woke this worker, the ledger says what is most urgent."""
    if _warming.is_alive():
        _warming.join()
    deadline = time.monotonic() + DRAIN_SECONDS
    with suppress(*OUTAGES):  # nothing was claimed, and the dispatcher will call again
        with _store().read() as session:
            share = share_of(session, _name())
        while run_next(_store(), _steps(), _name(), share) and time.monotonic() < deadline:
            pass


def _log_our_way(**_: Any) -> None:
    start_logging()


def serve(processes: int, niceness: int) -> None:
    os.nice(niceness)
    die_with_supervisor()
    own = queues(_store())
    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickled messages, which are never accepted
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--hostname={_name()}",
            f"--concurrency={processes}",
            f"--queues={','.join(own[name].name for name in ([SHELF_WORKER] if _for_shelves() else _steps()))}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


app = celery_app(_store())
app.conf.imports = [__name__]
app.task(name=TASK)(drain)
signals.setup_logging.connect(_log_our_way)
signals.worker_process_init.connect(_process_started)

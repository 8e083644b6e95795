"""Runs one job: the lease, the step, the commit, and what each kind of failure means."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType

from ..core.errors import BadInput, BadSettings, FoliolineError, Unavailable
from ..core.folders import sha256
from ..core.steps import STEPS
from ..store import ledger, lines, outcomes
from ..store.database import OUTAGES
from ..store.desk import activity
from ..store.masters import Stat
from ..store.store import Save, Store
from ..store.tables import Batch, File, Job, Page
from ..store.upkeep import trained

log = logging.getLogger(__name__)

RENEWALS_PER_LEASE = 4
OUTAGE_PAUSE_SECONDS = 1


class LineStands(Unavailable):
    """What keeps this job waiting holds for the line's other jobs of the step too."""


class Paused(LineStands):
    reason = lines.PAUSED


def run_next(store: Store, steps: tuple[str, ...], worker: str, share: ledger.JobShare = ledger.JobShare.ALL) -> bool:
    """Run the most urgent job of these steps. False if there is none."""
    with store.write_once() as session:
        job = ledger.claim(session, steps, worker, store.settings.workers.lease_seconds, share)
    if job is None:
        return False
    with _lease_kept(store, job):
        started = time.monotonic()
        try:
            batch, save = _run_step(store, job)
            with store.write(lasting=STEPS[job.step].delivers) as session:
                if outcomes.finish(session, job, save, time.monotonic() - started):
                    activity.note_job(session, batch, job.step)
        except Exception as error:
            _record_when_possible(store, job, error)
    return True


def _run_step(store: Store, job: Job) -> tuple[Batch, Save]:
    scope = STEPS[job.step].scope
    trained.keep_current(store)
    with store.read() as session:
        batch = session.get_one(Batch, job.batch_id)
        if lines.is_paused(session, batch.line):
            raise Paused(f"The line is paused. `folioline resume {batch.line}` starts it again.")
        subject = () if scope == "batch" else (session.get_one(File if scope == "file" else Page, job.subject),)
        if (file := outcomes.file_of(session, job)) and not store.has_master(batch, file):
            if problem := lines.problem_of(session, batch.line):
                raise LineStands(problem)
            raise Unavailable(
                f"{file.name} has left the inbox. Put it back, or go on without it: "
                f"`folioline discard --missing '#{batch.id}'`."
            )
    try:
        return batch, step_module(job.step).run(store, batch, *subject)
    finally:
        if file:
            _check_unchanged(store, batch, file)


def _check_unchanged(store: Store, batch: Batch, file: File) -> None:
    """Files may have been renumbered before the watcher saw it, and the step have read another page under the name."""
    path = store.file_path(batch, file)
    if file.sha256 and not Stat.of(path.stat()).is_of(file) and sha256(path) != file.sha256:
        raise Unavailable(f"{file.name} has just been replaced. Its jobs go on once the line has seen that.")


def step_module(step: str) -> ModuleType:
    """Imported when first needed, so that a worker loads only the libraries of its own steps."""
    return import_module(f".steps.{step}", __package__)


@contextmanager
def _lease_kept(store: Store, job: Job) -> Iterator[None]:
    seconds = store.settings.workers.lease_seconds
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(seconds / RENEWALS_PER_LEASE):
            with suppress(*OUTAGES), store.write() as session:
                ledger.renew(session, job, seconds)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _record_when_possible(store: Store, job: Job, error: Exception) -> None:
    """While the database is away there is nothing else to do, and an unrecorded job would lose an attempt."""
    while True:
        try:
            return _record(store, job, error)
        except OUTAGES:
            time.sleep(OUTAGE_PAUSE_SECONDS)


def _record(store: Store, job: Job, error: Exception) -> None:
    reason, message = _explained(error)
    waits = reason in (Unavailable.reason, Paused.reason, BadSettings.reason)
    with store.write() as session:
        batch, file = session.get(Batch, job.batch_id), outcomes.file_of(session, job)
        if batch is None:  # it was discarded meanwhile
            return
        if waits:
            ledger.postpone(session, job, reason, message, with_others=isinstance(error, LineStands))
        else:
            outcomes.fail(session, job, reason, message, hopeless=isinstance(error, BadInput))
    where = {"step": job.step, "batch": f"{batch.line}/{batch.name}", "file": file.name if file else None}
    if not waits:
        log.error(message, extra=where, exc_info=None if isinstance(error, FoliolineError) else error)
    elif not job.waits and reason != Paused.reason:
        log.warning(message, extra=where)


def _explained(error: Exception) -> tuple[str, str]:
    """The reason that metrics count, and the message that people read."""
    if isinstance(error, FoliolineError):
        reason, message = error.reason, str(error)
    elif isinstance(error, OUTAGES):
        reason, message = Unavailable.reason, f"The database could not be used: {error.orig}"
    elif isinstance(error, OSError) and error.errno:  # a full disk, a share that is away, a busy file
        reason, message = Unavailable.reason, f"{error.filename or 'A file'} cannot be used: {error.strerror}."
    else:
        reason, message = "fault", f"A fault in Folioline: {type(error).__name__}: {error}"
    return reason, message.encode(errors="backslashreplace").decode().replace("\0", "")

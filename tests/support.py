"""Helpers for tests that need a batch in the store without a running daemon."""

import shutil
import time
from pathlib import Path

import pytest
from sqlmodel import func, select

from folioline.core.steps import STEPS
from folioline.daemon.inbox import Inbox
from folioline.store import ledger
from folioline.store.batches import find_batch
from folioline.store.tables import Batch, Job
from folioline.workers.runner import run_next

on_both_databases = pytest.mark.parametrize("store", ["sqlite", "postgresql"], indirect=True)


def drop(store, line, name, files):
    """Copy files into a batch folder as 0001.ext, 0002.ext and so on."""
    folder = store.settings.inbox(line) / name
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files, 1):
        shutil.copy(file, folder / f"{number:04}{Path(file).suffix}")
    return folder


def take_in(store):
    """Register what the inboxes hold as complete."""
    for line in store.settings.lines:
        if store.settings.inbox(line).is_dir():
            Inbox(store, line, take_as_complete=True).sweep()


def work_off(store, steps=tuple(STEPS)):
    """Run the queued jobs of these steps in this process, and return how many ran."""
    count = 0
    while run_next(store, tuple(steps), "test"):
        count += 1
    return count


def process(store, line, name, files, skip=()):
    """Take a batch through the line's steps, leaving out those in `skip`."""
    drop(store, line, name, files)
    take_in(store)
    with store.write() as session:
        batch = find_batch(session, f"{line}/{name}")
        batch.steps = [step for step in batch.steps if step not in skip]
    work_off(store)
    return batch_named(store, f"{line}/{name}")


def batch_named(store, name):
    with store.read() as session:
        return find_batch(session, name)


def assert_backlog_is_exact(store):
    """The running counts equal the jobs. Every test's store is checked at its end, whatever was done to it."""
    jobs = select(Batch.line, Job.step, func.count()).join_from(Job, Batch).where(Job.state != "done")
    with store.snapshot() as session:
        counted = {(line, step): count for line, step, count in session.exec(jobs.group_by(Batch.line, Job.step))}
        assert ledger.unfinished(session) == counted


def eventually(condition, seconds=180):
    """Wait until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return found

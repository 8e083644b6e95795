import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from sqlalchemy.exc import OperationalError
from sqlmodel import select, update

from folioline.core.settings import Settings
from folioline.daemon.dispatcher import fail_lost
from folioline.migrations import migrate
from folioline.store import counters, ledger, lines, outcomes
from folioline.store.database import Clock
from folioline.store.status import status
from folioline.store.store import Store
from folioline.store.tables import Batch, Job
from folioline.workers.runner import run_next
from tests.support import on_both_databases, take_in

STEPS = ("labels", "classify", "read")


def batch_with(store, jobs, kind="newspapers", pages=0):
    with store.write() as session:
        batch = Batch(line=kind, kind=kind, name="b", entry=b"b", steps=["intake", *STEPS], quiet=True, pages=pages)
        session.add(batch)
        session.flush()
        for step, subjects in jobs.items():
            ledger.enqueue(session, batch, step, subjects)
    return batch


def claim(store, steps=STEPS, seconds=60, worker="w"):
    with store.write_once() as session:
        return ledger.claim(session, steps, worker, seconds, lines.share_of(session, worker))


def finish(store, job):
    with store.write() as session:
        return outcomes.finish(session, job, lambda s: counters.add(s, {("saved", str(job.subject)): 1}), 0.1)


def saved(store):
    with store.read() as session:
        return counters.totals(session, "saved")


def wake(store):
    with store.write() as session:
        ledger.wake(session)


@on_both_databases
def test_quick_steps_go_before_slow_ones_and_robots_before_scanners(store):
    batch_with(store, {"read": [1], "classify": [2, 3]})
    batch_with(store, {"classify": [4]}, kind="shelves")
    assert [claim(store).subject for _ in range(4)] == [4, 2, 3, 1]


def test_the_shelf_worker_leaves_the_ordering_of_a_long_pass_to_the_others(store):
    batch_with(store, {"order": [1]}, kind="shelves", pages=500)
    assert claim(store, ("order",), worker=lines.SHELF_WORKER) is None
    assert claim(store, ("order",)).subject == 1
    assert claim(store) is None


@on_both_databases
def test_the_shelf_worker_takes_only_a_robots_jobs_and_has_a_head_start_on_its_photos(store):
    def queued_since(seconds):
        with store.write() as session:
            session.exec(update(Job).values(queued=Clock() - seconds))

    batch_with(store, {"classify": [1]})
    batch_with(store, {"labels": [2, 3, 4]}, kind="shelves")
    queued_since(-600)
    assert claim(store).subject == 2
    with store.write() as session:
        lines.report_worker(session, "shelf-worker-1", STEPS, 1)
    assert claim(store, ("classify",), worker="shelf-worker-1") is None
    assert (claim(store).subject, claim(store), claim(store, worker="shelf-worker-1").subject) == (1, None, 3)
    queued_since(5)
    assert claim(store).subject == 4


@pytest.mark.parametrize("store", ["postgresql"], indirect=True)
def test_a_revision_is_locked_at_once_and_other_counters_only_at_the_end(store):
    with store.write() as first:
        counters.add(first, {("saved", "1"): 1})
        counters.revise(first, "books")
        with store.write() as second:
            second.connection().exec_driver_sql("SET LOCAL lock_timeout = 50")
            counters.add(second, {("saved", "1"): 1})
        with pytest.raises(OperationalError, match="lock timeout"), store.write() as second:
            second.connection().exec_driver_sql("SET LOCAL lock_timeout = 50")
            counters.revise(second, "books")
    assert saved(store) == {"1": 2}


@on_both_databases
def test_a_worker_takes_only_its_own_steps(store):
    batch_with(store, {"read": [1], "classify": [2]})
    assert (claim(store, ("read",)).subject, claim(store, ("read",))) == (1, None)


@on_both_databases
def test_racing_workers_save_each_result_once(store):
    batch_with(store, {"read": range(120)})

    def work(_):
        while job := claim(store):
            assert finish(store, job)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert saved(store) == {str(subject): 1 for subject in range(120)}
    with store.read() as session:
        assert session.exec(select(Batch.state)).one() == "done"


@on_both_databases
def test_a_worker_that_lost_its_lease_saves_nothing(store):
    batch_with(store, {"read": [1]})
    slow = claim(store, seconds=-1)
    fail_lost(store)
    wake(store)
    quick = claim(store)
    assert (finish(store, slow), finish(store, quick), saved(store)) == (False, True, {"1": 1})


@on_both_databases
def test_a_renewed_lease_is_not_taken_over(store):
    batch_with(store, {"read": [1]})
    job = claim(store, seconds=-1)
    with store.write() as session:
        ledger.renew(session, job, 60)
    fail_lost(store)
    assert finish(store, job)


@on_both_databases
def test_a_result_that_fails_to_save_leaves_the_job_undone(store):
    def half_a_save(session):
        counters.add(session, {("saved", "1"): 1})
        raise ValueError

    batch_with(store, {"read": [1]})
    job = claim(store)
    with pytest.raises(ValueError), store.write() as session:
        outcomes.finish(session, job, half_a_save, 0)
    assert (saved(store), finish(store, job)) == ({}, True)


@on_both_databases
def test_a_job_that_kills_three_workers_is_set_aside_until_retried(store):
    batch = batch_with(store, {"read": [1]})
    for _ in range(3):
        assert claim(store, seconds=-1)
        fail_lost(store)
        wake(store)
    assert claim(store) is None
    with store.write() as session:
        assert "The worker died or hung during `read`" in status(session).problems[0].reason
        assert outcomes.retry(session, batch.id) == 1
    assert claim(store).attempts == 1


@on_both_databases
def test_a_clean_stop_and_an_outage_give_the_attempt_back(store):
    batch_with(store, {"read": [1]})
    claim(store)
    with store.write() as session:
        ledger.give_back(session, "w")
    job = claim(store)
    with store.write() as session:
        ledger.postpone(session, job, "unavailable", "No engine.")
    wake(store)
    assert claim(store).attempts == 1


class Ledger(RuleBasedStateMachine):
    """Whatever workers do, in whatever order, no result is saved twice and no job is lost."""

    def __init__(self):
        super().__init__()
        self.home = tempfile.TemporaryDirectory()
        self.store = Store(Settings(home=Path(self.home.name)).model_copy(update={"home": Path(self.home.name)}))
        migrate(self.store)
        self.batch = batch_with(self.store, {"read": range(3)})
        self.held = []

    @rule(dies=st.booleans())
    def claim(self, dies):
        if job := claim(self.store, seconds=-1 if dies else 60):
            self.held.append(job)

    @precondition(lambda self: self.held)
    @rule(which=st.integers(0, 9), end=st.sampled_from(["finish", "fail", "postpone"]))
    def end(self, which, end):
        job = self.held[which % len(self.held)]
        if end == "finish":
            finish(self.store, job)
            return
        with self.store.write() as session:
            (outcomes.fail if end == "fail" else ledger.postpone)(session, job, "fault", "Oh.")

    @rule()
    def time_passes(self):
        fail_lost(self.store)
        wake(self.store)

    @invariant()
    def status_counts_every_job(self):
        with self.store.read() as session:
            assert Counter(status(session).jobs) == Counter(session.exec(select(Job.state)).all())

    @invariant()
    def done_means_saved_once(self):
        with self.store.read() as session:
            jobs = session.exec(select(Job)).all()
        assert len(jobs) == 3
        assert saved(self.store) == {str(job.subject): 1 for job in jobs if job.state == "done"}
        assert all(0 <= job.attempts <= ledger.MAX_ATTEMPTS for job in jobs)

    def teardown(self):
        with self.store.write() as session:
            ledger.give_back(session, "w")
            outcomes.retry(session, self.batch.id)
        while job := claim(self.store):
            finish(self.store, job)
        assert saved(self.store) == {"0": 1, "1": 1, "2": 1}
        self.store.engine.dispose()
        self.home.cleanup()


TestLedger = Ledger.TestCase
TestLedger.settings = hypothesis_settings(max_examples=15, stateful_step_count=30, deadline=None, derandomize=True)


@on_both_databases
@pytest.mark.parametrize("cause", ["paused", "away"])
def test_a_line_that_stands_lets_its_backlog_wait_at_once_and_holds_up_no_other_line(line, scan, cause):
    for page in range(20):
        scan(f"b/{page}.tif")
    take_in(line.store)
    other = batch_with(line.store, {"intake": [-1]})
    if cause == "paused":
        with line.store.write() as session:
            lines.set_paused(session, "scans", True)
    else:
        line.path.rename(line.path.with_name("away"))
        line.inbox.sweep()
    assert run_next(line.store, ("intake",), "w")
    assert claim(line.store, ("intake",)).batch_id == other.id
    assert line.status.jobs["waiting"] == 20
    assert all("cannot be listed" in problem.reason for problem in line.status.problems)

    if cause == "away":
        line.path.with_name("away").rename(line.path)
    else:
        with line.store.write() as session:
            lines.set_paused(session, "scans", False)
    line.wait()
    assert line.state("scans/b") == "done"

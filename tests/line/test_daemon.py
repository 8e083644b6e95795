"""The running daemon, on steps that need no model."""

import os
import signal
import socket
import sqlite3
import time
from contextlib import closing

import pytest
from sqlmodel import select

from folioline.daemon import supervision
from folioline.daemon.dispatcher import Dispatcher
from folioline.store import ledger
from folioline.store.batches import list_batches
from folioline.store.status import jobs_done, status
from folioline.store.tables import Job
from tests.line.daemons import drop_queues, group_is_gone
from tests.support import eventually, take_in

ONE_WORKER = {"FOLIOLINE_WORKERS__PROCESSES": "1"}
SABOTAGE = """
import os, pathlib, time
if "FOLIOLINE_WORKER_NAME" in os.environ:
    opened = pathlib.Path.open
    def open(path, *arguments, **options):
        if path.name == "crash.tif":
            os.abort()
        if path.name == "hang.tif":
            time.sleep(600)
        return opened(path, *arguments, **options)
    pathlib.Path.open = open
"""


def ask(store, query):
    with store.read() as session:
        return query(session)


def states(store):
    return {batch.name: batch.state for batch in ask(store, list_batches)}


@pytest.fixture
def sabotage(tmp_path):
    """Variables under which workers crash on crash.tif and hang on hang.tif."""
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    return {"PYTHONPATH": str(tmp_path), **ONE_WORKER}


def test_it_takes_old_files_new_files_and_trees_moved_in_and_stops_on_ctrl_c(setup, start, scan, home):
    scan("before/1.tif"), scan(".elsewhere/moved/deep/1.tif")
    daemon = start(FOLIOLINE_WATCH__SWEEP_SECONDS="3600", **ONE_WORKER)  # after the first sweep, events alone
    eventually(lambda: states(setup) == {"before": "done"})
    scan("loose.png")
    (home / "inbox/scans/.elsewhere/moved").rename(home / "inbox/scans/moved")
    (home / "inbox/scans/bad.tif").write_text("no picture")
    eventually(lambda: states(setup) == {"before": "done", "loose.png": "done", "moved": "done", "bad.tif": "held"})

    metrics = daemon.metrics()
    assert metrics["folioline_files_seen_total", "scans"] == 4
    assert metrics["folioline_failures_total", "damaged_file", "intake"] == 1
    assert metrics["folioline_step_duration_seconds_count", "preview"] == 3
    assert metrics["folioline_jobs", "failed", "intake", "scans"] == 1
    assert metrics["folioline_workers",] == 1
    assert metrics["folioline_last_sweep_timestamp_seconds", "scans"] > 1e9
    assert {"batch": "scans/bad.tif", "file": "bad.tif"}.items() <= next(
        record for record in daemon.records() if record["level"] == "error"
    ).items()

    assert daemon.stop(signal.SIGINT) == 0
    assert group_is_gone(daemon.workers()[0])
    assert ask(setup, status).workers == 0


@pytest.mark.parametrize("setup", ["rabbitmq"], indirect=True)
def test_a_separate_worker_takes_only_its_steps_even_after_the_queues_were_lost(setup, start, scan):
    scan("b/1.tif")
    start(FOLIOLINE_WORKERS__PROCESSES="0")
    eventually(lambda: ask(setup, status).jobs["queued"])
    drop_queues(setup)
    start("worker", "--steps", "intake,arrange", "--processes", "1")
    eventually(lambda: ask(setup, jobs_done)["arrange"])
    assert ask(setup, lambda s: s.exec(select(Job.step).where(Job.state != "done")).all()) == ["preview"]


@pytest.mark.parametrize("setup", ["embedded", "rabbitmq"], indirect=True)
def test_two_daemons_on_one_database_do_each_job_once_and_either_goes_on_alone(setup, start, scan):
    first, second = start(**ONE_WORKER), start(**ONE_WORKER)
    eventually(lambda: ask(setup, status).workers == 2)
    for batch in range(6):
        for page in range(10):
            scan(f"{batch}/{page}.tif")
    eventually(lambda: states(setup) == dict.fromkeys("012345", "done"))
    assert first.stop() == 0
    scan("later/1.tif")
    eventually(lambda: states(setup).get("later") == "done")
    assert [batch.pages for batch in ask(setup, list_batches)] == [1] + [10] * 6
    assert [ask(setup, jobs_done)[step] for step in ("intake", "preview")] == [61, 61]
    assert not [record for record in first.records() + second.records() if record["level"] != "info"]


def test_a_shelf_worker_takes_a_robots_photo_and_leaves_a_scanners_page(setup, start, scan, home):
    with (home / "folioline.toml").open("a") as settings:
        settings.write('[lines.robot]\nkind = "shelves"\nskip = ["labels"]\n')
    scan("page.tif"), scan("../robot/photo.jpg")
    start(FOLIOLINE_WORKERS__PROCESSES="0")
    eventually(lambda: ask(setup, status).files == 2)
    start("worker", "--shelves", "--processes", "1")
    eventually(lambda: ask(setup, jobs_done)["arrange"])
    assert sorted(ask(setup, lambda s: s.exec(select(Job.step).where(Job.state != "done")).all())) == [
        "intake",
        "preview",
    ]


def test_the_embedded_queue_does_not_keep_delivered_messages(setup, home):
    dispatcher = Dispatcher(setup)
    for _ in range(5):
        dispatcher.call_workers({"read": 1})
        assert dispatcher.queues["read"](dispatcher.broker.default_channel).get(no_ack=True)
    dispatcher.close()
    with closing(sqlite3.connect(home / "queue.db")) as queue:
        assert queue.execute("SELECT count(*) FROM kombu_message").fetchone() == (1,)


def test_a_job_that_crashes_or_hangs_its_worker_is_set_aside_alone(setup, start, scan, sabotage):
    scan("crash.tif"), scan("hang.tif"), scan("sound/1.tif")
    limits = {"FOLIOLINE_WORKERS__LEASE_SECONDS": "2", "FOLIOLINE_WORKERS__TIME_LIMIT_SECONDS": "5"}
    daemon = start("run", "--until-idle", **sabotage | limits | {"FOLIOLINE_WORKERS__PROCESSES": "2"})
    assert daemon.process.wait(300) == 0
    assert states(setup) == {"crash.tif": "held", "hang.tif": "held", "sound": "done"}
    assert ask(setup, lambda s: s.exec(select(Job.attempts).where(Job.state == "failed")).all()) == [3, 3]


def test_a_process_killed_while_it_waits_for_work_does_not_hold_up_the_others(setup, start, scan):
    """The system kills the largest process when memory runs out, whether or not it is busy."""
    daemon = start(FOLIOLINE_WORKERS__PROCESSES="2")
    scan("before.tif")
    eventually(lambda: states(setup) == {"before.tif": "done"})
    time.sleep(1)
    pool = daemon.pool()
    assert len(pool) == 2
    for process in pool:
        process.kill()
    scan("after.tif")
    eventually(lambda: states(setup).get("after.tif") == "done", supervision.STALL_SECONDS / 2)
    assert len(daemon.workers()) == 1


def test_a_worker_is_replaced_if_it_leaves_work_waiting_but_not_while_idle_or_busy(line, scan, monkeypatch):
    """No dispatcher runs, so the worker is never called."""

    def survives():
        for _ in range(3):
            supervisor.turn()
            time.sleep(0.2)
        return supervisor.child is first and first.alive

    monkeypatch.setattr(supervision, "REPORT_SECONDS", 0)
    monkeypatch.setattr(supervision, "STALL_SECONDS", 0.15)
    supervisor = supervision.WorkerSupervisor(line.store, "worker", ["intake"], 1)
    with closing(supervisor):
        supervisor.turn()
        first = supervisor.child
        assert survives()
        scan("b/1.tif"), scan("b/2.tif"), take_in(line.store)
        with line.store.write() as session:
            ledger.claim(session, ("intake",), supervisor.worker, 600)
        assert survives()
        with line.store.write() as session:
            ledger.give_back(session, supervisor.worker)
        assert not survives()


def test_a_clean_stop_in_mid_job_gives_the_attempt_back(setup, start, scan, sabotage):
    scan("hang.tif")
    daemon = start(**sabotage)
    eventually(lambda: ask(setup, status).jobs["running"])
    assert daemon.stop() == 0
    assert ask(setup, lambda s: s.exec(select(Job.state, Job.attempts)).all()) == [("queued", 0)]
    assert group_is_gone(daemon.workers()[0])


def test_a_killed_daemon_takes_its_workers_with_it(setup, start, scan, sabotage):
    scan("hang.tif")
    daemon = start(**sabotage)
    eventually(lambda: ask(setup, status).jobs["running"])
    os.kill(daemon.process.pid, signal.SIGKILL)
    eventually(lambda: group_is_gone(daemon.workers()[0]), 30)


@pytest.mark.parametrize(
    ("variable", "url", "message"),
    [
        ("FOLIOLINE_BROKER_URL", "amqp://folioline:secret@127.0.0.1:{}//", "The broker at amqp://folioline:**@"),
        ("FOLIOLINE_DATABASE_URL", "postgresql://folioline:secret@127.0.0.1:{}/x", "The database cannot be used"),
    ],
)
def test_a_server_that_is_down_at_the_start_is_named_without_its_password(
    folioline, monkeypatch, variable, url, message
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, url.format(closed.getsockname()[1]))
        done = folioline("run", check=False)
    assert (done.returncode, message in done.stderr) == (3, True), done.stderr
    assert "secret" not in done.stderr

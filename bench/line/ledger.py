"""The ledger alone: jobs per second, and what claiming, `status` and /metrics cost as files pile up.

python -m bench.line.ledger [--files 10000 1000000]

Each size is measured twice: with all but 4,000 jobs done, and with a job queued for every file.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import text
from sqlmodel import select

from bench.line.servers import Postgres
from folioline.core.settings import load_settings
from folioline.core.steps import STEPS, plan
from folioline.daemon.metrics import LineCollector
from folioline.migrations import migrate
from folioline.store import ledger, outcomes
from folioline.store.status import status
from folioline.store.store import Store
from folioline.store.tables import Batch, Page

FILES_PER_BATCH = 400
BACKLOG = 4000
PAGE_STEPS = ("preview", "classify", "stamps", "read")


@contextmanager
def new_store(url):
    with tempfile.TemporaryDirectory() as home:
        store = Store(load_settings(Path(home)).model_copy(update={"database_url": url}))
        migrate(store)
        yield store
        store.engine.dispose()


def numbers(first, last):
    return f"WITH RECURSIVE n(i) AS (SELECT {first} UNION ALL SELECT i + 1 FROM n WHERE i < {last}) "


def add_history(store, files):
    """Finished bundles of this many files, each with its page and five done jobs."""
    batches = numbers(1, files // FILES_PER_BATCH)
    rows, batch = numbers(1, files), f"{files} + (i - 1) / {FILES_PER_BATCH} + 1"
    statements = [
        batches + "INSERT INTO batch (id, line, kind, name, entry, single_file, steps, stated, state, present, quiet,"
        f" complete, listing, pages, created_at) SELECT {files} + i, 'newspapers', 'newspapers', 'b' || i, :entry,"
        " false, '[]', '{}', 'done', false, true, true, '', 400, current_timestamp FROM n",
        rows + "INSERT INTO file (id, batch_id, name, entry, size, modified_ns, damaged, seen_at)"
        f" SELECT i, {batch}, 'p' || i, CAST('p' || i AS {{bytes}}), i, i, false, current_timestamp FROM n",
        rows
        + f"INSERT INTO page (id, batch_id, file_id, \"index\", content, number) SELECT i, {batch}, i, 0, '', i FROM n",
        *(
            rows + "INSERT INTO job (step, subject, batch_id, rank, state, attempts, waits, queued, due)"
            f" SELECT '{step}', i, {batch}, 1, 'done', 1, 0, 0, 0 FROM n"
            for step in ("intake", *PAGE_STEPS)
        ),
    ]
    with store.write() as session:
        for statement in statements:
            statement = statement.replace("{bytes}", "blob" if store.engine.dialect.name == "sqlite" else "bytea")
            session.connection().execute(text(statement), {"entry": b"gone"})
    analyse(store)


def add_backlog(store):
    with store.write() as session:
        for _ in range(BACKLOG // FILES_PER_BATCH):
            name = str(time.monotonic_ns())
            batch = Batch(line="newspapers", kind="newspapers", name=name, entry=name.encode(), quiet=True)
            batch.steps = plan("newspapers")
            session.add(batch)
            session.flush()
            first = -FILES_PER_BATCH * batch.id
            ledger.enqueue(session, batch, "read", range(first, first + FILES_PER_BATCH))


def queue_everything(store):
    """Every page that was read is to be read again, and its batch is open."""
    with store.write() as session:
        for batch in session.exec(select(Batch).where(~Batch.present)).all():
            batch.steps, batch.state = plan("newspapers"), "working"
            ledger.enqueue(session, batch, "read", session.exec(select(Page.id).where(Page.batch_id == batch.id)).all())
    analyse(store)


def analyse(store):
    if store.engine.dialect.name != "sqlite":  # as autovacuum would have
        with store.read() as session:
            session.connection().execute(text("VACUUM ANALYZE"))


def claim(store):
    with store.write_once() as session:
        return ledger.claim(session, tuple(STEPS), "bench", 60)


def work_off(settings):
    store, count = Store(settings), 0
    while count < BACKLOG / 2 and (job := claim(store)):
        with store.write(lasting=False) as session:
            count += outcomes.finish(session, job, lambda _: None, 0)
    return count


def milliseconds(call):
    times = []
    for _ in range(60):
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def measure(name, store):
    def ask_status():
        with store.read() as session:
            status(session)

    costs = [milliseconds(c) for c in (lambda: claim(store), ask_status, lambda: list(LineCollector(store).collect()))]
    with store.write() as session:
        ledger.give_back(session, "bench")
    store.engine.dispose()
    started = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        rate = sum(pool.map(work_off, [store.settings] * 2)) / (time.perf_counter() - started)
    print(f"{name:45} {rate:5.0f} jobs/s;", "claim {:.2f}, status {:.1f}, metrics {:.1f} ms".format(*costs), flush=True)


def measure_both(database, url, files):
    with new_store(url) as store:
        add_history(store, files)
        add_backlog(store)
        measure(f"{database}, {files:,} files", store)
        queue_everything(store)
        measure(f"{database}, {files:,} files, all queued", store)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[10_000, 1_000_000])
    for size in parser.parse_args().files:
        measure_both("SQLite", None, size)
        with Postgres() as server:
            measure_both("PostgreSQL", server.url, size)

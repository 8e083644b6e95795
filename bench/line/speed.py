"""The running line: against the same models in a loop, a shelf photo's wait, idle cost, start-up and memory.

    python -m bench.line.speed [throughput] [latency] [idle] [commands] [burst] [memory]

These are wall-clock figures, so the machine must be otherwise idle.
"""

import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from PIL import Image
from sqlmodel import update

from bench.common import DATA
from folioline.analysis.stamps import lookup
from folioline.analysis.text import read_page
from folioline.core.drawing import draw_lines
from folioline.core.images import PageFile
from folioline.core.settings import load_settings
from folioline.daemon.inbox import Inbox
from folioline.daemon.supervision import THREAD_LIMITS
from folioline.daemon.watcher import FULL_SWEEP_SHARE
from folioline.migrations import migrate
from folioline.models import runtime
from folioline.store import ledger
from folioline.store.batches import list_batches
from folioline.store.status import jobs_done, status
from folioline.store.store import Store
from folioline.store.tables import Batch
from tests.line.daemons import Daemon
from tests.support import drop, eventually, take_in

BOOK_PAGES = sorted(DATA.glob("text/nubis_*.jpg")) * 6 + sorted(DATA.glob("stamps/pages/*"))[::6]
WARM_UP = BOOK_PAGES[:4] + BOOK_PAGES[-2:]
VOLUMES = 3
VOLUME_PAGES = 400
USUAL_WAITS = {"FOLIOLINE_WATCH__SETTLE_SECONDS": "1", "FOLIOLINE_WATCH__QUIET_SECONDS": "15"}


@contextmanager
def new_store():
    with tempfile.TemporaryDirectory() as home:
        store = Store(load_settings(Path(home)))
        migrate(store)
        yield store


@contextmanager
def started(store, **variables):
    daemon = Daemon(store.settings.home, **USUAL_WAITS | variables)
    try:
        eventually(daemon.workers)
        yield daemon
    finally:
        daemon.stop()


@contextmanager
def running(**variables):
    with new_store() as store, started(store, **variables) as daemon:
        yield store, daemon


def ask(store, query):
    with store.read() as session:
        return query(session)


def family(daemon):
    parent = psutil.Process(daemon.process.pid)
    return [parent, *parent.children(recursive=True)]


def line_rate(processes, at_start=lambda: None):
    """Pages a second, from the first volume's registration until the last is delivered, by the store's own times.

    Each worker gets as many pages as the loop does.
    """

    def seconds_for(name, volumes):
        for number, files in enumerate(volumes):
            (drop(store, "books", f"{name} {number}", files) / "COMPLETE").touch()
        while True:
            time.sleep(2)  # looking costs the workers time
            own = [batch for batch in ask(store, list_batches) if batch.name.startswith(name)]
            if [batch.state for batch in own] == ["done"] * len(volumes):
                return (max(b.finished_at for b in own) - min(b.created_at for b in own)).total_seconds()

    with running(FOLIOLINE_WORKERS__PROCESSES=str(processes), **dict.fromkeys(THREAD_LIMITS, "1")) as (store, _):
        seconds_for("warm-up", [WARM_UP * processes])
        volumes = [BOOK_PAGES[first::VOLUMES] for first in range(VOLUMES)] * processes
        at_start()
        return processes * len(BOOK_PAGES) / seconds_for("volume", volumes)


def loop_rate(pages):
    runtime.use_threads(1)
    with new_store() as store:
        begun = time.perf_counter()
        for page in map(PageFile, pages):
            read_page(store.settings, page), lookup.find(store, page)
        return len(pages) / (time.perf_counter() - begun)


def side_by_side():
    """The loop on one core and the line on the other, since a shared machine's speed wanders by the minute."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(loop_rate, [WARM_UP])
        loop = []
        line = line_rate(1, lambda: loop.append(pool.apply_async(loop_rate, [BOOK_PAGES])))
        return loop[0].get(), line


def throughput(rounds=5):
    measured = []
    for _ in range(rounds):
        measured.append((*side_by_side(), line_rate(1), line_rate(2)))
        print(
            "pages/s: loop {:.2f}, line beside it {:.2f}; alone {:.2f}, with two workers {:.2f}".format(*measured[-1])
        )
    loop, beside, one, two = map(statistics.harmonic_mean, zip(*measured, strict=True))
    print(f"over all rounds: the line gives {beside / loop:.1%} of {loop:.2f}; two workers {two / one:.2f} times one")


def latency():
    """The line is started again after one photo, as in a library that has used it before.

    The robot makes two passes, so the first is put in order while photos of the second arrive.
    """

    def seconds_for(photo, folder):
        time.sleep(0.5)
        before = ask(store, jobs_done)["labels"]
        shutil.copy(photo, folder)
        begun = time.perf_counter()
        while ask(store, jobs_done)["labels"] == before:
            time.sleep(0.05)
        return time.perf_counter() - begun

    photos = sorted(DATA.glob("shelves/photos/*"))
    with new_store() as store:
        with started(store):
            seconds_for(photos[-1], drop(store, "shelves", "earlier", []))
        with started(store):
            drop(store, "scenes", "backlog", sorted(DATA.glob("masters/*.jp2")) * 50)
            eventually(lambda: ask(store, jobs_done)["read"], 600)
            waits = []
            for name, part in (("first", photos[:-20]), ("second", photos[-20:])):
                folder = drop(store, "shelves", name, [])
                waits += [seconds_for(photo, folder) for photo in part]
                (folder / "COMPLETE").touch()
            assert ask(store, status).jobs["queued"], "the backlog ran out"
    print(f"{len(waits)} shelf photos stored after: first {waits[0]:.2f} s,", end=" ")
    print(f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s; {sum(w > 2 for w in waits)} over 2 s")


def finished_volumes(store, files):
    """Their masters still lie in the inbox."""
    for number in range(files // VOLUME_PAGES):
        folder = drop(store, "books", str(number), [])
        (folder / "0.tif").write_bytes(bytes(1 + number))
        for page in range(1, VOLUME_PAGES):
            (folder / f"{page}.tif").hardlink_to(folder / "0.tif")
    take_in(store)
    with store.write() as session:
        ledger.drop(session)
        session.exec(update(Batch).values(state="done", finished_at=Batch.created_at))


def idle(files=1_000_000, seconds=60):
    """The first sweep looks at every file. Such sweeps recur, so their cost is spread over their interval."""
    with new_store() as store:
        finished_volumes(store, files)
        used = time.process_time()
        Inbox(store, "books").sweep(everything=True)
        sweep = time.process_time() - used
        interval = max(store.settings.watch.closed_sweep_seconds, sweep / FULL_SWEEP_SHARE)
        with started(store, FOLIOLINE_WEB__PORT="18750") as daemon:
            time.sleep(20 + 3 * sweep)
            before = {process: sum(process.cpu_times()[:2]) for process in family(daemon)}
            time.sleep(seconds)
            shares = [(sum(process.cpu_times()[:2]) - used) / seconds for process, used in before.items()]
        assert ask(store, status).files == files
        assert ask(store, ledger.is_idle)
    print(f"idle with {files:,} files: the daemon {shares[0]:.1%} of a core, all {len(shares)} processes", end=" ")
    print(f"{sum(shares):.1%}; a full sweep adds {sweep / interval:.1%} ({sweep:.0f} s in {interval:.0f})")


def commands():
    calls = [
        ["--help"],
        ["status"],
        ["split", DATA / "newspapers/trinity-news" / min(os.listdir(DATA / "newspapers/trinity-news"))],  # noqa: PTH208
        ["read", BOOK_PAGES[0]],
        ["shelf", min(DATA.glob("shelves/photos/*"))],
        ["stamps", "find", BOOK_PAGES[-1]],
    ]
    with tempfile.TemporaryDirectory() as home:
        for call in calls:
            times = []
            for _ in range(4):
                begun = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", "folioline.cli", "--home", home, *call], check=True, capture_output=True
                )
                times.append(time.perf_counter() - begun)
            print(f"{call[0]}: {statistics.median(times[1:]):.2f} s")


def small_pages(folder, numbers):
    """Of many sizes, since a network keeps something for each shape that it has met."""
    folder.mkdir(parents=True)
    for number in numbers:
        pixels = draw_lines([f"Page {number}" + " of" * (number % 5)], 18 + number % 23, margin=1 + number % 3 / 2)
        Image.fromarray(pixels).save(folder / f"{number}.png")
    (folder / "COMPLETE").touch()


def burst(count=50_000):
    with running(FOLIOLINE_WORKERS__PROCESSES="1") as (store, _):
        begun, folder = time.perf_counter(), drop(store, "scenes", "burst", [])
        for number in range(count):
            (folder / f"{number}.png").write_bytes(b"being registered is all that is timed")
        eventually(lambda: ask(store, status).files == count, 600)
        print(f"{count:,} files written and registered in {time.perf_counter() - begun:.0f} s")


def memory(count=20_000, parts=10):
    """Most pages are only read, or the run would take hours. The rest go through every other step."""
    shares = {"scenes": 0.95, "books": 0.025, "newspapers": 0.02, "shelves": 0.005}
    with running() as (store, daemon):
        sent = 0
        for part in range(parts):
            for line, share in shares.items():
                numbers = range(sent, sent := sent + round(share * count / parts))
                small_pages(store.settings.inbox(line) / str(part), numbers)
            while not (ask(store, jobs_done)["preview"] == sent and ask(store, ledger.is_idle)):
                time.sleep(2)
            sizes = [process.memory_full_info().pss // 2**20 for process in family(daemon)]
            print(f"after {sent:,} pages: {sum(sizes):,} MB in all processes:", *sizes, flush=True)


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the loop's process, as the command sets it for the line's
    parts = {part.__name__: part for part in (throughput, latency, idle, commands, burst, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()

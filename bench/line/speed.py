"""The running line: against the same models in a loop, a shelf photo's wait, idle cost, start-up and memory.

    python -m bench.line.speed [throughput] [latency] [idle] [commands] [burst] [memory]

These are wall-clock figures, so the machine must be otherwise idle.
"""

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

from bench.common import DATA
from folioline.analysis.stamps import lookup
from folioline.analysis.text import read_page
from folioline.core.images import PageFile
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.models import runtime
from folioline.models.text.samples import draw_lines
from folioline.store.batches import list_batches
from folioline.store.status import jobs_done, status
from folioline.store.store import Store
from tests.line.daemons import Daemon
from tests.support import drop, eventually

BOOK_PAGES = sorted(DATA.glob("text/nubis_*.jpg")) * 6 + sorted(DATA.glob("stamps/pages/*"))[::6]
USUAL_WAITS = {"FOLIOLINE_WATCH__SETTLE_SECONDS": "1", "FOLIOLINE_WATCH__QUIET_SECONDS": "15"}


@contextmanager
def running(**variables):
    with tempfile.TemporaryDirectory() as home:
        store = Store(load_settings(Path(home)))
        migrate(store)
        daemon = Daemon(Path(home), **USUAL_WAITS | variables)
        try:
            eventually(daemon.workers)
            yield store, daemon
        finally:
            daemon.stop()


def ask(store, query):
    with store.read() as session:
        return query(session)


def seconds_for(store, line, name, files):
    """From the first file's registration until the batch is done."""
    known = ask(store, status).files
    (drop(store, line, name, files) / "COMPLETE").touch()
    eventually(lambda: ask(store, status).files > known)
    started = time.perf_counter()
    eventually(lambda: ask(store, list_batches)[0].state == "done", 3600)
    return time.perf_counter() - started


def family(daemon):
    parent = psutil.Process(daemon.process.pid)
    return [parent, *parent.children(recursive=True)]


def throughput():
    runtime.use_threads(1)
    rates = []
    for processes in ("1", "2"):
        with running(FOLIOLINE_WORKERS__PROCESSES=processes, FOLIOLINE_THREADS="1") as (store, _):
            seconds_for(store, "books", "warm-up", BOOK_PAGES[-10:])
            rates.append(len(BOOK_PAGES) / seconds_for(store, "books", "volume", BOOK_PAGES))
            for pages in (BOOK_PAGES[-3:], BOOK_PAGES) if processes == "1" else ():
                started = time.perf_counter()
                for page in map(PageFile, pages):
                    read_page(store.settings, page), lookup.find(store, page)
                loop = len(pages) / (time.perf_counter() - started)
    print(f"pages/s: loop {loop:.2f}, line {rates[0]:.2f} ({rates[0] / loop:.0%}),", end=" ")
    print(f"two workers {rates[1]:.2f} ({rates[1] / rates[0]:.2f} times one)")


def latency():
    with running() as (store, _):
        drop(store, "scenes", "backlog", sorted(DATA.glob("masters/*.jp2")) * 30)
        waits, folder = [], drop(store, "shelves", "pass", [])
        for count, photo in enumerate(sorted(DATA.glob("shelves/photos/*"))[::7], 1):
            shutil.copy(photo, folder)
            started = time.perf_counter()
            eventually(lambda count=count: ask(store, jobs_done)["labels"] == count)
            waits.append(time.perf_counter() - started)
        assert ask(store, status).jobs["queued"], "the backlog ran out"
    print(f"shelf photo stored after: first {waits[0]:.1f} s,", end=" ")
    print(f"then median {statistics.median(waits[1:]):.2f} s, worst {max(waits[1:]):.2f} s")


def idle():
    with running(FOLIOLINE_WEB__PORT="18750") as (_, daemon):
        time.sleep(15)
        before = {process: sum(process.cpu_times()[:2]) for process in family(daemon)}
        time.sleep(20)
        shares = [(sum(process.cpu_times()[:2]) - used) / 20 for process, used in before.items()]
    print(f"idle: {sum(shares):.1%} of a core over {len(shares)} processes; the daemon itself {shares[0]:.1%}")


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
                started = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", "folioline.cli", "--home", home, *call], check=True, capture_output=True
                )
                times.append(time.perf_counter() - started)
            print(f"{call[0]}: {statistics.median(times[1:]):.2f} s")


def small_pages(folder, count):
    folder.mkdir(parents=True)
    for number in range(count):
        Image.fromarray(draw_lines([f"Page {number}"], 24)).save(folder / f"{number}.png")


def burst(count=50_000):
    with running(FOLIOLINE_WORKERS__PROCESSES="1") as (store, _):
        started, folder = time.perf_counter(), drop(store, "scenes", "burst", [])
        for number in range(count):
            (folder / f"{number}.png").write_bytes(b"being registered is all that is timed")
        eventually(lambda: ask(store, status).files == count, 600)
        print(f"{count:,} files written and registered in {time.perf_counter() - started:.0f} s")


def memory(count=20_000, parts=10):
    with running() as (store, daemon):
        sizes = []
        for part in range(parts):
            small_pages(store.settings.inbox("scenes") / str(part), count // parts)
            eventually(lambda part=part: ask(store, jobs_done)["read"] == (part + 1) * count // parts, 3600)
            sizes.append(sum(process.memory_full_info().pss for process in family(daemon)) // 2**20)
    print(f"MB in all processes after each {count // parts:,} pages:", *sizes)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, latency, idle, commands, burst, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()

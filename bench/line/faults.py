"""Feeds files through a line while things break, and compares results and deliveries with those of a quiet run.

    python -m bench.line.faults [--files 2000] [--seed 1] [--rounds 2] [--setups embedded rabbitmq redis]

It starts its own servers on loopback. The disk that it fills is a small tmpfs, which needs the right to mount.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import bench.common  # noqa: F401
from bench.line.collection import SETTINGS, draw_collection, fingerprint, outcome
from bench.line.servers import Postgres, RabbitMQ, Redis
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.store import ledger
from folioline.store.batches import list_batches
from folioline.store.database import OUTAGES
from folioline.store.status import status
from folioline.store.store import Store
from folioline.workers.queues import celery_app, queues
from tests.line.daemons import Daemon
from tests.support import eventually

BROKERS = {"embedded": None, "rabbitmq": RabbitMQ, "redis": Redis}
OUTAGE_SECONDS = 4
LONGEST_RUN_SECONDS = 1800


class FaultRun:
    """One line on one set-up. Each method in FAULTS breaks something and lets it come back."""

    FAULTS = ("kill_process", "kill_worker", "kill_daemon", "purge_queues", "take_inbox_away")

    def __init__(self, stack, setup, rng):
        self.rng, self.faults = rng, list(self.FAULTS)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.home, self.inboxes = self.folder / "home", self.folder / "inboxes"
        self.home.mkdir()
        if stack.enter_context(small_disk(self.home)):
            self.faults.append("fill_disk")
        urls = ""
        if BROKERS[setup]:
            self.database, self.broker = stack.enter_context(Postgres()), stack.enter_context(BROKERS[setup]())
            urls = f'database_url = "{self.database.url}"\nbroker_url = "{self.broker.url}"\n'
            self.faults += ["restart_database", "restart_broker"]
        (self.home / "folioline.toml").write_text(urls + SETTINGS.format(inboxes=self.inboxes))
        self.store = Store(load_settings(self.home))
        migrate(self.store)
        stack.callback(self.store.engine.dispose)
        for line in self.store.settings.lines:
            self.store.settings.inbox(line).mkdir(parents=True)
        self.start()
        stack.callback(lambda: self.daemon.stop())

    def start(self):
        self.daemon = Daemon(self.home, log_folder=self.folder, FOLIOLINE_WORKERS__LEASE_SECONDS="8")
        eventually(self.daemon.workers)

    def ask(self, query):
        with suppress(*OUTAGES), self.store.read() as session:
            return query(session)
        return None

    def kill_process(self):
        eventually(self.daemon.pool)[0].kill()

    def kill_worker(self):
        with suppress(ProcessLookupError):
            os.killpg(self.daemon.workers()[-1], signal.SIGKILL)

    def kill_daemon(self):
        self.daemon.stop(signal.SIGKILL)
        self.start()

    def purge_queues(self):
        with celery_app(self.store).connection_for_write() as broker:
            for queue in queues(self.store).values():
                queue(broker.default_channel).declare()
                queue(broker.default_channel).purge()

    def take_inbox_away(self):
        """It comes back as a copy, with new inode numbers and times."""
        self.inboxes.rename(self.folder / "away")
        time.sleep(OUTAGE_SECONDS)
        shutil.copytree(self.folder / "away", self.folder / "back", copy_function=shutil.copy)
        shutil.rmtree(self.folder / "away")
        (self.folder / "back").rename(self.inboxes)

    def fill_disk(self):
        with (self.home / "filler").open("wb", buffering=0) as filler:
            for _ in range(10 * OUTAGE_SECONDS):
                with suppress(OSError):
                    while filler.write(bytes(2**20)):
                        pass
                time.sleep(0.1)
        (self.home / "filler").unlink()

    def restart_database(self):
        restart(self.database)

    def restart_broker(self):
        restart(self.broker)

    def run(self, collection, rounds):
        """Copy the batches in, with a fault in mid-work after each share of them, and wait until all are done."""
        batches = sorted(collection.glob("*/*"))
        self.rng.shuffle(batches)
        faults = [fault for _ in range(rounds) for fault in self.rng.sample(self.faults, len(self.faults))]
        shares = max(1, len(faults))
        for turn in range(shares):
            for batch in batches[turn::shares]:
                shutil.copytree(batch, self.inboxes / batch.relative_to(collection))
            if faults:
                with suppress(AssertionError):
                    eventually(lambda: (now := self.ask(status)) and now.jobs["running"], 30)
                time.sleep(self.rng.random())
                getattr(self, faults[turn])()
        eventually(lambda: self.has_finished(len(batches)), LONGEST_RUN_SECONDS)
        return faults

    def has_finished(self, count):
        time.sleep(0.5)
        known = self.ask(lambda session: list_batches(session, most=count + 1)) or []
        ended = len(known) >= count and all(batch.present and batch.state in ("done", "held") for batch in known)
        return ended and self.ask(ledger.is_idle) and not self.ask(status).jobs["waiting"]


def restart(server):
    server.stop()
    time.sleep(OUTAGE_SECONDS)
    server.start()


@contextmanager
def small_disk(folder):
    mounted = (
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", folder], capture_output=True).returncode
        == 0
    )
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def trial(collection, setup, seed, rounds):
    """The faults that were caused, and what the line made of the collection."""
    with ExitStack() as stack:
        line = FaultRun(stack, setup, random.Random(seed))
        faults = line.run(collection, rounds)
        return faults, outcome(line.store) | {"masters": fingerprint(line.inboxes)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="how often each fault is caused")
    parser.add_argument("--setups", nargs="+", choices=BROKERS, default=list(BROKERS))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        collection = draw_collection(Path(folder), given.files)
        _, quiet = trial(collection, "embedded", given.seed, rounds=0)
        assert quiet["masters"] == fingerprint(collection)
        print(f"quiet: {quiet['files']} files, {len(quiet['results'])} batches, {len(quiet['outbox'])} delivered files")
        failed = False
        for setup in given.setups:
            faults, found = trial(collection, setup, given.seed, given.rounds)
            differing = [part for part in quiet if quiet[part] != found[part]]
            print(
                f"{setup}: {len(faults)} faults ({', '.join(sorted(set(faults)))}):",
                differing or "all equal",
                flush=True,
            )
            for part in (part for part in differing if isinstance(quiet[part], dict)):
                for key in [k for k in quiet[part] | found[part] if quiet[part].get(k) != found[part].get(k)][:5]:
                    print(f"  {part} {key}:\n    {quiet[part].get(key)!s:.600}\n    {found[part].get(key)!s:.600}")
            failed |= bool(differing)
    sys.exit(failed)


if __name__ == "__main__":
    main()

"""Watches one line. Sweeps are the truth, and file system events make them prompt."""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from ..store.store import Store
from .inbox import Inbox, Writing
from .services import Service

log = logging.getLogger(__name__)

GLANCE_SECONDS = 0.1  # between looks at a batch that is arriving
SWEEP_SHARE = 0.01  # of a core, at most, however large the inbox
FULL_SWEEP_SHARE = 0.0025  # likewise, for sweeps that list finished batches too
GLANCE_SHARE = 0.2
JUST_CLOSED_SECONDS = 5
CHANGES = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Changes(events.FileSystemEventHandler):
    """Collects which batches were touched, and which files are open for writing or have just been closed."""

    def __init__(self, root: Path, woken: threading.Event) -> None:
        self.root, self.woken = f"{root}{os.sep}", woken
        self.lost = False
        self.open_files: set[str] = set()
        self._local: dict[str, float] = {}  # when each file last raised an event
        self._touched: set[str] = set()
        self._lock = threading.Lock()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        if isinstance(event, events.FileModifiedEvent):
            self.open_files.add(source)
        elif isinstance(event, events.EventsLostEvent):
            self.open_files.clear()
            self.lost = True
        else:
            self.open_files.discard(source)
        inside = (path.removeprefix(self.root) for path in (source, destination) if path.startswith(self.root))
        with self._lock:
            if not self._touched:
                self.woken.set()
            self._touched.update(path if event.is_directory else path.rpartition(os.sep)[0] or path for path in inside)
            self._local[destination or source] = time.monotonic()

    def writing(self, path: Path) -> Writing:
        if str(path) in self.open_files:
            return Writing.OPEN
        return Writing.CLOSED if str(path) in self._local else Writing.UNSEEN

    def take(self) -> set[str]:
        with self._lock:
            touched, self._touched = self._touched, set()
            recent = time.monotonic() - JUST_CLOSED_SECONDS
            self._local = {path: moment for path, moment in self._local.items() if moment > recent}
        return touched


class Watcher(Service):
    def __init__(self, store: Store, line: str, after_glance: Callable[[], None]) -> None:
        super().__init__(f"watcher of {line}")
        self.watch, self.after_glance = store.settings.watch, after_glance
        self.changes = Changes(store.settings.inbox(line), self.woken)
        self.inbox = Inbox(store, line, writing=self.changes.writing)
        self.observer: BaseObserver | None = None
        self._observed: tuple[int, int] | None = None
        self._reachable = False
        self._next_sweep = self._next_full_sweep = self._next_glance = 0.0

    def turn(self) -> float:
        if time.monotonic() >= self._next_sweep or self.changes.lost:
            self._sweep()
        if time.monotonic() >= self._next_glance:
            self._glance()
            if not (self._reachable and self.inbox.arrivals):
                return self._next_sweep - time.monotonic()
        return self._next_glance - time.monotonic()

    def _sweep(self) -> None:
        self._observe()
        started, used = time.monotonic(), time.thread_time()
        everything = started >= self._next_full_sweep or self.changes.lost
        self.changes.lost = False
        self._reachable = self.inbox.sweep(everything=everything)
        cost = time.thread_time() - used
        if everything and self._reachable:
            self._next_full_sweep = started + max(self.watch.closed_sweep_seconds, cost / FULL_SWEEP_SHARE)
        self._next_sweep = started + max(self.watch.sweep_seconds, 0 if everything else min(cost / SWEEP_SHARE, 60))

    def _glance(self) -> None:
        used, touched = time.thread_time(), self.changes.take()
        if self._reachable and (names := set(map(self.inbox.place_of, touched)) | self.inbox.arrivals.keys()):
            self.inbox.look_at(names)
            self.after_glance()
            self._next_glance = time.monotonic() + max(GLANCE_SECONDS, (time.thread_time() - used) / GLANCE_SHARE)

    def _observe(self) -> None:
        """Events stop for good when the folder is replaced, even by one with its inode number, so start them anew."""
        try:
            seen = self.inbox.path.stat()
        except OSError:
            self._observed = None
            return
        emitters = self.observer.emitters if self.observer else ()
        if self._observed == (seen.st_dev, seen.st_ino) and all(emitter.is_alive() for emitter in emitters):
            return
        self.close()
        self._observed, self.changes.lost = (seen.st_dev, seen.st_ino), True
        self.observer = Observer()
        try:
            self.observer.schedule(self.changes, str(self.inbox.path), recursive=True, event_filter=CHANGES)
            self.observer.start()
        except OSError as error:
            log.warning("No file events, so sweeps alone will find new files: %s", error, extra={"service": self.name})

    def close(self) -> None:
        if self.observer:
            self.observer.stop()

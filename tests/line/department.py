"""A scanning department in one process: tiny pages, a clock that tests move, and no model."""

import hashlib
import io
import json
from functools import cache

import cv2
import numpy as np
from PIL import Image
from sqlalchemy import delete, text

from folioline.core.results.newspapers import Split
from folioline.core.settings.lines import Line
from folioline.daemon.inbox import Inbox
from folioline.exports.inventory import payload_of
from folioline.migrations import migrate
from folioline.store import ledger, masters, outcomes, status
from folioline.store.batches import list_batches, pages_of
from folioline.store.desk.decisions import declare_complete
from folioline.store.newspapers import bundles, review
from folioline.store.schema import all_tables
from folioline.store.store import Store
from folioline.store.tables import Batch
from folioline.store.transfer import copy_database
from tests.support import batch_named, work_off

FORMATS = {".jpg": "JPEG", ".tif": "TIFF", ".heic": "HEIF"}
PAGES = {}  # (page, capture) by the checksum of each file that was made


class PlainLine(Line):
    """Only the steps that need no model. `Department` answers for `split`."""

    @property
    def steps(self):
        return ["intake", "arrange", "preview", *(["split"] if self.kind == "newspapers" else []), "deliver"]


def is_front(page):
    return page % 3 == 1


def picture(page, capture=0, side=96):
    """Each page has blots of its own. Another capture of it is lit otherwise."""
    blots = np.random.default_rng(page).integers(30, 230, (16, 12)).astype(np.float32)
    grey = cv2.resize(blots, (side * 3 // 4, side), interpolation=cv2.INTER_CUBIC) * (1 - capture / 50)
    return Image.fromarray(grey.clip(1, 255).astype(np.uint8))


@cache
def scan_bytes(page, capture, suffix, side=96):
    data = io.BytesIO()
    picture(page, capture, side).save(data, FORMATS.get(suffix, suffix[1:]))
    PAGES[hashlib.sha256(data.getvalue()).hexdigest()] = page, capture
    return data.getvalue()


def write_scan(path, page, capture=0, side=96):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(scan_bytes(page, capture, path.suffix, side))
    return path


def write_document(path, pages, capture=0, side=96):
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *others = (picture(page, capture, side) for page in pages)
    first.save(path, save_all=True, append_images=others)
    return path


def write_folder(folder, pages, suffix=".jpg", *, complete=True, side=96):
    for number, page in enumerate(pages, 1):
        write_scan(folder / f"{number:04}{suffix}", page, side=side)
    if complete:
        (folder / "COMPLETE").touch()
    return folder


def hashes_below(folder):
    files = (file for file in folder.rglob("*") if file.suffix in FORMATS)
    return {hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def empty(store):
    """As a new database is, down to its row numbers."""
    with store.write() as session:
        for table in reversed(all_tables().sorted_tables):
            session.connection().execute(delete(table))
        if store.engine.dialect.name == "sqlite":
            session.connection().execute(text("DELETE FROM sqlite_sequence"))


class Department:
    def __init__(self, store):
        self.store, self.time, self.outbox = store, 0.0, store.settings.path(store.settings.outbox)
        self._backup = None
        self.set_lines(books="books", papers="newspapers", weeklies="newspapers")
        self.books, self.papers = store.settings.inbox("books"), store.settings.inbox("papers")

    def set_lines(self, **kinds):
        self.store.settings.lines.clear()
        for name, kind in kinds.items():
            self.store.settings.lines[name] = PlainLine(kind=kind, formats=("bagit",))
            self.store.settings.inbox(name).mkdir(parents=True, exist_ok=True)
        self.restart()

    def restart(self):
        self._empty = set()
        self.inboxes = [Inbox(self.store, line, clock=lambda: self.time) for line in self.store.settings.lines]

    def wait(self, seconds=400):
        """By default for longer than the line ever waits. An inbox that was and is empty is not swept, to save time."""
        in_use = {inbox.line for inbox in self.inboxes if any(inbox.path.iterdir())}
        for step in (0, seconds):
            self.time += step
            for inbox in (inbox for inbox in self.inboxes if inbox.line not in self._empty - in_use):
                inbox.sweep(everything=True)
        self._empty = {inbox.line for inbox in self.inboxes} - in_use
        self.work()

    def work(self):
        while True:
            work_off(self.store, ("intake", "arrange", "preview", "deliver"))
            with self.store.write() as session:
                if not (job := ledger.claim(session, ("split",), "test", 60)):
                    return
                outcomes.finish(session, job, lambda session, job=job: self._split(session, job), 0)

    def _split(self, session, job):
        pages = pages_of(session, job.batch_id)
        drawn = (PAGES.get(page.content[:64], (page.number,))[0] for page in pages)
        fronts = sorted({1, *(number for number, page in enumerate(drawn, 1) if is_front(page))})
        split = Split(tuple(fronts), (0.5,) * len(pages), 1.0, {})
        bundles.save_split(session, session.get_one(Batch, job.batch_id), pages, split, "drawn", "1")

    def ask(self, query, *arguments):
        with self.store.read() as session:
            return query(session, *arguments)

    def batch(self, name):
        return batch_named(self.store, name)

    @property
    def batches(self):
        return [(batch.name, batch.state) for batch in reversed(self.ask(list_batches))]

    @property
    def reasons(self):
        """All that `status` gives."""
        found = self.ask(status.status)
        return [one.reason for one in (*found.problems, *found.pending)]

    def reasons_of(self, batch):
        return [problem.reason for problem in self.ask(status.problems, batch.id)]

    def inventories(self):
        folders = sorted(self.outbox.glob("[!.]*/*"))
        return {folder: json.loads((payload_of(folder) / "delivery.json").read_text()) for folder in folders}

    def delivered(self):
        """The pages that each folder's masters show, as they were numbered for drawing."""
        return sorted([page for page, _ in folder] for folder in self.captures())

    def captures(self):
        masters = (sorted((payload_of(folder) / "masters").iterdir()) for folder in self.outbox.glob("[!.]*/*"))
        return sorted([PAGES[hashlib.sha256(file.read_bytes()).hexdigest()] for file in files] for files in masters)

    def sources(self):
        return [[page["source"]["file"] for page in one["pages"]] for one in self.inventories().values()]

    def accept(self, name, **changes):
        with self.store.write() as session:
            review.accept(session, self.batch(name).id, review.SplitChanges(**changes), who="ann", seen=None)
        self.work()

    def undo(self, name):
        with self.store.write() as session:
            review.undo(session, self.batch(name).id, who="ann", seen=None)
        self.work()

    def complete(self, name):
        with self.store.write() as session:
            declare_complete(session, self.batch(name).id, who="ann")
        self.work()

    def discard_missing(self, name):
        batch = self.batch(name)
        with self.store.write() as session:
            masters.drop_files(session, batch.id, self.store.missing_files(session, batch))
        self.work()

    def back_up(self):
        if not self._backup:
            url = f"sqlite:///{self.store.settings.home / 'backup.db'}"
            self._backup = Store(self.store.settings.model_copy(update={"database_url": url}))
            migrate(self._backup)
        empty(self._backup)
        copy_database(self.store, self._backup)

    def restore(self):
        empty(self.store)
        copy_database(self._backup, self.store)
        self.restart()

    def close(self):
        if self._backup:
            self._backup.engine.dispose()

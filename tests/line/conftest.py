from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from folioline.daemon.inbox import Inbox, Writing
from folioline.store.batches import list_batches, pages_with_files
from folioline.store.status import status
from tests.line.department import Department
from tests.support import batch_named, work_off


@pytest.fixture
def home(home):
    """A line that runs only the steps which need no model."""
    (home / "folioline.toml").write_text('[lines.scans]\nkind = "scenes"\nskip = ["read"]\n')
    (home / "inbox/scans").mkdir(parents=True)
    return home


@pytest.fixture
def scan(home):
    """Writes a picture into the inbox; the same seed gives the same picture."""

    def write(name, seed=None):
        path = home / "inbox/scans" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(seed)
        Image.fromarray(random.integers(0, 255, (40, 30), np.uint8)).save(path)
        return path

    return write


class Line:
    def __init__(self, store):
        self.store, self.time, self.writing = store, 0.0, defaultdict(lambda: Writing.UNSEEN)
        self.path = store.settings.inbox("scans")
        self.restart()

    def restart(self):
        self.inbox = Inbox(self.store, "scans", clock=lambda: self.time, writing=self.writing.__getitem__)

    def wait(self, seconds=60):
        for step in (0, seconds):
            self.time += step
            self.inbox.sweep(everything=True)
            work_off(self.store)

    def ask(self, query, *arguments):
        with self.store.read() as session:
            return query(session, *arguments)

    def pages(self, name="b"):
        rows = self.ask(pages_with_files, batch_named(self.store, name).id)
        return [file.name for page, file in sorted(rows, key=lambda row: row[0].number)]

    def state(self, name="b"):
        return batch_named(self.store, name).state

    @property
    def status(self):
        return self.ask(status)

    @property
    def batches(self):
        return [batch.name for batch in reversed(self.ask(list_batches))]


@pytest.fixture
def line(store):
    return Line(store)


@pytest.fixture
def finished(line, scan):
    """A complete batch of three pages that has been worked off."""
    for number in (1, 2, 10):
        scan(f"b/{number}.tif", number)
    (line.path / "b/COMPLETE").touch()
    line.wait()
    assert line.state() == "done"
    return line.path / "b"


@pytest.fixture
def department(store):
    department = Department(store)
    yield department
    department.close()

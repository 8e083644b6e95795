"""What real file events tell the watcher, and what it does when they fail."""

import os
import shutil
from contextlib import closing

import pytest
from watchdog.events import EventsLostEvent

from folioline.core.settings.service import WatchSettings
from folioline.daemon.inbox import Writing
from folioline.daemon.watcher import Watcher
from tests.support import eventually

NEVER = 10**6  # seconds


@pytest.fixture
def watcher(line):
    """It has made its first sweep, and no other is due."""
    watch = WatchSettings(settle_seconds=0, quiet_seconds=0, sweep_seconds=NEVER, closed_sweep_seconds=NEVER)
    line.store.settings = line.store.settings.model_copy(update={"watch": watch})
    with closing(Watcher(line.store, "scans", after_glance=lambda: None)) as watcher:
        watcher.turn()
        yield watcher


def turn_until(watcher, condition):
    eventually(lambda: (watcher.turn(), condition())[1], 60)


def test_a_file_is_open_from_each_write_until_it_is_closed(line, watcher):
    path = line.path / "1.tif"
    assert watcher.changes.writing(path) is Writing.UNSEEN
    for _ in range(2):
        with path.open("ab") as file:
            file.truncate(file.tell() + 1000)
            eventually(lambda: watcher.changes.writing(path) is Writing.OPEN, 60)
        eventually(lambda: watcher.changes.writing(path) is Writing.CLOSED, 60)


def test_a_copy_that_sets_its_times_after_closing_is_not_taken_for_open(line, watcher, scan):
    os.utime(path := scan("1.tif"), (0, 0))
    later = scan("2.tif")
    eventually(lambda: watcher.changes.writing(later) is Writing.CLOSED, 60)
    assert watcher.changes.writing(path) is Writing.CLOSED


def test_when_events_are_lost_even_finished_batches_are_looked_at(finished, watcher, line, scan):
    watcher.close()
    watcher.observer.join()
    scan("b/2.tif"), scan("new/1.tif")
    watcher.turn()
    assert line.status.jobs["queued"] == 0
    watcher.changes.dispatch(EventsLostEvent(str(line.path)))
    watcher.turn()
    assert line.status.jobs["queued"] == 2


def test_events_come_again_after_the_inbox_was_replaced_even_under_its_old_inode_number(line, watcher, scan):
    (emitter,) = watcher.observer.emitters
    shutil.rmtree(line.path)
    emitter.join()
    line.path.mkdir()
    watcher._observed = (line.path.stat().st_dev, line.path.stat().st_ino)  # most file systems give it out again
    watcher._sweep()
    scan("b/1.tif")
    turn_until(watcher, lambda: line.status.files)

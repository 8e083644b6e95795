"""The inbox under the habits of real scanners, shares and operators, on a clock that the tests move."""

import errno
import os
import shutil
import time

import pytest
from PIL import Image
from sqlmodel import select

from folioline.core import typed_files
from folioline.core.folders import sha256
from folioline.core.images import decode
from folioline.core.settings.lines import Line
from folioline.daemon import listing
from folioline.daemon.inbox import Writing
from folioline.store import ledger
from folioline.store.batches import pages_with_files
from folioline.store.derived import Derived
from folioline.store.lines import set_paused
from folioline.store.status import jobs_done
from folioline.store.tables import Page
from folioline.workers.steps import intake
from tests.support import batch_named, on_both_databases, take_in, work_off


@on_both_databases
def test_pages_are_numbered_naturally_and_clutter_is_ignored(line, scan):
    for name in ("10.tif", "2.TIF", "1.jpg", "1.tif", "._2.tif", ".@__thumb/2.jpg", "@eaDir/2.jpg", "part 2/1.png"):
        scan(f"b/{name}")
    for name in ("Thumbs.db", "3.tif.part", "notes.txt"):
        (line.path / "b" / name).write_text("x")
    line.wait()
    assert line.pages() == ["1.tif", "2.TIF", "10.tif", "part 2/1.png"]
    assert (line.status.files, line.status.problems) == (5, [])


@pytest.mark.parametrize(
    "name",
    [
        *("._1.tif", ".@__thumb/1.jpg", "@eaDir/1.jpg", "1.tif.part", "c.part/1.tif", "c.filepart/1.tif"),
        *("@Recycle/1.tif", "@Recently-Snapshot/1.tif", "~snapshot/1.tif", "System Volume Information/1.jpg"),
    ],
)
def test_clutter_makes_no_batch_and_reopens_none(line, finished, name):
    before = line.status
    for folder in (line.path, finished):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(finished / "1.tif", folder / name)
    line.wait()
    assert (line.batches, line.status) == (["b"], before)


def test_a_file_is_left_alone_while_it_grows(line, scan):
    whole = scan("b/1.tif").read_bytes()
    for length in (100, 500, 900):
        (line.path / "b/1.tif").write_bytes(whole[:length])
        line.wait(0.5)
    assert line.status.files == 0


def test_an_empty_file_that_is_filled_later_is_no_problem(line, scan):
    scan("b/1.tif").write_bytes(b"")
    line.wait(5)
    scan("b/1.tif")
    line.wait()
    assert (line.pages(), line.status.jobs["failed"]) == (["1.tif"], 0)


HABITS = {
    "empty at first": lambda data: [b""],
    "paused and reopened": lambda data: [data[:50], data[:600]],
    "preallocated": lambda data: [data[:length].ljust(len(data), b"\0") for length in (0, 300, 900)],
}


@pytest.mark.parametrize("pause", [2, 60])
@pytest.mark.parametrize("name", ["2.tif", "b/2.tif"])
@pytest.mark.parametrize("habit", HABITS)
def test_a_file_that_another_host_writes_with_long_pauses_ends_as_one_whole_page(line, scan, habit, name, pause):
    scan("b/1.tif")
    whole = (path := scan(name)).read_bytes()
    for moment, data in enumerate([*HABITS[habit](whole), whole]):
        path.write_bytes(data)
        os.utime(path, (moment, moment))
        line.wait(pause)
    line.wait()
    batch = batch_named(line.store, name.partition("/")[0])
    page, file = line.ask(pages_with_files, batch.id)[-1]
    assert (batch.state, file.sha256, line.status.files, line.status.problems) == ("done", sha256(path), 2, [])
    assert abs(line.store.derived.pixels(page.preview).mean() - decode(path).pixels.mean()) < 3


def test_a_loose_tiff_that_gains_pages_stays_one_batch(line, scan):
    page = Image.open(scan(".page.tif"))
    for count in range(3):
        page.save(line.path / "b.tif", save_all=True, append_images=[page] * count)
        line.wait()
    assert (line.batches, batch_named(line.store, "b").pages) == (["b.tif"], 3)


def test_a_preallocated_file_waits_while_its_writer_holds_it_open(line, scan):
    line.writing[scan("b/1.tif")] = Writing.OPEN
    line.wait(5)
    assert line.status.files == 0
    line.writing.clear()
    line.wait(1)
    assert line.status.files == 1


@pytest.mark.parametrize(
    ("name", "writing", "spoil", "taken"),
    [
        ("1.JPG", Writing.CLOSED, lambda data: data, True),
        ("1.jpg", Writing.CLOSED, lambda data: data[:600], False),
        ("1.jpg", Writing.CLOSED, lambda data: data[:600].ljust(len(data), b"\0"), False),
        ("1.jpg", Writing.OPEN, lambda data: data, False),
        ("1.jpg", Writing.UNSEEN, lambda data: data, False),
        ("1.tif", Writing.CLOSED, lambda data: data + b"\xff\xd9", False),
    ],
)
def test_a_robots_jpeg_is_taken_at_once_if_it_was_closed_and_has_its_end(line, scan, name, writing, spoil, taken):
    line.store.settings.lines["scans"] = Line(kind="shelves")
    line.restart()
    photo = scan(f"pass/{name}")
    photo.write_bytes(spoil(photo.read_bytes()))
    line.writing[photo] = writing
    line.inbox.sweep()
    assert line.status.files == taken


@on_both_databases
def test_a_damaged_file_holds_its_batch_until_it_is_whole_and_others_go_on(line, scan):
    scan("b/1.tif"), scan("other/1.tif")
    cut = scan("b/2.jpg")
    whole = cut.read_bytes()
    cut.write_bytes(whole[:600])
    line.wait()
    (problem,) = line.status.problems
    assert problem.file == "scans/b/2.jpg"
    assert "2.jpg cannot be decoded" in problem.reason
    assert (line.state(), line.state("other"), line.status.jobs["failed"]) == ("held", "done", 1)
    cut.write_bytes(whole)
    line.wait()
    assert (line.state(), line.pages(), line.status.problems) == ("done", ["1.tif", "2.jpg"], [])


@pytest.mark.parametrize("name", ["b.tif", "b/1.tif"])
def test_a_damaged_file_is_tried_again_once_it_is_rewritten_with_its_size_and_time(line, scan, name):
    whole = (path := scan(name)).read_bytes()

    def copy_keeping_times(data):
        time.sleep(0.05)  # the file system's clock moves in ticks
        path.write_bytes(data)
        os.utime(path, (1, 1))
        line.wait()

    copy_keeping_times(bytes(len(whole)))
    line.inbox.sweep()
    assert (line.state(), work_off(line.store)) == ("held", 0)
    copy_keeping_times(whole)
    assert (line.state(), line.status.files, line.status.problems) == ("done", 1, [])


def test_taking_a_damaged_file_out_releases_its_batch(line, finished):
    (finished / "3.tif").write_text("not a picture")
    line.wait()
    assert line.state() == "held"
    (finished / "3.tif").unlink()
    line.wait()
    assert (line.state(), line.pages(), line.status.files) == ("done", ["1.tif", "2.tif", "10.tif"], 3)


@pytest.mark.parametrize(
    ("owner", "function", "code"),
    [
        (intake, "sha256", errno.EBUSY),
        (intake, "sha256", errno.ESTALE),
        (Image, "open", errno.EBUSY),
        (Image, "open", errno.EACCES),
        (Image.Image, "tobytes", errno.EIO),
        (Derived, "put", errno.ENOSPC),
    ],
)
def test_a_job_outlasts_a_busy_file_or_a_full_disk_by_itself(line, scan, monkeypatch, owner, function, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    def try_again():
        with line.store.write() as session:
            ledger.wake(session)
        line.wait()

    scan("b/1.tif")
    with monkeypatch.context() as patch:
        patch.setattr(owner, function, refuse)
        for _ in range(ledger.MAX_ATTEMPTS + 1):
            try_again()
    assert (line.status.jobs["waiting"], line.status.jobs["failed"]) == (1, 0)
    assert os.strerror(code) in line.status.problems[0].reason
    try_again()
    assert (line.state(), line.status.problems) == ("done", [])


@pytest.mark.parametrize(("code", "state"), [(errno.EACCES, "held"), (errno.ESTALE, "done")])
def test_a_folder_that_cannot_be_listed_for_a_while_loses_nothing(line, finished, monkeypatch, code, state):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    before = line.ask(jobs_done)
    with monkeypatch.context() as patch:
        patch.setattr(listing, "visible_files", refuse)
        line.wait()
    assert line.state() == state
    line.wait()
    assert (line.batches, line.state(), line.status.problems, line.ask(jobs_done)) == (["b"], "done", [], before)


@on_both_databases
def test_two_batches_that_arrive_at_once_are_kept_apart_and_end_each_by_itself(line, scan):
    for number in range(20):
        scan(f"long/{number}.tif", number)
        if number < 3:
            scan(f"short/{number}.tif", number)
        line.wait(2)
    assert (line.state("long"), line.state("short")) == ("receiving", "done")
    line.wait()
    assert [len(line.pages(name)) for name in ("long", "short")] == [20, 3]


@on_both_databases
def test_a_burst_of_50_000_files_is_registered_once(line):
    (line.path / "b").mkdir()
    for number in range(50_000):
        (line.path / f"b/{number}.tif").touch()
    take_in(line.store), take_in(line.store)
    assert (line.status.files, line.status.jobs["queued"]) == (50_000, 50_000)


def test_pages_that_reach_a_subfolder_made_in_advance_are_found_by_an_ordinary_sweep(line, scan):
    (line.path / "b/masters").mkdir(parents=True)
    line.wait()
    scan("b/masters/1.tif")
    for _ in range(2):
        line.time += 2
        line.inbox.sweep()
    assert line.status.files == 1


@on_both_databases
def test_a_late_page_reopens_its_batch(line, finished, scan):
    scan("b/3.tif")
    line.wait(2)
    assert line.state() == "receiving"
    line.wait()
    assert (line.state(), line.pages(), line.batches) == ("done", ["1.tif", "2.tif", "3.tif", "10.tif"], ["b"])


@on_both_databases
def test_a_rescanned_page_keeps_its_id_and_alone_is_done_again(line, finished, scan):
    def previews():
        return line.ask(lambda session: dict(session.exec(select(Page.id, Page.preview)).all()))

    before = previews()
    Image.open(finished / "2.tif").point(lambda tone: 0.8 * tone).save(finished / "2.tif")
    line.wait()
    assert previews().keys() == before.keys()
    assert sum(previews()[page] != before[page] for page in before) == 1
    assert line.ask(jobs_done)["preview"] == 4


def test_a_better_format_takes_the_place_of_a_page(line, scan):
    scan("b/1.jpg")
    line.wait()
    scan("b/1.tif")
    line.wait()
    assert line.pages() == ["1.tif"]


def test_a_page_taken_out_of_an_open_batch_is_dropped(line, scan):
    scan("b/1.tif"), scan("b/2.tif")
    line.wait(2)
    (line.path / "b/1.tif").unlink()
    line.wait()
    assert line.pages() == ["2.tif"]


def test_a_batch_toml_that_is_locked_for_a_while_is_read_later(line, scan, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    scan("b/1.tif")
    (line.path / "b/batch.toml").write_text("issues = 5")
    with monkeypatch.context() as patch:
        patch.setattr(typed_files, "read_stream", refuse)
        line.wait()
    assert line.state() == "held"
    line.wait()
    assert (line.state(), batch_named(line.store, "b").facts.issues) == ("done", 5)


def test_a_file_from_a_wrong_clock_is_taken(line, scan):
    os.utime(scan("b/1.tif"), (0, 10**10))
    line.wait()
    assert line.pages() == ["1.tif"]


@on_both_databases
def test_any_file_name_is_taken(line, scan):
    batch = os.fsdecode(b"caf\xe9 1")
    scan(f"{batch}/e\u0301te\u0301 1.TIF"), scan(f"{batch}/" + os.fsdecode(b"\xff\n.tif"))
    line.wait()
    assert line.pages("caf\\xe9 1") == ["\\xff\ufffd.tif", "été 1.TIF"]
    assert line.state("caf\\xe9 1") == "done"


def test_links_out_of_the_inbox_are_refused(line, scan, tmp_path):
    private = shutil.move(scan("b/1.tif"), tmp_path / "private.tif")
    (line.path / "b/1.tif").symlink_to(private)
    (line.path / "folder").symlink_to(tmp_path)
    line.wait()
    reasons = {problem.file: problem.reason for problem in line.status.problems}
    assert "points outside the inbox" in reasons["scans/b/1.tif"]
    assert "link to a folder" in reasons["scans/folder"]
    assert not line.store.derived.root.exists()


@pytest.mark.parametrize(
    ("name", "target", "cause"),
    [
        ("b/part 2", ".", "part 2 is a link to a folder"),
        ("b/2.tif", "gone.tif", "2.tif is a link that leads nowhere"),
        ("b/2.tif", "home/inbox/scans/b/2.tif", "2.tif is a link that leads nowhere"),
        ("2.tif", "gone.tif", "2.tif is a link that leads nowhere"),
        ("b/batch.toml", "private.toml", "batch.toml is a link that points outside the inbox"),
    ],
)
def test_a_link_that_cannot_be_followed_is_named_and_not_passed_over(line, scan, tmp_path, name, target, cause):
    scan("b/1.tif")
    (tmp_path / "private.toml").write_text("title = 'Private'")
    (line.path / name).symlink_to(tmp_path / target)
    line.wait()
    (problem,) = line.status.problems
    assert cause in problem.reason
    (line.path / name).unlink()
    line.wait()
    assert (line.status.problems, line.pages()) == ([], ["1.tif"])


def test_quiet_starts_the_analysis_but_only_a_marker_completes_a_batch(line, scan):
    scan("b/1.tif")
    line.wait()
    assert (batch_named(line.store, "b").pages, batch_named(line.store, "b").complete) == (1, False)
    (line.path / "b/complete.txt").touch()
    line.wait(1)
    assert batch_named(line.store, "b").complete


@pytest.mark.parametrize("name", ["batch.toml", "Batch.toml.txt"])
def test_a_bad_batch_toml_holds_the_batch_until_it_is_put_right(line, scan, name):
    scan("b/1.tif")
    (line.path / "b" / name).write_text("issues = five")
    line.wait()
    assert (line.state(), "not valid TOML" in line.status.problems[0].reason) == ("held", True)
    (line.path / "b" / name).write_text("issues = 5")
    line.wait()
    assert (line.state(), batch_named(line.store, "b").facts.issues) == ("done", 5)


def test_a_batch_past_the_file_limit_is_refused(line, scan, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES_PER_BATCH", 2)
    for number in range(3):
        scan(f"b/{number}.tif")
    line.wait()
    assert (line.status.files, line.status.problems[0].reason) == (0, "It has more than 2 files. Divide it.")


def test_a_paused_line_takes_nothing_until_it_is_resumed(line, scan):
    scan("b/1.tif")
    for paused, files in ((True, 0), (False, 1)):
        with line.store.write() as session:
            set_paused(session, "scans", paused)
        line.wait()
        assert line.status.files == files

"""Batches that leave, come back, are renamed, or pass their name on."""

import os
import shutil

import pytest

from folioline.store.batches import list_batches
from folioline.store.status import jobs_done
from folioline.workers.reprocessing import reprocess_batches
from tests.support import batch_named, on_both_databases, take_in


def test_a_renamed_page_is_not_counted_twice(line, finished):
    (finished / "10.tif").rename(finished / "0.tif")
    line.wait()
    assert line.pages() == ["0.tif", "1.tif", "2.tif"]


def test_masters_moved_away_from_a_complete_batch_still_count(line, finished, scan):
    scan("b/1.jpg")
    for master in ("1.tif", "2.tif"):
        (finished / master).unlink()
    line.wait()
    shutil.rmtree(finished)
    line.wait()
    assert (line.state(), line.pages()) == ("done", ["1.tif", "2.tif", "10.tif"])


@on_both_databases
def test_a_renamed_batch_is_the_same_batch(line, finished):
    finished.rename(line.path / "a_19200102_19200103_2")
    line.wait()
    assert line.batches == ["a_19200102_19200103_2"]
    assert batch_named(line.store, "a_19200102_19200103_2").facts.issues == 2
    assert line.ask(jobs_done)["preview"] == 3


def test_a_renamed_loose_image_is_the_same_batch(line, scan):
    file = scan("one.tif")
    line.wait()
    file.rename(line.path / "two.tif")
    line.wait()
    assert (line.batches, line.pages("two"), line.status.files) == (["two.tif"], ["two.tif"], 1)


@pytest.mark.parametrize("seen_gone", [True, False])
def test_a_name_that_returns_with_other_pages_is_a_new_batch(line, finished, scan, seen_gone):
    shutil.rmtree(finished)
    if seen_gone:
        line.wait()
    scan("b/1.tif", 1)  # the same target card as before
    scan("b/2.tif"), scan("b/10.tif"), scan("b/11.tif")
    line.wait()
    assert [(batch.name, batch.pages) for batch in line.ask(list_batches)] == [("b", 4), ("b", 3)]


def test_a_name_that_returns_unnoticed_with_other_file_names_leaves_the_old_batch_as_it_was(line, finished, scan):
    shutil.rmtree(finished)
    scan("b/other.tif")
    (finished / "batch.toml").write_text("title = 'Another'")
    line.wait()
    new, old = line.ask(list_batches)
    assert (new.pages, new.facts.title) == (1, "Another")
    assert (old.pages, old.facts.title, old.state) == (3, None, "done")


@pytest.mark.parametrize("pause", [2, 60])
def test_a_folder_that_is_emptied_and_used_again_holds_a_new_batch_that_the_old_marker_does_not_complete(
    line, finished, scan, pause
):
    for master in finished.glob("*.tif"):
        master.unlink()
    for name, seed in (("1.tif", 1), ("2.tif", 20)):  # the same target card first
        scan(f"b/{name}", seed)
        line.wait(pause)
    line.wait()
    assert [(batch.pages, batch.complete) for batch in line.ask(list_batches)] == [(2, False), (3, True)]
    assert line.ask(jobs_done)["preview"] == 5


def test_a_batch_that_is_copied_back_slowly_is_known_again(line, finished, tmp_path):
    away = finished.rename(tmp_path / "away")
    line.wait()
    finished.mkdir()
    for master in away.iterdir():
        shutil.copy(master, finished)
        line.wait(2)
    line.wait()
    assert (line.batches, line.state()) == (["b"], "done")


def test_a_batch_that_is_renamed_and_has_a_page_rescanned_is_the_same_batch(line, finished, scan):
    finished.rename(line.path / "c")
    scan("c/1.tif")
    line.wait()
    assert (line.batches, line.ask(jobs_done)["preview"]) == (["c"], 4)


def test_captures_that_are_archived_after_their_analysis_keep_their_results(line, scan):
    scan("b/1.tif"), scan("b/2.tif"), scan("b/3.tif")
    line.wait()
    for name in ("1.tif", "2.tif"):
        (line.path / "b" / name).unlink()
    scan("b/4.tif")
    line.wait()
    assert line.pages() == ["1.tif", "2.tif", "3.tif", "4.tif"]


def test_a_page_that_leaves_before_its_analysis_waits_until_a_person_drops_it(line, scan, folioline):
    scan("b/1.tif"), scan("b/2.tif")
    take_in(line.store)
    (line.path / "b/2.tif").unlink()
    line.wait()
    assert "discard --missing" in line.status.problems[0].reason
    folioline("discard", "--missing", "b")
    line.wait()
    assert (line.state(), line.pages()) == ("done", ["1.tif"])


def test_reprocessing_leaves_out_pages_whose_masters_have_left(line, finished):
    (finished / "1.tif").unlink()
    reprocess_batches(line.store, ["b"], ["preview"], only_outdated=False)
    line.wait()
    assert (line.state(), line.ask(jobs_done)["preview"]) == ("done", 5)


def test_removing_a_damaged_loose_file_ends_its_problem(line):
    (line.path / "bad.tif").write_text("no picture")
    line.wait()
    (line.path / "bad.tif").unlink()
    line.wait()
    assert (line.status.problems, line.status.files, line.state("bad")) == ([], 0, "done")


@on_both_databases
def test_a_batch_that_came_by_mistake_can_be_discarded_once_it_has_left(line, scan, folioline):
    scan("b/1.tif")
    (line.path / "b/2.tif").write_text("no picture")
    line.wait()
    assert "still in the inbox" in folioline("discard", "b", check=False).stderr
    shutil.rmtree(line.path / "b")
    line.wait()
    folioline("discard", "b")
    assert (line.batches, line.status.problems, line.status.files) == ([], [], 0)


@pytest.mark.parametrize("leaves_empty_folder", [True, False])
def test_a_share_that_comes_back_with_new_times_changes_nothing(line, finished, tmp_path, leaves_empty_folder):
    line.path.rename(tmp_path / "away")
    if leaves_empty_folder:
        line.path.mkdir()
    line.wait()
    assert leaves_empty_folder or "cannot be listed" in line.status.problems[0].reason
    shutil.copytree(tmp_path / "away", line.path, copy_function=shutil.copy, dirs_exist_ok=True)
    line.wait()
    assert (line.batches, line.state(), line.status.files, line.status.problems) == (["b"], "done", 3, [])
    assert (line.ask(jobs_done)["preview"], line.ask(jobs_done)["arrange"]) == (3, 1)


def test_an_unmounted_share_is_an_alarm_and_not_an_empty_inbox(line, scan, monkeypatch):
    scan("b/1.tif")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == line.path)
        line.wait()
    shutil.rmtree(line.path / "b")
    line.wait()
    assert "no longer mounted" in line.status.problems[0].reason
    assert batch_named(line.store, "b").present


def test_a_restart_and_a_second_daemon_find_nothing_new(line, finished):
    before = line.status
    line.restart()
    line.wait()
    type(line)(line.store).wait()
    assert line.status == before

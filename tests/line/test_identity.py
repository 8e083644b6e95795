"""Batches that leave, come back, are renamed, or pass their name on."""

import os
import shutil

import pytest

from folioline.daemon.metrics import LineCollector
from folioline.store.batches import list_batches
from folioline.store.status import jobs_done
from folioline.workers.reprocessing import reprocess_batches
from tests.support import batch_named, on_both_databases, take_in, work_off


def test_a_renamed_page_is_not_counted_twice(line, finished):
    (finished / "10.tif").rename(finished / "0.tif")
    line.wait()
    assert line.pages() == ["0.tif", "1.tif", "2.tif"]


def test_masters_moved_away_from_a_complete_batch_still_count(line, finished, scan):
    scan("b/1.jpg", 1)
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


@pytest.mark.parametrize("next_pages", [0, 2])
@pytest.mark.parametrize("new_name", ["a", "c"])
def test_a_renamed_batch_is_known_though_its_old_name_is_used_again_at_once(line, finished, scan, new_name, next_pages):
    old = batch_named(line.store, "b")
    finished.rename(line.path / new_name)
    finished.mkdir()
    for number in range(next_pages):
        scan(f"b/{number}.tif")
    line.wait(), line.wait()
    assert batch_named(line.store, new_name).id == old.id
    assert line.status.files == line.ask(jobs_done)["preview"] == 3 + next_pages


def test_a_copy_with_the_same_times_does_not_take_the_place_of_a_batch_that_is_still_there(line, finished):
    shutil.copytree(finished, line.path / "a")
    line.wait()
    assert (line.batches, batch_named(line.store, "b").present) == (["b", "a"], True)


def test_a_batch_that_is_renamed_while_it_arrives_and_has_jobs_queued_is_the_same_batch(line, scan):
    scan("b/1.tif"), scan("b/2.tif")
    for line.time in (0, 2):
        line.inbox.sweep()
    (line.path / "b").rename(line.path / "c")
    assert work_off(line.store) == 2
    scan("c/3.tif")
    line.wait()
    assert (line.batches, line.state("c"), line.pages("c")) == (["c"], "done", ["1.tif", "2.tif", "3.tif"])


def test_a_renamed_loose_image_is_the_same_batch(line, scan):
    file = scan("one.tif")
    line.wait()
    file.rename(line.path / "two.tif")
    line.wait()
    assert (line.batches, line.pages("two"), line.status.files) == (["two.tif"], ["two.tif"], 1)


def test_a_loose_name_that_returns_is_a_new_batch_only_with_another_picture(line, scan):
    for seed, batches in ((1, 1), (1, 1), (2, 2)):
        scan("scan.tif", seed)
        line.wait()
        assert line.batches == ["scan.tif"] * batches


@pytest.mark.parametrize("seen_gone", [True, False])
def test_a_name_that_returns_with_other_pages_is_a_new_batch(line, finished, scan, seen_gone):
    shutil.rmtree(finished)
    if seen_gone:
        line.wait()
    scan("b/1.tif", 1)  # the same target card as before
    scan("b/2.tif"), scan("b/10.tif"), scan("b/11.tif")
    line.wait()
    assert [(batch.name, batch.pages) for batch in line.ask(list_batches)] == [("b", 4), ("b", 3)]


@pytest.mark.parametrize("name", ["b", "c"])
def test_other_pages_with_the_names_sizes_and_times_of_a_batch_that_left_are_a_new_batch(line, scan, name):
    for folder, seeds in (("b", (1, 2)), (name, (1, 3))):  # the same target card first
        for number, seed in enumerate(seeds):
            os.utime(scan(f"{folder}/{number}.tif", seed), (0, 0))
        line.wait()
        shutil.rmtree(line.path / folder)
        line.wait()
    assert (line.batches, line.ask(jobs_done)["preview"]) == (["b", name], 4)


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


def inbox_up(line):
    (family,) = (family for family in LineCollector(line.store).collect() if family.name == "folioline_inbox_up")
    return family.samples[0].value


@pytest.mark.parametrize("leaves_empty_folder", [True, False])
def test_a_share_that_comes_back_with_new_times_changes_nothing(line, finished, scan, tmp_path, leaves_empty_folder):
    scan("loose.tif"), scan("unmarked/1.tif")
    line.wait()
    line.path.rename(tmp_path / "away")
    if leaves_empty_folder:
        line.path.mkdir()
    line.wait()
    if not leaves_empty_folder:
        assert "cannot be listed" in line.status.problems[0].reason
        assert not inbox_up(line)
    shutil.copytree(tmp_path / "away", line.path, copy_function=shutil.copy, dirs_exist_ok=True)
    line.wait()
    assert (line.batches, line.status.files, line.status.problems) == (["b", "loose.tif", "unmarked"], 5, [])
    assert {(batch.state, batch.present) for batch in line.ask(list_batches)} == {("done", True)}
    assert (line.ask(jobs_done)["preview"], inbox_up(line)) == (5, 1)


@pytest.mark.parametrize("seen_gone", [True, False])
def test_a_batch_that_comes_back_with_new_times_before_it_was_hashed_is_the_same(line, scan, tmp_path, seen_gone):
    scan("b/1.tif"), scan("b/2.tif"), scan("b/3.tif")
    take_in(line.store)
    (line.path / "b").rename(tmp_path / "away")
    if seen_gone:
        line.wait()
    shutil.copytree(tmp_path / "away", line.path / "b", copy_function=shutil.copy)
    line.wait()
    assert (line.batches, line.state(), line.status.problems) == (["b"], "done", [])


@pytest.mark.parametrize("linked", [False, True])
def test_an_unmounted_share_is_an_alarm_and_not_an_empty_inbox(line, scan, monkeypatch, tmp_path, linked):
    scan("b/1.tif")
    if linked:
        line.path.symlink_to(line.path.rename(tmp_path / "share"))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path in (line.path.resolve(), path.parent))
        line.wait()
    shutil.rmtree(line.path / "b")
    line.wait()
    assert "no longer mounted" in line.status.problems[0].reason
    assert (batch_named(line.store, "b").present, inbox_up(line)) == (True, 0)


def test_a_restart_and_a_second_daemon_find_nothing_new(line, finished):
    before = line.status
    line.restart()
    line.wait()
    type(line)(line.store).wait()
    assert line.status == before

"""What operators do to a batch after it was delivered, and what a restored database makes of the outbox."""

import datetime as dt
import os
import shutil

import pytest
from sqlalchemy import update

from folioline.store import masters, progress, undoing
from folioline.store.batches import pages_of
from folioline.store.tables import Batch, now
from folioline.workers.reprocessing import reprocess_batches
from tests.delivery.batches import events
from tests.line.department import PlainLine, hashes_below, write_document, write_folder, write_scan
from tests.support import on_both_databases, work_off

SIX = [1, 2, 3, 4, 5, 6]


@pytest.fixture
def bundle(department):
    """Two issues, delivered without page 5."""
    folder = write_folder(department.papers / "b", SIX)
    department.wait()
    department.accept("b", left_out=[5])
    assert department.delivered() == [[1, 2, 3], [4, 6]]
    return folder


@pytest.fixture
def book(department):
    folder = write_folder(department.books / "b", SIX)
    department.wait()
    return folder


def shift(folder, start, by=1):
    for file in sorted(folder.glob("*.jpg"), reverse=by > 0):
        if int(file.stem) >= start:
            file.rename(file.with_stem(f"{int(file.stem) + by:04}"))


def names(department):
    return [folder.name for folder in department.inventories()]


def ingest(department):
    for folder in department.inventories():
        shutil.rmtree(folder)


@on_both_databases
def test_a_loose_file_is_a_rescan_only_if_it_shows_the_same_pages(department):
    for pages, capture, expected in (([1, 2, 3], 0, 1), ([1, 2, 3], 5, 1), ([1, 2, 3, 4], 5, 1), ([1, 8, 9, 10], 5, 2)):
        write_document(department.books / "scan.pdf", pages, capture)
        department.wait()
        assert len(department.batches) == expected
    assert [len(pages) for pages in department.sources()] == [4, 4]
    assert [event["revision"] for event in events(department.store, "delivered")] == [1, 2, 3, 1]


@on_both_databases
def test_a_book_that_is_copied_over_another_file_by_file_does_not_replace_its_delivery(department, book):
    for number in (7, *SIX):
        write_scan(book / f"{number:04}.jpg", 20 + number)
        department.wait(2)
    (book / "COMPLETE").touch()
    department.wait()
    assert department.delivered() == [SIX, list(range(21, 28))]
    assert (department.batches, department.reasons) == ([("b", "done")] * 2, [])


def rename_files(department, folder):
    for file in folder.glob("*.jpg"):
        file.rename(file.with_stem(f"Gazette_{int(file.stem)}"))


def copy_under_other_names(department, folder):
    shutil.copytree(folder, folder.with_name("c"), copy_function=shutil.copy)
    rename_files(department, folder.with_name("c"))
    shutil.rmtree(folder)


def rename_line(department, folder):
    department.store.settings.lines["dailies"] = PlainLine(kind="newspapers", formats=("bagit",), inbox=folder.parent)
    del department.store.settings.lines["papers"]
    department.restart()


def move_to_another_line(department, folder):
    shutil.move(folder, department.store.settings.inbox("weeklies"))


@on_both_databases
@pytest.mark.parametrize("change", [rename_files, copy_under_other_names, rename_line, move_to_another_line])
def test_new_names_deliver_nothing_again_and_a_later_correction_finds_the_old_folders(department, bundle, change):
    before, announced = department.inventories(), events(department.store, "delivered")
    change(department, bundle)
    department.wait()
    ((name, state),) = department.batches
    assert (state, department.inventories(), events(department.store, "delivered")) == ("done", before, announced)
    department.accept(name, left_out=[2, 5])
    assert department.delivered() == [[1, 3], [4, 6]]


def test_a_batch_that_was_put_on_the_wrong_kind_of_line_is_delivered_once(department, book):
    book.rename(department.papers / "b")
    department.wait()
    assert department.delivered() == [[1, 2, 3], [4, 5, 6]]
    with department.store.write() as session:
        progress.ask_for_review(session, department.batch("b").id, "The split is in doubt.")
    (department.papers / "b").rename(book)
    department.wait()
    assert (department.delivered(), department.batches) == ([SIX], [("b", "done")])


@on_both_databases
@pytest.mark.parametrize("place", [2, 5])
def test_decisions_stay_on_their_pages_when_one_is_inserted_and_the_rest_renumbered(department, bundle, place):
    folders = names(department)
    shift(bundle, place)
    write_scan(bundle / f"{place:04}.jpg", 20)
    department.wait()
    assert department.batches == [("b", "held")] and "Pages have changed" in department.reasons[0]
    department.accept("b")
    assert department.delivered() == ([[1, 20, 2, 3], [4, 6]] if place == 2 else [[1, 2, 3], [4, 20, 6]])
    assert names(department) == folders


def test_pages_of_one_size_and_time_are_followed_when_they_change_places(department):
    folder = write_folder(department.books / "b", [1, 2, 3], ".tif")
    for file in folder.iterdir():
        os.utime(file, (1, 1))
    department.wait()
    for old, new in (("0001", "x"), ("0002", "0001"), ("x", "0002")):
        (folder / f"{old}.tif").rename(folder / f"{new}.tif")
    department.wait()
    assert department.delivered() == [[2, 1, 3]]


def test_a_job_never_saves_what_it_read_under_a_name_that_had_passed_to_another_page(department):
    folder = write_folder(department.books / "b", [1, 2, 3])
    for department.time in (0, 400):
        department.inboxes[0].sweep()
    work_off(department.store, ("intake",))
    shift(folder, 1)
    write_scan(folder / "0001.jpg", 20)
    work_off(department.store, ("preview",))
    department.wait()
    write_folder(department.books / "afresh", [20, 1, 2, 3])
    department.wait()
    mine, right = (department.ask(pages_of, department.batch(name).id) for name in ("b", "afresh"))
    assert [page.preview for page in mine] == [page.preview for page in right]


@on_both_databases
@pytest.mark.parametrize("order", ["together", "deleted first", "added first"])
@pytest.mark.parametrize(("name", "shows"), [("0004_rescan.jpg", 40), ("0003z.jpg", 4)])
def test_a_rescan_under_another_name_takes_the_place_of_the_deleted_scan(department, book, order, name, shows):
    steps = [(book / "0004.jpg").unlink, lambda: write_scan(book / name, shows, capture=3)]
    for step in steps[::-1] if order == "added first" else steps:
        step()
        if order != "together":
            department.wait()
    department.wait()
    assert department.captures() == [[(1, 0), (2, 0), (3, 0), (shows, 3), (5, 0), (6, 0)]]
    assert department.batches == [("b", "done")]


@on_both_databases
@pytest.mark.parametrize(("answer", "pages"), [("discard_missing", [1, 2, 3, 5, 6]), ("complete", SIX)])
def test_a_page_that_leaves_a_complete_batch_is_asked_about(department, book, answer, pages):
    (book / "0004.jpg").unlink()
    department.wait()
    assert department.batches == [("b", "held")] and "0004.jpg left the folder" in department.reasons[0]
    getattr(department, answer)("b")
    assert (department.delivered(), department.batches) == ([pages], [("b", "done")])


def test_the_answer_that_a_page_was_archived_can_be_undone(department, book):
    (book / "0004.jpg").unlink()
    department.wait()
    department.complete("b")
    with department.store.write() as session:
        undoing.undo(session, who="ann")
    department.work()
    assert department.delivered() == [SIX] and "0004.jpg left the folder" in department.reasons[0]


def test_a_page_that_does_not_come_back_from_the_archive_with_the_others_is_asked_about(department, book):
    for scan in book.glob("*.jpg"):
        scan.unlink()
    department.wait()
    assert department.batches == [("b", "done")]
    write_folder(book, SIX).joinpath("0004.jpg").unlink()
    department.wait()
    assert "0004.jpg left the folder" in department.reasons[0]


def test_closing_the_gap_says_that_a_page_was_deleted(department, book):
    (book / "0004.jpg").unlink()
    shift(book, 5, by=-1)
    department.wait()
    assert department.delivered() == [[1, 2, 3, 5, 6]]


@pytest.mark.parametrize(("first", "minutes", "state"), [(1, 1, "done"), (1, 60, "held"), (4, 1, "held")])
def test_slow_archiving_ends_its_own_question_but_not_one_about_a_deleted_page(
    department, book, monkeypatch, first, minutes, state
):
    (book / f"000{first}.jpg").unlink()
    department.wait()
    monkeypatch.setattr(masters, "now", lambda: now() + dt.timedelta(minutes=minutes))
    shutil.rmtree(book)
    department.wait()
    assert (department.batches, department.delivered()) == ([("b", state)], [SIX])


@on_both_databases
def test_the_last_copy_of_a_page_that_is_left_out_is_kept_and_comes_back_on_undo(department):
    folder = write_folder(department.papers / "b", SIX)
    department.wait()
    everything = hashes_below(folder)
    shutil.rmtree(folder)
    department.wait()
    department.accept("b", left_out=[5])
    assert department.delivered() == [[1, 2, 3], [4, 6]] and hashes_below(department.outbox) == everything
    department.undo("b")
    assert department.delivered() == [[1, 2, 3], [4, 5, 6]] and not (department.outbox / ".kept").exists()


@on_both_databases
def test_newer_results_for_a_batch_that_has_left_are_announced_and_hold_nothing(department, bundle, tmp_path):
    ingest(department)
    bundle.rename(tmp_path / "archive")
    department.wait()
    department.accept("b", numbers={4: "17a"})
    assert (department.batches, department.reasons, department.delivered()) == ([("b", "done")], [], [])
    assert len(events(department.store, "updated")[0]["paths"]) == 1
    with department.store.write() as session:
        progress.ask_for_review(session, department.batch("b").id, "A newer model doubts page 3.")
    assert (department.batches, department.reasons) == ([("b", "done")], [])
    (tmp_path / "archive").rename(bundle)
    department.wait()
    assert department.batches == [("b", "held")]
    department.accept("b")
    assert department.delivered() == [[4, 6]]


@on_both_databases
@pytest.mark.parametrize("taken", [False, True])
def test_what_was_delivered_after_a_backup_is_not_delivered_again_after_its_restore(department, taken):
    department.back_up()
    write_folder(department.books / "z", [1, 2]), department.wait()
    write_folder(department.books / "a", [3, 4]), department.wait()
    uids = [department.batch(name).uid for name in "az"]
    if taken:
        ingest(department)
    before = department.inventories()
    department.restore()
    department.wait()
    assert ([department.batch(name).uid for name in "az"], department.inventories()) == (uids, before)
    assert events(department.store, "delivered") == [] and department.batches == [("a", "done"), ("z", "done")]


@on_both_databases
@pytest.mark.parametrize("remedy", ["repeat", "replace"])
def test_a_correction_that_a_restore_has_lost_is_not_undone_in_the_outbox_unasked(department, remedy):
    write_folder(department.papers / "b", SIX), department.wait()
    department.back_up()
    department.accept("b", left_out=[5])
    department.restore()
    department.accept("b", numbers={1: "9"})
    assert (
        department.delivered() == [[1, 2, 3], [4, 6]]
        and "delivered otherwise after the backup" in department.reasons[0]
    )
    if remedy == "repeat":
        department.accept("b", left_out=[5])
    else:
        reprocess_batches(department.store, ["b"], ["deliver"], only_outdated=False), department.work()
    assert department.delivered()[1] == ([4, 6] if remedy == "repeat" else [4, 5, 6]) and department.reasons == []


def test_a_folder_named_after_a_row_number_is_known_again_and_keeps_its_name(department):
    department.back_up()
    write_folder(department.books / "b", [1, 2], complete=False), department.wait()
    with department.store.write() as session:
        session.exec(update(Batch).values(uid="7"))
    (department.books / "b/COMPLETE").touch(), department.wait()
    shutil.rmtree(department.outbox / ".receipts")
    department.restore()
    department.wait()
    assert (names(department), department.batches) == (["b_7"], [("b", "done")])

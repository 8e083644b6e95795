import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from folioline.analysis.stamps import review
from folioline.analysis.stamps.importing import import_catalogue
from folioline.analysis.stamps.library import library_of
from folioline.analysis.stamps.line import match_batch
from folioline.core.errors import BadInput, Conflict
from folioline.core.geometry import Box
from folioline.core.stamp_printing import BLACK, BLUE, RED
from folioline.demo.stamps.book import ABBEY, HARBOUR, PINE, UNKNOWN, PlacedStamp, draw_page, write_catalogue
from folioline.exports.sheets import as_csv
from folioline.exports.stamps import stamp_sheet
from folioline.store import progress
from folioline.store.batches import pages_of
from folioline.store.decisions import standing
from folioline.store.stamps import catalogue, curation, impressions, report
from folioline.store.stamps.tables import State
from folioline.workers.steps import match, stamps
from tests.support import batch_named, drop, on_both_databases, process, take_in, work_off


@pytest.fixture
def book(store, tmp_path):
    """Takes a book through the line. Each argument is the stamps of one page."""

    def make(name, *pages):
        files = [tmp_path / f"{name}-{number}.jpg" for number in range(len(pages))]
        for number, (file, placed_stamps) in enumerate(zip(files, pages, strict=True), 1):
            Image.fromarray(draw_page(tuple(placed_stamps), number)[0]).save(file, quality=90)
        return process(store, "books", name, files, skip=["read", "deliver"])

    return make


def at(stamp, degrees=30, colour=RED, x=600):
    return PlacedStamp(stamp, x, 1020, 170, degrees, colour)


def enrol(store, tmp_path, *which):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", which))


def found(store, batch):
    with store.read() as session:
        return [placed.impression for placed in impressions.stamps_of(session, batch.id)]


def carried(store, batch):
    with store.read() as session:
        placed = impressions.stamps_of(session, batch.id)
    return [(one.page.number, one.mark and one.mark.label, one.impression.state) for one in placed]


def entries(store):
    with store.read() as session:
        return {entry.label: entry for entry in catalogue.list_marks(session)}


def search_again(store, batch):
    with store.write() as session:
        progress.redo(session, batch.id, "stamps")
    work_off(store)


@on_both_databases
def test_a_book_says_which_stamps_it_carries_and_a_stamp_which_books(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR, ABBEY, PINE)
    batch = book("one", [at(HARBOUR, 30, BLUE)], [], [at(UNKNOWN)])
    assert carried(store, batch) == [(1, HARBOUR.label, "accepted"), (3, None, "unknown")]
    assert (batch.state, batch.review) == ("done", None), "a stamp, even an unknown one, holds nothing back"
    with store.read() as session:
        books = impressions.books_with(session, [entries(store)[HARBOUR.label].id])
        assert [(one.name, count, confirmed) for one, count, confirmed in books] == [("one", 1, 0)]
        assert sorted(len(page["stamps"]) for page in report.stored_pages(session, batch).values()) == [0, 1, 1]
        assert report.gauges(session) == {"impressions_awaiting_review": 1}
    rows = list(csv.DictReader(io.StringIO(as_csv(stamp_sheet(store)).decode("utf-8-sig"))))
    assert [(row["page"], row["label"], row["owner"]) for row in rows] == [
        ("1", HARBOUR.label, HARBOUR.owner),
        ("3", "", ""),
    ]
    assert stamps.outdated(store) == match.outdated(store) == []


def test_earlier_books_are_matched_again_when_the_catalogue_grows(store, tmp_path, book):
    batch = book("one", [at(ABBEY, 100)])
    assert carried(store, batch) == [(1, None, "unknown")]
    shutil.rmtree(store.batch_path(batch))
    enrol(store, tmp_path, ABBEY, HARBOUR)
    work_off(store)
    assert carried(store, batch) == [(1, ABBEY.label, "accepted")]


@on_both_databases
def test_an_unknown_stamp_is_named_once_for_all_its_books(store, book):
    first = book("one", [at(UNKNOWN, 10, BLUE), at(PINE, x=150)])
    second = book("two", [at(UNKNOWN, 200, BLACK)])
    with store.read() as session:
        groups = impressions.list_groups(session)
        members = impressions.list_impressions(session, group_id=groups[0].id)
    assert [(group.impressions, group.books) for group in groups] == [(2, 2), (1, 1)]

    review.name(store, {one.impression.id: 0 for one in members}, "Reading Society", "The society", who="ann")
    work_off(store)
    assert (1, "Reading Society", "confirmed") in carried(store, first)
    assert carried(store, second) == [(1, "Reading Society", "confirmed")]
    entry = entries(store)["Reading Society"]
    assert (entry.owner, entry.references, entry.books) == ("The society", 2, 2)
    assert carried(store, book("three", [at(UNKNOWN, 90)])) == [(1, "Reading Society", "accepted")]


def test_naming_reaches_lookalikes_only_and_can_be_taken_back(store, book):
    first, second, _ = book("one", [at(UNKNOWN)]), book("two", [at(UNKNOWN, 45, BLUE)]), book("other", [at(PINE)])
    (impression,) = found(store, first)
    review.name(store, {impression.id: 0}, "Reading Society", who="ann")
    assert batch_named(store, "other").state == "done"
    work_off(store)
    assert carried(store, second) == [(1, "Reading Society", "accepted")]
    with pytest.raises(Conflict), store.write() as session:
        curation.remove_mark(session, "Reading Society", who="ann")

    review.reopen(store, {impression.id: 1}, who="ann")
    work_off(store)
    assert entries(store) == {}
    assert carried(store, first) == carried(store, second) == [(1, None, "unknown")]


def test_a_confirmed_impression_becomes_a_reference_until_it_is_rejected(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR, ABBEY)
    batch = book("one", [at(HARBOUR, 30)])
    (impression,) = found(store, batch)
    review.confirm(store, {impression.id: 0}, impression.mark_id, who="ann")
    assert entries(store)[HARBOUR.label].references == 2

    review.reject(store, impression.id, impression.mark_id, who="bo", seen=1)
    work_off(store)
    assert entries(store)[HARBOUR.label].references == 1
    assert [candidate["label"] for candidate in found(store, batch)[0].candidates] == [ABBEY.label]
    assert carried(store, batch) == [(1, None, "doubtful")]


def test_two_people_cannot_overwrite_each_other_nor_the_matcher_either(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR)
    batch = book("one", [at(HARBOUR)])
    (late,) = match_batch(library_of(store), batch)
    review.dismiss(store, late.impression.id, who="ann", seen=0)
    with pytest.raises(Conflict, match="ann"):
        review.confirm(store, {late.impression.id: 0}, late.impression.mark_id, who="bo")
    with store.write() as session:
        impressions.record_match(session, late.impression, late.found, None, "any")
    assert carried(store, batch) == []


@on_both_databases
def test_decisions_outlive_reprocessing(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR, ABBEY)
    batch = book("one", [at(HARBOUR, x=150), at(ABBEY)])
    kept, wrong = sorted(found(store, batch), key=lambda impression: impression.x)
    review.confirm(store, {kept.id: 0}, kept.mark_id, who="ann")
    review.dismiss(store, wrong.id, who="ann")
    drawn = review.add_box(store, kept.page_id, Box(100, 100, 300, 120), who="ann")
    search_again(store, batch)
    assert [(one.id, one.state) for one in found(store, batch)] == [(drawn.id, "unknown"), (kept.id, "confirmed")]

    with store.write() as session:
        for impression in impressions.on_page(session, kept.page_id):
            session.delete(impression)
    search_again(store, batch)
    assert carried(store, batch) == [(1, None, "unknown"), (1, HARBOUR.label, "confirmed")]
    with store.read() as session:
        assert standing(session, "stamp", kept.subject).who == "ann"


def rescan(store, tmp_path, *placed):
    shifted = np.roll(draw_page(placed)[0], -10, axis=1)
    Image.fromarray(shifted).save(tmp_path / "rescan.jpg", quality=80)
    drop(store, "books", "one", [tmp_path / "rescan.jpg"])
    take_in(store)
    work_off(store)


def test_a_confirmation_goes_with_its_stamp_to_a_rescan_and_can_still_be_undone(store, tmp_path, book):
    batch = book("one", [at(UNKNOWN)], [])
    (first,) = found(store, batch)
    review.name(store, {first.id: 0}, "Reading Society", who="ann")
    rescan(store, tmp_path, at(UNKNOWN))
    search_again(store, batch)
    assert carried(store, batch) == [(1, "Reading Society", "confirmed")]
    assert found(store, batch)[0].x < first.x
    review.undo(store, found(store, batch)[0].id, who="ann")
    assert entries(store) == {}


def test_a_confirmation_whose_stamp_is_not_on_the_rescan_leaves_no_reference(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR)
    batch = book("one", [at(HARBOUR)], [])
    review.confirm(store, {found(store, batch)[0].id: 0}, entries(store)[HARBOUR.label].id, who="ann")
    rescan(store, tmp_path, at(PINE))
    assert (carried(store, batch), entries(store)[HARBOUR.label].references) == ([(1, None, "unknown")], 1)


def test_a_missed_stamp_can_be_boxed_after_the_masters_have_gone(store, tmp_path, book):
    enrol(store, tmp_path, HARBOUR, ABBEY)
    batch = book("one", [at(ABBEY, 40)])
    (missed,) = found(store, batch)
    with store.write() as session:
        session.delete(impressions.get_impression(session, missed.id))
        (page,) = pages_of(session, batch.id)
    shutil.rmtree(store.batch_path(batch))
    with pytest.raises(BadInput, match="at least 8"):
        review.add_box(store, page.id, Box(5000, 0, 100, 100), who="ann")
    drawn = review.add_box(store, page.id, missed.box.grown(9), who="ann")
    assert drawn.state == State.PENDING
    assert review.add_box(store, page.id, missed.box.grown(9), who="ann").id == drawn.id
    work_off(store)
    assert carried(store, batch) == [(1, ABBEY.label, "accepted")]


def test_an_unknown_stamp_is_named_and_traced_on_the_command_line(store, book, folioline):
    book("one", [at(UNKNOWN)])
    (group,) = folioline.json("stamps", "unknown")
    folioline("stamps", "name", group["group"], "読書会", "--owner", "The society")
    assert [row["name"] for row in folioline.json("stamps", "books", "読書会")] == ["one"]
    assert "読書会" in folioline("stamps", "in", "one").stdout
    assert "The society" in folioline("export", "stamps").stdout
    copies = folioline.json("evaluate", "stamps")[1]
    assert (copies["trial"], copies["top1"]) == ("distorted copies", 1)


def test_other_writers_get_their_turn_while_books_are_queued_to_be_matched_again(store, tmp_path, book, monkeypatch):
    enrol(store, tmp_path, HARBOUR)
    books = [book(name, [at(HARBOUR)]) for name in ("one", "two")]
    between = []

    def write_meanwhile(_):
        with store.write():
            between.append([batch_named(store, one.name).state for one in books])

    monkeypatch.setattr(review, "BOOKS_AT_ONCE", 1)
    monkeypatch.setattr(review, "sleep", write_meanwhile)
    enrol(store, tmp_path, ABBEY)
    assert between == [["working", "done"]]
    work_off(store)
    assert [carried(store, one) for one in books] == [[(1, HARBOUR.label, "accepted")]] * 2

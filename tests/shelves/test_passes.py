"""Passes through the real steps: books, flags, decisions and exports."""

import csv
import io
from dataclasses import replace

import av
import cv2
import pypdfium2
import pytest

from folioline.analysis.shelves import photos
from folioline.analysis.shelves.taught import grader_of
from folioline.core.call_numbers import compact
from folioline.core.errors import Conflict, Unavailable
from folioline.core.tables import read_table
from folioline.demo.shelves.frames import MISPLACED, VOLUMES, frames_of, write_demo, write_frames
from folioline.demo.shelves.stack import draw_stack
from folioline.models.text.tesseract import Tesseract
from folioline.store import masters, progress
from folioline.store.shelves import books, flags, report
from folioline.store.shelves.labels import correct_grade, correct_reading, get_label
from folioline.store.tables import Batch
from folioline.workers.steps import labels as labels_step
from tests.support import on_both_databases, process, work_off

SHORT = VOLUMES[:5]  # the second is severe
BROWN = compact("QA 76 .K4 1998")


@pytest.fixture
def walk(store, tmp_path):
    def walk(name, volumes=SHORT):
        files = write_frames(tmp_path / name, frames_of(draw_stack(volumes)[0]))
        return process(store, "shelves", name, files)

    return walk


def flagged(store):
    with store.read() as session:
        return flags.replacement_list(session)


def numbers(store):
    return [compact(each.sighting.call_number) for each in flagged(store)]


def decide(store, decision, *arguments, **options):
    with store.write() as session:
        decision(session, *arguments, who="tester", **options)
    work_off(store)


def reprocess(store, batch):
    with store.write() as session:
        progress.redo(session, batch.id, "labels")
    work_off(store)


def test_the_demo_pass_comes_out_right_with_tesseract(store, tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "engine_for", lambda *_: Tesseract())
    write_demo(tmp_path / "pass")
    batch = process(store, "shelves", "Aisle 1", sorted((tmp_path / "pass").iterdir()))
    with store.read() as session:
        seen = report.stored(session, batch)["books"]
        assert sum(len(page["labels"]) for page in report.stored_pages(session, batch).values()) > len(VOLUMES)
    assert [(compact(b["call_number"]), b["age"]) for b in seen] == [
        (compact(" ".join(v.lines)), v.age) for v in VOLUMES
    ]
    assert [compact(book["call_number"]) for book in seen if book["misplaced"]] == [compact(MISPLACED)]
    assert numbers(store) == [compact(" ".join(volume.lines)) for volume in VOLUMES if volume.age == "severe"]


@on_both_databases
def test_a_flag_lasts_through_passes_until_two_see_a_fresh_label(store, walk):
    walk("monday")
    (first,) = flagged(store)
    walk("tuesday")
    assert [each.flag.id for each in flagged(store)] == [first.flag.id]
    for day in ("friday", "saturday"):
        walk(day, [replace(volume, age="none") for volume in SHORT])
    with store.read() as session:
        assert report.gauges(session)["labels_flagged"] == 0
        assert [seen.age for seen in books.history(session, first.flag.book_id)] == ["severe", "severe", "none", "none"]


def test_a_bare_spine_is_known_again_by_its_neighbours(store, walk):
    walk("monday", [*SHORT[:1], replace(SHORT[1], lines=()), *SHORT[2:]])
    assert [each.reason for each in flagged(store)] == ["no label"]
    for day in ("friday", "saturday"):
        walk(day, [replace(volume, age="none") for volume in SHORT])
    assert flagged(store) == []


@on_both_databases
def test_a_replaced_label_is_flagged_again_only_by_a_later_pass(store, walk):
    batch = walk("monday")
    flag = flagged(store)[0].flag
    decide(store, flags.mark_replaced, flag.id, seen=0)
    with pytest.raises(Conflict):
        decide(store, flags.dismiss, flag.id, seen=0)
    reprocess(store, batch)
    assert numbers(store) == []
    walk("tuesday")
    assert numbers(store) == [BROWN]


def test_a_dismissed_flag_stays_closed_until_it_is_reopened(store, walk):
    walk("monday")
    flag = flagged(store)[0].flag
    decide(store, flags.dismiss, flag.id)
    walk("tuesday")
    assert numbers(store) == []
    decide(store, flags.reopen, flag.id)
    assert numbers(store) == [BROWN]


def test_corrections_teach_the_grader_and_outlive_reprocessing(store, walk):
    batch = walk("monday")
    label_id = flagged(store)[0].sighting.label_id
    with store.read() as session:
        label = get_label(session, label_id).found
    decide(store, correct_reading, label_id, "QA76 .K41", seen=0)
    assert [each.label_text for each in flagged(store)] == ["QA76 .K41"]
    decide(store, correct_grade, label_id, "slight", seen=1)
    assert (numbers(store), grader_of(store).graded(label).age) == ([], "slight")
    reprocess(store, batch)
    with store.read() as session:
        book = report.stored(session, batch)["books"][1]
    assert (book["call_number"], book["source"], book["age"]) == ("QA76 .K41", "person", "slight")
    decide(store, correct_grade, book["label_id"], None)
    assert grader_of(store).graded(label).age == "severe"


@on_both_databases
def test_discarding_a_pass_closes_the_flags_that_it_raised(store, walk):
    batch = walk("mistake", VOLUMES[:3])
    with store.write() as session:
        assert report.gauges(session)["labels_flagged"] == 1
        session.get(Batch, batch.id).sqlmodel_update({"present": False, "finished_at": None})
        masters.discard(session, batch.id)
    with store.read() as session:
        assert set(report.gauges(session).values()) == {0}


def test_a_pass_with_no_labels_is_done(store, tmp_path):
    files = write_frames(tmp_path / "empty", frames_of(draw_stack(SHORT)[0][:300]))
    assert process(store, "shelves", "empty", files).state == "done"


def test_the_threshold_is_a_setting(store, walk):
    shelves = store.settings.shelves.model_copy(update={"flag_age": "slight"})
    store.settings = store.settings.model_copy(update={"shelves": shelves})
    walk("monday")
    assert [each.reason for each in flagged(store)] == ["severe ageing", "slight ageing"]


def test_with_no_text_engine_labels_are_flagged_and_read_later(store, walk, monkeypatch):
    def unavailable(*_):
        raise Unavailable("No engine.")

    with monkeypatch.context() as patch:
        patch.setattr(photos, "engine_for", unavailable)
        batch = walk("monday")
        (unread,) = flagged(store)
        assert (unread.sighting.call_number, labels_step.outdated(store)) == ("", [])
    assert [batch_id for batch_id, _ in labels_step.outdated(store)] == [batch.id]
    reprocess(store, batch)
    assert (numbers(store), flagged(store)[0].flag.id) == ([BROWN], unread.flag.id)


def pdf_text(path):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split())


def test_lists_are_in_walking_order_and_new_labels_need_the_catalogue(store, walk, folioline, tmp_path):
    walk("Aisle 10", VOLUMES[10:])
    walk("Aisle 2")
    refused = folioline("export", "labels", "--to", tmp_path / "new.pdf", check=False)
    assert "Import the catalogue" in refused.stderr and not (tmp_path / "new.pdf").exists()

    title = "=1+1 <b>数学 & 수학"
    rows = f"QA76.K4 1998,007,{title}\nQA76.K38,008,Seen\nQA76.K39,009,On loan\n"
    (tmp_path / "items.csv").write_text(f"call number,barcode,title\n{rows}", encoding="utf-8")
    folioline("shelves", "import", tmp_path / "items.csv")
    work_off(store)
    listed = list(csv.DictReader(io.StringIO(folioline("export", "replacements").stdout)))
    assert [(row["location"], row["source"]) for row in listed] == [("Aisle 2", "catalogue"), ("Aisle 10", "reading")]
    assert (listed[0]["left"], listed[0]["reason"]) == ("QA76.K38", "severe ageing")
    assert folioline("export", "not-seen").stdout.splitlines()[1:] == ["QA76.K39,On loan,009,,not seen"]

    for name in ("list.xlsx", "list.pdf"):
        folioline("export", "replacements", "--to", tmp_path / name)
    first = read_table(tmp_path / "list.xlsx", {"title": (), "barcode": ()})[0].cells
    assert (first["title"], first["barcode"]) == (title, "007")
    assert "=1+1 <b>" in pdf_text(tmp_path / "list.pdf") and "(check it)" in pdf_text(tmp_path / "list.pdf")
    assert "1 flagged" in folioline("export", "labels", "--to", tmp_path / "new.pdf").stderr
    assert pdf_text(tmp_path / "new.pdf") == "QA76 .K4 1998"


def test_a_pass_is_corrected_closed_and_listed_from_the_command_line(store, walk, folioline):
    walk("monday", VOLUMES[3:9])
    (flag,) = flagged(store)
    folioline("shelves", "correct", flag.sighting.label_id, "--text", "QA76.9 .D3 1999")
    work_off(store)
    assert "severe" in folioline("shelves", "history", "qa 76.9 d3 1999").stdout
    folioline("shelves", "close", flag.flag.id)
    assert flagged(store) == []
    assert len(folioline("export", "books").stdout.splitlines()) == 1 + 6
    (stray,) = csv.DictReader(io.StringIO(folioline("export", "misplaced", "monday").stdout))
    assert (compact(stray["call_number"]), stray["belongs_after"]) == (compact(MISPLACED), "")


def test_a_film_is_a_pass_made_of_its_sharp_frames(store, tmp_path):
    scene = draw_stack(VOLUMES[:9])[0][300:]
    with av.open(tmp_path / "aisle.mp4", "w") as film:
        stream = film.add_stream("mpeg4", 10, width=800, height=len(scene), options={"qmax": "2"})
        for number, left in enumerate([*range(0, scene.shape[1] - 800, 25), *[scene.shape[1] - 800] * 2]):
            frame = cv2.blur(scene[:, left : left + 800], (25 if number % 2 else 1, 1))
            film.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        film.mux(stream.encode())
    batch = process(store, "shelves", "filmed", [tmp_path / "aisle.mp4"])
    with store.read() as session:
        found = report.stored(session, batch)
    assert [book["age"] for book in found["books"]] == [volume.age for volume in VOLUMES[:9]]
    assert (found["retakes"], batch.pages < 6) == ([], True)

"""What a folder holds: copies, covers, batches within it, other formats, and when it is all there."""

import hashlib
import shutil
import time

import bagit
import pytest

from folioline.core.batches import batch_pages
from tests.line.department import scan_bytes, write_document, write_folder, write_scan
from tests.support import on_both_databases, take_in

FIVE = [1, 2, 3, 4, 5]


def mark(folder):
    (folder / "COMPLETE").touch()


def a_moment_later():
    time.sleep(0.02)  # the file system's clock moves in ticks


@on_both_databases
@pytest.mark.parametrize(("cover", "shows"), [("volume.jpg", 1), ("volume.jpg", 99), ("cover.png", 99)])
def test_a_small_picture_beside_a_document_is_no_page(department, cover, shows):
    write_document(department.books / "b/volume.pdf", range(1, 13), side=400)
    write_scan(department.books / "b" / cover, shows)
    mark(department.books / "b")
    department.wait()
    assert department.sources() == [["volume.pdf"] * 12]
    assert len(batch_pages(department.books / "b")) == 12


def test_a_large_picture_named_like_a_document_is_asked_about(department):
    write_document(department.books / "b/volume.pdf", FIVE)
    write_scan(department.books / "b/volume.jpg", 99)
    mark(department.books / "b")
    department.wait()
    assert department.sources() == [] and "volume.jpg may be a cover" in department.reasons[0]
    department.complete("b")
    assert department.sources() == [["volume.jpg", *["volume.pdf"] * 5]]


LESSER = {
    "jpg/": lambda folder, pages: write_folder(folder / "jpg", pages, complete=False),
    "small tif/": lambda folder, pages: write_folder(folder / "small", pages, ".tif", complete=False, side=64),
    "a copy of tif/": lambda folder, pages: shutil.copytree(folder / "tif", folder / "tif - Copy"),
    "one PDF": lambda folder, pages: write_document(folder / "all.pdf", pages),
    "a PDF of each issue": lambda folder, pages: [
        write_document(folder / f"{n}.pdf", pages[n : n + 3]) for n in (0, 3, 6)
    ],
}


@on_both_databases
@pytest.mark.parametrize("lesser", LESSER)
def test_copies_of_a_page_are_one_page_with_the_best_as_its_master(department, lesser):
    folder, pages = department.papers / "b", list(range(1, 10))
    write_folder(folder / "tif", pages, ".tif", complete=False)
    LESSER[lesser](folder, pages)
    mark(folder)
    department.wait()
    assert department.delivered() == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert {name[:4] for names in department.sources() for name in names} == {"tif/"}
    assert [page.path.parent.name for page in batch_pages(folder)] == ["tif"] * 9


def test_parts_of_a_book_with_the_same_file_names_are_all_pages(department):
    for part, pages, suffix in (("1", [1, 2, 3], ".jpg"), ("2", [4, 5, 6], ".jpg"), ("3", [7, 8, 9], ".tif")):
        write_folder(department.books / "b" / part, pages, suffix, complete=False)
    mark(department.books / "b")
    department.wait()
    assert department.delivered() == [list(range(1, 10))]


@on_both_databases
def test_copies_that_do_not_agree_are_held_until_they_do(department):
    write_folder(department.books / "b/tif", FIVE, ".tif", complete=False).joinpath("0003.tif").unlink()
    write_folder(department.books / "b/jpg", FIVE, complete=False)
    mark(department.books / "b")
    department.wait()
    assert department.batches == [("b", "held")] and "jpg/0003.jpg is only in the first" in department.reasons[0]
    write_scan(department.books / "b/tif/0003.tif", 3)
    department.wait()
    assert department.sources() == [[f"tif/000{number}.tif" for number in FIVE]]


def test_better_masters_take_over_the_pages_and_their_decisions_and_copies_never_take_them_back(department):
    folder = write_folder(department.papers / "b", FIVE)
    department.wait()
    department.accept("b", left_out=[3])
    write_folder(folder / "tif", FIVE, ".tif", complete=False)
    department.wait()
    department.accept("b")
    assert department.sources() == [["tif/0001.tif", "tif/0002.tif"], ["tif/0004.tif", "tif/0005.tif"]]
    before = department.inventories()
    shutil.rmtree(folder / "tif")
    department.wait()
    assert (department.inventories(), department.batches) == (before, [("b", "done")])


@on_both_databases
def test_folders_with_markers_of_their_own_are_batches_at_any_depth(department):
    write_folder(department.books / "Project/vol1", [1, 2])
    write_folder(department.books / "Project/1920/vol2", [3, 4], complete=False)
    (department.books / "Project/1920/vol2/batch.toml").write_text("shelfmark = 'A 2'")
    (department.books / "Project/batch.toml").write_text("title = 'Herbal'")
    write_folder(department.books / "Project/vol3", [5, 6], complete=False)
    department.wait()
    assert sorted(department.batches) == [
        ("Project/1920/vol2", "waiting"),
        ("Project/vol1", "done"),
        ("Project/vol3", "waiting"),
    ]
    assert (department.batch("vol2").facts.title, department.batch("books/vol2").facts.shelfmark) == ("Herbal", "A 2")
    shutil.rmtree(department.books / "Project/vol1")
    department.restart()
    mark(department.books / "Project")
    department.wait()
    assert department.delivered() == [[1, 2], [3, 4], [5, 6]]


@on_both_databases
def test_a_marker_that_comes_later_divides_a_folder_and_leaves_no_batch_behind(department):
    write_folder(department.books / "Title/1920/a", [1, 2, 3], complete=False)
    write_folder(department.books / "Title/1920/b", [4, 5], complete=False)
    department.wait()
    merged = department.batch("Title")
    for name in "ab":
        mark(department.books / "Title/1920" / name)
        department.wait()
    assert department.batches == [("Title/1920/a", "done"), ("Title/1920/b", "done")]
    assert (department.delivered(), department.batch("a").id) == ([[1, 2, 3], [4, 5]], merged.id)


@on_both_databases
def test_heic_webp_and_bmp_are_pages_and_a_film_is_a_problem(department):
    folder = department.books / "b"
    for page, suffix in enumerate((".heic", ".webp", ".bmp", ".avif"), 1):
        write_scan(folder / f"{page}{suffix}", page)
    for name in ("b/1.MOV", "b/5.mp4", "b/6.CR2", "b/old.zip", "scans.zip"):  # the first belongs to its photo
        (department.books / name).write_bytes(b"capture")
    mark(folder)
    department.wait()
    assert sorted(reason.partition(" is in a format")[0] for reason in department.reasons) == [
        "5.mp4",
        "6.CR2",
        "scans.zip",
    ]
    for name in ("b/5.mp4", "b/6.CR2", "scans.zip"):
        (department.books / name).unlink()
    department.wait()
    assert (department.delivered(), department.reasons) == ([[1, 2, 3, 4]], [])


@on_both_databases
def test_a_marker_that_came_first_does_not_vouch_for_a_copy_that_stalls(department):
    (folder := department.books / "b").mkdir()
    mark(folder), a_moment_later()
    write_folder(folder, [1, 2, 3, 4], complete=False)
    department.wait(22), department.wait(22)
    assert department.delivered() == [] and "Pages came after its COMPLETE" in department.reasons[0]
    for page in range(5, 11):
        write_scan(folder / f"{page:04}.jpg", page)
    department.wait(280)
    assert department.delivered() == []
    department.wait(30)
    assert department.delivered() == [list(range(1, 11))]


def as_listed(form, name, data):
    return {
        "checksums.md5": f"{hashlib.md5(data).hexdigest()}  ./{name}\n",
        "SHA256SUMS": f"SHA256 ({name}) = {hashlib.sha256(data).hexdigest()}\n",
        "b.sha1.txt": f"{hashlib.sha1(data).hexdigest().upper()} *D:\\scans\\b\\{name.upper()}\r\n",
    }[form]


@on_both_databases
@pytest.mark.parametrize("form", ["checksums.md5", "SHA256SUMS", "b.sha1.txt"])
def test_a_checksum_list_says_when_a_batch_is_whole_and_sound(department, form):
    folder = write_folder(department.books / "b", [1, 2])
    listed = "".join(as_listed(form, f"000{page}.jpg", scan_bytes(page, 0, ".jpg")) for page in (1, 2, 3))
    (folder / form).write_text(listed, encoding="utf-16" if form.endswith(".txt") else "utf-8")
    department.wait(), take_in(department.store), department.work()
    assert department.delivered() == [] and f"0003.jpg, which {form} lists".lower() in department.reasons[0].lower()
    write_scan(folder / "0003.jpg", 3, capture=1)
    department.wait(20)
    assert department.delivered() == [] and "0003.jpg does not match the checksum list" in department.reasons[0]
    write_scan(folder / "0003.jpg", 3)
    department.wait(20)
    assert department.delivered() == [[1, 2, 3]]


def test_a_bag_needs_no_marker_but_a_checksum_beside_each_page_completes_nothing(department):
    bagit.make_bag(str(write_folder(department.books / "Project/bag", [1, 2], complete=False)))
    for page in write_folder(department.books / "b", [3], complete=False).glob("*.jpg"):
        page.with_suffix(".jpg.md5").write_text(hashlib.md5(page.read_bytes()).hexdigest())
    department.wait()
    assert sorted(department.batches) == [("Project/bag", "done"), ("b", "waiting")]


@on_both_databases
@pytest.mark.parametrize("name", ["b/0002.tif", "b.tif", "b.bmp"])
def test_a_half_written_picture_whose_space_was_allocated_is_not_delivered(department, name):
    whole = (path := write_scan(department.books / name, 2)).read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    if "/" in name:
        write_folder(path.parent, [1], ".tif")
    department.wait()
    assert department.delivered() == [] and "ends in zeros" in department.reasons[0]
    path.write_bytes(whole)
    department.wait()
    assert department.delivered() == [[1, 2] if "/" in name else [2]] and len(department.batches) == 1

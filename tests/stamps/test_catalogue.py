import csv
import shutil
import unicodedata

import pytest
import xlsxwriter
from PIL import Image
from sqlmodel import select

from folioline.analysis.stamps import lookup
from folioline.analysis.stamps.importing import import_catalogue
from folioline.core.errors import BadInput, NotFound
from folioline.demo.stamps.book import ABBEY, GIFT, HARBOUR, PINE, draw_crop, write_catalogue
from folioline.store import counters
from folioline.store.stamps import catalogue, curation
from folioline.store.stamps.tables import Mark, Owner, Reference
from tests.support import on_both_databases


@pytest.fixture
def pictures(tmp_path):
    folder = tmp_path / "catalogue"
    (folder / "scans").mkdir(parents=True)
    for name, stamp in (("harbour.png", HARBOUR), ("gift.png", GIFT), ("松風ぶんこ.png", PINE)):
        Image.fromarray(draw_crop(stamp)).save(folder / "scans" / name)
    return folder


def table(folder, rows, encoding="utf-8", **dialect):
    with (folder / "table.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return folder / "table.csv"


def listed(store, **which):
    with store.read() as session:
        return [(entry.label, entry.owner, entry.references) for entry in catalogue.list_marks(session, **which)]


def everything(store):
    with store.read() as session:
        rows = [row.model_dump() for kind in (Owner, Mark, Reference) for row in session.exec(select(kind))]
        return rows, counters.revision(session, catalogue.CATALOGUE)


@on_both_databases
def test_importing_twice_changes_nothing(store, tmp_path):
    path = write_catalogue(tmp_path / "stamps", (HARBOUR, GIFT, PINE))
    assert import_catalogue(store, path).added == 3
    before = everything(store)
    again = import_catalogue(store, path)
    assert (again.added, again.unchanged, again.problems) == (0, 3, [])
    assert everything(store) == before


@on_both_databases
def test_one_owner_has_many_marks(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "stamps", (HARBOUR, GIFT, ABBEY)))
    with store.read() as session:
        owners = catalogue.list_owners(session)
    assert [(owner.name, marks) for owner, marks in owners] == [("Abbey of the Fens", 1), ("Harbour Library", 2)]
    assert [label for label, *_ in listed(store, owner_id=owners[1][0].id)] == [GIFT.label, HARBOUR.label]
    assert [label for label, *_ in listed(store, text="FENS")] == [ABBEY.label]
    assert listed(store, text="%") == []


def test_a_table_from_japanese_excel_is_read(store, pictures):
    rows = [
        ("蔵書印一覧",),
        ("ファイル名", "印文", "印主", "備考"),
        ("C:\\Users\\司書\\scans\\松風ぶんこ.PNG", "松風文庫", "山田家", "朱文方印"),
    ]
    assert import_catalogue(store, table(pictures, rows, "cp932")).problems == []
    with store.read() as session:
        (entry,) = catalogue.list_marks(session)
    assert (entry.label, entry.owner, entry.details) == ("松風文庫", "山田家", {"備考": "朱文方印"})


def test_a_workbook_finds_files_that_a_mac_has_renamed(store, pictures):
    picture = pictures / "scans/松風ぶんこ.png"
    picture.rename(picture.with_name(unicodedata.normalize("NFD", picture.name)))
    with xlsxwriter.Workbook(pictures / "table.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("Label", "File"), (1042, "scans/松風ぶんこ.png")]):
            sheet.write_row(number, 0, row)
    assert import_catalogue(store, pictures / "table.xlsx").problems == []
    assert listed(store) == [("1042", None, 1)]


def test_bad_rows_are_named_and_the_rest_go_in(store, pictures):
    (pictures / "broken.png").write_bytes(b"not a picture")
    rows = [
        ("file", "label", "owner"),
        ("scans/harbour.png", "Harbour", "The port"),
        ("missing.png", "Lost", ""),
        ("broken.png", "Broken", ""),
        ("scans/gift.png", "", ""),
        ("scans/gift.png", "Harbour", "Somebody else"),
    ]
    problems = import_catalogue(store, table(pictures, rows, delimiter=";")).problems
    assert [problem.partition(":")[0] for problem in problems] == [f"table.csv, row {n}" for n in (3, 4, 5, 6)]
    assert "missing.png is not in" in problems[0]
    assert "Row 2 gives 'Harbour' to The port" in problems[3]
    assert listed(store) == [("Harbour", "The port", 1)]


def test_a_name_that_fits_two_files_is_not_guessed(store, pictures):
    shutil.copytree(pictures / "scans", pictures / "rescans")
    rows = [("file", "label"), ("gift.png", "Which"), ("D:\\old\\rescans\\gift.png", "This")]
    (problem,) = import_catalogue(store, table(pictures, rows)).problems
    assert "could be any of several files" in problem
    assert listed(store) == [("This", None, 1)]


def test_a_table_without_the_columns_is_refused(store, pictures):
    with pytest.raises(BadInput, match="file, label"):
        import_catalogue(store, table(pictures, [("a", "b"), ("1", "2")]))


def test_a_second_import_adds_pictures_and_corrects_owners(store, pictures):
    header = ("file", "label", "owner")
    import_catalogue(store, table(pictures, [header, ("harbour.png", "Harbour", "Hrabour")]))
    import_catalogue(store, table(pictures, [header, ("harbour.png", "Harbour", "Port"), ("gift.png", "Harbour", "")]))
    assert listed(store) == [("Harbour", "Port", 2)]


def test_the_catalogue_outlives_its_picture_files_and_a_change_of_model(store, pictures):
    import_catalogue(store, table(pictures, [("file", "label"), ("harbour.png", "Harbour")]))
    shutil.rmtree(pictures)
    with store.write() as session:
        reference = session.exec(select(Reference)).one()
        reference.version, reference.ink, reference.embedding = "older", b"", b""
    assert lookup.identify(store, draw_crop(HARBOUR, 50)).accepted == "Harbour"


def test_a_removed_stamp_is_no_longer_a_candidate(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "stamps", (HARBOUR, ABBEY)))
    assert lookup.identify(store, draw_crop(HARBOUR, 50)).accepted == HARBOUR.label
    with store.write() as session:
        curation.remove_mark(session, HARBOUR.label, who="ann")
    assert [candidate.label for candidate in lookup.identify(store, draw_crop(HARBOUR, 50)).candidates] == [ABBEY.label]
    with pytest.raises(NotFound), store.write() as session:
        curation.remove_mark(session, HARBOUR.label, who="ann")


def test_the_authority_column_is_known_in_any_letter_case(store, pictures):
    import_catalogue(store, table(pictures, [("File", "Label", "Authority"), ("gift.png", "Gift", "(DE-588)1")]))
    with store.read() as session:
        assert catalogue.find_mark(session, "Gift").details == {"authority": "(DE-588)1"}


def test_a_file_address_is_followed_whatever_its_host(store, pictures):
    path = table(pictures, [("file", "label"), ("file://[pc 2/scans/gift%2Epng", "Gift")])
    assert import_catalogue(store, path).added == 1


def test_a_table_with_no_rows_is_refused(store, pictures):
    with pytest.raises(BadInput, match="lists no stamps"):
        import_catalogue(store, table(pictures, [("file", "label")]))

import datetime as dt

import pytest
import xlsxwriter

from folioline.core.batches import batch_facts
from folioline.core.errors import BadInput, BadSettings
from folioline.core.folders import masters
from folioline.core.settings import load_settings
from folioline.core.tables import read_table

CLEAN = "file,label,owner\na.png,Bibliothèque de l'Arsenal,Société générale\nb.png,007,Müller\n"
ROWS = [
    {"file": "a.png", "label": "Bibliothèque de l'Arsenal", "owner": "Société générale"},
    {"file": "b.png", "label": "007", "owner": "Müller"},
]


def cells(path):
    return [row.cells for row in read_table(path, {"file": ["image"], "label": []}, {"owner": []})]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", " , ").encode(),
        CLEAN.replace("file,label", "Image, LABEL ").encode(),
        ("Stamps of the library, 2026\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    ],
)
def test_a_table_as_people_save_it_equals_the_clean_one(tmp_path, saved):
    (tmp_path / "table.csv").write_bytes(saved)
    assert cells(tmp_path / "table.csv") == ROWS


@pytest.mark.parametrize("label", ["Zürich ✅", "松風文庫", "É", "Bave 👨‍🎨"])
def test_utf_8_is_never_taken_for_something_else(tmp_path, label):
    (tmp_path / "table.csv").write_text(
        "file,label\n" + "a.png,plain\n" * 30_000 + f"b.png,{label}\n", encoding="utf-8"
    )
    assert cells(tmp_path / "table.csv")[-1]["label"] == label


def test_japanese_text_from_excel_is_read(tmp_path):
    (tmp_path / "table.csv").write_bytes("file,label,owner\na.png,浅草文庫,東京国立博物館の蔵書\n".encode("cp932"))
    assert cells(tmp_path / "table.csv")[0]["label"] == "浅草文庫"


def test_a_workbook_gives_numbers_as_shown_from_whichever_sheet_has_the_header(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "table.xlsx") as workbook:
        workbook.add_worksheet().write("A1", "Notes")
        sheet = workbook.add_worksheet()
        sheet.write_row("B3", ["File", "Label"])
        sheet.write_row("B4", ["a.png", 12])
    (row,) = read_table(tmp_path / "table.xlsx", {"file": [], "label": []})
    assert (row.number, row.cells) == (4, {"file": "a.png", "label": "12"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,label\na,b\n", "no header row with the columns file, label"),
        ("file,label\na.png,Smith, John\n", "row 2, has more cells"),
        ('file,label\na.png,"open\nb.png,two\n', "cannot be read as a table"),
        ("file,label,label\na,b,c\n", "two columns named label"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        cells(tmp_path / "table.csv")


def test_pages_are_in_natural_order_with_one_master_each():
    names = ["p10.TIF", "p2.jpg", "P2b.jpg", "p2.tif", "p1.jp2", "notes.txt", "p3.tif.part"]
    assert masters(names) == ["p1.jp2", "p2.tif", "P2b.jpg", "p10.TIF"]


def test_a_bundles_name_gives_its_title_dates_and_count(tmp_path):
    facts = batch_facts(tmp_path / "der_bund_19200102_19200131_25.pdf")
    assert (facts.title, facts.first_date, facts.issues) == ("der_bund", dt.date(1920, 1, 2), 25)


@pytest.mark.parametrize("saved", [b"issues = 5", b"\xef\xbb\xbfIssues = '5'\r\n", "issues=5".encode("utf-16")])
def test_batch_toml_overrides_the_name(tmp_path, saved):
    folder = tmp_path / "bund_19200102_19200131_25"
    folder.mkdir()
    (folder / "Batch.toml").write_bytes(saved)
    assert (batch_facts(folder).issues, batch_facts(folder).title) == (5, "bund")


def test_a_mistyped_fact_is_refused_with_the_right_name(tmp_path):
    (tmp_path / "batch.toml").write_text("isues = 5")
    with pytest.raises(BadInput, match=r"isues is not a setting\. Did you mean issues\?"):
        batch_facts(tmp_path)


def test_every_mistake_in_the_settings_is_reported_at_once(home):
    (home / "folioline.toml").write_text('databse_url = "x"\n[lines.a]\nkind = "books"\nskip = ["split"]\n')
    with pytest.raises(BadSettings) as raised:
        load_settings(home)
    assert "Did you mean database_url?" in str(raised.value)
    assert "skip names split" in str(raised.value)


def test_a_mistyped_variable_is_refused_with_the_right_name(home, monkeypatch):
    monkeypatch.setenv("FOLIOLINE_DATABSE_URL", "postgresql:///x")
    with pytest.raises(BadSettings, match="Did you mean FOLIOLINE_DATABASE_URL"):
        load_settings(home)


def test_the_environment_overrides_single_settings_of_the_file(home, monkeypatch):
    (home / "folioline.toml").write_text('[lines.daily]\nkind = "newspapers"\nlanguage = "de"\n')
    monkeypatch.setenv("FOLIOLINE_LINES__DAILY__LANGUAGE", "fr")
    line = load_settings(home).line("daily")
    assert (line.kind, line.language) == ("newspapers", "fr")


def test_a_default_line_can_be_changed_from_the_environment(home, monkeypatch):
    monkeypatch.setenv("FOLIOLINE_LINES__BOOKS__LANGUAGE", "fr")
    settings = load_settings(home)
    assert (settings.line("books").language, len(settings.lines)) == ("fr", 4)

import datetime as dt
import re

import pytest
import xlsxwriter

from folioline.core.batches import batch_facts
from folioline.core.errors import BadInput, BadSettings
from folioline.core.settings import load_settings
from folioline.core.tables import read_table
from folioline.models.text.lexicon import Lexicon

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
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("007", '="007"').encode(),
        ("Label,File\n\n" + CLEAN).encode(),
        CLEAN.replace("b.png", "\ufefffile,label,owner\nb.png").encode("utf-8-sig"),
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


@pytest.mark.parametrize(
    ("encoding", "label"),
    [("cp932", "東京国立博物館の蔵書"), ("cp950", "臺北市立圖書館藏書"), ("cp1253", "Εθνική Βιβλιοθήκη")],
)
def test_text_from_excel_is_read_with_a_word_on_the_encoding_that_was_taken(tmp_path, caplog, encoding, label):
    (tmp_path / "table.csv").write_bytes(f"file,label\na.png,{label}\n".encode(encoding))
    assert cells(tmp_path / "table.csv")[0]["label"] == label
    assert "table.csv is not UTF-8, and was read as" in caplog.text


def two_sheets(path, hide_first=False):
    with xlsxwriter.Workbook(path) as workbook:
        for name in ("Old", "New"):
            sheet = workbook.add_worksheet(name)
            sheet.write_row("A1", ["file", "label"])
            sheet.write_row("A2", ["a.png", f'"{name}",\nsecond line'])
        sheet.activate()
        if hide_first:
            workbook.worksheets()[0].hide()
    return path


def test_a_second_sheet_of_rows_is_not_silently_left_out(tmp_path):
    with pytest.raises(BadInput, match="on the sheets Old and New"):
        cells(two_sheets(tmp_path / "table.xlsx"))


def test_a_hidden_sheet_is_passed_over(tmp_path):
    assert cells(two_sheets(tmp_path / "table.xlsx", hide_first=True))[0]["label"] == '"New",\nsecond line'


def test_a_table_goes_by_its_content_not_its_extension(tmp_path):
    (tmp_path / "text.xls").write_text(CLEAN.replace(",", "\t"), encoding="utf-8")
    assert cells(tmp_path / "text.xls") == ROWS
    assert cells(two_sheets(tmp_path / "workbook.csv", hide_first=True))[0]["file"] == "a.png"


def test_a_workbook_that_is_cut_short_is_refused_by_name(tmp_path):
    path = two_sheets(tmp_path / "table.xlsx")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(BadInput, match=r"table\.xlsx cannot be read as a table"):
        cells(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved", ['"Müller, Hans"\nZürich\n', '"Müller, Hans";;\r\n;;\r\nZürich;;\r\n', "\r Müller, Hans\r\rZürich\rZÜRICH"]
)
def test_a_lexicon_as_people_save_it_equals_the_clean_one(tmp_path, saved, encoding):
    (tmp_path / "names.csv").write_bytes(saved.encode(encoding))
    assert sorted(Lexicon.from_file(tmp_path / "names.csv").spellings.values()) == ["Müller, Hans", "Zürich"]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("Basel\nBern\t80\n", "line 2, holds more than one entry"),
        ("Basel,120\nBern,80\n", "line 1, holds more than one entry"),
        ("Places\n\nBasel;120\nBern;80\n", "line 3, holds more than one entry"),
        ("Basel|120\nBern|80\n", "line 1, holds more than one entry"),
        ("\nBasel, Bern, Chur\n", "line 2, holds more than one entry"),
        ("Basel Bern " * 200, "line 1, holds more than one entry"),
        ("{\\rtf1\\ansi Basel\\par}", "is rich text"),
    ],
)
def test_a_lexicon_that_is_no_plain_list_is_refused(tmp_path, saved, message):
    (tmp_path / "names.txt").write_text(saved)
    with pytest.raises(BadInput, match=message):
        Lexicon.from_file(tmp_path / "names.txt")


def test_sort_sees_through_a_spreadsheets_quotes(folioline):
    assert folioline("sort", "--scheme", "lc", stdin='QA9\n"QA1 .B3, v.2"\n').stdout == '"QA1 .B3, v.2"\nQA9\n'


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
        ('file,label\na.png,"open\nb.png,two\n', "cannot be read as a table: in row 2"),
        ("file,Label,LABEL\na,b,c\n", "two columns named label"),
        ("file,label,label\na,b,c\n", "two columns named label"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        cells(tmp_path / "table.csv")


def test_a_bundles_name_gives_its_title_dates_and_count(tmp_path):
    facts = batch_facts(tmp_path / "der_bund_19200102_19200131_25.pdf")
    assert (facts.title, facts.first_date, facts.issues) == ("der_bund", dt.date(1920, 1, 2), 25)


@pytest.mark.parametrize("saved", [b"issues = 5", b"\xef\xbb\xbfIssues = '5'\r\n", "issues=5".encode("utf-16")])
def test_batch_toml_overrides_the_name(tmp_path, saved):
    folder = tmp_path / "bund_19200102_19200131_25"
    folder.mkdir()
    (folder / "Batch.toml").write_bytes(saved)
    assert (batch_facts(folder).issues, batch_facts(folder).title) == (5, "bund")


def test_two_files_of_facts_are_refused(tmp_path):
    (tmp_path / "batch.toml").touch(), (tmp_path / "batch.toml.txt").touch()
    with pytest.raises(BadInput, match=r"both batch\.toml and batch\.toml\.txt"):
        batch_facts(tmp_path)


def test_a_mistyped_fact_is_refused_with_the_right_name(tmp_path):
    (tmp_path / "batch.toml").write_text("isues = 5")
    with pytest.raises(BadInput, match=r"isues is not a setting\. Did you mean issues\?"):
        batch_facts(tmp_path)


@pytest.mark.parametrize("date", ["1920-01-02", '"1920-01-02"', "19200102", '"19200102"'])
def test_a_date_may_be_written_as_in_a_bundles_name(tmp_path, date):
    (tmp_path / "batch.toml").write_text(f"first_date = {date}")
    assert batch_facts(tmp_path).first_date == dt.date(1920, 1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('first_date = "02.01.1920"', "02.01.1920 is not a date in the form 1920-01-31"),
        ("first_date = 0", "0 is not a date"),
        ("first_date = 1920-02-01\nlast_date = 1920-01-01", "is before the first"),
        ("shelfmark = 641.50", "shelfmark: put it in quotes"),
        ("issues = 2\nIssues = 3", "gives issues twice"),
        ("title = “Bund”", "straight quotes"),
        ("issues: 5", "Write name = value"),
        ("Bundle 3\n\nissues = 5", "at line 1"),
        pytest.param("issues = " + "9" * 5000, "not valid TOML", id="digits"),
        pytest.param("issues = " + "[" * 5000, "not valid TOML", id="brackets"),
    ],
)
def test_a_doubtful_fact_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "batch.toml").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=message):
        batch_facts(tmp_path)


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ('database_url = "x"', "database_url belongs above the first [section]."),
        ("port = 80", "port belongs under [metrics] or under [web]."),
        ('Langauge = "fr"', "Did you mean language?"),
        ('skip = "stamps"', "lines.a.skip must be a list"),
        ('inbox = ""', "lines.a.inbox: is empty"),
        (r'inbox = "scans\new"', "lines.a.inbox: has a backslash"),
        ('Language = "fr"', "Did you mean language?"),
        ('language = "French"', "lines.a: French is not a language that can be read"),
        ('inbox = "outbox"', "Move the inbox or `outbox`"),
        ('inbox = "inbox/../derived/crops"', "Move the inbox or `derived`"),
        ("language: fr", "Write name = value"),
        ('inbox = "~scans-of-nobody/a"', "write ~/ for your own folder"),
    ],
)
def test_a_line_added_to_the_settings_is_refused_with_the_cause(home, added, message):
    (home / "folioline.toml").write_text(f'[lines.a]\nkind = "books"\n{added}\n')
    with pytest.raises(BadSettings, match=re.escape(message)):
        load_settings(home)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them_equal_the_clean_ones(home, encoding):
    (home / "folioline.toml").write_bytes('\r\n[Lines.a]\r\n\r\nkind = "books"\r\ninbox = "Bücher"'.encode(encoding))
    assert load_settings(home).inbox("a") == home / "Bücher"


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

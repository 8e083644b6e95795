import json

import pymarc
import pytest

from folioline.core.call_numbers import shelf_sorted
from folioline.core.call_numbers.catalogue import read_export, report
from folioline.core.errors import BadInput
from folioline.core.results.shelves import Holding
from folioline.exports.sheets import Sheet, as_xlsx

HOLDINGS = [Holding("005.133 KER", "00123", "Café, thé", "Main"), Holding("641.5 COR", "00124", "Soups", "Annex")]
ROWS = [(h.title, h.call_number, h.location, h.barcode) for h in HOLDINGS]


def read_holdings(path, *columns):
    return read_export(path, columns).holdings


def field(tag, **subfields):
    return pymarc.Field(tag, subfields=[pymarc.Subfield(*pair) for pair in subfields.items()])


def marc(holding, style):
    number, cutter = holding.call_number.split()
    item = {
        "koha": field("952", o=holding.call_number, p=holding.barcode, c=holding.location),
        "holdings": field("852", c=holding.location, h=number, i=cutter, p=holding.barcode),
    }[style]
    return pymarc.Record(fields=[field("082", a="999"), field("245", a=f"{holding.title} /"), item], force_utf8=True)


def written(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


EXCEL = "Items report\r\n\r\nTitle;Call No.;Shelving location;Item barcode\r\n" + "\r\n".join(
    ";".join(f"{cell} " for cell in row) for row in [*ROWS, ROWS[0], ("On order", "", "", "9")]
)
XML = b"<collection>%b</collection>" % b"".join(pymarc.record_to_xml(marc(h, "holdings")) for h in HOLDINGS)
EXPORTS = {
    "excel.csv": EXCEL.encode("cp1252"),
    "unicode.txt": EXCEL.replace(";", "\t").encode("utf-16"),
    "items.xlsx": as_xlsx(Sheet("Items", ("Title", "CALL NUMBER", "Location", "Barcode"), ROWS)),
    "koha.mrc": b"".join(marc(holding, "koha").as_marc() for holding in HOLDINGS) + b"\r\n",
    "holdings.xml": XML,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_form_of_export_gives_the_same_holdings(tmp_path, name):
    assert read_holdings(written(tmp_path, name, EXPORTS[name])) == HOLDINGS


def test_a_record_with_no_copies_gives_its_own_number(tmp_path):
    record = pymarc.Record(fields=[field("050", a="QA76", b=".K38 1990"), field("245", a="Sorting")])
    assert read_holdings(written(tmp_path, "a.mrc", record.as_marc())) == [Holding("QA76 .K38 1990", title="Sorting")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cut.mrc", EXPORTS["koha.mrc"][:-40], "cut.mrc, record 2"),
        ("cut.xml", XML[:-40], "cut.xml is not MARCXML"),
        ("ansi.xml", b'<?xml version="1.0" encoding="ANSI"?>' + XML, "ansi.xml is not MARCXML"),
        ("rounded.csv", b"call number,barcode\nQA1,3.1234E+13\n", "row 2: a spreadsheet has rounded the barcode"),
        ("titles.csv", b"title,barcode\nSoups,1\n", "call_number"),
        ("empty.csv", b"call number,title\n,Soups\n", "lists no call numbers"),
    ],
)
def test_a_bad_export_is_refused_with_the_cause(tmp_path, name, data, cause):
    with pytest.raises(BadInput, match=cause):
        read_holdings(written(tmp_path, name, data))


def test_a_title_that_names_the_column_is_not_taken_for_the_header(tmp_path):
    assert read_holdings(written(tmp_path, "a.csv", f"Call number;000-999\n{EXCEL}".encode())) == HOLDINGS


def test_dewey_numbers_that_a_spreadsheet_has_shortened_are_pointed_out(tmp_path):
    table = as_xlsx(Sheet("Items", ("Call number",), [(5.133,), (641.5,), (823.914,)]))
    assert [h.call_number for h in read_holdings(written(tmp_path, "a.xlsx", table))] == ["5.133", "641.5", "823.914"]
    assert "without their zeros, such as 5.133" in " ".join(report(read_export(tmp_path / "a.xlsx")))


def cases(data, kind):
    listed = json.loads((data / "cases/cases.json").read_text())
    return [(data / "cases" / case["file"], case) for case in listed if case["kind"] == kind]


def test_the_exports_of_library_systems_give_every_copy_whole(data):
    for path, case in cases(data, "catalogue"):
        assert sorted([h.barcode, h.call_number, h.location] for h in read_holdings(path)) == sorted(case["items"])


def test_years_numerals_months_and_small_letters_file_as_on_the_shelf(data):
    for path, case in cases(data, "sort"):
        numbers = path.read_text().splitlines()
        assert shelf_sorted(numbers[::-1], case["scheme"]) == numbers


def test_an_import_accounts_for_every_row(tmp_path):
    lines = report(read_export(written(tmp_path, "a.csv", EXCEL.encode())))
    assert lines[0] == "Read 4, took 2 and left out 2."
    assert "the same copy again (row 6)" in lines[1] and "no call number (row 7)" in lines[2]


def test_headings_and_subfields_that_are_not_known_can_be_named(tmp_path):
    table = written(tmp_path, "a.csv", b"Hylla,Nr,Location\nQA1,7,Main\n")
    with pytest.raises(BadInput, match="--column"):
        read_holdings(table)
    assert read_holdings(table, "call number=hylla", "barcode=Nr") == [Holding("QA1", "7", location="Main")]
    record = pymarc.Record(fields=[field("050", a="Z1"), field("949", a="QA1", b=".B2", i="39870001234")])
    records = written(tmp_path, "items.dat", record.as_marc())
    assert "Field 949 may hold copies" in " ".join(report(read_export(records)))
    assert read_holdings(records, "call_number=949ab", "barcode=949$i") == [Holding("QA1 .B2", "39870001234")]


@pytest.mark.parametrize(
    ("status", "due", "meant"),
    [
        ("-", "  -  -  ", "available"),
        ("-", "03-14-27", "on loan"),
        ("m", "", "lost"),
        ("Checked out", "", "on loan"),
        ("Aged to lost", "2020-01-01", "lost"),
        ("In transit", "", "away"),
        ("Not for loan", "", "available"),
        ("Xyz", "", ""),
    ],
)
def test_loan_statuses_are_understood(tmp_path, status, due, meant):
    table = written(tmp_path, "a.csv", f"Call number,Status,Due date\nQA1,{status},{due}\n".encode())
    assert [holding.status for holding in read_holdings(table)] == [meant]


def test_a_volume_that_the_call_number_has_already_is_not_added_again(tmp_path):
    rows = b"Call number,Volume,Description\nQA1 .B2 v. 2,v.2,\nQA1 .B2,2,\nQA2 .C3,,A history of sums\n"
    numbers = [holding.call_number for holding in read_holdings(written(tmp_path, "a.csv", rows))]
    assert numbers == ["QA1 .B2 v. 2", "QA1 .B2 2", "QA2 .C3"]


def test_unimarc_in_its_older_encoding_keeps_its_accents(tmp_path):
    fields = [field("100", a=f"{'':26}0103"), field("200", a="~et~e"), field("995", k="R MOR", f="1")]
    data = pymarc.Record(fields=fields).as_marc().replace(b"~", b"\xc2")
    assert [holding.title for holding in read_holdings(written(tmp_path, "a.iso", data))] == ["été"]


@pytest.mark.parametrize("barcode", ["3 9871 00419", "3,987,100,419", "3987100419.0", "３９８７１００４１９"])
def test_a_barcode_is_the_same_however_it_is_formatted(tmp_path, barcode):
    table = written(tmp_path, "a.csv", f"Call number;Barcode\nQA1;{barcode}\n".encode())
    assert read_holdings(table) == [Holding("QA1", "3987100419")]

import pymarc
import pytest

from folioline.core.call_numbers.catalogue import read_holdings
from folioline.core.errors import BadInput
from folioline.core.results.shelves import Holding
from folioline.exports.sheets import Sheet, as_xlsx

HOLDINGS = [Holding("005.133 KER", "00123", "Café, thé", "Main"), Holding("641.5 COR", "00124", "Soups", "Annex")]
ROWS = [(h.title, h.call_number, h.location, h.barcode) for h in HOLDINGS]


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


def test_dewey_numbers_that_a_spreadsheet_has_shortened_are_pointed_out(tmp_path, caplog):
    table = as_xlsx(Sheet("Items", ("Call number",), [(5.133,), (641.5,), (823.914,)]))
    assert [h.call_number for h in read_holdings(written(tmp_path, "a.xlsx", table))] == ["5.133", "641.5", "823.914"]
    assert "without their zeros, such as 5.133" in caplog.text

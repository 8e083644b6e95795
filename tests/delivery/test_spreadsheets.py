import csv
import io
import zipfile

import pytest
from python_calamine import load_workbook

from folioline.core.errors import BadInput
from folioline.exports.sheets import MOST_ROWS, Sheet, as_csv, as_xlsx

NUMBERS = ["00123", "005.133", "500.10", "1E5", "3-4", "39015012345678901"]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =1", "{=1}", "\t=1"]


def sheet(texts):
    return Sheet("Labels", ["call number"], [[text] for text in texts])


def test_a_workbook_keeps_call_numbers_as_typed_and_holds_no_formula():
    data = as_xlsx(sheet(NUMBERS + FORMULAS))
    rows = load_workbook(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [cell for (cell,) in rows[1:]] == NUMBERS + FORMULAS
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


def test_no_csv_cell_starts_a_formula():
    rows = csv.reader(io.StringIO(as_csv(sheet(FORMULAS)).decode("utf-8-sig")))
    assert [cell for (cell,) in rows if cell.strip()[0] in "=+-@"] == []


def test_a_table_too_long_for_a_workbook_is_refused_and_not_cut_short():
    with pytest.raises(BadInput, match=r"as \.csv"):
        as_xlsx(Sheet("Labels", ["call number"], [["QA 76"]] * MOST_ROWS))

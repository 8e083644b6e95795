"""Tables as CSV and XLSX in which text stays text."""

import csv
import datetime as dt
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # what a spreadsheet would evaluate
PICTURE_HEIGHT = 64  # pixels
WIDEST_COLUMN = 400  # pixels
MOST_ROWS = 1_048_576  # in an XLSX sheet

type Cell = str | int | float | bool | dt.date | Path | None  # a Path is a picture, which only XLSX shows


@dataclass(frozen=True)
class Sheet:
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def as_csv(sheet: Sheet) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would be a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows([_defused(cell) for cell in row] for row in (sheet.header, *sheet.rows))
    return text.getvalue().encode("utf-8-sig")


def _defused(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def as_xlsx(sheet: Sheet) -> bytes:
    """Text is stored as text, so that `005.133` and `00123` keep their zeros."""
    import xlsxwriter
    from PIL import Image

    data, rows = io.BytesIO(), (sheet.header, *sheet.rows)
    if len(rows) > MOST_ROWS:  # XlsxWriter would leave the rest out without a word
        raise BadInput(f"The table has {len(rows):,} rows, and a workbook holds {MOST_ROWS:,}. Write it as .csv.")
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    with xlsxwriter.Workbook(data, options) as workbook:
        page = workbook.add_worksheet(sheet.title)
        heading, text = workbook.add_format({"bold": True}), workbook.add_format({"num_format": "@"})
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if isinstance(cell, str):
                    page.write_string(y, x, cell, text if y else heading)
                elif isinstance(cell, Path):
                    with Image.open(cell) as picture:
                        scale = PICTURE_HEIGHT / max(picture.size)
                    page.set_row_pixels(y, PICTURE_HEIGHT + 2)
                    page.insert_image(y, x, str(cell), {"x_scale": scale, "y_scale": scale, "object_position": 1})
                else:
                    page.write(y, x, cell)
        page.freeze_panes(1, 0)
        page.autofit(WIDEST_COLUMN)
    return data.getvalue()


def rendered(sheet: Sheet, suffix: str) -> bytes:
    """The sheet in the format that a file extension names."""
    writers = {".csv": as_csv, ".xlsx": as_xlsx}
    if suffix.lower() not in writers:
        raise BadInput(f"A table cannot be written as {suffix or 'a file with no extension'}. Use .csv or .xlsx.")
    return writers[suffix.lower()](sheet)

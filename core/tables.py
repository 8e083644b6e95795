"""CSV and spreadsheet files as people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from .errors import BadInput
from .typed_files import as_text, read_bytes

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows of titles and notes that may stand above the header

Columns = Mapping[str, Collection[str]]  # a column's name, and the other headings that it goes by


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by column name; columns that were not asked for keep their own heading


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> list[Row]:
    """The rows below the first header that has every required column. Empty rows are left out."""
    columns = {**required, **(optional or {})}
    data = read_bytes(path)
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            sheets = _sheets(data)
        else:
            sheets = _separated(as_text(data, path.name), columns, required)
    except (CalamineError, csv.Error) as error:
        raise BadInput(f"{path.name} cannot be read as a table: {error}. Save it again as CSV or XLSX.") from error
    for sheet in sheets:
        if (header := _header(sheet, columns, required)) is not None:
            return _rows(path, sheet, header, columns)
    raise BadInput(f"{path.name} has no header row with the columns {', '.join(required)}. Add one above the data.")


def _sheets(data: bytes) -> list[list[list[str]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
    return [[[_shown(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets]


def _shown(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _separated(text: str, columns: Columns, required: Columns) -> list[list[list[str]]]:
    """The text split at whichever separator gives it the widest header, if any does."""

    def rows(separator: str, most: int | None = None) -> list[list[str]]:
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=not most
        )
        return list(islice(reader, most))

    def header_width(separator: str) -> int:
        start = rows(separator, HEADER_WITHIN)
        return 0 if (header := _header(start, columns, required)) is None else len(start[header])

    separator = max(SEPARATORS, key=header_width)
    return [rows(separator)] if header_width(separator) else []


def _folded(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _names(headings: Sequence[str], columns: Columns) -> list[str]:
    names = [heading.strip() for heading in headings]
    folded = [_folded(heading) for heading in headings]
    for column, others in columns.items():
        if places := [folded.index(h) for h in map(_folded, (column, *others)) if h in folded]:
            names[places[0]] = column
    return names


def _header(sheet: Sequence[Sequence[str]], columns: Columns, required: Columns) -> int | None:
    return next((i for i, row in enumerate(sheet[:HEADER_WITHIN]) if set(required) <= set(_names(row, columns))), None)


def _rows(path: Path, sheet: Sequence[Sequence[str]], header: int, columns: Columns) -> list[Row]:
    names = _names(sheet[header], columns)
    if twice := [column for column in columns if names.count(column) > 1]:
        raise BadInput(f"{path.name} has two columns named {twice[0]}. Rename or remove one.")
    blank = dict.fromkeys(filter(None, [*columns, *names]), "")
    rows = []
    for number, row in enumerate(sheet[header + 1 :], header + 2):
        cells = [unicodedata.normalize("NFC", cell).strip() for cell in row]
        if any(cells[len(names) :]):
            raise BadInput(f"{path.name}, row {number}, has more cells than the header. Put quotes round its text.")
        if any(cells) and row != sheet[header]:
            rows.append(Row(number, blank | {name: cell for name, cell in zip(names, cells, strict=False) if name}))
    return rows

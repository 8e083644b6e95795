"""CSV and spreadsheet files as people save them."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .errors import BadInput
from .limits import MAX_ROW_LETTERS
from .typed_files import as_text, read_bytes
from .workbooks import is_workbook, visible_sheets

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows of titles and notes that may stand above the header
AS_FORMULA = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from taking 00123 for a number

# A column's name, and the other headings that it goes by. Its name is preferred, unless it is listed among them.
type Columns = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class TableRow:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by column name; columns that were not asked for keep their own heading
    headings: Mapping[str, str]  # as written, by column name, for the columns that the table has


class _Header(NamedTuple):
    number: int  # of its row
    separator: str
    cells: list[str]
    names: list[str]


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> list[TableRow]:
    return list(table_rows(path, required, optional))


def table_rows(
    path: Path, required: Columns, optional: Columns | None = None, advice: str = "Add one above the data."
) -> Iterator[TableRow]:
    """The rows below the header, which has every required column. Empty rows are left out."""
    columns = {**required, **(optional or {})}
    texts, separators = _sheets(path)
    headers = {sheet: _header(path, text, separators, columns, required) for sheet, text in texts.items()}
    tables = {sheet: (texts[sheet], header) for sheet, header in headers.items() if header}
    if not tables:
        raise BadInput(f"{path.name} has no header row with the columns {', '.join(required)}. {advice}")
    filled = [sheet for sheet, table in tables.items() if any(_rows(path, *table, columns))]
    if len(filled) > 1:
        raise BadInput(f"{path.name} has a table on the sheets {' and '.join(filled[:2])}. Join them, or hide one.")
    if filled:
        yield from _rows(path, *tables[filled[0]], columns)


def _sheets(path: Path) -> tuple[dict[str, str], str]:
    """Each sheet as text by its name, and the separators that it may have. Exports often have the wrong extension."""
    data = read_bytes(path)
    if is_workbook(data):
        return visible_sheets(data, path.name), ","
    return {"": as_text(data, path.name)}, SEPARATORS


def _split(path: Path, text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's number and cells."""

    def lines() -> Iterator[str]:
        for line in re.finditer(r".*\n|.+", text):
            if line.end() - line.start() > MAX_ROW_LETTERS:
                raise csv.Error(f"it is longer than {MAX_ROW_LETTERS:,} letters")
            yield line[0]

    number = 0
    try:
        for number, row in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict), 1):
            yield number, row
    except csv.Error as error:
        raise BadInput(
            f"{path.name} cannot be read as a table: in row {number + 1}, {error}. "
            "Look for a stray quotation mark, or save it again as CSV or XLSX."
        ) from error


def _header(path: Path, text: str, separators: str, columns: Columns, required: Columns) -> _Header | None:
    """The first row that names the most columns, since a title above it may name one too."""
    headings = {
        column: [folded_heading(heading) for heading in (others if column in others else (column, *others))]
        for column, others in columns.items()
    }
    starts = (
        _Header(number, separator, row, _names(row, headings))
        for separator in separators
        for number, row in islice(_split(path, text, separator, strict=False), HEADER_WITHIN)
    )
    return max(
        (start for start in starts if set(required) <= set(start.names)),
        key=lambda start: (len(set(start.names).intersection(columns)), -start.number, len(start.names)),
        default=None,
    )


def folded_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _names(row: Sequence[str], headings: Columns) -> list[str]:
    """Of the headings that a column goes by, the first that the row has is taken."""
    folded = [folded_heading(cell) for cell in row]
    chosen = {next((h for h in its_own if h in folded), None): column for column, its_own in headings.items()}
    return [chosen.get(heading) or _tidy(cell) for heading, cell in zip(folded, row, strict=True)]


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).replace("\0", "").strip()
    return formula[1] if cell[:1] == "=" and (formula := AS_FORMULA.fullmatch(cell)) else cell


def _rows(path: Path, text: str, header: _Header, columns: Columns) -> Iterator[TableRow]:
    names, blank = header.names, dict.fromkeys(columns, "")
    headings = {name: _tidy(cell) for name, cell in zip(names, header.cells, strict=True) if name}
    if twice := [column for column in columns if names.count(column) > 1]:
        raise BadInput(f"{path.name} has two columns named {twice[0]}. Rename or remove one.")
    for number, row in islice(_split(path, text, header.separator, strict=True), header.number, None):
        cells = [cell and _tidy(cell) for cell in row]
        if any(cells[len(names) :]):
            raise BadInput(f"{path.name}, row {number}, has more cells than the header. Put quotes round its text.")
        if any(cells) and row != header.cells:
            yield TableRow(
                number, blank | {name: cell for name, cell in zip(names, cells, strict=False) if name}, headings
            )

"""The copies in a CSV or spreadsheet export, by the headings that library systems give their columns."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import BadInput
from ..tables import TableRow, folded_heading, table_rows
from .items import CatalogueExport, ExportedItem

# For each detail, the first of these that a row fills in counts: a copy's own call number before its title's.
HEADINGS = {
    "call_number": (
        *("effective call number", "item effective call number", "item call number", "item level call number"),
        *("call # (item)", "alternative call number", "call_number", "call no", "call #", "call", "full call number"),
        *("call number label", "permanent call number", "holdings call number", "call # (biblio)", "call # (bib)"),
        *("shelfmark", "classmark", "signatur", "signatura", "cote", "索书号", "請求記号", "청구기호"),
    ),
    "prefix": ("item level call number prefix", "call number prefix", "cn prefix", "prefix"),
    "suffix": ("item level call number suffix", "call number suffix", "cn suffix", "suffix"),
    "volume": (
        *("volume", "vol", "volume (item)", "parts", "part", "part label", "enumeration", "chronology", "enumchron"),
        *("serial enumeration", "serial enumeration / chronology", "vol info", "band", "volumaison", "卷册", "권차"),
    ),
    "copy_number": ("copy number", "copy #", "copy no", "copy id", "copy"),
    "barcode": (
        *("barcode", "item barcode", "barcode (item)", "copy barcode", "strichcode", "code-barres", "code à barres"),
        *("条码号", "条码", "등록번호", "資料番号", "item id"),
    ),
    "title": (
        *("title", "instance (title, publisher, publication date)", "title (biblio)", "instance title"),
        *("titel", "titre", "题名", "书名", "タイトル", "서명"),
    ),
    "location": (
        *("item effective location", "effective location", "location", "location (item)", "shelving location"),
        *("location name", "copy location", "item location", "permanent location", "item permanent location"),
        *("location code", "standort", "localisation", "馆藏地", "소장위치"),
    ),
    "library": ("library name", "library", "home library", "homebranch", "circ library", "owning library", "branch"),
    "status": ("process type", "status", "status (item)", "item status", "copy status", "base status", "availability"),
    "due": ("due date", "due", "date due", "onloan"),
}
# Alma has the volume under this heading. In other exports it is prose, unless it starts like a volume.
DESCRIPTION = "description"
ALMA_HEADINGS = {"mmsid", "permanentcallnumber", "itempid", "processtype"}
DESIGNATION = re.compile(r"(?:v|vol|volume|no|pt|part|bd|t|tome|suppl)\.? ?\d\S*(?: \S+){0,3}", re.IGNORECASE)
ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)  # how a spreadsheet saves a long number


def read_item_table(path: Path, named: Mapping[str, str]) -> CatalogueExport:
    """`named` gives the heading of a detail, in place of the known ones."""
    export, columns = CatalogueExport(), None
    for row in _rows(path, named):
        if columns is None:
            columns = _columns(row.headings, named)
            export.used = {detail: [row.headings[name] for name in names] for detail, names in columns.items()}
            if unused := [row.headings[name] for name in row.headings if not any(name in c for c in columns.values())]:
                export.notes.append(f"Columns not used: {'; '.join(unused)}.")
        item = _item(row, columns)
        if ROUNDED_NUMBER.fullmatch(item.barcode):
            raise BadInput(
                f"{path.name}, row {row.number}: a spreadsheet has rounded the barcode to {item.barcode}. "
                "Use the export as it came, or format the column as text."
            )
        export.add(item)
    return export


def _rows(path: Path, named: Mapping[str, str]) -> Iterator[TableRow]:
    taken = set(map(folded_heading, named.values()))
    known = {
        detail: [heading for heading in headings if folded_heading(heading) not in taken]
        for detail, headings in HEADINGS.items()
        if detail not in named and folded_heading(detail) not in taken
    }
    required = {"call_number": known.pop("call_number")} if "call_number" in known else {}
    advice = 'Add one above the data, or name the column: --column call_number="HEADING".'
    return table_rows(path, required | {heading: [] for heading in named.values()}, known, advice)


def _columns(headings: Mapping[str, str], named: Mapping[str, str]) -> dict[str, list[str]]:
    """The columns of each detail that the table has."""
    present = {folded_heading(heading): name for name, heading in headings.items() if name not in named.values()}
    columns = {
        detail: [present[known] for known in dict.fromkeys(map(folded_heading, its_own)) if known in present]
        for detail, its_own in HEADINGS.items()
    }
    columns["barcode"] = columns["barcode"][:1]  # an item id is no stand-in for one copy's missing barcode
    if DESCRIPTION in present and "volume" not in named:
        columns["volume" if ALMA_HEADINGS & present.keys() else DESCRIPTION] = [present[DESCRIPTION]]
    columns |= {detail: [heading] for detail, heading in named.items()}
    return {detail: names for detail, names in columns.items() if names}


def _item(row: TableRow, columns: Mapping[str, list[str]]) -> ExportedItem:
    cells = {detail: [*filter(None, map(row.cells.get, names))] for detail, names in columns.items()}
    described = filter(DESIGNATION.fullmatch, cells.pop(DESCRIPTION, ()))
    volume = tuple(cells.pop("volume", ()) or described)
    due = " ".join(cells.pop("due")) if "due" in cells else None
    first = {detail: texts[0] for detail, texts in cells.items() if texts}
    return ExportedItem(f"row {row.number}", **first, volume=volume, due=due)

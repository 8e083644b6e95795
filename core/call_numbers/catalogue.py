"""Reads a catalogue's export of its holdings: a table, or MARC 21 as ISO 2709 or XML."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax import SAXException

import pymarc

from ..errors import BadInput
from ..results.shelves import Holding
from ..tables import read_table
from ..typed_files import read_bytes

CALL_NUMBER = {
    "call_number": (
        *("call no", "call #", "call", "item call number", "permanent call number", "full call number", "shelfmark"),
        *("shelf mark", "classmark", "signatur", "cote", "索书号", "請求記号", "청구기호"),
    )
}
DETAILS = {
    "barcode": ("item barcode", "item id", "strichcode", "code-barres", "条码号", "条码", "등록번호"),
    "title": ("titel", "titre", "题名", "书名", "タイトル", "서명"),
    "location": ("shelving location", "location name", "permanent location", "standort", "馆藏地", "소장위치"),
}


class ItemField(NamedTuple):
    """Where a system puts a copy's details: the tag, and the codes of the subfields."""

    tag: str
    call_number: str
    barcode: str
    location: str


ITEM_FIELDS = (ItemField("952", "o", "p", "c"), ItemField("852", "khijm", "p", "c"))  # Koha's, and MARC 21's own
RECORD_NUMBERS = ("099", "090", "092", "050", "086", "082", "080")  # for a record with no copies; local ones first


def read_holdings(path: Path) -> list[Holding]:
    """Copies with no call number are left out."""
    if path.suffix.lower() in (".mrc", ".marc", ".xml", ".marcxml"):
        holdings: Iterable[Holding] = (copy for record in _records(path) for copy in _copies(record))
    else:
        rows = read_table(path, CALL_NUMBER, DETAILS)
        holdings = (Holding(*(_tidy(row.cells[name]) for name in (*CALL_NUMBER, *DETAILS))) for row in rows)
    # An export may list a copy twice; without a barcode, two equal rows are two copies.
    listed = {h if h.barcode else place: h for place, h in enumerate(holdings) if any(map(str.isalnum, h.call_number))}
    if not listed:
        raise BadInput(f"{path.name} lists no call numbers. Export the items with their call numbers.")
    return list(listed.values())


def _tidy(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _records(path: Path) -> Iterator[pymarc.Record]:
    file = io.BytesIO(read_bytes(path))
    if path.suffix.lower().endswith("xml"):
        try:
            yield from pymarc.parse_xml_to_array(file, normalize_form="NFC")  # type: ignore[no-untyped-call]
        except (SAXException, KeyError, pymarc.PymarcException) as error:
            raise BadInput(f"{path.name} is not MARCXML: {error}. Export it again.") from error
        return
    reader = pymarc.MARCReader(io.BytesIO(file.getvalue().rstrip()), utf8_handling="replace", hide_utf8_warnings=True)
    for number, record in enumerate(reader, 1):
        if record is None:
            raise BadInput(
                f"{path.name}, record {number}, is not MARC 21: {reader.current_exception}. Export it again."
            )
        yield record


def _copies(record: pymarc.Record) -> list[Holding]:
    title = _tidy(record.title or "").rstrip(" /:;")
    numbers = (_joined(field, "ab") for tag in RECORD_NUMBERS for field in record.get_fields(tag))
    number = next(filter(None, numbers), "")
    for item in ITEM_FIELDS:
        if fields := record.get_fields(item.tag):
            return [
                Holding(
                    _joined(f, item.call_number) or number, _joined(f, item.barcode), title, _joined(f, item.location)
                )
                for f in fields
            ]
    return [Holding(number, title=title)]


def _joined(field: pymarc.Field, codes: str) -> str:
    """A second subfield a is another class that the book might have had."""
    parts = (field.get_subfields(code)[: 1 if code == "a" and field.tag != "099" else None] for code in codes)
    return _tidy(" ".join(text for texts in parts for text in texts))

"""Reads a catalogue's export of its holdings: a table, or MARC 21 as ISO 2709 or XML."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from xml.sax import SAXException, expatreader

import pymarc

from ..errors import BadInput
from ..results.shelves import Holding
from ..tables import table_rows
from ..typed_files import CHUNK_BYTES, read_bytes
from .schemes import guess_scheme

log = logging.getLogger(__name__)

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
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")  # how a spreadsheet saves a long number
WITHOUT_ZEROS = re.compile(r"\d\d?\.\d+")  # what it makes of 005.133


def read_holdings(path: Path) -> list[Holding]:
    """Copies with no call number are left out."""
    reader = {".mrc": _iso_records, ".marc": _iso_records, ".xml": _xml_records, ".marcxml": _xml_records}
    if records := reader.get(path.suffix.lower()):
        holdings: Iterable[Holding] = (copy for record in records(path) for copy in _copies(record))
    else:
        holdings = _tabled(path)
    # An export may list a copy twice; without a barcode, two equal rows are two copies.
    listed = {h if h.barcode else place: h for place, h in enumerate(holdings) if any(map(str.isalnum, h.call_number))}
    if not listed:
        raise BadInput(f"{path.name} lists no call numbers. Export the items with their call numbers.")
    _warn_of_lost_zeros(path, [holding.call_number for holding in listed.values()])
    return list(listed.values())


def _tabled(path: Path) -> Iterator[Holding]:
    for row in table_rows(path, CALL_NUMBER, DETAILS):
        holding = Holding(*(_tidy(row.cells[name]) for name in (*CALL_NUMBER, *DETAILS)))
        if ROUNDED.fullmatch(holding.barcode):
            raise BadInput(
                f"{path.name}, row {row.number}: a spreadsheet has rounded the barcode to {holding.barcode}. "
                "Use the export as it came, or format the column as text."
            )
        yield holding


def _warn_of_lost_zeros(path: Path, numbers: list[str]) -> None:
    """The zeros are not put back, since 53.08 is a proper number in UDC."""
    short = next(filter(WITHOUT_ZEROS.fullmatch, numbers), None)
    if short and guess_scheme(filterfalse(WITHOUT_ZEROS.fullmatch, numbers)) == "dewey":
        log.warning(
            "%s seems to have Dewey numbers without their zeros, such as %s. Format the column as text.",
            path.name,
            short,
        )


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def _xml_records(path: Path) -> Iterator[pymarc.Record]:
    """A few at a time: the records of a whole export would take ten times its size."""
    file, handler = io.BytesIO(read_bytes(path)), pymarc.XmlHandler()  # type: ignore[no-untyped-call]
    parser = expatreader.create_parser(namespaceHandling=1)
    parser.setContentHandler(handler)
    try:
        while chunk := file.read(CHUNK_BYTES):
            parser.feed(chunk)
            yield from handler.records
            handler.records.clear()
        parser.close()
        yield from handler.records
    except (SAXException, LookupError, ValueError, pymarc.PymarcException) as error:
        raise BadInput(f"{path.name} is not MARCXML: {error}. Export it again, as UTF-8.") from error


def _iso_records(path: Path) -> Iterator[pymarc.Record]:
    reader = pymarc.MARCReader(io.BytesIO(read_bytes(path).rstrip()), utf8_handling="replace", hide_utf8_warnings=True)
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

"""The copies in a MARC 21 or UNIMARC export, as ISO 2709 or XML."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from xml.sax import SAXException, expatreader

import pymarc

from ..errors import BadInput
from ..typed_files import CHUNK_BYTES
from .items import CatalogueExport, ExportedItem, tidy


@dataclass(frozen=True)
class ItemField:
    """Where a system puts a copy's details: the tag, and the codes of the subfields."""

    tag: str
    marks: str = ""  # a field with none of these subfields is some other system's
    call_number: str = ""
    prefix: str = ""
    suffix: str = ""
    volume: str = ""
    copy_number: str = ""
    barcode: str = ""
    location: str = ""
    library: str = ""
    status: str = ""
    due: str = ""
    lost: str = ""  # this and the next hold 0 for no
    withdrawn: str = ""


KOHA = ItemField("952", "", "o", "", "", "h", "t", "p", "c", "a", due="q", lost="1", withdrawn="0")
FOLIO = ItemField("952", "", "e", "f", "g", "jkl", "n", "m", "d", "c")  # its indicators are "ff"
SIERRA = ItemField("945", "ily", "ab", volume="c", copy_number="g", barcode="i", location="l", status="s")
SYMPHONY = ItemField("999", "lw", "a", copy_number="c", barcode="i", location="l", library="m")
UNIMARC = ItemField("995", "fk", "k", "", "", "l", "", "f", "e", "b", due="n", lost="2", withdrawn="3")
ALMA = ItemField("AVA", "", "d", location="c", library="q", status="e")
MARC_21 = ItemField("852", "", "hij", "k", "m", "3", "t", "p", "c", "b")  # Evergreen's too
ITEM_FIELDS = (KOHA, SIERRA, UNIMARC, SYMPHONY, ALMA, MARC_21)
PIECE_TAG = "876"  # in a holdings record, one for each piece of the 852 before it
# For a copy with no call number of its own; local ones first.
RECORD_NUMBERS = ("099", "090", "092", "050", "086", "082", "080")
UNIMARC_RECORD_NUMBERS = ("680", "676", "675")
SUBFIELDS = re.compile(r"(\w{3})\W*((?:[a-z0-9]\W*)+)")  # as in 949$a$b
BARCODE_LIKE = re.compile(r"\w?\d{8,16}")
RECORD_END = b"\x1d"
# The accents of ISO 5426, which stand before their letter, and its own letters.
ISO_5426_ACCENTS = str.maketrans(
    "ÁÂÃÄÅÆÇÈÉÊÍÏÐÓ", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0308\u030a\u030b\u030c\u0327\u0328"
)
ISO_5426_LETTERS = str.maketrans("áâèéêñòõøùúû", "ÆĐŁØŒæđıłøœß", "\x88\x89")


def is_marc(data: bytes) -> bool:
    """By its content, since systems end the names in .mrc, .dat, .out, .iso, .001 and more."""
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*(?:\d{5}[ -~]{7}\d{5}[ -~]{7}\w{3}\d{9}|<[?!\w])", data[:200]))


def read_item_records(data: bytes, name: str, named: Mapping[str, str]) -> CatalogueExport:
    """`named` gives the tag and subfields of a detail, for a system that is not known."""
    export, own, copyless, others = CatalogueExport(), _named_field(named), 0, Counter[str]()
    data = data.removeprefix(b"\xef\xbb\xbf").strip()
    for number, record in enumerate((_xml_records if data[:1] == b"<" else _iso_records)(data, name), 1):
        whole = ExportedItem(f"record {number}", _record_number(record), title=_title(record))
        if record.leader[5] == "d":
            export.read += 1
            export.left_out.setdefault("marked as deleted", []).append(whole.where)
            continue
        copies = list(_copies(record, whole, own, export))
        for item in copies or [whole]:
            export.add(item)
        copyless += not copies
        if not any(item.barcode for item in copies):
            others.update({field.tag for field in record.fields if _may_be_a_copy(field)})
    if copyless:
        export.notes.append(f"{copyless:,} records list no copy. Each is taken as one, with the record's call number.")
    if others:
        tag = others.most_common(1)[0][0]
        export.notes.append(
            f"Field {tag} may hold copies, and was not read. Name its subfields: --column barcode={tag}i"
        )
    if any(sources[0].startswith(ALMA.tag) for sources in export.used.values()):
        export.notes.append("AVA fields list holdings, without their volumes and barcodes. An item export has those.")
    return export


def _may_be_a_copy(field: pymarc.Field) -> bool:
    is_local = (field.tag > "9" and field.tag != ALMA.tag) or field.tag == PIECE_TAG
    return is_local and len(field.subfields) > 2 and any(BARCODE_LIKE.fullmatch(each.value) for each in field.subfields)


def _named_field(named: Mapping[str, str]) -> ItemField | None:
    """A known field keeps the subfields that are not named."""
    if not named:
        return None
    found = {detail: SUBFIELDS.fullmatch(source) for detail, source in named.items()}
    tags = {each[1] if each and detail != "title" else "" for detail, each in found.items()}
    if len(tags) > 1 or not (tag := tags.pop()):
        raise BadInput("In a MARC file, --column names subfields of one field of copies, as in call_number=949ab.")
    known = next((known for known in ITEM_FIELDS if known.tag == tag), ItemField(tag))
    return replace(known, marks="", **{detail: re.sub(r"\W", "", each[2]) for detail, each in found.items() if each})


def _copies(
    record: pymarc.Record, whole: ExportedItem, own: ItemField | None, export: CatalogueExport
) -> Iterator[ExportedItem]:
    for layout in [own] if own else ITEM_FIELDS:
        fields = [f for f in record.get_fields(layout.tag) if not layout.marks or f.get_subfields(*layout.marks)]
        for field in fields:
            used = FOLIO if layout is KOHA and tuple(field.indicators or ()) == ("f", "f") else layout
            if not export.used:
                details = ((detail, codes) for detail, codes in asdict(used).items() if detail not in ("tag", "marks"))
                export.used = {detail: [f"{used.tag}${'$'.join(codes)}"] for detail, codes in details if codes}
            item = _item(field, used, whole)
            yield from (layout is MARC_21 and _pieces(record, field, item, alone=len(fields) == 1)) or [item]
        if fields:
            return


def _item(field: pymarc.Field, layout: ItemField, whole: ExportedItem) -> ExportedItem:
    def text(codes: str) -> str:
        return tidy(" ".join(value for code in codes for value in field.get_subfields(code)))

    gone = [word for word, code in (("lost", layout.lost), ("withdrawn", layout.withdrawn)) if text(code).strip("0")]
    has_loans = text(layout.due) or text(layout.lost)  # Koha writes its 0 for "not lost" into every copy
    return replace(
        whole,
        call_number=text(layout.call_number) or whole.call_number,
        prefix=text(layout.prefix),
        suffix=text(layout.suffix),
        volume=tuple(map(text, layout.volume)),
        copy_number=text(layout.copy_number),
        barcode=text(layout.barcode),
        location=text(layout.location),
        library=field.get(layout.library) or "",
        status=gone[0] if gone else text(layout.status),
        due=text(layout.due) if has_loans else None,
    )


def _pieces(record: pymarc.Record, holding: pymarc.Field, item: ExportedItem, alone: bool) -> list[ExportedItem]:
    """The 876 fields that belong to an 852: by their link number, or else by standing after it."""
    pieces, last = [], None
    for field in record.fields:
        last = field if field.tag == MARC_21.tag else last
        if field.tag == PIECE_TAG:
            links = [(each.get("8") or "").partition(".")[0] for each in (field, holding)]
            if alone or (links[0] == links[1] if all(links) else last is holding):
                pieces.append(field)
    return [
        replace(
            item,
            barcode=piece.get("p") or "",
            volume=tuple(piece.get_subfields("3")) or item.volume,
            copy_number=piece.get("t") or item.copy_number,
            status=piece.get("j") or "",
        )
        for piece in pieces
    ]


def _is_unimarc(record: pymarc.Record) -> bool:
    return "200" in record and "245" not in record


def _title(record: pymarc.Record) -> str:
    title = record["200"].get("a") if _is_unimarc(record) else record.title
    return re.sub("[\x88\x89\x98\x9c]", "", title or "").rstrip(" /:;")  # the marks round an article


def _record_number(record: pymarc.Record) -> str:
    """A second subfield a is another class that the book might have had, but in 099 it is the label's next line."""
    for field in (
        f for tag in (UNIMARC_RECORD_NUMBERS if _is_unimarc(record) else RECORD_NUMBERS) for f in record.get_fields(tag)
    ):
        if parts := [*field.get_subfields("a")[: None if field.tag == "099" else 1], *field.get_subfields("b")]:
            return " ".join(parts)
    return ""


def _xml_records(data: bytes, name: str) -> Iterator[pymarc.Record]:
    """A few at a time: the records of a whole export would take ten times its size."""
    file, handler = io.BytesIO(data), pymarc.XmlHandler()  # type: ignore[no-untyped-call]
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
        raise BadInput(f"{name} is not MARCXML: {error}. Export it again, as UTF-8.") from error


def _iso_records(data: bytes, name: str) -> Iterator[pymarc.Record]:
    for number, found in enumerate(re.finditer(rb"[^\x1d\s\0\x1a][^\x1d]*\x1d?", data), 1):
        try:
            yield _decoded(found[0])
        except (LookupError, ValueError, pymarc.PymarcException) as error:
            raise BadInput(f"{name}, record {number}, is not MARC 21: {error}. Export it again.") from error


def _decoded(data: bytes) -> pymarc.Record:
    """Leaders often name the wrong encoding, so what is valid UTF-8 is taken for that."""
    if not data.endswith(RECORD_END):
        raise ValueError("it ends early")
    if b"\x1b" not in data and data.decode(errors="ignore").encode() == data:
        return pymarc.Record(data, force_utf8=True)
    unmarked = data[:9] + b" " + data[10:]
    record = pymarc.Record(unmarked, file_encoding="latin_1")
    if not _is_unimarc(record):
        return record if data[9:10] == b"a" else pymarc.Record(data, hide_utf8_warnings=True)
    if "100" in record and "03" in (record["100"].get("a") or "")[26:30]:
        for field in record.fields:
            field.subfields = [pymarc.Subfield(code, _from_iso_5426(value)) for code, value in field.subfields]
    return record


def _from_iso_5426(text: str) -> str:
    text = text.translate(ISO_5426_ACCENTS).translate(ISO_5426_LETTERS)
    return re.sub(r"([\u0300-\u036f]+)(.)", r"\2\1", text)

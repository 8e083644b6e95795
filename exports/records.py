"""Reads a catalogue record in MARC 21 or MODS, and finds the one that lies in a batch."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pymarc
from langcodes import standardize_tag, tag_is_valid
from lxml import etree
from pymarc.marcxml import MARC_XML_NS

from ..core.descriptions import CatalogueRecord
from ..core.errors import BadInput
from ..core.folders import is_hidden
from ..core.typed_files import read_bytes
from .markup import NAMESPACES, Element, parsed

MARC_SUFFIXES = (".mrc", ".marc")
RECORD_NAMES = ("marc.xml", "mods.xml")  # these are meant as records, whatever they hold
RECORD_ROOTS = ("record", "collection", "mods", "modsCollection", "searchRetrieveResponse", "OAI-PMH")
LARGEST_RECORD_FILE = 10**7  # bytes; MARC allows a record 99,999
NO_LANGUAGE = ("und", "mul", "zxx")
# Those of the printed work. A URN or DOI in its record names somebody's earlier scan.
IDENTIFIER_TYPES = ("isbn", "issn", "zdb", "lccn", "vd16", "vd17", "vd18", "estc")
ZDB_AGENCY = "DE-600"
AUTHOR_ROLES = re.compile(r"(?i)aut|cre|verfasser|$")  # a name without a role counts in MODS only
NOT_FOR_SORTING = re.compile("[\x98\x9c]|<<|>>")
# ISBD's signs between elements. A full stop stays after an initial or a short word, as in "2nd ed.".
CLOSING_SIGNS = re.compile(r"\s*[/:;,=]$|(?<=\w{4})\.$|(?<=[\])])\.$")


def record_in(batch: Path, record_id: str | None) -> CatalogueRecord | None:
    """The record at the top of a batch's folder, or beside a batch that is one file and under its name."""
    beside = [batch.with_suffix(suffix) for suffix in (*MARC_SUFFIXES, ".xml")]
    files = sorted(filter(_holds_records, batch.iterdir() if batch.is_dir() else beside))
    records = [record for path in files for record in _records_of(path)]
    named = [record for record in records if record_id and record.record_id == record_id] or records
    if len(named) > 1 and not (named[0].record_id and len({record.record_id for record in named}) == 1):
        raise BadInput(
            f"{', '.join(path.name for path in files)}: there are {len(records)} catalogue records. "
            "Keep one, or name it as record_id in batch.toml. Then run `folioline retry`."
        )
    return CatalogueRecord.merged(*named) if named else None


def _holds_records(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (*MARC_SUFFIXES, ".xml") or is_hidden(path.name) or path.is_symlink() or not path.is_file():
        return False
    if suffix in MARC_SUFFIXES or path.name.lower() in RECORD_NAMES:
        return True
    with path.open("rb") as file, suppress(etree.XMLSyntaxError):
        _, root = next(etree.iterparse(file, ("start",), resolve_entities=False))
        name = etree.QName(root)
        return name.localname in RECORD_ROOTS and (bool(name.namespace) or bool(records_in_xml(root)))
    return False


def _records_of(path: Path) -> list[CatalogueRecord]:
    data, records = read_bytes(path, LARGEST_RECORD_FILE), []
    if path.suffix.lower() in MARC_SUFFIXES and not data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        records = [_of_marc(one) for one in pymarc.MARCReader(io.BytesIO(data), hide_utf8_warnings=True) if one]
    else:
        with suppress(etree.XMLSyntaxError):
            records = records_in_xml(parsed(data.lstrip()))
            if path.name.lower() not in RECORD_NAMES:
                return records
    if not records:
        raise BadInput(
            f"{path.name} is not a record in MARC 21 or MODS. Export it again or remove it, then run `folioline retry`."
        )
    return records


def records_in_xml(root: Element) -> list[CatalogueRecord]:
    """However they are wrapped. Some catalogues write MARCXML without its namespace."""
    marc = [one for one in root.iter(f"{{{MARC_XML_NS}}}record", "record") if one.find("{*}datafield") is not None]
    mods = root.iter(f"{{{NAMESPACES['mods']}}}mods")
    return [*(_of_marc(_as_marc(one)) for one in marc), *map(_of_mods, mods)]


def _as_marc(element: Element) -> pymarc.Record:
    fields = [pymarc.Field(one.get("tag", ""), data=one.text or "") for one in element.iterfind("{*}controlfield")]
    for one in element.iterfind("{*}datafield"):
        parts = [pymarc.Subfield(part.get("code"), part.text or "") for part in one.iterfind("{*}subfield")]
        fields.append(pymarc.Field(one.get("tag", ""), pymarc.Indicators(one.get("ind1"), one.get("ind2")), parts))
    return pymarc.Record(fields=fields)


def _of_marc(record: pymarc.Record) -> CatalogueRecord:
    def values(tag: str, codes: str) -> list[str]:
        return _tidied(value for field in record.get_fields(tag) for value in field.get_subfields(*codes))

    def published(code: str) -> str | None:
        imprints = [field for field in record.get_fields("264", "260") if field.tag == "260" or field.indicator2 == "1"]
        return _first(field.get(code) for field in imprints)

    def names(main: str, added: str) -> tuple[str, ...]:
        others = (f for f in record.get_fields(added) if any(map(AUTHOR_ROLES.match, f.get_subfields("4", "e"))))
        return tuple(dict.fromkeys([*values(main, "a"), *_tidied(field.get("a") for field in others)]))

    control = {field.tag: field.data or "" for field in record.get_fields("001", "008")}
    coded = control.get("008", "")
    return CatalogueRecord(
        title=". ".join(values("245", "anp")) or None,
        subtitle=_first(values("245", "b")),
        authors=names("100", "700"),
        corporate_authors=names("110", "710"),
        place=published("a"),
        publisher=published("b"),
        year=coded[7:11] if re.fullmatch(r"\d{4}", coded[7:11]) else published("c"),
        edition_statement=_first(values("250", "a")),
        identifiers=_identifiers(_marc_identifiers(record)),
        language=_language([coded[35:38], *values("041", "a")]),
        record_id=control.get("001", "").strip() or None,
    )


def _marc_identifiers(record: pymarc.Record) -> Iterator[tuple[str | None, str | None]]:
    for field in record.get_fields("010", "016", "020", "022", "024", "035"):
        value, source = field.get("a") or "", field.get("2")
        if field.tag == "035":
            source, _, value = value.removeprefix("(").partition(")")
        kind = {"010": "lccn", "020": "isbn", "022": "issn"}.get(field.tag, "zdb" if source == ZDB_AGENCY else source)
        yield kind, value.partition(" (")[0]


def _of_mods(mods: Element) -> CatalogueRecord:
    def texts(path: str, within: Element = mods) -> list[str]:
        return [found.text or "" for found in within.xpath(path, namespaces={"m": NAMESPACES["mods"]})]

    def names(kind: str) -> tuple[str, ...]:
        found = []
        for name in mods.iterfind("{*}name"):
            roles = texts("m:role/m:roleTerm", name) or [""]
            if name.get("type", "personal") == kind and any(map(AUTHOR_ROLES.match, roles)):
                parts = texts("m:namePart[@type='family' or not(@type)]", name)
                found.append(", ".join(_tidied(parts + texts("m:namePart[@type='given']", name))))
                found[-1] = found[-1] or "".join(texts("m:displayForm", name))
        return tuple(_tidied(found))

    title, imprint = "m:titleInfo[not(@type)][1]/", "m:originInfo[not(@eventType) or @eventType='publication']/"
    article = "".join(texts(f"{title}m:nonSort")).strip()
    parts = ". ".join(_tidied(texts(f"{title}*[self::m:title or self::m:partNumber or self::m:partName]")))
    return CatalogueRecord(
        title=_first([f"{article}{'' if article.endswith(("'", '’')) else ' '}{parts}"]),
        subtitle=_first(texts(f"{title}m:subTitle")),
        authors=names("personal"),
        corporate_authors=names("corporate"),
        place=_first(texts(f"{imprint}m:place/m:placeTerm[not(@type='code')]")),
        publisher=_first(texts(f"{imprint}m:publisher") + texts(f"{imprint}m:agent/m:namePart")),
        year=_first(texts(f"{imprint}m:dateIssued[@encoding]") + texts(f"{imprint}m:dateIssued")),
        edition_statement=_first(texts(f"{imprint}m:edition")),
        identifiers=_identifiers(
            (one.get("type"), one.text) for one in mods.iterfind("{*}identifier") if not one.get("invalid")
        ),
        language=_language(texts("m:language/m:languageTerm[not(@type='text')]")),
        record_id=_first(texts("m:recordInfo/m:recordIdentifier")),
    )


def _tidied(texts: Iterable[str | None]) -> list[str]:
    plain = (" ".join(NOT_FOR_SORTING.sub("", unicodedata.normalize("NFC", text or "")).split()) for text in texts)
    return [tidy for text in plain if (tidy := CLOSING_SIGNS.sub("", text))]


def _first(texts: Iterable[str | None]) -> str | None:
    return next(iter(_tidied(texts)), None)


def _identifiers(found: Iterable[tuple[str | None, str | None]]) -> dict[str, str]:
    known: dict[str, str] = {}
    for kind, value in found:
        if kind and kind.lower() in IDENTIFIER_TYPES and (tidy := _first([value])):
            known.setdefault(kind.lower(), tidy)
    return known


def _language(codes: Iterable[str]) -> str | None:
    return next((standardize_tag(c) for c in _tidied(codes) if c not in NO_LANGUAGE and tag_is_valid(c)), None)

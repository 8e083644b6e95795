"""Confirmed stamps as MARC 21 field 361, in a brief record that a catalogue merges into its own."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable

from lxml import etree
from pymarc import Field, Indicators, Record, Subfield
from pymarc.marcxml import MARC_XML_NS, record_to_xml

from ..core.settings.delivery import DeliverySettings
from .markup import clean, serialised
from .package import Package

LONGEST_SUBFIELD = 250  # characters: nine of them, at four bytes each, fit ISO 2709's 9,999 bytes for a field
LEADERS = {"volume": "00000nam a22000007  4500", "newspaper": "00000nas a22000007  4500"}  # Unicode, minimal level


def ownership_record(package: Package, library: DeliverySettings) -> Record | None:
    """A field for each mark that a person has confirmed in the copy; None if there is none."""
    pages: dict[tuple[str | None, ...], dict[int, None]] = defaultdict(dict)
    for leaf in package.leaves:
        for stamp in leaf.stamps:
            if stamp.confirmed:
                pages[stamp.label, stamp.owner, stamp.authority][leaf.number] = None
    if not pages:
        return None
    control = {"001": package.record_id, "003": package.record_id and library.isil}
    fields = [Field(tag, data=_fitted(text)) for tag, text in control.items() if text]
    fields.append(_field("245", "00", {"a": package.title}))
    part = package.issue.label if package.issue else None
    copy = {"5": library.isil, "y": package.barcode or package.batch, "s": package.shelfmark}
    for (label, owner, authority), numbers in pages.items():
        note = f"{label}, on scan{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"
        evidence = {"a": owner, "0": authority, "f": "Stamp", "z": note}
        fields.append(_field("361", "1 ", {"3": part, "o": "Former ownership", **copy, **evidence}))
    return Record(leader=LEADERS[package.kind], fields=fields, force_utf8=True)


def _field(tag: str, indicators: str, subfields: dict[str, str | None]) -> Field:
    filled = [Subfield(code, _fitted(text)) for code, text in subfields.items() if text]
    return Field(tag, Indicators(*indicators), filled)


def _fitted(text: str) -> str:
    """Without MARC's own delimiters, which are control characters."""
    text = " ".join(clean(text).split())
    return text if len(text) <= LONGEST_SUBFIELD else textwrap.wrap(text, LONGEST_SUBFIELD - 2)[0] + " …"


def as_marcxml(records: Iterable[Record]) -> bytes:
    collection = etree.Element(f"{{{MARC_XML_NS}}}collection", nsmap={None: MARC_XML_NS})
    for record in records:
        collection.append(etree.fromstring(record_to_xml(record, namespace=True)))  # type: ignore[no-untyped-call]
    return serialised(collection)


def as_iso2709(records: Iterable[Record]) -> bytes:
    return b"".join(record.as_marc() for record in records)

"""Confirmed stamps as MARC 21 field 361, in a brief record that a catalogue merges into its own."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lxml import etree
from pymarc import Field, Indicators, Record, Subfield
from pymarc.marcxml import MARC_XML_NS, record_to_xml

from ..core.geometry import Box
from ..core.results.stamps import MarkKind, history_order, years_of_use
from ..core.settings.delivery import DeliverySettings
from .markup import clean, serialised
from .package import Package, Stamp

LONGEST_SUBFIELD = 250  # characters: nine of them, at four bytes each, fit ISO 2709's 9,999 bytes for a field
EVENTS = {MarkKind.LEGAL_DEPOSIT: "Legal deposit", MarkKind.ACCESSION: "Accession", MarkKind.WITHDRAWAL: "Withdrawal"}
LEADERS = {"volume": "00000nam a22000007  4500", "newspaper": "00000nas a22000007  4500"}  # Unicode, minimal level


def ownership_record(package: Package, library: DeliverySettings) -> Record | None:
    """A field for each mark that a person has confirmed in the copy, oldest first; None if there is none."""
    pages: dict[Stamp, dict[int, None]] = defaultdict(dict)
    for leaf in package.leaves:
        for stamp in leaf.stamps:
            if stamp.confirmed:
                pages[replace(stamp, box=Box(0, 0, 0, 0))][leaf.number] = None
    if not pages:
        return None
    control = {"001": package.record_id, "003": package.record_id and library.isil}
    fields = [Field(tag, data=_fitted(text)) for tag, text in control.items() if text]
    fields.append(_field("245", "00", {"a": package.title}))
    part = package.issue.label if package.issue else None
    copy = {"5": library.isil, "y": package.barcode or package.batch, "s": package.shelfmark}
    for stamp in sorted(pages, key=history_order):
        event = "Former ownership" if stamp.of_former_owner else stamp.kind and EVENTS.get(stamp.kind)
        evidence = {"a": stamp.owner, "0": stamp.authority, "f": "Stamp", "z": _note(stamp, list(pages[stamp]))}
        fields.append(_field("361", "1 ", {"3": part, "o": event, **copy, **evidence}))
    return Record(leader=LEADERS[package.kind], fields=fields, force_utf8=True)


def _note(stamp: Stamp, scans: list[int]) -> str:
    """The years are the stamp's and not the copy's, so they stand here and not in the subfield for a date."""
    parts = [stamp.label]
    if stamp.kind in (MarkKind.BOOKSELLER, MarkKind.CENSOR, MarkKind.POSTAL):
        parts.append(f"{stamp.kind} stamp")
    if years := years_of_use(stamp.used_from, stamp.used_until):
        parts.append(f"in use {years}")
    return ", ".join([*filter(None, parts), f"on scan{'s' if scans[1:] else ''} {', '.join(map(str, scans))}"])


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

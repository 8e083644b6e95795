"""The description of an issue, a volume or a newspaper in MODS."""

import re
from collections.abc import Collection, Mapping

from langcodes import Language

from ..core.descriptions import CatalogueRecord, script_of
from ..core.settings.delivery import DeliverySettings
from .identifiers import filled
from .markup import Element, add, add_known
from .package import Package, PackedIssue

ZDB_RECORDS = "https://ld.zdb-services.de/resource/"
RELATORS = "http://id.loc.gov/vocabulary/relators"


def describe(
    parent: Element, package: Package, issue: PackedIssue | None, illegible: Collection[int], library: DeliverySettings
) -> None:
    """Describe one issue of the package, or without one the whole of it."""
    record, identity = package.record, issue.identity if issue else package.identity
    mods = _begin(parent, record)
    if issue:
        _add_issue(mods, record, issue, library)
    else:
        _add_volume(mods, record)
    if package.language and not package.receiver:  # the German Digital Library takes only ISO 639
        language = mods.find("{*}language")
        language.insert(1, add(language, "languageTerm", package.language, type="code", authority="rfc5646"))
    physical = add(mods, "physicalDescription")
    add(physical, "digitalOrigin", "reformatted digital")
    if package.right_to_left:
        add(physical, "note", "The pages read from right to left.", type="presentation")
    _add_notes(mods, package, issue, illegible)
    stated, minted = {} if issue else record.identifiers, identity.identifiers if identity else {}
    _add_identifiers(mods, {"barcode": package.barcode, **stated, **minted})
    if library.institution or package.shelfmark:
        location = add(mods, "location")
        add_known(location, "physicalLocation", library.institution)
        add_known(location, "shelfLocator", package.shelfmark)
    rights = rights_of(record, library)
    add_known(mods, "accessCondition", rights, type="use and reproduction", xlink_href=rights)
    if identity and not issue and record.record_id:  # two copies of one edition share that record
        _add_record_name(add(mods, "relatedItem", type="original"), record.record_id, library)
    _add_record_name(mods, identity.key if identity else _record_name(package, issue), library)


def describe_title(parent: Element, record: CatalogueRecord, library: DeliverySettings, year: str = "") -> None:
    """Describe a newspaper as a whole, or one year of it."""
    mods = _begin(parent, record)
    add(mods, "genre", "newspaper", authority="marcgt")
    _add_origin(mods, record, year)
    if year:
        add(add(add(mods, "part", order=year), "detail", type="volume"), "number", year)
        _add_host(mods, record, library)
    else:
        _add_identifiers(mods, record.identifiers)
    if name := host_identifier(record):
        _add_record_name(mods, f"{name}_{year}" if year else name, library)


def host_identifier(record: CatalogueRecord) -> str | None:
    """By which issues name their newspaper's record. Receivers put it in addresses."""
    name = record.record_id or record.identifiers.get("zdb")
    return name and re.sub(r"[\s/]+", "_", name)


def record_link(record: CatalogueRecord, library: DeliverySettings) -> str | None:
    if not record.record_url and record.record_id and library.record_url:
        return filled(library.record_url, {"record_id": record.record_id})
    return record.record_url or (
        filled(ZDB_RECORDS + "{zdb}", record.identifiers) if "zdb" in record.identifiers else None
    )


def rights_of(record: CatalogueRecord, library: DeliverySettings) -> str | None:
    return record.rights or (str(library.rights) if library.rights else None)


def three_letters(tag: str) -> str:
    """The code that libraries use, such as `ger`."""
    return Language.get(Language.get(tag).language or "und").to_alpha3(variant="B")


def _begin(parent: Element, record: CatalogueRecord) -> Element:
    mods = add(parent, "mods:mods", version="3.8")
    title = add(mods, "titleInfo")
    add(title, "title", record.title)
    add_known(title, "subTitle", record.subtitle)
    add(mods, "typeOfResource", "text")
    if record.language:
        language = add(mods, "language")
        # A language without a two-letter code is mostly not in ISO 639-2.
        authority = "iso639-2b" if len(record.language.partition("-")[0]) == 2 else "iso639-3"
        add(language, "languageTerm", three_letters(record.language), type="code", authority=authority)
        add_known(language, "scriptTerm", script_of(record.language), type="code", authority="iso15924")
    return mods


def _add_volume(mods: Element, record: CatalogueRecord) -> None:
    for kind, names in (("personal", record.authors), ("corporate", record.corporate_authors)):
        for name in filter(str.strip, names or ()):
            _add_author(add(mods, "name", type=kind), name)
    _add_origin(mods, record, record.year, record.edition_statement)


def _add_author(element: Element, name: str) -> None:
    if element.get("type") == "personal":
        family, _, given = name.partition(",")
        add_known(element, "namePart", family.strip(), type="family")
        add_known(element, "namePart", given.strip(), type="given")
    else:
        add(element, "namePart", name)
    add(element, "displayForm", name)
    add(element, "role/roleTerm", "aut", type="code", authority="marcrelator", authorityURI=RELATORS)


def _add_origin(
    mods: Element, record: CatalogueRecord, date: str | None, edition: str | None = None, *, inferred: bool = False
) -> None:
    if date or edition or record.place or record.publisher:
        origin = add(mods, "originInfo", eventType="publication")
        add_known(origin, "place/placeTerm", record.place, type="text")
        add_known(origin, "publisher", record.publisher)
        coded = {"encoding": "iso8601", "keyDate": "yes"} if re.fullmatch(r"\d{4}(-\d\d)*", date or "") else {}
        add_known(origin, "dateIssued", date, **coded, qualifier="inferred" if inferred else None)
        add_known(origin, "edition", edition)


def _add_issue(mods: Element, record: CatalogueRecord, issue: PackedIssue, library: DeliverySettings) -> None:
    add(mods, "genre", "issue", authority="marcgt")
    _add_origin(mods, record, issue.date, issue.edition, inferred=issue.date_inferred)
    if issue.number:
        order = issue.date and f"{issue.date.replace('-', ''):0<8}{issue.edition_order:02}"
        detail = add(add(mods, "part", order=order), "detail", type="issue")
        add(detail, "number", issue.number)
        add_known(detail, "title", issue.edition)
    _add_host(mods, record, library)


def _add_host(mods: Element, record: CatalogueRecord, library: DeliverySettings) -> None:
    host = add(mods, "relatedItem", type="host")
    add(host, "titleInfo/title", record.title)
    _add_identifiers(host, record.identifiers)
    if name := host_identifier(record):
        _add_record_name(host, name, library)


def _add_notes(mods: Element, package: Package, issue: PackedIssue | None, illegible: Collection[int]) -> None:
    if withheld := [str(leaf) for leaf in illegible if not issue or leaf in issue.leaves]:
        note = f"The text of these pages was not legible and is withheld: {', '.join(withheld)}."
        add(mods, "note", note, type="reproduction" if package.receiver else "ocr")  # MODS's own list lacks the second
    stamps = (stamp for leaf in package.leaves_of(issue) for stamp in leaf.stamps if stamp.confirmed)
    for owner in dict.fromkeys(stamp.owner or stamp.label for stamp in stamps if stamp.of_former_owner):
        add(mods, "note", f"Stamp: {owner}", type="ownership")


def _add_identifiers(parent: Element, identifiers: Mapping[str, str | None]) -> None:
    for kind, value in identifiers.items():
        add_known(parent, "identifier", value, type=kind)


def _add_record_name(parent: Element, name: str, library: DeliverySettings) -> None:
    add(parent, "recordInfo/recordIdentifier", name, source=library.isil or "local")


def _record_name(package: Package, issue: PackedIssue | None) -> str:
    if issue is None:
        return package.record_id or package.name
    return package.name if package.issue else f"{package.name}-{issue.leaves[0]:04}"

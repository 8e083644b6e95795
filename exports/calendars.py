"""The files of a newspaper's title and of each of its years, in METS and IIIF, which list the delivered issues."""

from collections.abc import Collection, Iterator, Sequence
from urllib.parse import quote

from sqlmodel import Session

from ..core.descriptions import CatalogueRecord
from ..core.settings import Settings
from ..core.settings.delivery import DeliverySettings
from ..store.delivery.deliveries import deliveries_of
from ..store.delivery.tables import Delivery
from ..store.packages import calendars
from ..store.packages.tables import ListedIssue
from .bag import PAYLOAD
from .contents import MANIFEST_FILE, METS_FILE, published_url
from .iiif import CONTEXT, Resource, as_json, dated, shown_text
from .markup import add, serialised
from .mets_parts import (
    add_description,
    add_pointer,
    add_rights,
    add_title,
    dated_division,
    number_divisions,
    started,
    year_file,
)
from .mods import describe_title
from .package import UNDATED, Package, slug

CALENDARS = "all.titles"  # in the outbox. No line can have a dot in its name
COLLECTION_FILE = "collection.json"

type Changes = dict[str, bytes | None]  # by path within the outbox; None for a file that goes


def calendar_url(package: Package, library: DeliverySettings) -> str | None:
    return published_url(library, f"{CALENDARS}/{_calendar(package)}/") if package.issues else None


def _calendar(package: Package) -> str:
    """The ZDB's identifier holds a title together however it is spelled, and keeps namesakes apart."""
    zdb = package.description.identifiers.get("zdb")
    return f"zdb-{slug(zdb.replace('-', ''))}" if zdb else slug(package.title)


def calendar_changes(session: Session, settings: Settings, batch_id: int, packages: Collection[Package]) -> Changes:
    """Call it once the batch's deliveries are on record, and write the files before the transaction ends."""
    delivered = {delivery.name: delivery for delivery in deliveries_of(session, batch_id)}
    entries = [_entry(package, delivered[package.name]) for package in packages if package.calendar_url]
    # A package that has no calendar any more leaves it, and so does one that was withdrawn.
    kept = delivered.keys() - {package.name for package in packages}
    changes: Changes = {}
    for calendar, years in calendars.enter(session, batch_id, entries, kept).items():
        files = _files(session, calendar, sorted(years), settings.delivery)
        changes |= {f"{CALENDARS}/{calendar}/{name}": data for name, data in files}
    return changes


def _entry(package: Package, delivery: Delivery) -> ListedIssue:
    (issue,) = package.issues
    return ListedIssue(
        batch_id=delivery.batch_id,
        name=package.name,
        calendar=_calendar(package),
        year=issue.year,
        date=issue.date,
        edition_order=issue.edition_order,
        label=issue.label,
        path=f"{delivery.line}/{package.name}/" + (f"{PAYLOAD}/" if "bagit" in delivery.formats else ""),
        formats=[
            name for name in delivery.formats if name != "mets" or package.receiver not in ("goobi-viewer", "kitodo")
        ],
        record=package.record.model_dump(mode="json"),
    )


def _files(
    session: Session, calendar: str, touched: Sequence[str], library: DeliverySettings
) -> Iterator[tuple[str, bytes | None]]:
    """A year and a title are described as their last issue has it."""
    url = published_url(library, f"{CALENDARS}/{calendar}/")
    for year in touched:
        entries = calendars.entries_of(session, calendar, year)
        yield year_file(year), _year_mets(year, entries, url, library) if entries else None
        yield year_file(year, ".json"), _year_collection(year, entries, url, library) if entries else None
    years = calendars.years_of(session, calendar)
    record = _record(calendars.entries_of(session, calendar, years[-1])) if years else None
    yield METS_FILE, _title_mets(calendar, record, years, url, library) if record else None
    yield COLLECTION_FILE, _title_collection(record, years, url) if record else None


def _record(entries: Sequence[ListedIssue]) -> CatalogueRecord:
    return CatalogueRecord.model_validate(entries[-1].record)


def _title_mets(name: str, record: CatalogueRecord, years: Sequence[str], url: str, library: DeliverySettings) -> bytes:
    root = started(name, record.title or name)
    title = add_title(root, record, library)
    add_rights(root, record, library, iiif=url + COLLECTION_FILE)
    structure = add(root, "structMap", TYPE="LOGICAL")
    newspaper = add(structure, "div", TYPE="newspaper", LABEL=record.title, DMDID=title, ADMID="AMD")
    for year in years:
        add_pointer(dated_division(newspaper, year), url + year_file(year))
    number_divisions(structure)
    return serialised(root)


def _year_mets(year: str, entries: Sequence[ListedIssue], url: str, library: DeliverySettings) -> bytes:
    record = _record(entries)
    root = started(f"{entries[0].calendar}_{year}", f"{record.title}, {year}")
    describe_title(add_description(root, "DMDLOG_0001"), record, library, "" if year == UNDATED else year)
    title = add_title(root, record, library)
    add_rights(root, record, library, iiif=url + year_file(year, ".json"))
    structure = add(root, "structMap", TYPE="LOGICAL")
    newspaper = add(structure, "div", TYPE="newspaper", LABEL=record.title, DMDID=title)
    dated_division(newspaper, year).attrib.update({"DMDID": "DMDLOG_0001", "ADMID": "AMD"})
    for entry in (entry for entry in entries if "mets" in entry.formats):
        issue = add(dated_division(newspaper, entry.date or year), "div", TYPE="issue", LABEL=entry.label)
        add_pointer(issue, published_url(library, entry.path + METS_FILE))
    add_pointer(newspaper, url + METS_FILE)
    number_divisions(structure)
    return serialised(root)


def _collection(link: str, label: str) -> Resource:
    return {"id": link, "type": "Collection", "label": shown_text(label)}


def _title_collection(record: CatalogueRecord, years: Sequence[str], url: str) -> bytes:
    items = [_collection(url + quote(year_file(year, ".json")), year) for year in years]
    return as_json(CONTEXT | _collection(url + COLLECTION_FILE, record.title or "") | {"items": items})


def _year_collection(year: str, entries: Sequence[ListedIssue], url: str, library: DeliverySettings) -> bytes:
    items = [
        {"id": published_url(library, entry.path + MANIFEST_FILE), "type": "Manifest", "label": shown_text(entry.label)}
        | dated(entry.date)
        for entry in entries
        if "iiif" in entry.formats
    ]
    named = _collection(url + year_file(year, ".json"), f"{_record(entries).title}, {year}")
    return as_json(CONTEXT | named | {"partOf": [{"id": url + COLLECTION_FILE, "type": "Collection"}], "items": items})

"""Adds to a batch's packages what the catalogue says, their identifiers, and what was decided about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlmodel import Session

from ..core.descriptions import CatalogueRecord, Description, VolumeDescription
from ..core.errors import BadInput, Unavailable
from ..core.folders import page_key
from ..core.receivers import Receiver
from ..store import progress
from ..store.decisions import standing_in_batch
from ..store.newspapers.bundles import proposed
from ..store.packages import identities
from ..store.packages.tables import KeptRecord
from ..store.store import Store
from ..store.tables import Batch
from .calendars import calendar_url
from .identifiers import identifier
from .package import Happening, Identity, Package, PackedIssue
from .receivers.needs import require_needs
from .records import record_in

# By step: the kind of its decisions, and how they are told.
DECIDED = {
    "split": ("bundle", "Confirmed the division into issues, with their dates"),
    "stamps": ("stamp", "Decided on ownership stamps"),
}


def described(store: Store, batch: Batch, packages: Sequence[Package], receiver: Receiver | None) -> list[Package]:
    """The packages must be all of the batch's. It raises if the receiver lacks something."""
    library, record = store.settings.delivery, _record(store, batch, packages[0])
    with store.read() as session:
        history = tuple(_history(session, batch))
    title = store.settings.title(batch.facts.title, batch.line)
    packages = [replace(_with_record(package, batch, title, record), receiver=receiver) for package in packages]
    packages = [replace(package, history=package.history + history) for package in packages]
    if store.settings.line(batch.line).keeps_calendar:
        packages = [replace(package, calendar_url=calendar_url(package, library)) for package in packages]
    if receiver:
        require_needs(receiver, packages, library)
    if not (receiver or library.identifiers):
        return packages
    with store.write() as session:
        return _identified(session, batch, packages, library.identifiers)


def _with_record(package: Package, batch: Batch, title: Description | None, record: CatalogueRecord | None) -> Package:
    """What people have stated wins over the record."""
    record = record or CatalogueRecord()
    untitled = not (batch.facts.title or title) and package.title in (batch.name, page_key(batch.name))
    return replace(
        package,
        title=(untitled and record.title) or package.title,
        named_after_folder=untitled and not record.title,
        language=package.language or record.language,
        record_id=package.record_id or record.record_id,
        description=VolumeDescription.merged(batch.facts, package.description, title, record),
    )


def _record(store: Store, batch: Batch, package: Package) -> CatalogueRecord | None:
    with store.read() as session:
        kept = session.get(KeptRecord, batch.id)
    found = _read_anew(store, batch, package, kept)
    if found and (not kept or found.model_dump() != kept.model_dump()):
        with store.write() as session:
            progress.take_turn(session, batch.id)
            session.merge(found)
    return CatalogueRecord.model_validate(found.record) if found else None


def _read_anew(store: Store, batch: Batch, package: Package, kept: KeptRecord | None) -> KeptRecord | None:
    """A record that lay in the batch still counts once it has been moved away with the masters."""
    if batch.present and (record := record_in(store.batch_path(batch), package.record_id)):
        return KeptRecord(batch_id=batch.id, record=record.model_dump(mode="json"))
    if (kept and not kept.query) or not (catalogue := store.settings.delivery.catalogue):
        return kept
    from .sru import fetch_record, query_for  # its HTTP client takes long to import

    if not (query := query_for(catalogue, package.record_id, package.barcode)):
        return None
    try:
        return KeptRecord(batch_id=batch.id, query=query, record=fetch_record(catalogue, query).model_dump(mode="json"))
    except Unavailable:
        if kept and kept.query == query:
            return kept
        raise


def _history(session: Session, batch: Batch) -> Iterator[Happening]:
    if "split" in batch.steps and (split := proposed(session, batch.id)):
        yield Happening("analysis", "Divided the bundle into issues", f"{split.model} {split.version}")
    for kind, detail in (told for step, told in DECIDED.items() if step in batch.steps):
        latest = {d.who: d.at for d in sorted(standing_in_batch(session, kind, batch.id).values(), key=lambda d: d.id)}
        yield from (Happening("decision", detail, who, at) for who, at in latest.items())


def _identified(session: Session, batch: Batch, packages: Sequence[Package], patterns: dict[str, str]) -> list[Package]:
    progress.take_turn(session, batch.id)
    if batch.inherited:
        identities.adopt_delivered(session, batch.id)
    items = [(package, issue) for package in packages for issue in package.issues or (None,)]
    keys = identities.keys_of(session, batch.id, [_as_it_is(*item) for item in items])
    minting = {} if batch.review else patterns  # an export of a held bundle must not fix a doubtful date for ever
    found = iter([_identity(session, key, *item, minting) for key, item in zip(keys, items, strict=True)])
    return [
        replace(package, issues=tuple(replace(issue, identity=next(found)) for issue in package.issues))
        if package.issues
        else replace(package, identity=next(found))
        for package in packages
    ]


def _as_it_is(package: Package, issue: PackedIssue | None) -> identities.ItemNow:
    pages = [f"{leaf.master.sha256}:{leaf.index}" for leaf in package.leaves_of(issue)]
    return identities.ItemNow(pages, issue.date and f"{issue.date} {issue.edition_order}" if issue else "volume")


def _identity(
    session: Session, key: str, package: Package, issue: PackedIssue | None, patterns: dict[str, str]
) -> Identity:
    """A volume that has an identifier in its batch.toml gets no second one of that type."""
    minted, stated = identities.minted_for(session, key), {} if issue else package.description.identifiers
    values = {
        "key": key,
        "record_id": package.record_id,
        "barcode": package.barcode,
        "zdb": package.description.identifiers.get("zdb"),
        "date": issue.date if issue else None,
        "number": issue.number if issue else None,
        "edition": str(issue.edition_order) if issue else None,
    }
    for kind in sorted(patterns.keys() - minted.keys() - stated.keys()):
        minted[kind] = identifier(kind, patterns[kind], values)
        if not identities.claim(session, key, kind, minted[kind]):
            raise BadInput(
                f"{minted[kind]} already identifies another issue or volume than {package.label}. "
                "Correct batch.toml, or use {key} in `delivery.identifiers`. Then run `folioline retry`."
            )
    return Identity(key, dict(sorted((minted | stated).items())))

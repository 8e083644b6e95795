"""Imports a catalogue: a table with a row for each picture of a stamp."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlmodel import Session

from ...core.errors import BadInput, FoliolineError
from ...core.folders import sha256
from ...core.images import PageFile
from ...core.tables import TableRow
from ...store.stamps import catalogue, impressions
from ...store.stamps.tables import Mark, StampPicture
from ...store.store import Store
from .catalogue_files import CataloguePictures, description_in, opened_catalogue, read_catalogue
from .library import embedding_of, keep
from .lookup import read_crop
from .review import match_again

ROWS_AT_ONCE = 100  # per transaction

type RowProgress = Callable[[Sequence[TableRow]], Iterable[TableRow]]  # wraps the rows in a progress bar


@dataclass
class Imported:
    added: int = 0  # pictures
    unchanged: int = 0  # pictures that the catalogue had already
    problems: list[str] = field(default_factory=list)  # one for each row that was left out


@dataclass(frozen=True)
class _Entry:
    label: str
    number: int  # of its row
    described: dict[str, Any]
    source: str
    picture: StampPicture | None  # None if the catalogue has it


def import_catalogue(store: Store, file: Path, watch: RowProgress = iter) -> Imported:
    """Add what is new in a table or a ZIP file. A row with a problem is reported and left out, and the rest go on."""
    with opened_catalogue(file) as (table, pictures):
        return _import(_Importer(store, table, pictures), watch)


def _import(importer: _Importer, watch: RowProgress) -> Imported:
    store, table, waiting = importer.store, importer.table, []
    try:
        for row in watch(read_catalogue(table)):
            waiting += importer.read(row)
            if len(waiting) >= ROWS_AT_ONCE:
                importer.write(waiting)
                waiting = []
        importer.write(waiting)
    finally:
        with store.read() as session:
            stale = [book.id for book, *_ in impressions.books_with(session, importer.corrected, most=None)]
            stale += impressions.unsettled_batches(session) if importer.outcome.added else []
        match_again(store, stale)
    return importer.outcome


class _Importer:
    def __init__(self, store: Store, table: Path, pictures: CataloguePictures) -> None:
        self.store, self.table, self.outcome = store, table, Imported()
        self.pictures, self.embedding = pictures, embedding_of(store)
        self.corrected: set[int] = set()  # marks whose description changed, which deliveries show
        self.owners: dict[str, tuple[str, int]] = {}
        with store.read() as session:
            self.known = catalogue.imported_sources(session)
            self.crops = {mark_id: set(crops) for mark_id, crops in catalogue.crops_by_mark(session).items()}

    def read(self, row: TableRow) -> list[_Entry]:
        try:
            return [self._entry(row)]
        except BadInput as error:
            self.outcome.problems.append(f"{self.table.name}, row {row.number}: {error}")
            return []

    def _entry(self, row: TableRow) -> _Entry:
        label, owner = catalogue.tidied(row.cells["label"], "label"), self._owner(row)
        described = description_in(row) | ({"owner": owner} if owner else {})
        path = self.pictures.find(row.cells["file"])
        try:
            source = sha256(path)
            crop = None if (label, source) in self.known else read_crop(PageFile(path))
        except (OSError, FoliolineError) as error:
            raise BadInput(str(error)) from error
        picture = None if crop is None else keep(self.store, crop, self.embedding)
        return _Entry(label, row.number, described, source, picture)

    def _owner(self, row: TableRow) -> str:
        if not row.cells["owner"]:
            return ""
        label, owner = catalogue.tidied(row.cells["label"], "label"), catalogue.tidied(row.cells["owner"], "owner")
        first, number = self.owners.setdefault(label, (owner, row.number))
        if owner != first:
            raise BadInput(f"Row {number} gives {label!r} to {first}, not to {owner}. Give each stamp its own label.")
        return owner

    def write(self, entries: list[_Entry]) -> None:
        with self.store.write() as session:
            for entry in entries:
                try:
                    self._write(session, entry)
                except BadInput as error:
                    self.outcome.problems.append(f"{self.table.name}, row {entry.number}: {error}")

    def _write(self, session: Session, entry: _Entry) -> None:
        known = catalogue.mark_labelled(session, entry.label)
        old = catalogue.description_of(session, known or Mark(label=entry.label))
        new = catalogue.checked(old | entry.described | {"details": old["details"] | entry.described["details"]})
        if old["owner"] not in (None, new["owner"]) and "authority" not in entry.described:
            new["authority"] = catalogue.authority_of(session, new["owner"])
        mark = known or catalogue.put_mark(session, entry.label, None, {})
        if new != old:
            catalogue.describe(session, mark, new)
            self.corrected |= {mark.id} if known else set()
        fresh = entry.picture if entry.picture and entry.picture.crop not in self.crops.get(mark.id, ()) else None
        if fresh and catalogue.add_reference(session, mark.id, entry.source, fresh):
            self.outcome.added += 1
        else:
            self.outcome.unchanged += 1

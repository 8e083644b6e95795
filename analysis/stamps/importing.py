"""Imports a catalogue: a table with a row for each picture of a stamp."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ...core.errors import BadInput, FoliolineError
from ...core.folders import is_image, sha256, visible_files
from ...core.images import decode, shrunk
from ...core.tables import TableRow, read_table
from ...store.stamps import catalogue, impressions
from ...store.stamps.tables import StampPicture
from ...store.store import Store
from .library import embedding_of, keep
from .lookup import KEPT_SIDE
from .review import match_again

REQUIRED_COLUMNS = {
    "file": (
        "filename",
        "image",
        "image file",
        "path",
        "picture",
        "ファイル",
        "ファイル名",
        "画像",
        "datei",
        "fichier",
    ),
    "label": ("stamp", "inscription", "印文", "蔵書印文", "ラベル", "stempel", "estampille"),
}
OPTIONAL_COLUMNS = {"owner": ("former owner", "印主", "蔵書印主", "所蔵者", "旧蔵者", "vorbesitzer", "possesseur")}
DETAIL_COLUMNS: dict[str, tuple[str, ...]] = {"authority": ()}  # deliveries look for it under this very name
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
    owner: str
    details: dict[str, str]
    source: str
    picture: StampPicture | None  # None if the catalogue has it


class CataloguePictures:
    """Finds the file that a cell names. Tables travel between Windows, macOS and Linux, and their paths with them."""

    def __init__(self, table: Path) -> None:
        self.folder = table.parent
        self.by_name: dict[str, list[str]] | None = None

    def find(self, cell: str) -> Path:
        address = re.match(r"(?i)file://[^/]*(.*)", cell)
        written = unquote(address[1]) if address else cell.strip('"')
        if not written:
            raise BadInput("Its file cell is empty.")
        written = written.replace("\\", "/").replace("¥", "/")  # Japanese Windows shows the backslash as a yen sign
        if _is_file(self.folder / written):
            return self.folder / written
        parts = _folded(written).split("/")
        found = self._named(parts[-1])
        for depth in range(2, len(parts) + 1):  # among namesakes, as many of the folders as still agree decide
            found = [name for name in found if _folded(name).split("/")[-depth:] == parts[-depth:]] or found
        if len(found) != 1:
            cause = "could be any of several files" if found else "is not"
            raise BadInput(f"{cell} {cause} in {self.folder.resolve()} or below it. Correct the path.")
        return self.folder / found[0]

    def _named(self, name: str) -> list[str]:
        if self.by_name is None:
            self.by_name = {}
            for path in (path for path, _ in visible_files(self.folder) if is_image(path)):
                self.by_name.setdefault(_folded(path).rpartition("/")[2], []).append(path)
        return self.by_name.get(name, [])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a name that is too long
        return False


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def read_catalogue(table: Path) -> list[TableRow]:
    if not (rows := read_table(table, REQUIRED_COLUMNS, OPTIONAL_COLUMNS | DETAIL_COLUMNS)):
        raise BadInput(f"{table.name} lists no stamps. Add a row for each picture below the header.")
    return rows


def import_catalogue(store: Store, table: Path, watch: RowProgress = iter) -> Imported:
    """Add what is new. A row with a problem is reported and left out, and the rest go on."""
    importer, waiting = _Importer(store, table), []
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
    def __init__(self, store: Store, table: Path) -> None:
        self.store, self.table, self.outcome = store, table, Imported()
        self.pictures, self.embedding = CataloguePictures(table), embedding_of(store)
        self.corrected: set[int] = set()  # marks whose owner or details changed, which deliveries show
        self.owners: dict[str, tuple[str, int]] = {}
        with store.read() as session:
            self.known = catalogue.imported_sources(session)

    def read(self, row: TableRow) -> list[_Entry]:
        try:
            return [self._entry(row)]
        except BadInput as error:
            self.outcome.problems.append(f"{self.table.name}, row {row.number}: {error}")
            return []

    def _entry(self, row: TableRow) -> _Entry:
        label, owner = catalogue.tidied(row.cells["label"], "label"), self._owner(row)
        details = {
            name: cell
            for name, cell in row.cells.items()
            if cell and name not in (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS)
        }
        path = self.pictures.find(row.cells["file"])
        try:
            source = sha256(path)
            crop = None if (label, source) in self.known else decode(path, at_least=KEPT_SIDE).pixels
        except (OSError, FoliolineError) as error:
            raise BadInput(str(error)) from error
        picture = None if crop is None else keep(self.store, shrunk(crop, KEPT_SIDE), self.embedding)
        return _Entry(label, owner, details, source, picture)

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
                before = catalogue.mark_labelled(session, entry.label)
                described = before and (before.owner_id, before.details)
                mark = catalogue.put_mark(session, entry.label, entry.owner, entry.details)
                if described and described != (mark.owner_id, mark.details):
                    self.corrected.add(mark.id)
                if entry.picture and catalogue.add_reference(session, mark.id, entry.source, entry.picture):
                    self.outcome.added += 1
                else:
                    self.outcome.unchanged += 1

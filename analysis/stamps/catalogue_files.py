"""A catalogue as it arrives: a table with a row for each picture, beside those pictures or in a ZIP file with them."""

import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...core.errors import BadInput
from ...core.folders import is_image, visible_files
from ...core.results.stamps import MarkKind
from ...core.tables import TableRow, read_table
from ...store.stamps.catalogue import AS_GIVEN
from ...store.stamps.search import search_key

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
OPTIONAL_COLUMNS = {
    "owner": ("former owner", "印主", "蔵書印主", "所蔵者", "旧蔵者", "vorbesitzer", "possesseur"),
    "authority": (),
    "kind": (),
    "used from": (),
    "used until": ("used to",),
    "notes": ("note",),
}
KIND_WORDS = {
    MarkKind.OWNERSHIP: ("owner", "former ownership", "besitz", "vorbesitz", "besitzstempel", "propriété", "蔵書印"),
    MarkKind.LEGAL_DEPOSIT: ("pflichtexemplar", "dépôt légal", "納本印"),
    MarkKind.ACCESSION: ("acquisition", "zugang", "受入印"),
    MarkKind.WITHDRAWAL: ("withdrawn", "deaccession", "abgang", "désherbage", "除籍印"),
    MarkKind.BOOKSELLER: ("buchhändler", "libraire", "書肆印"),
    MarkKind.CENSOR: ("censorship", "zensur", "censure", "検閲印"),
    MarkKind.POSTAL: ("postmark", "poststempel"),
    MarkKind.OTHER: ("sonstige", "autre", "その他"),
}
YEAR_CELL = re.compile(r"(?:ca?\.? ?)?(\d{3,4})(?:\?|-\d\d(?:-\d\d)?(?:[ T].*)?)?")  # 1792, c. 1792, 1792?, 1792-03-01
TABLE_SUFFIXES = (".csv", ".xlsx", ".xls", ".ods")
MOST_INFLATION = 200  # of a ZIP file; even uncompressed TIFFs of stamps shrink far less


def read_catalogue(table: Path) -> list[TableRow]:
    if not (rows := read_table(table, REQUIRED_COLUMNS, OPTIONAL_COLUMNS)):
        raise BadInput(f"{table.name} lists no stamps. Add a row for each picture below the header.")
    return rows


def description_in(row: TableRow) -> dict[str, Any]:
    """What the row says of its mark. A kind or year that is not understood is kept like any further column."""
    cells = {name: cell for name, cell in row.cells.items() if cell and name not in (*REQUIRED_COLUMNS, "owner")}
    said: dict[str, Any] = {name: cells.pop(name) for name in ("authority", "notes") if name in cells}
    word = search_key(cells.get("kind", "").replace("_", " ").replace("-", " "))
    if kind := next((kind for kind, words in KIND_WORDS.items() if word in map(search_key, (kind, *words))), None):
        said["kind"] = kind
        del cells["kind"]
    for column in ("used from", "used until"):
        if year := YEAR_CELL.fullmatch(unicodedata.normalize("NFKC", cells.get(column, ""))):
            said[column.replace(" ", "_")] = int(year[1])
            del cells[column]
    return said | {"details": {name.removesuffix(AS_GIVEN): cell for name, cell in cells.items()}}


@contextmanager
def opened_catalogue(file: Path) -> Iterator[tuple[Path, CataloguePictures]]:
    """The table and its pictures. A ZIP file is unpacked for the time, and its table can name no file outside it."""
    if file.suffix.lower() != ".zip":
        yield file, CataloguePictures(file)
        return
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(file, folder := Path(scratch))
        tables = [name for name, _ in visible_files(folder) if name.lower().endswith(TABLE_SUFFIXES)]
        if len(tables) != 1:
            raise BadInput(
                f"{file.name} holds {len(tables)} tables. It must hold one, with the pictures that it lists."
            )
        yield folder / tables[0], CataloguePictures(folder / tables[0], folder)


def _unpack(file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > min(MOST_INFLATION * file.stat().st_size, shutil.disk_usage(folder).free):
                raise BadInput(f"{file.name} unpacks to {size // 10**6:,} MB. Unpack it yourself and import its table.")
            archive.extractall(folder)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{file.name} cannot be unpacked: {error}. Copy it again.") from error


class CataloguePictures:
    """Finds the file that a cell names. Tables travel between Windows, macOS and Linux, and their paths with them."""

    def __init__(self, table: Path, confined_to: Path | None = None) -> None:
        self.folder, self.confined_to = table.parent, confined_to
        self.by_name: dict[str, list[str]] | None = None

    def find(self, cell: str) -> Path:
        address = re.match(r"(?i)file://[^/]*(.*)", cell)
        written = unquote(address[1]) if address else cell.strip('"')
        if not written:
            raise BadInput("Its file cell is empty.")
        written = written.replace("\\", "/").replace("¥", "/")  # Japanese Windows shows the backslash as a yen sign
        path = self.folder / written
        if _is_file(path) and (not self.confined_to or path.resolve().is_relative_to(self.confined_to.resolve())):
            return path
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

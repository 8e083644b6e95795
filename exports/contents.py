"""The files of a package as it is being written, each with its size and checksum."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath
from urllib.parse import quote

METS_FILE = "mets.xml"
MANIFEST_FILE = "manifest.json"
CHUNK_BYTES = 1 << 20
MEDIA_TYPES = {
    **dict.fromkeys((".tif", ".tiff"), "image/tiff"),
    **dict.fromkeys((".jpg", ".jpeg", ".mpo"), "image/jpeg"),
    **dict.fromkeys((".jpx", ".jpf"), "image/jpx"),
    ".jp2": "image/jp2",
    ".j2k": "image/j2c",
    ".png": "image/png",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".xml": "text/xml",
    ".json": "application/json",
}


class FileGroup(StrEnum):
    """The name is the group's USE in METS, as the DFG Viewer's profile has it, and the value its folder."""

    MASTER = "masters"
    DEFAULT = "images"
    MAX = "large"
    THUMBS = "thumbnails"
    FULLTEXT = "alto"
    TEXT = "text"
    DOWNLOAD = "pdf"


@dataclass(frozen=True)
class ContentsEntry:
    path: str  # within the package
    size: int
    sha256: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[PurePosixPath(self.path).suffix]


class Contents:
    def __init__(self, root: Path, url: str | None = None) -> None:
        self.root = root
        self.url = url  # where `root` will be published, ending in a slash
        self.entries: dict[str, ContentsEntry] = {}
        self.groups: dict[FileGroup, dict[int, ContentsEntry]] = {
            group: {} for group in FileGroup
        }  # by leaf; 0 is all leaves
        self.illegible: list[int] = []  # the leaves whose text is withheld

    def write(self, path: str, chunks: Iterable[bytes]) -> ContentsEntry:
        target, digest = self.place(path), hashlib.sha256()
        with target.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
            self.entries[path] = ContentsEntry(path, file.tell(), digest.hexdigest())
        return self.entries[path]

    def add(self, group: FileGroup, leaf: int, name: str, chunks: Iterable[bytes]) -> ContentsEntry:
        self.groups[group][leaf] = self.write(f"{group}/{name}", chunks)
        return self.groups[group][leaf]

    def place(self, path: str) -> Path:
        # Never with parents: if the draft has been taken away, half of it must not grow back.
        if folder := path.rpartition("/")[0]:
            (self.root / folder).mkdir(exist_ok=True)
        return self.root / path

    def link(self, path: str) -> str:
        return (self.url or "") + quote(path)


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk

"""The files of a package as it is being written, each with its size and checksum."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..core.settings.delivery import DeliverySettings
from .package import Master
from .quality import TextQuality

METS_FILE = "mets.xml"
MANIFEST_FILE = "manifest.json"
PREMIS_FILE = "preservation/premis.xml"
TRIAL_URL = "http://localhost:8000"  # IIIF allows no relative address; `python -m http.server` answers here
CHUNK_BYTES = 1 << 20
MEDIA_TYPES = {
    **dict.fromkeys((".tif", ".tiff"), "image/tiff"),
    **dict.fromkeys((".jpg", ".jpeg", ".mpo"), "image/jpeg"),
    **dict.fromkeys((".jpx", ".jpf"), "image/jpx"),
    ".jp2": "image/jp2",
    ".j2k": "image/j2c",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "heic", "heif", "webp", "avif", "bmp")},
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
class Layout:
    """What a receiver wants otherwise."""

    mets_file: str = METS_FILE
    uses: Mapping[FileGroup, str] = field(default_factory=lambda: {group: group.name for group in FileGroup})  # in METS
    folders: Mapping[FileGroup, str] = field(default_factory=dict)
    stems: Mapping[int, str] = field(default_factory=dict)  # of each leaf's files


@dataclass(frozen=True)
class ContentsEntry:
    path: str  # within the package
    size: int
    sha256: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[PurePosixPath(self.path).suffix]


class Contents:
    def __init__(self, root: Path, url: str | None = None, layout: Layout | None = None) -> None:
        self.root = root
        self.layout = layout or Layout()
        self.url = url  # where `root` will be published, ending in a slash
        self.entries: dict[str, ContentsEntry] = {}
        self.groups: dict[FileGroup, dict[int, ContentsEntry]] = {
            group: {} for group in FileGroup
        }  # by leaf; 0 is all leaves
        self.illegible: list[int] = []  # the leaves whose text is withheld
        self.master_of: dict[int, int] = {}  # for each leaf, the one under which its master is listed
        self.first_of_master: dict[Master, int] = {}
        self.text = TextQuality()

    def write(self, path: str, chunks: Iterable[bytes]) -> ContentsEntry:
        target, digest = self.place(path), hashlib.sha256()
        with target.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
            self.entries[path] = ContentsEntry(path, file.tell(), digest.hexdigest())
        return self.entries[path]

    def add(self, group: FileGroup, leaf: int, name: str, chunks: Iterable[bytes]) -> ContentsEntry:
        if stem := self.layout.stems.get(leaf):
            name = stem + PurePosixPath(name).suffix
        self.groups[group][leaf] = self.write(f"{self.layout.folders.get(group, group)}/{name}", chunks)
        return self.groups[group][leaf]

    def place(self, path: str) -> Path:
        # Never with parents: if the draft has been taken away, half of it must not grow back.
        if folder := path.rpartition("/")[0]:
            (self.root / folder).mkdir(exist_ok=True)
        return self.root / path

    def link(self, path: str) -> str:
        return (self.url or "") + quote(path)


def published_url(library: DeliverySettings, path: str) -> str:
    return f"{str(library.base_url or TRIAL_URL).rstrip('/')}/{quote(path)}"


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk

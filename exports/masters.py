"""Finds a page's master, in the inbox or else in an earlier delivery, and trusts it only once its checksum agrees."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import tifftools

from ..core.errors import BadInput, Unavailable
from ..core.folders import sha256
from ..core.images import NEW_SUBFILE_TYPE, NOT_A_PAGE, PageFile, pdfium_lock
from ..store.batches import files_of
from ..store.lines import line_statuses
from ..store.store import Store
from ..store.tables import Batch, File
from .contents import Contents, FileGroup, chunks_of
from .inventory import delivered_masters
from .package import Leaf

JPEG_START = 513  # a TIFF tag
JPEG_LENGTH = 514  # a TIFF tag
STRIPS = (273, 279)  # the TIFF tags of the strips' offsets and lengths

TIFF_STARTS = (b"II", b"MM")


class MasterGone(BadInput):
    """It is neither in the inbox nor in the outbox."""


class Source(NamedTuple):
    page: PageFile
    sha256: str  # what the file must have
    cut: bool = False  # it is one page of the master


class Masters:
    def __init__(self, store: Store, batch: Batch, earlier: Iterable[Path]) -> None:
        self.store, self.batch, self._earlier = store, batch, earlier
        self._sha256: Callable[[Path], str] = lru_cache(maxsize=1)(sha256)  # pages of one file come in a row
        self._frames: Callable[[Path], list[Any]] = lru_cache(maxsize=1)(_tiff_pages)

    def locate(self, leaf: Leaf) -> PageFile:
        return self._checked(leaf).page

    def is_in_inbox(self, leaf: Leaf) -> bool:
        return bool((path := self._in_inbox(leaf)) and path.is_file())

    def copy(self, leaf: Leaf, contents: Contents) -> None:
        """The whole file, hashed as it is copied."""
        for source in self._sources(leaf):
            if not source.cut:
                copy = contents.add(
                    FileGroup.MASTER, leaf.number, leaf.stem + leaf.master.suffix, chunks_of(source.page.path)
                )
                if copy.sha256 == source.sha256:
                    return
        raise self._missing(leaf)

    def cut(self, leaf: Leaf, contents: Contents) -> None:
        contents.add(FileGroup.MASTER, leaf.number, leaf.stem + leaf.master.suffix, self.alone(leaf))

    def alone(self, leaf: Leaf) -> Iterable[bytes]:
        """The page as a file of its own. One of a PDF or TIFF is cut out, with its image data as they are."""
        page, _, already = self._checked(leaf)
        if already or leaf.master.pages == 1:
            return chunks_of(page.path)
        if not next(chunks_of(page.path)).startswith(TIFF_STARTS):  # a PDF's header need not come first
            return [_pdf_page(page)]
        data = io.BytesIO()
        tifftools.write_tiff(_with_jpeg_length(self._frames(page.path)[page.index]), data)
        return [data.getvalue()]

    def _checked(self, leaf: Leaf) -> Source:
        for source in self._sources(leaf):
            if self._sha256(source.page.path) == source.sha256:
                return source
        raise self._missing(leaf)

    def _sources(self, leaf: Leaf) -> Iterator[Source]:
        if (path := self._in_inbox(leaf)) and path.is_file():
            yield Source(PageFile(path, leaf.index), leaf.master.sha256)
        for index in (None, leaf.index):
            for path, checksum in self._delivered.get((leaf.master.sha256, index), ()):
                if path.is_file():
                    yield Source(PageFile(path, leaf.index if index is None else 0), checksum, index is not None)

    def _in_inbox(self, leaf: Leaf) -> Path | None:
        # Once a batch has left, another may have come under its name.
        file = self._files.get((leaf.master.name, leaf.master.sha256)) if self.batch.present else None
        return self.store.file_path(self.batch, file) if file else None

    @cached_property
    def _files(self) -> dict[tuple[str, str | None], File]:
        with self.store.read() as session:
            return {(file.name, file.sha256): file for file in files_of(session, self.batch.id)}

    @cached_property
    def _delivered(self) -> dict[tuple[str, int | None], list[tuple[Path, str]]]:
        found: dict[tuple[str, int | None], list[tuple[Path, str]]] = {}
        for folder in self._earlier:
            for source, index, path, checksum in delivered_masters(folder):
                found.setdefault((source, index), []).append((path, checksum))
        return found

    def _missing(self, leaf: Leaf) -> Exception:
        batch, inbox = self.batch, self.store.settings.inbox(self.batch.line)
        with self.store.read() as session:
            status = line_statuses(session).get(batch.line)
        if batch.present and (not inbox.is_dir() or (status and status.problem)):
            return Unavailable(f"{inbox} cannot be reached, and the delivery needs its masters. Mount it again.")
        path = self._in_inbox(leaf)
        cause = "has changed since it was taken in" if path and path.is_file() else "has left the inbox"
        return (BadInput if path and path.is_file() else MasterGone)(
            f"{leaf.master.name} {cause}, and the outbox has no sound copy of it. "
            f"Put the original back under {self.store.batch_path(batch)}, then run `folioline retry`."
        )


def _tiff_pages(path: Path) -> list[Any]:
    """The frames that the decoder counts as pages."""
    frames = tifftools.read_tiff(path)["ifds"]
    return [f for f in frames if not f["tags"].get(NEW_SUBFILE_TYPE, {"data": [0]})["data"][0] & NOT_A_PAGE]


def _with_jpeg_length(frame: Any) -> Any:
    """Scanners that write old-style JPEG may not say how long its stream is. It ends with the last strip."""
    tags = frame["tags"]
    if JPEG_START in tags and JPEG_LENGTH not in tags:
        end = max(map(sum, zip(*(tags[tag]["data"] for tag in STRIPS), strict=True)))
        tags[JPEG_LENGTH] = {"datatype": tifftools.Datatype.LONG, "data": [end - tags[JPEG_START]["data"][0]]}
    return frame


def _pdf_page(page: PageFile) -> bytes:
    data = io.BytesIO()
    with pdfium_lock, closing(pdfium.PdfDocument(page.path)) as whole, closing(pdfium.PdfDocument.new()) as single:
        single.import_pages(whole, [page.index])
        single.save(data)
    return _repeatable(data.getvalue())


def _repeatable(pdf: bytes) -> bytes:
    """PDFium writes the time and a random name into each file. They are replaced in place, since offsets count."""
    pdf = re.sub(rb"/CreationDate\(D:[^)]*\)(?=/Creator\(PDFium\))", lambda date: b" " * len(date[0]), pdf, count=1)
    body, word, trailer = pdf.rpartition(b"trailer")
    name = hashlib.sha256(body).hexdigest()[:32].encode()
    return body + word + re.sub(rb"<[0-9A-F]{32}>", b"<%s>" % name, trailer)

"""One look at a batch in the inbox."""

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from ..core.checksum_lists import Entries, Manifest, is_checksum_list, manifest_of, read_list
from ..core.errors import BadInput
from ..core.folders import (
    BATCH_SETTINGS,
    COMPLETE_MARKER,
    captures,
    is_hidden,
    is_image,
    is_named,
    is_unreadable,
    shown,
    visible_files,
)
from ..core.limits import MAX_FILES_PER_BATCH
from ..store.masters import Stat

BAG_DECLARATION = "bagit.txt"
# Subfolders for one form of the pages. They are no batches of their own, whatever they hold.
FORM_FOLDERS = {
    *("tif", "tiff", "tifs", "tiffs", "jp2", "jpg", "jpeg", "jpgs", "png", "pdf", "raw"),
    *("master", "masters", "access", "images", "thumbs", "thumbnails", "derivatives"),
}
LISTS_REMEMBERED = 20_000  # some scanners write one for each page


class HoldsBatches(Exception):
    """Folders within this one have markers of their own."""


@dataclass(frozen=True)
class FolderListing:
    path: Path
    place: str  # its path within the inbox
    single_file: bool = False
    files: dict[str, Stat] = field(default_factory=dict)  # captures, markers, facts and checksum lists, by path
    lists: dict[str, Entries] = field(default_factory=dict)  # what each checksum list says
    problem: str | None = None

    @cached_property
    def images(self) -> dict[str, Stat]:
        """With the captures that cannot be read, which intake names as problems."""
        return {name: self.files[name] for name in captures(self.files)}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(ascii((sorted(self.files.items()), self.problem)).encode()).hexdigest()

    @property
    def name(self) -> str:
        return shown(self.place)

    @property
    def entry(self) -> bytes:
        return os.fsencode(self.place)

    @cached_property
    def marker(self) -> Stat | None:
        markers = (seen for name, seen in self.files.items() if _is(name, COMPLETE_MARKER))
        return max(markers, key=lambda seen: seen.changed_ns, default=None)

    @cached_property
    def marked_last(self) -> bool:
        """The marker came after everything else, so it speaks for these very files."""
        return self._marker_follows(self.files)

    @cached_property
    def marked_early(self) -> bool:
        """Pages came after the marker, as when a finished folder is being copied."""
        return bool(self.marker) and not self._marker_follows(self.images)

    def _marker_follows(self, files: Mapping[str, Stat]) -> bool:
        return bool(self.marker and all(seen.changed_ns <= self.marker.changed_ns for seen in files.values()))

    @cached_property
    def manifest(self) -> Manifest:
        return manifest_of(self.lists, self.images) if self.lists else Manifest()

    @property
    def has_settings(self) -> bool:
        return any(_is(name, BATCH_SETTINGS) for name in self.files)

    def path_of(self, name: str) -> Path:
        return self.path if self.single_file else self.path / name


@dataclass(frozen=True)
class ListedFile:
    listing: FolderListing
    whole: Mapping[str, Stat]  # the images that have stopped changing
    quiet: bool
    vouched: bool  # complete without a marker, once it is quiet
    long_quiet: bool = False  # for so long that even an early marker counts

    @property
    def marked(self) -> bool:
        return bool(self.listing.marker) and (self.long_quiet or not self.listing.marked_early)

    @property
    def complete(self) -> bool:
        manifest = self.listing.manifest
        return not manifest.lacking and (self.vouched or self.marked or manifest.covers_all)


def list_batch(inbox: Path, place: str, *, shallow: bool = False) -> FolderListing | None:
    """None where there is no batch: the entry is gone, hidden, or neither a folder nor a capture.

    A folder that holds batches is listed `shallow`, for the pages that lie beside them.
    """
    path = inbox / place
    if is_hidden(path.name):
        return None
    try:
        if stat.S_ISDIR(path.lstat().st_mode):
            return _list_folder(inbox, place, shallow)
        if path.is_symlink() and (problem := _link_problem(path.name, path, inbox)):
            return FolderListing(path, place, problem=problem)
        is_capture = (is_image(path.name) or is_unreadable(path.name)) and path.is_file()
        return FolderListing(path, place, True, {path.name: Stat.of(path.stat())}) if is_capture else None
    except FileNotFoundError, NotADirectoryError:
        if os.path.lexists(path):  # a folder within it went away under our eyes
            raise
        return None
    except PermissionError as error:
        return FolderListing(path, place, problem=f"It cannot be listed: {error.strerror}. Let Folioline read it.")


def subfolders(inbox: Path, place: str) -> list[str]:
    with os.scandir(inbox / place) as entries:
        return [f"{place}/{e.name}" for e in entries if e.is_dir(follow_symlinks=False) and not is_hidden(e.name)]


def _list_folder(inbox: Path, place: str, shallow: bool) -> FolderListing:
    path, files = inbox / place, dict(_from_above(inbox, place))
    for name, entry in visible_files(path, deep=not shallow):
        if entry.is_symlink() and (problem := _link_problem(name, path / name, inbox)):
            return FolderListing(path, place, problem=problem)
        if is_image(name) or _tells_of_batch(name):
            with suppress(FileNotFoundError):
                if entry.is_file():
                    files[name] = Stat.of(entry.stat())
        if len(files) > MAX_FILES_PER_BATCH:
            return FolderListing(path, place, problem=f"It has more than {MAX_FILES_PER_BATCH:,} files. Divide it.")
    try:
        lists = {name: _entries(path / name, seen) for name, seen in files.items() if is_checksum_list(name)}
    except BadInput as error:
        return FolderListing(path, place, problem=shown(str(error)))
    return FolderListing(path, place, files=files, lists=lists)


def _tells_of_batch(name: str) -> bool:
    if not any(_is(name, marker) for marker in (COMPLETE_MARKER, BATCH_SETTINGS, BAG_DECLARATION)):
        return is_unreadable(name) or is_checksum_list(name)
    if not FORM_FOLDERS.issuperset(name.casefold().split("/")[:-1]):
        raise HoldsBatches
    return True


def _from_above(inbox: Path, place: str) -> Iterator[tuple[str, Stat]]:
    """The marker and the facts of a folder that holds batches are those of each."""
    for levels, folder in enumerate(Path(place).parents[:-1], 1):
        for name in (COMPLETE_MARKER, f"{COMPLETE_MARKER}.txt", BATCH_SETTINGS):
            with suppress(FileNotFoundError):
                yield "../" * levels + name, Stat.of((inbox / folder / name).stat())


def _is(name: str, wanted: str) -> bool:
    return is_named(name.rpartition("/")[2], wanted.removesuffix(".txt"))


@lru_cache(LISTS_REMEMBERED)
def _entries(path: Path, _: Stat) -> Entries:
    return read_list(path)


def _link_problem(name: str, link: Path, inbox: Path) -> str | None:
    """Passing over these would lose pages without a word. A worker judges the link to a picture as it opens it."""
    if link.is_dir():
        return f"{shown(name)} is a link to a folder. Move the folder itself into the inbox."
    if not link.exists():
        return f"{shown(name)} is a link that leads nowhere. Put the file itself there." if is_image(name) else None
    if (_is(name, BATCH_SETTINGS) or is_checksum_list(name)) and not link.resolve().is_relative_to(inbox.resolve()):
        return f"{name} is a link that points outside the inbox. Put the file itself there."
    return None

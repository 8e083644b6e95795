"""One look at a batch in the inbox."""

import hashlib
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core.folders import BATCH_SETTINGS, COMPLETE_MARKER, is_hidden, is_image, is_named, shown, visible_files
from ..core.limits import MAX_FILES_PER_BATCH
from ..store.masters import Stat


@dataclass(frozen=True)
class FolderListing:
    path: Path
    single_file: bool
    files: dict[str, Stat]  # the images, the marker and batch.toml, by their path within the batch
    marked_last: bool = False  # the marker came after everything else, so it speaks for these very files
    problem: str | None = None

    @cached_property
    def images(self) -> dict[str, Stat]:
        return {name: seen for name, seen in self.files.items() if self.single_file or is_image(name)}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(ascii((sorted(self.files.items()), self.problem)).encode()).hexdigest()

    @property
    def name(self) -> str:
        return shown(self.path.name)

    @property
    def entry(self) -> bytes:
        return os.fsencode(self.path.name)

    @cached_property
    def marker(self) -> Stat | None:
        return next((seen for name, seen in self.files.items() if is_named(name, COMPLETE_MARKER)), None)

    @property
    def has_settings(self) -> bool:
        return any(is_named(name, BATCH_SETTINGS) for name in self.files)

    def path_of(self, name: str) -> Path:
        return self.path if self.single_file else self.path / name


@dataclass(frozen=True)
class ListedFile:
    listing: FolderListing
    whole: Mapping[str, Stat]  # the images that have stopped changing
    quiet: bool
    vouched: bool  # complete without a marker, once it is quiet

    @property
    def complete(self) -> bool:
        return self.vouched or bool(self.listing.marker)


def list_batch(path: Path) -> FolderListing | None:
    """None where there is no batch: the entry is gone, hidden, or neither a folder nor an image."""
    if is_hidden(path.name):
        return None
    try:
        if stat.S_ISDIR(path.lstat().st_mode):
            return _list_folder(path)
        if path.is_symlink() and (problem := _link_problem(path.name, path, path.parent)):
            return FolderListing(path, False, {}, problem=problem)
        return (
            FolderListing(path, True, {path.name: _stat(path.stat())})
            if is_image(path.name) and path.is_file()
            else None
        )
    except FileNotFoundError:
        if os.path.lexists(path):  # a folder within it went away under our eyes
            raise
        return None
    except PermissionError as error:
        return FolderListing(path, False, {}, problem=f"It cannot be listed: {error.strerror}. Let Folioline read it.")


def _list_folder(path: Path) -> FolderListing:
    files: dict[str, Stat] = {}
    latest = marked = 0
    for name, entry in visible_files(path):
        if entry.is_symlink() and (problem := _link_problem(name, path / name, path.parent)):
            return FolderListing(path, False, {}, problem=problem)
        if (is_image(name) or is_named(name, COMPLETE_MARKER) or is_named(name, BATCH_SETTINGS)) and entry.is_file():
            with suppress(FileNotFoundError):
                seen = entry.stat()
                files[name] = _stat(seen)
                latest = max(latest, seen.st_ctime_ns)
                marked = seen.st_ctime_ns if is_named(name, COMPLETE_MARKER) else marked
        if len(files) > MAX_FILES_PER_BATCH:
            return FolderListing(path, False, {}, problem=f"It has more than {MAX_FILES_PER_BATCH:,} files. Divide it.")
    return FolderListing(path, False, files, marked_last=0 < marked == latest)


def _link_problem(name: str, link: Path, inbox: Path) -> str | None:
    """Passing over these would lose pages without a word. A worker judges the link to a picture as it opens it."""
    if link.is_dir():
        return f"{shown(name)} is a link to a folder. Move the folder itself into the inbox."
    if not link.exists():
        return f"{shown(name)} is a link that leads nowhere. Put the file itself there." if is_image(name) else None
    if is_named(name, BATCH_SETTINGS) and not link.resolve().is_relative_to(inbox.resolve()):
        return f"{name} is a link that points outside the inbox. Put the file itself there."
    return None


def _stat(seen: os.stat_result) -> Stat:
    return Stat(seen.st_size, seen.st_mtime_ns % 2**63)  # a wrong clock must not overflow the column

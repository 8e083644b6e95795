"""Which files in a folder are pages, and in what order."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from natsort import natsort_keygen, ns

# Where a page comes in several formats, the earliest here is its master.
SUFFIXES = (
    *(".tif", ".tiff", ".jp2", ".j2k", ".jpx", ".jpf", ".png", ".bmp"),
    *(".heic", ".heif", ".jpg", ".jpeg", ".mpo", ".avif", ".webp", ".pdf"),
)
FORMAT_NAMES = "TIFF, JPEG 2000, JPEG, PNG, BMP, HEIC, AVIF, WebP or PDF"
FILM_SUFFIXES = (".mp4", ".m4v", ".mov")  # a shelves line reads these
# Captures that cannot be read. Passing over them would lose pages without a word.
UNREADABLE_SUFFIXES = (
    *(*FILM_SUFFIXES, ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".3gp"),  # films
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw"),  # cameras
    *(".iiq", ".eip", ".3fr", ".fff", ".mos", ".x3f", ".raw"),  # camera backs
    *(".gif", ".jxl", ".jxr", ".psd", ".psb", ".djvu", ".djv", ".jpm", ".jb2", ".jbig2", ".xps", ".oxps"),
    *(".pcx", ".tga", ".pbm", ".pgm", ".ppm", ".pnm", ".exr", ".dpx", ".jfif", ".jpe", ".hif"),
)
ARCHIVE_SUFFIXES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".cbz", ".cbr")
SYSTEM_FOLDERS = {
    *("@eadir", "#recycle", "#snapshot", "@tmp"),  # Synology
    *("@recycle", "@recently-snapshot", "@transcode"),  # QNAP
    *("$recycle.bin", "recycler", "system volume information", "dfsrprivate"),  # Windows
    *("__macosx", "network trash folder", "temporary items", "~snapshot", "lost+found"),
}
IN_TRANSIT = (".part", ".partial", ".filepart")  # a file or folder that is renamed once it has arrived
COMPLETE_MARKER = "COMPLETE"
BATCH_SETTINGS = "batch.toml"

_natural = natsort_keygen(alg=ns.IGNORECASE | ns.PATH)


def is_hidden(name: str) -> bool:
    folded = name.casefold()
    return name.startswith((".", "~$")) or folded in SYSTEM_FOLDERS or folded.endswith(IN_TRANSIT)


def is_named(name: str, wanted: str) -> bool:
    """Whether a person meant this file: Windows hides the .txt that it gives a new one."""
    return name.lower().removesuffix(".txt") == wanted.lower()


def is_image(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_film(name: str) -> bool:
    return name.lower().endswith(FILM_SUFFIXES)


def is_unreadable(name: str) -> bool:
    return name.lower().endswith(UNREADABLE_SUFFIXES + ARCHIVE_SUFFIXES)


def captures(names: Collection[str]) -> list[str]:
    """The files that hold pages, or should. A raw file or film beside a picture of its name is that picture's."""
    images = list(filter(is_image, names))
    others = [
        name for name in names if is_unreadable(name) and not (images and name.lower().endswith(ARCHIVE_SUFFIXES))
    ]
    stems = {stem_of(name) for name in images} if others else set()
    return images + [name for name in others if stem_of(name) not in stems]


def natural_key(name: str) -> tuple[Any, str]:
    """2 before 10, whatever the letter case or the way that accents are stored."""
    return _natural(unicodedata.normalize("NFC", name)), name


def visible_files(folder: Path, prefix: str = "", *, deep: bool = True) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file below a folder with its relative name. Links to folders are not followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from visible_files(Path(entry.path), f"{prefix}{entry.name}/") if deep else ()
            else:
                yield prefix + entry.name, entry


def page_key(name: str) -> str:
    """What the files of one page share: all of the name but its extension."""
    return name.rpartition(".")[0]


def stem_of(name: str) -> str:
    return page_key(name).rpartition("/")[2].casefold()


def format_rank(name: str) -> tuple[int, str]:
    return SUFFIXES.index(name[name.rindex(".") :].lower()), name


def shown(name: str) -> str:
    """A name from the file system as text that any database, page or XML file can hold."""
    text = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
    return "".join("\ufffd" if unicodedata.category(letter) == "Cc" else letter for letter in text)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def lies_in(path: Path, folder: Path) -> bool:
    """Whether the path is the folder or something below it, wherever links lead."""
    return path.resolve().is_relative_to(folder.resolve())

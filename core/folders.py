"""Which files in a folder are pages, and in what order."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from natsort import natsort_keygen, ns

# Where a page comes in several formats, the earliest here is its master.
SUFFIXES = (".tif", ".tiff", ".jp2", ".j2k", ".jpx", ".jpf", ".png", ".jpg", ".jpeg", ".mpo", ".pdf")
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


def natural_key(name: str) -> tuple[Any, str]:
    """2 before 10, whatever the letter case or the way that accents are stored."""
    return _natural(unicodedata.normalize("NFC", name)), name


def visible_files(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file below a folder with its relative name. Links to folders are not followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from visible_files(Path(entry.path), f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def page_key(name: str) -> str:
    """What the files of one page share: all of the name but its extension."""
    return name.rpartition(".")[0]


def format_rank(name: str) -> tuple[int, str]:
    return SUFFIXES.index(name[name.rindex(".") :].lower()), name


def masters(names: Iterable[str]) -> list[str]:
    """One image per page, in natural order."""
    by_rank = sorted(filter(is_image, names), key=format_rank)
    return sorted({page_key(name): name for name in reversed(by_rank)}.values(), key=natural_key)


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

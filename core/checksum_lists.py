"""The checksum lists that come with scans: md5sum, sha256sum and the like, in GNU or BSD form, and BagIt manifests."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from .folders import is_image, page_key
from .typed_files import read_text

ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # by the digest's length
_KIND = r"(md5|sha-?(1|256|512))(sums?)?|checksums?"
LIST_NAME = re.compile(rf"(?!tagmanifest)(.*[._ -])?({_KIND})(\.txt)?", re.IGNORECASE)
GNU_LINE = re.compile(r"\\?(?P<digest>[0-9a-fA-F]{32,128})(?:[ \t]+\*?(?P<name>.+))?")
BSD_LINE = re.compile(r"[\w-]+ ?\((?P<name>.+)\) ?= (?P<digest>[0-9a-fA-F]{32,128})")
MAX_LIST_BYTES = 50_000_000  # 100,000 files with SHA-512 and long names

type Entries = tuple[tuple[str, str], ...]  # names as written, with "<algorithm>:<digest>"


@dataclass
class Manifest:
    """What a batch's lists say together."""

    listed: dict[str, str] = field(default_factory=dict)  # "<algorithm>:<digest>" by the names of pictures at hand
    lacking: dict[str, str] = field(default_factory=dict)  # the list's name, by pictures that are not there
    covers_all: bool = False  # a list of the whole batch names every picture at hand


def is_checksum_list(name: str) -> bool:
    return bool(LIST_NAME.fullmatch(name.rpartition("/")[2]))


def read_list(path: Path) -> Entries:
    """A line with only a digest is about the file that the list is named after."""
    lines = (line.strip() for line in read_text(path, MAX_LIST_BYTES).splitlines())
    found = (match for line in lines if (match := GNU_LINE.fullmatch(line) or BSD_LINE.fullmatch(line)))
    return tuple(
        (match["name"] or page_key(path.name), f"{ALGORITHMS[len(match['digest'])]}:{match['digest'].lower()}")
        for match in found
        if len(match["digest"]) in ALGORITHMS
    )


def manifest_of(lists: Mapping[str, Entries], images: Collection[str]) -> Manifest:
    """`lists` has each list's entries under its name in the batch."""
    manifest, by_folded, vouched = Manifest(), {_folded(name): name for name in images}, set()
    for source, entries in sorted(lists.items()):
        folder = posixpath.dirname(source)
        pictures = [(written, checksum) for written, checksum in entries if is_image(written)]
        for written, checksum in pictures:
            if name := next(filter(None, map(by_folded.get, _readings(folder, written))), None):
                manifest.listed[name] = checksum
                # A list for one file, or for one subfolder, does not say that no other will come.
                if not folder and (len(pictures) > 1 or not _folded(source).startswith(_folded(page_key(name)))):
                    vouched.add(name)
            else:
                manifest.lacking[written] = source
    manifest.covers_all = bool(vouched) and len(vouched) == len(images) and not manifest.lacking
    return manifest


def _readings(folder: str, written: str) -> Iterable[str]:
    """It may have been made on Windows, or from a folder further up."""
    for text in (written, unquote(written)):
        parts = posixpath.normpath(text.replace("\\", "/")).split("/")
        yield from (_folded(posixpath.join(folder, *parts[start:])) for start in range(len(parts)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def agrees(path: Path, listed: str, sha256: str) -> bool:
    algorithm, _, digest = listed.partition(":")
    if algorithm == "sha256":
        return digest == sha256
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest() == digest

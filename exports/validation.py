"""Checks a delivery from its files alone, and names every problem at once."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree
from pydantic import BaseModel, ValidationError

from ..core.errors import BadInput
from ..core.folders import is_hidden, lies_in, sha256, visible_files
from ..core.receivers import Receiver
from .calendars import CALENDARS
from .contents import MANIFEST_FILE, ContentsEntry
from .inventory import INVENTORY_FILE, payload_of
from .markup import NAMESPACES, Element, parsed, qualified
from .receivers.rules import broken_rules

BAG_LISTS = ("manifest-sha256.txt", "tagmanifest-sha256.txt")
PACKAGE_SIGNS = (INVENTORY_FILE, "bagit.txt", "quality.txt", "alto", "masters", "thumbnails")
LEFT_BY_BROWSING = ("thumbs.db", "desktop.ini")
LINKED_TYPES = ("Image", "Dataset", "Text")  # in IIIF


class Listed(BaseModel):
    """What is needed of delivery.json."""

    name: str
    files: list[ContentsEntry]
    receiver: Receiver | None = None


def packages_below(folder: Path) -> list[Path]:
    """One that has lost its delivery.json is still found."""

    def below(here: Path) -> Iterator[Path]:
        if any((here / name).exists() for name in PACKAGE_SIGNS):
            yield here
            return
        for inner in sorted(here.iterdir()):
            if inner.is_dir() and not inner.is_symlink() and not is_hidden(inner.name):
                yield from below(inner)

    if not (found := list(below(folder)) if folder.is_dir() else []):
        raise BadInput(f"{folder} holds no delivery. Name a folder that has {INVENTORY_FILE} in or below it.")
    return found


def problems_of(folder: Path, receiver: Receiver | None = None) -> list[str]:
    payload = payload_of(folder)
    try:
        listed = Listed.model_validate_json((payload / INVENTORY_FILE).read_bytes())
    except OSError, ValidationError:
        return [f"{INVENTORY_FILE} is missing or damaged, so the delivery is not whole."]
    check = PackageCheck(folder.resolve(), listed)
    problems = [*check.fixity(), *check.bag(), *check.mets_links(), *check.iiif_links()]
    if receiver := receiver or listed.receiver:
        needs = broken_rules(receiver, payload, listed.name, check.documents)
        problems += [f"The receiver {receiver} needs {need}." for need in needs]
    return list(dict.fromkeys(problems))


class PackageCheck:
    def __init__(self, folder: Path, listed: Listed) -> None:
        self.folder, self.payload, self.listed = folder, payload_of(folder), listed
        self.checksums = {
            name: sha256(Path(entry.path))
            for name, entry in visible_files(self.payload)
            if entry.is_file(follow_symlinks=False) and entry.name.lower() not in LEFT_BY_BROWSING
        }
        self.documents: dict[str, Element] = {}
        self.malformed = []
        for name in (name for name in self.checksums if name.endswith(".xml")):
            try:
                if (root := parsed((self.payload / name).read_bytes())).tag == qualified("mets:mets"):
                    self.documents[name] = root
            except etree.XMLSyntaxError:
                self.malformed.append(name)

    def fixity(self) -> Iterator[str]:
        for entry in self.listed.files:
            if entry.path not in self.checksums:
                yield f"{entry.path} is missing."
            elif self.checksums[entry.path] != entry.sha256:
                yield f"{entry.path} has changed: its checksum is not the one in {INVENTORY_FILE}."
        strangers = self.checksums.keys() - {INVENTORY_FILE, *(entry.path for entry in self.listed.files)}
        yield from (f"{name} is not listed in {INVENTORY_FILE}." for name in sorted(strangers))
        yield from (f"{name} is not well-formed XML." for name in self.malformed)

    def bag(self) -> Iterator[str]:
        for name in BAG_LISTS if self.payload != self.folder else ():
            if not (self.folder / name).is_file():
                yield f"{name} is missing."
                continue
            for line in (self.folder / name).read_text("utf-8", "replace").splitlines():
                checksum, _, path = line.partition("  ")
                if checksum != self._checksum_in_bag(self.folder / path):
                    yield f"{path} is not as {name} lists it."

    def _checksum_in_bag(self, path: Path) -> str | None:
        if path.is_relative_to(self.payload):
            return self.checksums.get(path.relative_to(self.payload).as_posix())
        return sha256(path) if path.is_file() and lies_in(path, self.folder) else None

    def mets_links(self) -> Iterator[str]:
        for name, mets in self.documents.items():
            named = mets.xpath("//@FILEID|//@DMDID|//@ADMID|//@xlink:from|//@xlink:to", namespaces=NAMESPACES)
            for lost in sorted(set(" ".join(named).split()) - set(mets.xpath("//@ID"))):
                yield f"{name} refers to {lost}, which it does not have."
            for link in mets.iter(*map(qualified, ("mets:FLocat", "mets:mdRef", "mets:mptr"))):
                yield from self._follow(name, link.get(qualified("xlink:href"), ""), link.getparent().get("CHECKSUM"))

    def iiif_links(self) -> Iterator[str]:
        if MANIFEST_FILE not in self.checksums:
            return
        try:
            parts = list(_resources(json.loads((self.payload / MANIFEST_FILE).read_bytes())))
        except ValueError, RecursionError:
            yield f"{MANIFEST_FILE} is not JSON."
            return
        for part in parts:
            if part.get("type") in LINKED_TYPES or (part.get("type") == "AnnotationPage" and "items" not in part):
                yield from self._follow(MANIFEST_FILE, str(part.get("id")))

    def _follow(self, source: str, link: str, checksum: str | None = None) -> Iterator[str]:
        path = unquote(link)
        if "://" in link:
            if (calendar := path.rpartition(f"/{CALENDARS}/"))[1]:
                yield from self._follow_to_calendar(source, calendar[2])
                return
            path = path.rpartition(f"/{self.listed.name}/")[2]
            path = path.removeprefix("data/") if path not in self.checksums else path
        if path not in self.checksums:
            yield f"{source} links to {path or link}, which is not in the delivery."
        elif checksum and checksum != self.checksums[path]:
            yield f"{path} has changed: its checksum is not the one in {source}."

    def _follow_to_calendar(self, source: str, path: str) -> Iterator[str]:
        """Only while the delivery is in the outbox."""
        with suppress(IndexError):
            calendars = self.folder.parents[1] / CALENDARS
            if calendars.is_dir() and not (calendars / path).is_file():
                yield f"{source} links to {CALENDARS}/{path}, which is not in the outbox."


def _resources(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _resources(inner)

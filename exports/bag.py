"""The tag files that make a package a bag (BagIt 1.0, RFC 8493), from the checksums taken as it was written."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..core.settings.delivery import DeliverySettings
from .contents import Contents, ContentsEntry
from .markup import SOFTWARE, VERSION, clean
from .package import Package

PAYLOAD = "data"


def write_bag(root: Path, package: Package, payload: Contents, library: DeliverySettings) -> None:
    entries = payload.entries.values()
    about = {  # no Bagging-Date, so that the same results give the same bytes
        "Source-Organization": library.institution,
        "External-Identifier": package.name,
        "External-Description": package.label,
        "Internal-Sender-Identifier": package.batch,
        "Bag-Software-Agent": f"{SOFTWARE} {VERSION}",
        "Payload-Oxum": f"{sum(entry.size for entry in entries)}.{len(entries)}",
    }
    tags = Contents(root)
    tags.write("bagit.txt", _labelled({"BagIt-Version": "1.0", "Tag-File-Character-Encoding": "UTF-8"}))
    tags.write("bag-info.txt", _labelled(about))
    tags.write("manifest-sha256.txt", _listed(entries, f"{PAYLOAD}/"))
    tags.write("tagmanifest-sha256.txt", _listed(tags.entries.values()))


def _labelled(values: Mapping[str, str | None]) -> list[bytes]:
    return [f"{name}: {' '.join(clean(text).split())}\n".encode() for name, text in values.items() if text]


def _listed(entries: Iterable[ContentsEntry], prefix: str = "") -> list[bytes]:
    return [f"{entry.sha256}  {prefix}{entry.path}\n".encode() for entry in sorted(entries, key=lambda e: e.path)]

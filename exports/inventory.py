"""delivery.json, which every package has: what it holds and which files each page came from."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from pydantic_core import to_json

from .bag import PAYLOAD
from .contents import Contents, FileGroup
from .package import Leaf, Package
from .quality import quality

INVENTORY_FILE = "delivery.json"


def inventory(package: Package, contents: Contents) -> bytes:
    names = ("name", "kind", "batch", "title", "language", "shelfmark", "barcode", "record_id", "issues")
    described = {name: getattr(package, name) for name in names}
    pages = [_page(leaf, contents) for leaf in package.leaves]
    described |= {
        "description": package.description.model_dump(exclude_none=True),
        "direction": "right-to-left" if package.right_to_left else "left-to-right",
        "identity": package.own_identity,
        "receiver": package.receiver,
        "quality": quality(package, contents.text, contents.illegible),
    }
    return to_json({**described, "pages": pages, "files": list(contents.entries.values())}, indent=1) + b"\n"


def _page(leaf: Leaf, contents: Contents) -> dict[str, object]:
    master = contents.groups[FileGroup.MASTER].get(leaf.number)
    return {
        "number": leaf.number,
        "printed_number": leaf.printed_number,
        "width": leaf.width,
        "height": leaf.height,
        "source": {"file": leaf.master.name, "sha256": leaf.master.sha256, "page": leaf.index + 1},
        "master": asdict(master) if master else None,
        "illegible": leaf.number in contents.illegible,
        "stamps": leaf.stamps,
        "faults": leaf.flaws,
    }


def payload_of(folder: Path) -> Path:
    return folder / PAYLOAD if (folder / PAYLOAD).is_dir() else folder


def delivered_masters(folder: Path) -> Iterator[tuple[str, int | None, Path, str]]:
    """For each master in a delivery: its source's checksum, the page if it was cut out, its path and its own checksum.

    A folder that has been taken away or meddled with just has none.
    """
    payload = payload_of(folder)
    try:
        for page in json.loads((payload / INVENTORY_FILE).read_bytes())["pages"]:
            if master := page["master"]:
                source = page["source"]
                index = None if master["sha256"] == source["sha256"] else source["page"] - 1
                path = payload / FileGroup.MASTER / PurePosixPath(master["path"]).name
                yield source["sha256"], index, path, master["sha256"]
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return

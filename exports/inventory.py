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
NOT_PAGES = "not-pages"  # the folder for the masters of targets, and of scans that were left out


def inventory(package: Package, contents: Contents) -> bytes:
    names = ("name", "kind", "batch", "title", "language", "shelfmark", "barcode", "record_id", "issues")
    described = {name: getattr(package, name) for name in names}
    pages = [_page(leaf, contents) for leaf in package.leaves]
    described |= {
        "description": package.description.model_dump(exclude_none=True),
        "direction": "right-to-left" if package.right_to_left else "left-to-right",
        "identity": package.own_identity,
        "receiver": package.receiver,
        "not_pages": [
            {"source": _source(leaf), "master": contents.entries.get(not_page_path(leaf))} for leaf in package.not_pages
        ],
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
        "source": _source(leaf),
        "master": asdict(master) if master else None,
        "illegible": leaf.number in contents.illegible,
        "stamps": leaf.stamps,
        "faults": leaf.flaws,
        "corrections": leaf.correction.described(),
    }


def _source(leaf: Leaf) -> dict[str, object]:
    return {"file": leaf.master.name, "sha256": leaf.master.sha256, "page": leaf.index + 1}


def not_page_path(leaf: Leaf) -> str:
    return f"{NOT_PAGES}/{leaf.stem}{leaf.master.suffix}"


def payload_of(folder: Path) -> Path:
    return folder / PAYLOAD if (folder / PAYLOAD).is_dir() else folder


def delivered_masters(folder: Path) -> Iterator[tuple[str, int | None, Path, str]]:
    """For each master in a delivery: its source's checksum, the page if it was cut out, its path and its own checksum.

    A folder that has been taken away or meddled with just has none.
    """
    payload = payload_of(folder)
    try:
        listed = json.loads((payload / INVENTORY_FILE).read_bytes())
        places = ((FileGroup.MASTER, listed["pages"]), (NOT_PAGES, listed.get("not_pages", ())))
        for place, page in ((place, page) for place, pages in places for page in pages):
            if master := page["master"]:
                source = page["source"]
                index = None if master["sha256"] == source["sha256"] else source["page"] - 1
                path = payload / place / PurePosixPath(master["path"]).name
                yield source["sha256"], index, path, master["sha256"]
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return

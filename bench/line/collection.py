"""A drawn collection of any size for all four kinds of line, and what a line made of it, in comparable form."""

import hashlib
import json
import re

from PIL import Image

from folioline.core.drawing import draw_lines
from folioline.core.folders import sha256
from folioline.demo import newspapers
from folioline.demo.shelves import frames as shelves
from folioline.exports.receipts import RECEIPTS
from folioline.store.batches import list_batches
from folioline.store.reports import as_json, batch_report
from folioline.store.status import status

SETTINGS = """
[lines.newspapers]
kind = "newspapers"
inbox = "{inboxes}/newspapers"
skip = ["read", "stamps"]
formats = ["mets"]

[lines.books]
kind = "books"
inbox = "{inboxes}/books"
skip = ["stamps"]

[lines.shelves]
kind = "shelves"
inbox = "{inboxes}/shelves"

[lines.scenes]
kind = "scenes"
inbox = "{inboxes}/scenes"
"""
FILES_PER_BATCH = 20
NAMING_FILES = re.compile(rb'"path": "(mets|preservation/premis)\.xml".*?\}', re.DOTALL)  # checksums that cover a name
BATCH_ID = re.compile(r"_\d+(?=(-\d{4})?(/|$))")  # in the name of a delivery


def draw_collection(folder, files):
    """One bundle, one shelf pass and one damaged file; the rest are small pages, so that a run is mostly jobs."""
    newspapers.write_demo(folder / "newspapers")
    shelves.write_demo(folder / "shelves/bay 1")
    (folder / "scenes/damaged").mkdir(parents=True)
    (folder / "scenes/damaged/1.tif").write_text("no picture")
    for number in range(files - sum(path.is_file() for path in folder.rglob("*"))):
        count = number // FILES_PER_BATCH
        batch = folder / ("scenes" if count % 4 == 3 else "books") / f"volume {count}"
        batch.mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw_lines([f"Page {number}"], 24)).save(batch / f"{number}.png")
    for batch in folder.glob("*/*"):
        (batch / "COMPLETE").touch()
    return folder


def fingerprint(folder):
    return {str(file.relative_to(folder)): sha256(file) for file in folder.rglob("*") if file.is_file()}


def without_ids(value):
    """Ids and times depend on the order in which jobs happened to run."""
    if isinstance(value, dict):
        return {
            k: without_ids(v) for k, v in value.items() if k not in ("id", "uid") and not k.endswith(("_id", "_at"))
        }
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    return BATCH_ID.sub("_N", value) if isinstance(value, str) else value


def delivered(outbox):
    """A hash of every file in the outbox, hidden ones too, but for receipts and the batch ids in names."""
    hashes = {}
    for file in (file for file in outbox.rglob("*") if file.is_file() and file.parent.name != RECEIPTS):
        name, data = file.relative_to(outbox), file.read_bytes()
        if file.suffix in (".xml", ".json"):
            data = data.replace(name.parts[1].encode(), b"NAME")
            data = NAMING_FILES.sub(b"", data)
        assert without_ids(str(name)) not in hashes, f"{name} was delivered twice"
        hashes[without_ids(str(name))] = hashlib.sha256(data).hexdigest()
    return hashes


def shown(store, batch):
    return json.loads(b"".join(as_json(store, batch_report(store, batch))))


def outcome(store):
    with store.read() as session:
        batches = list_batches(session, most=10**6)
        reports = {f"{b.line}/{b.name}": without_ids(shown(store, b)) for b in batches}
        files = status(session).files
    outbox = delivered(store.settings.path(store.settings.outbox))
    return {"files": files, "batches": len(batches), "results": reports, "outbox": outbox}

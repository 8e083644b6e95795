"""What the outbox itself remembers of each batch, so that a database restored from an older backup knows it again.

A receipt stays when an ingest takes the folders away. Folders from before there were receipts speak for themselves.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlmodel import Session, col, select

from ..store.delivery.tables import Delivery
from ..store.tables import Batch, File, Page
from .inventory import INVENTORY_FILE, payload_of

RECEIPTS = ".receipts"
NUMBERED_FOLDER = re.compile(r".*_(?P<uid>\d{1,9})(-\d{4,})?")  # named after a row number


class Receipt(BaseModel):
    uid: str
    published: int
    deliveries: list[dict[str, Any]]  # their rows

    @classmethod
    def of(cls, batch: Batch, deliveries: Sequence[Delivery]) -> Receipt:
        rows = [delivery.model_dump(exclude={"id", "batch_id", "delivered_at"}) for delivery in deliveries]
        return cls(uid=batch.uid, published=batch.published, deliveries=rows)

    @property
    def contents(self) -> set[str]:
        return {content for delivery in self.deliveries for content in delivery["contents"] or ()}


def receipt_path(root: Path, uid: str) -> Path:
    return root / RECEIPTS / f"{uid}.json"


def unknown_receipt(session: Session, root: Path, batch: Batch) -> Receipt | None:
    """The record of deliveries of this batch that the database has no knowledge of."""
    if own := _read(receipt_path(root, batch.uid)):
        return own if own.published > batch.published else None
    if batch.published or session.exec(select(Delivery.id).where(Delivery.batch_id == batch.id)).first():
        return None
    candidates = [
        *_strangers(session, root),
        *_outgrown(session, root, batch),
        *_without_receipts(session, root, batch.line),
    ]
    contents = set(session.exec(select(Page.content).where(Page.batch_id == batch.id)))
    best = max(candidates, key=lambda receipt: len(receipt.contents & contents), default=None)
    shared = len(best.contents & contents) if best else 0
    return best if best and 2 * shared > len(best.contents) and (shared > 1 or len(contents) == 1) else None


def _strangers(session: Session, root: Path) -> Iterator[Receipt]:
    with suppress(FileNotFoundError):
        uids = {name.removesuffix(".json") for name in os.listdir(root / RECEIPTS)}  # noqa: PTH208
        uids.difference_update(session.exec(select(Batch.uid)))
        yield from filter(None, (_read(receipt_path(root, uid)) for uid in sorted(uids)))


def _outgrown(session: Session, root: Path, batch: Batch) -> Iterator[Receipt]:
    """Of batches that have changed so much since the backup that they were taken for new ones."""
    hashes = select(File.sha256).where(File.batch_id == batch.id).correlate(None)
    kin = select(Batch).join(File).where(col(File.sha256).in_(hashes), ~col(Batch.present))
    for other in {other.id: other for other in session.exec(kin)}.values():
        if (receipt := _read(receipt_path(root, other.uid))) and receipt.published > other.published:
            yield receipt


def _without_receipts(session: Session, root: Path, line: str) -> Iterator[Receipt]:
    folders = {
        folder.name: found["uid"]
        for folder in (root / line).glob("*")
        if (found := NUMBERED_FOLDER.fullmatch(folder.name))
    }
    known = set(session.exec(select(Delivery.name).where(Delivery.line == line))) if folders else ()
    rows = defaultdict(list)
    for name in sorted(folders.keys() - known):
        with suppress(OSError, ValueError, KeyError, TypeError):  # it is not Folioline's, or has been meddled with
            pages = json.loads((payload_of(root / line / name) / INVENTORY_FILE).read_bytes())["pages"]
            contents = [f"{page['source']['sha256']}:{page['source']['page'] - 1}" for page in pages]
            row = {"line": line, "name": name, "fingerprint": "", "pages": len(pages), "formats": []}
            rows[folders[name]].append(row | {"contents": contents})
    return (Receipt(uid=uid, published=0, deliveries=deliveries) for uid, deliveries in rows.items())


def _read(path: Path) -> Receipt | None:
    try:
        return Receipt.model_validate_json(path.read_bytes())
    except FileNotFoundError, ValidationError:
        return None

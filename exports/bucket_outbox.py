"""An outbox whose deliveries lie in an S3 bucket. The outbox's folder is where they are built and remembered.

A bucket cannot rename, so a package is whole there when it has its delivery.json. That is removed before any other
file changes, and written in the job's last transaction, after all the others.
"""

import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from ..core.folders import sha256, visible_files
from ..core.settings.delivery import BucketSettings
from ..store.batches import files_of
from ..store.store import Store
from ..store.tables import Batch
from .bag import PAYLOAD
from .bucket import Bucket
from .inventory import INVENTORY_FILE, delivered_masters, payload_of
from .last_copies import MasterKey, masters_in_inbox
from .outbox import IN_DOUBT, Outbox


class BucketOutbox(Outbox):
    def __init__(self, store: Store, batch: Batch, settings: BucketSettings) -> None:
        super().__init__(store, batch)
        self.bucket, self._store, self._batch = Bucket(settings), store, batch

    def fetch(self, names: Collection[str]) -> None:
        """Their masters that have left the inbox come back to the folder, where rebuilds and last copies find them."""
        with self._store.read() as session:
            in_inbox = masters_in_inbox(self._store, self._batch, files_of(session, self._batch.id) if names else ())
        for place in (place for name in names for place in self.places(name) if not place.exists()):
            folder, draft = self._path(place), self.work / f"fetched-{uuid.uuid4().hex}"
            there = self.bucket.paths_below(folder)
            for path in there.intersection(_inventories([folder])):
                self.bucket.download(path, draft / path.removeprefix(f"{folder}/"))
            for source, _, master, _ in delivered_masters(draft):
                path = f"{folder}/{master.relative_to(draft).as_posix()}"
                if (source, None) not in in_inbox and path in there:
                    self.bucket.download(path, master)
            if draft.exists():
                place.parent.mkdir(exist_ok=True)
                draft.rename(place)

    def send(self, name: str, fingerprint: str, sent: Callable[[], None]) -> None:
        ready, folder = self.work / fingerprint, self._path(self.line / name)
        self._note({name: IN_DOUBT}, lasting=True)  # if this job ends badly, the next must finish or remove it
        there = self.bucket.paths_below(folder)
        self.bucket.remove(there.intersection(inventories := _inventories([folder])))
        files = {f"{folder}/{path}": ready / path for path, _ in visible_files(ready)}
        for path in sorted(files.keys() - inventories):
            checksum = sha256(files[path])
            if path not in there or self.bucket.checksum(path) != checksum:
                self.bucket.upload(path, files[path], checksum)
                sent()
        self.bucket.remove(there - files.keys() - inventories)

    def publish(self, wanted: Mapping[str, str], in_inbox: set[MasterKey]) -> None:
        new = {name: fingerprint for name, fingerprint in wanted.items() if self.standing.get(name) != fingerprint}
        leaving = (self.standing.keys() - wanted.keys()) | new.keys()
        self._remove({place for name in leaving for place in self.places(name)} - {self.line / name for name in new})
        for name, fingerprint in new.items():
            inventory = payload_of(self.work / fingerprint) / INVENTORY_FILE
            path = self.line / name / inventory.relative_to(self.work / fingerprint)
            self.bucket.write(self._path(path), inventory.read_bytes())
        super().publish(wanted, in_inbox)
        for name in new:
            shutil.move(self.line / name, self.root / f".trash-{uuid.uuid4().hex}")

    def withdraw(self, names: Collection[str]) -> None:
        self._remove({place for name in names for place in self.places(name)})
        super().withdraw(names)

    def put(self, files: Mapping[str, bytes | None]) -> None:
        for path, data in files.items():
            if data is None:
                self.bucket.remove([path])
            else:
                self.bucket.write(path, data)

    def _remove(self, places: Collection[Path]) -> None:
        self._note({place.name: IN_DOUBT for place in places}, lasting=True)
        folders = list(map(self._path, places))
        there = {path for folder in folders for path in self.bucket.paths_below(folder)}
        self.bucket.remove(there.intersection(inventories := _inventories(folders)))
        self.bucket.remove(there - inventories)

    def _path(self, place: Path) -> str:
        return place.relative_to(self.root).as_posix()


def _inventories(folders: Iterable[str]) -> set[str]:
    return {f"{folder}/{inner}{INVENTORY_FILE}" for folder in folders for inner in ("", f"{PAYLOAD}/")}

"""Puts a batch's deliveries in the outbox, each whole or not at all, however often the job is killed or doubled.

Packages are built in a hidden folder of the outbox, which any number of attempts may share. Only `publish` touches
what an ingest sees. It only renames, and runs in the job's last transaction, under the lease and the batch's lock.
That transaction can still fail, so each rename is noted on disk, where the next attempt finds it.
"""

import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..core.errors import BadInput, Unavailable
from ..core.settings import Settings
from ..store.delivery.deliveries import deliveries_of
from ..store.store import Store
from ..store.tables import Batch
from .inventory import INVENTORY_FILE, payload_of
from .last_copies import KEPT, MasterKey, keep_last_copies, masters_in
from .receipts import Receipt, receipt_path

IN_DOUBT = "?"  # the fingerprint of a folder that was being moved


def reachable_outbox(settings: Settings) -> Path:
    """Only one within the home may be created: another may be a share, which a local folder must not replace."""
    root = settings.path(settings.outbox)
    if not (root.is_relative_to(settings.home) or root.is_dir()):
        raise Unavailable(f"The outbox {root} is not there. Mount or create it.")
    return root


class Outbox:
    def __init__(self, store: Store, batch: Batch) -> None:
        settings = store.settings
        with store.read() as session:
            self.recorded = deliveries_of(session, batch.id)
        self.root = settings.path(settings.outbox)
        self.line = self.root / batch.line
        self.work = self.root / f".work-{batch.uid}"
        self.notes = self.root / f".work-{batch.uid}.notes"
        self.kept = self.root / KEPT / batch.uid
        self.standing = {one.name: one.fingerprint for one in self.recorded} | self._noted()  # fingerprints by name
        self._former_lines = {one.name: one.line for one in self.recorded if one.line != batch.line}
        self.settings = settings

    def places(self, name: str) -> list[Path]:
        """A folder stays on the line where it was delivered, until it changes."""
        return [
            self.line / name,
            *([self.root / self._former_lines[name] / name] if name in self._former_lines else ()),
        ]

    def _noted(self) -> dict[str, str]:
        # What follows the last line end is a note that was cut short.
        lines = self.notes.read_text("utf-8", "replace").split("\n")[:-1] if self.notes.exists() else []
        return {name: fingerprint for name, _, fingerprint in (line.partition(" ") for line in lines) if fingerprint}

    def earlier(self) -> Iterator[Path]:
        """The folders in which the batch's masters may lie."""
        yield from (place for name in self.standing for place in self.places(name))
        yield from self.work.glob("old-*")
        yield from self.kept.glob("*")

    def open(self) -> None:
        reachable_outbox(self.settings).mkdir(parents=True, exist_ok=True)
        self.work.mkdir(exist_ok=True)

    def needs(self, name: str, fingerprint: str) -> bool:
        """Whether the package is still to be built. One that an ingest has taken unchanged is not sent twice."""
        return self.standing.get(name) != fingerprint and not (self.work / fingerprint).exists()

    def is_in_doubt(self, name: str) -> bool:
        return self.standing.get(name) == IN_DOUBT

    def close(self) -> None:
        """After a job that built nothing. What another has left in the folder stays."""
        with suppress(OSError):
            self.work.rmdir()

    @contextmanager
    def draft(self, fingerprint: str) -> Iterator[Path]:
        """An empty folder, which becomes ready to publish if the block ends well."""
        draft = self.work / f"draft-{uuid.uuid4().hex}"
        draft.mkdir()
        try:
            yield draft
            for path in (*draft.rglob("*"), draft):
                _sync(path)
            if not (self.work / fingerprint).exists():  # another attempt may have been quicker
                draft.rename(self.work / fingerprint)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def fetch(self, names: Collection[str]) -> None:
        """Called before these are replaced or withdrawn. Only a bucket has anything to do, here and in `send`."""

    def send(self, name: str, fingerprint: str, sent: Callable[[], None]) -> None:
        """Called for each package that is ready to publish. `sent` is called after each of its files."""

    def put(self, files: Mapping[str, bytes | None]) -> None:
        """Replace single files, each in one step. None removes one."""
        for path, data in files.items():
            target = self.root / path
            if data is None:
                target.unlink(missing_ok=True)
                with suppress(OSError):  # unless it is empty
                    target.parent.rmdir()
            elif not target.exists() or target.read_bytes() != data:
                target.parent.mkdir(parents=True, exist_ok=True)
                (draft := target.with_name(f".{uuid.uuid4().hex}")).write_bytes(data)
                _sync(draft)
                draft.replace(target)

    def publish(self, wanted: Mapping[str, str], in_inbox: set[MasterKey]) -> None:
        """Make these, given by name with their fingerprints, the batch's only deliveries. No last copy is lost."""
        self.line.mkdir(exist_ok=True)
        new = {name: fingerprint for name, fingerprint in wanted.items() if self.standing.get(name) != fingerprint}
        gone = self.standing.keys() - wanted.keys()
        for name, fingerprint in new.items():
            self._refuse_stranger(name, self.work / fingerprint)
        # What goes is taken away first, so that no page is ever in the outbox twice.
        self._take_away(gone | new.keys())
        replaced = sorted(self.work.glob("old-*"))
        # Looked up now: an ingest may take the new folders as soon as they appear.
        elsewhere = masters_in(self.work / fingerprint for fingerprint in new.values()) if replaced else set()
        for name, fingerprint in new.items():
            (self.work / fingerprint).rename(self.line / name)
            self._note({name: fingerprint}, lasting=False)
        _sync(self.line)
        if replaced:
            elsewhere |= masters_in(place for name in wanted.keys() - new.keys() for place in self.places(name))
            keep_last_copies(replaced, self.kept, elsewhere | in_inbox)
            for path in self.kept.rglob("*"):
                _sync(path)
        self.work.rename(self.root / f".trash-{uuid.uuid4().hex}")

    def withdraw(self, names: Collection[str]) -> None:
        """The folders stay hidden until the next delivery, since they may hold the last copies of masters."""
        self._take_away(names)
        _sync(self.work)

    def acknowledge(self, receipt: Receipt) -> None:
        """The last thing before the commit. While the notes exist, a receipt may be ahead of the database."""
        path, draft = receipt_path(self.root, receipt.uid), self.notes.with_suffix(".receipt")
        path.parent.mkdir(exist_ok=True)
        draft.write_text(receipt.model_dump_json(), encoding="utf-8")
        _sync(draft)
        draft.replace(path)

    def _refuse_stranger(self, name: str, ready: Path) -> None:
        """A folder of this name that the database does not know may be from another installation, or an older one."""
        if name not in self.standing and (self.line / name).exists():
            theirs, ours = (payload_of(folder) / INVENTORY_FILE for folder in (self.line / name, ready))
            if not (theirs.is_file() and theirs.read_bytes() == ours.read_bytes()):
                raise BadInput(
                    f"{self.line / name} is in the way: this database did not deliver it. "
                    "Move it elsewhere, then run `folioline retry`."
                )

    def _take_away(self, names: Collection[str]) -> None:
        self._note(dict.fromkeys(names, IN_DOUBT), lasting=True)
        for place in (place for name in names for place in self.places(name)):
            if place.exists():
                place.rename(self.work / f"old-{uuid.uuid4().hex}")

    def _note(self, fingerprints: Mapping[str, str], *, lasting: bool) -> None:
        with self.notes.open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{name} {fingerprint}\n" for name, fingerprint in fingerprints.items()))
        if lasting:
            _sync(self.notes)

    def tidy(self) -> None:
        """For after the commit. It also clears what other jobs were killed before clearing."""
        self.notes.unlink(missing_ok=True)
        for trash in self.root.glob(".trash-*"):
            shutil.rmtree(trash, ignore_errors=True)


def _sync(path: Path) -> None:
    """So that a power cut cannot leave a delivery that has its name but not its contents."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

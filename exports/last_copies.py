"""Saves the masters that exist nowhere else from deliveries that are replaced or withdrawn."""

import logging
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..store.masters import Stat
from ..store.store import Store
from ..store.tables import Batch, File
from .inventory import INVENTORY_FILE, delivered_masters, payload_of

log = logging.getLogger(__name__)

KEPT = ".kept"

type MasterKey = tuple[str, int | None]  # a source's checksum, and the page if it was cut out


def masters_in(folders: Iterable[Path]) -> set[MasterKey]:
    return {
        (source, index) for folder in folders for source, index, path, _ in delivered_masters(folder) if path.is_file()
    }


def masters_in_inbox(store: Store, batch: Batch, files: Iterable[File]) -> set[MasterKey]:
    """Only those that have not been touched since they were hashed."""
    found: set[MasterKey] = set()
    for file in files:
        with suppress(OSError):
            if (
                file.sha256
                and store.has_master(batch, file)
                and Stat.of(store.file_path(batch, file).stat()).is_of(file)
            ):
                found.add((file.sha256, None))
    return found


def keep_last_copies(replaced: Iterable[Path], kept: Path, elsewhere: set[MasterKey]) -> None:
    """Each goes below `kept`, in a folder laid out as its delivery was, where a later rebuild finds it.

    What was kept earlier and is safe elsewhere by now is let go.
    """
    safe = set(elsewhere)

    def is_last(source: str, index: int | None) -> bool:
        last = not safe & {(source, index), (source, None)}
        safe.add((source, index))
        return last

    for folder in sorted(kept.glob("*")):
        at_hand = [
            (path, is_last(source, index)) for source, index, path, _ in delivered_masters(folder) if path.is_file()
        ]
        for path in (path for path, last in at_hand if not last):
            path.unlink()
        if at_hand and not any(last for _, last in at_hand):
            shutil.rmtree(folder)
    for folder in replaced:
        payload, target = payload_of(folder), kept / uuid.uuid4().hex[:8]
        for source, index, path, _ in delivered_masters(folder):
            if path.is_file() and is_last(source, index):
                (moved := target / path.relative_to(payload)).parent.mkdir(parents=True, exist_ok=True)
                if not (target / INVENTORY_FILE).exists():
                    shutil.copyfile(payload / INVENTORY_FILE, target / INVENTORY_FILE)
                path.rename(moved)
                log.warning("A master that is no longer delivered exists nowhere else. It is kept as %s.", moved)
    for folder in (kept, kept.parent):
        with suppress(OSError):  # unless it is empty
            folder.rmdir()

"""Keeps the `trained` folder of every home the same, by way of the database.

Each home notes what it held when it last agreed with the database, to tell its own changes from those of others.
"""

import datetime as dt
import hashlib
import json
import os
import time
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from sqlmodel import select

from ..database import upsert
from ..store import Store
from .tables import TrainedFile

TRAINED = "trained"
AGREED = ".agreed.json"  # each file's hash, by name
CHECK_SECONDS = 5  # how long a worker may go on with the files that it has


def keep_current(store: Store) -> None:
    """Cheap enough to call before every job."""
    _shared_in(store, int(time.monotonic() // CHECK_SECONDS))


@lru_cache(1)
def _shared_in(store: Store, _period: int) -> None:
    share_trained(store)


def share_trained(store: Store) -> None:
    """Hand on what was made or deleted in this home, and take over what was in others."""
    folder = store.settings.home / TRAINED
    if not (folder.is_dir() or _stored(store)):
        return
    folder.mkdir(exist_ok=True)
    with FileLock(folder / ".lock"):
        agreed = json.loads((folder / AGREED).read_bytes()) if (folder / AGREED).exists() else {}
        here = {file.name: _hash(file, file.stat().st_mtime_ns) for file in folder.glob("[!.]*.safetensors")}
        stored, settled = _stored(store), {}
        for name in here.keys() | stored.keys():
            ours, (theirs, since) = here.get(name), stored.get(name, (None, None))
            if ours == theirs:
                settled[name] = ours
            elif since is None or (ours != agreed.get(name) and (name in agreed or _changed(folder / name) > since)):
                settled[name] = _upload(store, folder / name)
            else:
                settled[name] = _download(store, folder / name)
        if settled != agreed:
            _write(folder / AGREED, json.dumps(settled).encode())


def _stored(store: Store) -> dict[str, tuple[str | None, dt.datetime]]:
    with store.read() as session:
        rows = session.exec(select(TrainedFile.name, TrainedFile.sha256, TrainedFile.at))
        return {name: (sha256, at) for name, sha256, at in rows}


@lru_cache(64)
def _hash(file: Path, _modified_ns: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _changed(file: Path) -> dt.datetime:
    return dt.datetime.fromtimestamp(file.stat().st_mtime, dt.UTC)


def _upload(store: Store, file: Path) -> str | None:
    data = file.read_bytes() if file.exists() else None
    row = TrainedFile(name=file.name, sha256=None if data is None else hashlib.sha256(data).hexdigest(), data=data)
    with store.write() as session:
        insert = upsert(session, TrainedFile).values(row.model_dump())
        session.exec(insert.on_conflict_do_update(index_elements=["name"], set_=row.model_dump(exclude={"name"})))
    return row.sha256


def _download(store: Store, file: Path) -> str | None:
    with store.read() as session:
        row = session.get_one(TrainedFile, file.name)
    if row.data is None:
        file.unlink(missing_ok=True)
    else:
        _write(file, row.data)
    return row.sha256


def _write(file: Path, data: bytes) -> None:
    """Whole or not at all, and past a power cut: a torn file would be taken for a change made here."""
    draft = file.with_name(".draft")
    with draft.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)

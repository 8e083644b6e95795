"""Checks an installation, and gives the remedy for whatever is wrong."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ..core.errors import FoliolineError, Unavailable
from .groups import Json, app
from .home import open_store, settings
from .output import explained, print_json, table

if TYPE_CHECKING:
    from ..core.settings import Settings
    from ..core.settings.delivery import BucketSettings, CatalogueSettings

LEAST_FREE_BYTES = 2 * 10**9  # less than one bundle's delivery

type Check = tuple[str, Callable[[], str]]  # a name, and what either describes a sound state or raises


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check settings, database, broker, folders, disk, weights and language packs."""
    results = [_outcome("settings", lambda: str(settings().home / "folioline.toml"))]
    if results[0][1]:
        results += [_outcome(name, check) for name, check in _checks(settings())]
    if as_json:
        for name, sound, detail in results:
            print_json({"check": name, "ok": sound, "detail": detail})
    else:
        table(None, ["check", "", "detail"], [(name, "ok" if ok else "FAILED", detail) for name, ok, detail in results])
    if not all(sound for _, sound, _ in results):
        raise typer.Exit(1)


def _outcome(name: str, check: Callable[[], str]) -> tuple[str, bool, str]:
    try:
        with explained():
            return name, True, check()
    except FoliolineError as error:
        return name, False, str(error)


def _checks(settings: Settings) -> Iterator[Check]:
    from ..store.upkeep.files import named_files

    yield "database", lambda: open_store().address
    yield "broker", _broker
    for name in settings.lines:
        yield f"inbox of {name}", partial(_readable, settings.inbox(name))
    yield "home folder", partial(_writable, settings.home)
    yield "outbox folder", partial(_outbox, settings)
    yield "derived folder", partial(_writable, settings.path(settings.derived))
    yield "derived files", _derived
    yield from ((name, partial(_file, file)) for name, file in named_files(settings).items())
    if settings.web.port:
        yield "desk", partial(_desk, settings)
    if settings.delivery.bucket:
        yield "outbox bucket", partial(_bucket, settings.delivery.bucket)
    if settings.delivery.catalogue:
        yield "catalogue", partial(_catalogue, settings.delivery.catalogue)
    yield "weights", _weights
    for name, line in settings.lines.items():
        if line.needs_text:
            yield f"text engine of {name}", partial(_text_engine, settings, line.kind, line.language)
        if line.receiver:
            yield f"receiver of {name}", partial(_receiver, name)
        if line.camera and "labels" in line.steps:
            yield f"camera of {name}", partial(_camera, line.camera)


def _broker() -> str:
    from ..daemon.dispatcher import Dispatcher

    dispatcher = Dispatcher(open_store())
    dispatcher.declare_queues()
    dispatcher.close()
    return str(dispatcher.app.connection_for_write().as_uri())


def _readable(folder: Path) -> str:
    if not folder.is_dir():
        raise Unavailable(f"{folder} does not exist. Create it, mount its share, or correct the line's inbox.")
    if not os.access(folder, os.R_OK | os.X_OK):
        raise Unavailable(f"{folder} cannot be listed. Give this user read access.")
    return str(folder)


def _writable(folder: Path) -> str:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise Unavailable(f"{nearest} cannot be written to. Give this user write access, or name another folder.")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_BYTES:
        raise Unavailable(f"{folder} has only {free / 1e9:.1f} GB free. Make room, or lower previews_limit_gb.")
    return f"{folder}, {free / 1e9:,.0f} GB free"


def _derived() -> str:
    from ..store.upkeep.files import lack_of_derived

    if lack := lack_of_derived(open_store(), open_store().derived.root):
        raise Unavailable(f"{lack} Mount it, correct the setting `derived`, or copy them from a backup.")
    return "every crop is there"


def _outbox(settings: Settings) -> str:
    from ..exports.outbox import reachable_outbox

    return _writable(reachable_outbox(settings))


def _bucket(bucket: BucketSettings) -> str:
    from ..exports.bucket import Bucket

    return Bucket(bucket).check()


def _receiver(line: str) -> str:
    from ..exports.receivers.readiness import check_receiver

    return check_receiver(open_store(), line)


def _catalogue(catalogue: CatalogueSettings) -> str:
    from ..exports.sru import check_catalogue

    return check_catalogue(catalogue)


def _file(path: Path) -> str:
    path.open("rb").close()
    return str(path)


def _desk(settings: Settings) -> str:
    from ..web.address import check_address

    check_address(open_store(), settings.web)
    return settings.web.url


def _camera(name: str) -> str:
    from ..analysis.shelves.taught import light_of

    light_of(open_store(), name)
    return name


def _weights() -> str:
    from ..models.pretrained import DINOV2

    return str(DINOV2.folder())


def _text_engine(settings: Settings, kind: str, language: str | None) -> str:
    from ..analysis.text import first_engine, subject_of

    engine = first_engine(settings, language, subject_of(kind))
    return f"{engine.name} {engine.version}"

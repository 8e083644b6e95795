"""Backup, restore, and the move to another database."""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from .groups import app
from .home import open_store, settings
from .output import say

if TYPE_CHECKING:
    from ..store.store import Store

DATABASE = "backup.db"
DERIVED = "derived"
TRAINED = "trained"


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder, or an earlier backup to bring up to date.")],
) -> None:
    """Save the database, settings, crops, access copies and trained parts. The line may keep running."""
    from ..core.settings import SETTINGS_FILE
    from ..store.counters import installation
    from ..store.transfer import copy_database

    if not (folder / DATABASE).exists():
        _check_first_backup(folder)
    store = open_store()
    with store.write() as session:
        ours = installation(session)
    if (folder / DATABASE).exists() and _installation_of(folder / DATABASE) != ours:
        raise BadInput(f"{folder} holds the backup of another installation. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)  # it holds password hashes and the settings' secrets
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        copy = _store_at(f"sqlite:///{scratch}/{DATABASE}")
        rows = copy_database(store, copy)
        copy.engine.dispose()
        # Files after rows, and the database last: whatever it refers to is then there.
        _copy_derived(store.derived.root, folder / DERIVED)
        _copy_tree(store.settings.home / TRAINED, folder / TRAINED)
        shutil.copy(store.settings.home / SETTINGS_FILE, folder / SETTINGS_FILE)
        Path(scratch, DATABASE).replace(folder / DATABASE)
    say(f"Saved {rows:,} rows to {folder}. Masters and deliveries are not part of a backup.")


def _check_first_backup(folder: Path) -> None:
    home = settings().home
    if folder.resolve() == home.resolve():
        raise BadInput(f"{folder} is the home itself. Name another folder.")
    if not (any(home.glob("folioline.*")) or settings().database_url):  # neither settings nor a database
        raise BadInput(f"There is nothing to back up in {home}. Name the home with --home or FOLIOLINE_HOME.")
    if {entry.name for entry in folder.glob("[!.]*")} - {DERIVED, TRAINED, "lost+found"}:
        raise BadInput(f"{folder} holds other files. Name a folder for the backup alone.")


@app.command()
def restore(folder: Annotated[Path, typer.Argument(help="What `backup` wrote.")]) -> None:
    """Fill an empty database from a backup. A home without settings gets the backup's."""
    from ..core.settings import SETTINGS_FILE
    from ..store.transfer import copy_database

    if not (folder / DATABASE).is_file():
        raise BadInput(f"{folder} is not a backup: it has no {DATABASE}.")
    home = settings().home
    if not (home / SETTINGS_FILE).exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / SETTINGS_FILE, home / SETTINGS_FILE)
        settings.cache_clear()
    store = open_store()
    with tempfile.TemporaryDirectory(dir=home, prefix=".") as scratch:  # an older backup is migrated, on a copy
        copy = _store_at(f"sqlite:///{shutil.copyfile(folder / DATABASE, Path(scratch, DATABASE))}")
        _copy_derived(folder / DERIVED, store.derived.root)
        try:
            rows = copy_database(copy, store)
        except BadInput as error:
            raise BadInput(f"{error} The setting is database_url, in {home / SETTINGS_FILE}.") from error
        copy.engine.dispose()
    _copy_tree(folder / TRAINED, home / TRAINED)
    say(f"Restored {rows:,} rows to {store.address}.")


@app.command("move-database")
def move_database(
    url: Annotated[str, typer.Argument(help="An empty database, as postgresql://user@host/name.")],
) -> None:
    """Copy everything to another database. The old one is left as it is."""
    from ..store.lines import LIVE_SECONDS, live_workers
    from ..store.transfer import copy_database

    store = open_store()
    with store.read() as session:
        if live_workers(session):
            raise BadInput(
                f"Workers ran within the last {LIVE_SECONDS} s, and their results would be left behind. Stop them."
            )
    target = _store_at(url)
    rows = copy_database(store, target)
    say(f"Copied {rows:,} rows to {target.address}. Set database_url to it and start the line.")


def _store_at(url: str) -> Store:
    from ..migrations import migrate
    from ..store.store import Store

    store = Store(settings().model_copy(update={"database_url": url}))
    migrate(store)
    return store


def _installation_of(database: Path) -> str:
    from ..store.counters import installation

    store = _store_at(f"sqlite:///{database}")
    with store.write() as session:
        name = installation(session)
    store.engine.dispose()
    return name


def _copy_derived(source: Path, target: Path) -> None:
    """Derived files are named by their content, so one that is there in full need not be copied again."""
    for file in source.glob("*/??/[!.]*"):
        copy = target / file.relative_to(source)
        if not copy.exists() or copy.stat().st_size != file.stat().st_size:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _copy_tree(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)

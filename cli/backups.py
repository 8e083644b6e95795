"""Backup, restore, and the move to another database."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput, Unavailable
from .groups import app, train
from .home import open_store, settings
from .output import say

if TYPE_CHECKING:
    from ..store.store import Store

DATABASE = "backup.db"
DERIVED = "derived"
NAMED = "named"  # a copy of each file that the settings name, under the setting's name
# The line may have gone on after the backup, and links to what it numbered then must never open something else.
IDS_SKIPPED_PER_SECOND = 10  # of the backup's age: more than a line gives out in one table, taken over a day
FEWEST_IDS_SKIPPED = 10_000
MOST_IDS_SKIPPED = 100_000_000  # a twentieth of what there are


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder, or an earlier backup to bring up to date.")],
) -> None:
    """Save the database, settings, crops, access copies and trained parts. The line may keep running."""
    from ..store.counters import installation
    from ..store.transfer import copy_database
    from ..store.upkeep.files import copy_derived, drop_evicted, lack_of_derived
    from ..store.upkeep.trained import TRAINED, share_trained

    if not (folder / DATABASE).exists():
        _check_first_backup(folder)
    store = open_store()
    with store.write() as session:
        ours = installation(session)
    if (folder / DATABASE).exists() and _installation_of(folder / DATABASE) != ours:
        raise BadInput(f"{folder} holds the backup of another installation. Name another folder.")
    share_trained(store)
    with _held(folder) as draft:
        with _private_store(draft) as copy:
            rows = copy_database(store, copy)
            # Files after rows, and the database last: whatever it refers to is then there.
            copy_derived(store.derived.root, folder / DERIVED)
            lack = lack_of_derived(copy, store.derived.root)
        faults = _save_settings(folder)
        draft.replace(folder / DATABASE)
        shutil.rmtree(folder / TRAINED, ignore_errors=True)  # the database holds them now
        if lack:
            faults.append(f"{lack} Mount it, or correct the setting `derived`.")
        else:
            drop_evicted(store.derived.root, folder / DERIVED)
    if faults:
        raise Unavailable(f"The backup in {folder} has the database, but is not complete. {' '.join(faults)}")
    say(f"Saved {rows:,} rows to {folder}. Masters and deliveries are not part of a backup.")


def _check_first_backup(folder: Path) -> None:
    from ..core.settings import SETTINGS_FILE
    from ..store.upkeep.trained import TRAINED

    home = settings().home
    if folder.resolve() == home.resolve():
        raise BadInput(f"{folder} is the home itself. Name another folder.")
    if not (any(home.glob("folioline.*")) or settings().database_url):  # neither settings nor a database
        raise BadInput(f"There is nothing to back up in {home}. Name the home with --home or FOLIOLINE_HOME.")
    begun = {NAMED, SETTINGS_FILE} if (folder / ".lock").exists() else set()  # by a backup that was cut short
    if {entry.name for entry in folder.glob("[!.]*")} - {DERIVED, TRAINED, "lost+found", *begun}:
        raise BadInput(f"{folder} holds other files. Name a folder for the backup alone.")


def _installation_of(database: Path) -> str | None:
    """The backup is only read: it may be of an older schema, and is the only one until the new one is whole."""
    import sqlite3
    from contextlib import closing

    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?immutable=1", uri=True)) as connection:
            found = connection.execute("SELECT value FROM counter WHERE name = 'installation'").fetchone()
    except sqlite3.DatabaseError as error:
        raise BadInput(f"{database} is damaged ({error}). Use another backup folder.") from error
    return f"{int(found[0]):012x}" if found else None


@contextmanager
def _held(folder: Path) -> Iterator[Path]:
    """Keeps other backups out of the folder, and gives the place for a new database in it."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)  # it holds password hashes and the settings' secrets
    try:
        with FileLock(folder / ".lock", blocking=False):
            shutil.rmtree(drafts := folder / ".draft", ignore_errors=True)  # of a backup that was killed
            drafts.mkdir()
            try:
                yield drafts / DATABASE
            finally:
                shutil.rmtree(drafts)
    except Timeout as error:
        raise Unavailable(f"Another backup is being written to {folder}. Let it finish.") from error


def _save_settings(folder: Path) -> list[str]:
    """With the files that they name. Returns what could not be saved."""
    from ..core.settings import SETTINGS_FILE
    from ..store.upkeep.files import copy_lastingly, named_files

    copy_lastingly(settings().home / SETTINGS_FILE, folder / SETTINGS_FILE)
    faults = []
    for name, file in named_files(settings()).items():
        if file.is_file():
            (folder / NAMED).mkdir(exist_ok=True)
            copy_lastingly(file, folder / NAMED / name)
        else:
            faults.append(f"{file} is not there. Put it back, or correct the setting `{name}`.")
    return faults


@app.command()
def restore(folder: Annotated[Path, typer.Argument(help="What `backup` wrote.")]) -> None:
    """Fill an empty database from a backup. A home without settings gets the backup's."""
    from ..core.settings import SETTINGS_FILE
    from ..store.transfer import copy_database, refuse_if_used
    from ..store.upkeep.files import copy_derived, lack_of_derived
    from ..store.upkeep.trained import AGREED, TRAINED, share_trained

    if not (folder / DATABASE).is_file():
        raise BadInput(f"{folder} is not a backup: it has no {DATABASE}.")
    _installation_of(folder / DATABASE)  # refuses a damaged one before anything is written
    home = settings().home
    if not (home / SETTINGS_FILE).exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / SETTINGS_FILE, home / SETTINGS_FILE)
        settings.cache_clear()
    store = open_store()
    with store.read() as session:
        refuse_if_used(store, session.connection(), f" The setting is database_url, in {home / SETTINGS_FILE}.")
    copy_derived(folder / DERIVED, store.derived.root)
    faults = _restore_named(folder)
    if (folder / TRAINED).is_dir():  # where the first release kept them
        shutil.copytree(folder / TRAINED, home / TRAINED, dirs_exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=home, prefix=".") as scratch,  # an older backup is migrated, on a copy
        _private_store(shutil.copyfile(folder / DATABASE, Path(scratch, DATABASE))) as copy,
    ):
        rows = copy_database(copy, store, skip_ids=_ids_to_skip(copy))
    (home / TRAINED / AGREED).unlink(missing_ok=True)  # so that what was trained here since the backup stays
    share_trained(store)
    say(f"Restored {rows:,} rows to {store.address}.")
    if lack := lack_of_derived(store, store.derived.root):
        faults.append(f"{lack} Copy them from the old `derived` folder, or from an earlier backup.")
    if faults:
        raise Unavailable(f"The restored home is not complete. {' '.join(faults)}")


def _restore_named(folder: Path) -> list[str]:
    """A file that is there stays. No folder is made outside the home, since it may be a share that is not mounted."""
    from ..store.upkeep.files import copy_lastingly, named_files

    faults = []
    for name, file in named_files(settings()).items():
        if file.exists() or not (copy := folder / NAMED / name).is_file():
            continue
        if file.is_relative_to(settings().home):
            file.parent.mkdir(parents=True, exist_ok=True)
        try:
            file.touch(mode=0o640)  # it may be a certificate's key
            copy_lastingly(copy, file)
        except OSError as error:
            faults.append(f"{file} cannot be written: {error.strerror}. Copy {copy} there.")
    return faults


def _ids_to_skip(backup: Store) -> int:
    from sqlmodel import func, select

    from ..store.tables import LineStatus, now

    with backup.read() as session:
        last_sweep = session.exec(select(func.max(LineStatus.swept_at))).one()
    age = (now() - last_sweep).total_seconds() if last_sweep else 0
    return min(FEWEST_IDS_SKIPPED + int(max(age, 0) * IDS_SKIPPED_PER_SECOND), MOST_IDS_SKIPPED)


@app.command("move-database")
def move_database(
    url: Annotated[str, typer.Argument(help="An empty database, as postgresql://user@host/name.")],
) -> None:
    """Copy everything to another database. The old one is left as it is."""
    from ..migrations import migrate
    from ..store.lines import LIVE_SECONDS, live_workers
    from ..store.store import Store
    from ..store.transfer import copy_database

    store = open_store()
    with store.read() as session:
        if live_workers(session):
            raise BadInput(
                f"Workers ran within the last {LIVE_SECONDS} s, and their results would be left behind. Stop them."
            )
    target = Store(settings().model_copy(update={"database_url": url}))
    migrate(target)
    rows = copy_database(store, target)
    say(f"Copied {rows:,} rows to {target.address}. Set database_url to it and start the line.")


@contextmanager
def _private_store(file: Path) -> Iterator[Store]:
    from sqlalchemy import URL

    from ..migrations import migrate
    from ..store.store import Store

    url = URL.create("sqlite", database=str(file.absolute())).render_as_string()
    store = Store(settings().model_copy(update={"database_url": url}), private=True)
    try:
        migrate(store)
        yield store
    finally:
        store.engine.dispose()


def _share_what_was_trained(*_: object, **__: object) -> None:
    from ..store.upkeep.trained import TRAINED, share_trained

    if (settings().home / TRAINED).is_dir():
        share_trained(open_store())


train.callback(result_callback=_share_what_was_trained)(lambda: None)

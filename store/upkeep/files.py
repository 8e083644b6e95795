"""The files that belong with the database: derived ones, and those that the settings name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from sqlalchemy import Text, cast, select
from sqlmodel import Session, col

from ...core.settings import Settings
from ..derived import KEY, Shelf
from ..schema import all_tables
from ..store import Store
from ..tables import Decision, Page

KEYS_AT_ONCE = 1000


def lack_of_derived(store: Store, root: Path) -> str | None:
    """What this folder lacks of the files that the database refers to and that cannot be made again."""
    with store.snapshot() as session:
        has_previews = session.scalar(select(col(Page.id)).where(col(Page.preview).is_not(None)).limit(1))
        if has_previews and not any((root / shelf).is_dir() for shelf in get_args(Shelf)):
            return f"{root} has none of the access copies and crops that the database refers to."
        missing = (key for key in _crops(session) if not (root / key).is_file())
        if first := next(missing, None):
            return f"{root} lacks {1 + sum(1 for _ in missing):,} crops that the database refers to, such as {first}."
    return None


def _crops(session: Session) -> Iterator[str]:
    """Decisions name some too, such as adapted weights. A key may come more than once."""
    tables = all_tables().sorted_tables
    columns = [column for table in tables for column in table.columns if column.name.rpartition("_")[2] == "crop"]
    for column in (*columns, col(Decision.value)):
        for text in session.scalars(select(cast(column, Text)).execution_options(yield_per=KEYS_AT_ONCE)):
            yield from (key[0] for key in KEY.finditer(text or "") if key[1] == "crops")


def copy_derived(source: Path, target: Path) -> None:
    """Derived files are named by their content, so one that is there in full need not be copied again."""
    for shelf in (shelf for shelf in get_args(Shelf) if (source / shelf).is_dir()):
        (target / shelf).mkdir(parents=True, exist_ok=True)
    for file in source.glob("*/??/[!.]*"):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # evicted meanwhile
            if not copy.exists() or copy.stat().st_size != file.stat().st_size:
                copy_lastingly(file, copy)


def drop_evicted(source: Path, target: Path) -> None:
    """Eviction leaves the folders. Where one is gone, `source` is another disk than before, and proves nothing."""
    if all((source / folder.relative_to(target)).is_dir() for folder in target.glob("previews/??")):
        for copy in target.glob("previews/??/*"):
            if not (source / copy.relative_to(target)).exists():
                copy.unlink()


def named_files(settings: Settings) -> dict[str, Path]:
    """By setting, such as `text.lexicon`."""
    sections = ((name, section) for name, section in settings if isinstance(section, BaseModel))
    named = ((f"{name}.{key}", value) for name, section in sections for key, value in section)
    return {name: settings.path(path) for name, path in named if isinstance(path, Path) and not name.endswith("_dir")}


def copy_lastingly(source: Path, target: Path) -> None:
    """So that a power cut cannot leave a file that has its size but not its contents."""
    shutil.copyfile(source, target)
    with target.open("r+b") as file:
        os.fsync(file.fileno())

"""One installation's database, derived files and masters."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Engine
from sqlmodel import Session

from ..core.errors import DamagedFile
from ..core.settings import Settings
from . import counters
from .batches import files_of
from .database import connect
from .derived import Derived
from .scans.corrections import correction_of
from .tables import Batch, File, Page

if TYPE_CHECKING:
    from ..core.images import PageFile

type Save = Callable[[Session], None]  # writes a step's result, in the transaction that marks its job done


class Store:
    def __init__(self, settings: Settings, *, private: bool = False) -> None:
        self.settings = settings
        self.engine = connect(settings.database_url or f"sqlite:///{settings.home / 'folioline.db'}", private=private)
        self.derived = Derived(settings.path(settings.derived))
        self._writer = self.engine.execution_options(synchronous="FULL")
        self._quick_writer = self.engine.execution_options(synchronous="NORMAL")
        self._reader = self._isolated("AUTOCOMMIT")  # psycopg forgets its prepared statements at each rollback

    def _isolated(self, level: str) -> Engine:
        return (
            self.engine
            if self.engine.dialect.name == "sqlite"
            else self.engine.execution_options(isolation_level=level)
        )

    def read(self) -> Session:
        """A session for queries. Its rows stay readable after `with` closes it."""
        return Session(self._reader, expire_on_commit=False)

    def snapshot(self) -> Session:
        """A session whose queries all see one moment, as on SQLite they always do."""
        return Session(self._isolated("REPEATABLE READ"), expire_on_commit=False)

    @contextmanager
    def write(self, *, lasting: bool = True) -> Iterator[Session]:
        """One transaction. Keep it short: on SQLite every other writer waits for it.

        A lasting one is on the disk when it ends. Work that a power cut would only repeat need not wait for that.
        """
        writer = self._writer if lasting else self._quick_writer
        with Session(writer, expire_on_commit=False) as session, session.begin():
            yield session
            counters.flush(session)

    def write_once(self) -> AbstractContextManager[Session]:
        """For a single statement, which PostgreSQL commits by itself in a third of the round trips."""
        return self.write(lasting=False) if self.engine.dialect.name == "sqlite" else self.read()

    def batch_path(self, batch: Batch) -> Path:
        return self.settings.inbox(batch.line) / os.fsdecode(batch.entry)

    def _path(self, batch: Batch, file: File) -> Path:
        return self.batch_path(batch) if batch.single_file else self.batch_path(batch) / os.fsdecode(file.entry)

    def file_path(self, batch: Batch, file: File) -> Path:
        """Where a master lies. A link out of the inbox is refused, since it could publish any file on the host."""
        path = self._path(batch, file)
        if not path.resolve().is_relative_to(self.settings.inbox(batch.line).resolve()):
            raise DamagedFile(f"{file.name} is a link that points outside the inbox. Put the file itself there.")
        return path

    def missing_files(self, session: Session, batch: Batch) -> list[File]:
        """The batch's masters that have left the inbox."""
        return [file for file in files_of(session, batch.id) if not self.has_master(batch, file)]

    def has_master(self, batch: Batch, file: File) -> bool:
        """Once a batch has left, a file of the same name is another batch's."""
        return batch.present and os.path.lexists(self._path(batch, file))

    def master(self, batch: Batch, page: Page) -> PageFile:
        """It decodes as the check has corrected it."""
        from ..core.images import PageFile

        with self.read() as session:
            path = self.file_path(batch, session.get_one(File, page.file_id))
            return PageFile(path, page.index, correction_of(session, page))

    @property
    def address(self) -> str:
        """The database's URL, fit to print."""
        return str(self.engine.url.set(query={}))

    def language(self, batch: Batch) -> str | None:
        return self.settings.language(batch.facts, batch.line)
